/* The driver of every reduction. */
#ifndef IK_OPS_REDUCE_FOLD_H
#define IK_OPS_REDUCE_FOLD_H

#include "core/kernels/reduce.h"
#include "core/view.h"

typedef struct ik_fold_plan {
    ik_fold_kind kind;
    ik_dtype input;  /* what x is converted to for the kernels, which take bool as u8 */
    ik_dtype result; /* what they finish with, which is converted to out's dtype */
    ik_ranking ranking;
    bool averages;
    float cost; /* roughly, nanoseconds per element beyond reading it */
} ik_fold_plan;

/* x is not empty. out has its rank, and does not overlap it. */
ik_status ik_fold_views(ik_call *call, const ik_fold_plan *plan, const ik_view views[2],
                        ik_axis_set axes);

#endif
