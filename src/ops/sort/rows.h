/* The driver of sorts and top-k. */
#ifndef IK_OPS_SORT_ROWS_H
#define IK_OPS_SORT_ROWS_H

#include "core/view.h"

/* The operands, with IK_X between. */
enum { IK_VALUES = IK_OUT, IK_INDICES = IK_X + 1, IK_SORT_OPERANDS };

typedef struct ik_sort_request {
    int32_t axis;
    int64_t k; /* the results of each row: at least 1 */
    bool descending;
    bool writes[IK_SORT_OPERANDS];
    float cost; /* roughly, nanoseconds for each element that is sorted */
} ik_sort_request;

/* x is not empty, and overlaps an output only if they coincide. The view of an output that is not
 * written is a copy of x's. */
ik_status ik_sort_rows(ik_call *call, const ik_sort_request *request,
                       const ik_view views[IK_SORT_OPERANDS]);

#endif
