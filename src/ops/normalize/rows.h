/* The driver that takes rows of any layout and length through a few passes. */
#ifndef IK_OPS_NORMALIZE_ROWS_H
#define IK_OPS_NORMALIZE_ROWS_H

#include "core/kernels/normalize.h"
#include "core/view.h"

typedef struct ik_row_group ik_row_group;

typedef struct ik_row_plan {
    /* Takes one group of `count` rows through its passes. `stats` starts with factors of 1 and
     * with shifts and corrections of 0. */
    void (*method)(const struct ik_row_plan *plan, ik_row_group *group, ik_row_stats *stats,
                   int64_t count);
    ik_dtype dtype; /* of the kernels: f32 or f64 */
    int64_t n;
    const char *weight, *bias; /* dense and in that dtype, or NULL */
    double eps;
    float cost; /* roughly, nanoseconds per element */
} ik_row_plan;

/* A pass that gives a result for each row. `results` may be a part of the stats that it ignores. */
void ik_measure_rows(ik_row_group *group, ik_row_pass pass, double results[IK_MOST_ROWS]);

/* The last pass. After IK_PASS_EXP, it reads what that wrote. */
void ik_write_rows(ik_row_group *group, ik_row_pass pass);

/* out and x are not empty, and overlap only if they coincide. */
ik_status ik_run_rows(ik_call *call, const ik_row_plan *plan, const ik_view views[2], int32_t axis);

#endif
