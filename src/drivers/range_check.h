/* Finding the values that a dtype cannot hold, before anything is written. */
#ifndef IK_DRIVERS_RANGE_CHECK_H
#define IK_DRIVERS_RANGE_CHECK_H

#include "core/view.h"

/* The test of IK_CAST_CHECKED, on a view that is not empty. */
ik_status ik_check_castable(const ik_call *call, const ik_view *x, ik_dtype to);

typedef struct ik_element_text {
    char text[2 * sizeof(ik_text)];
} ik_element_text;

/* The element at a row-major position, for a message: "[1, 2] is 300". */
ik_element_text ik_describe_element(const ik_context *ctx, const ik_view *x, int64_t position);

#endif
