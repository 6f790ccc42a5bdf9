/* The driver that takes rows of any layout and length through a few passes. A row is the elements
 * along some axes, in row-major order. */
#ifndef IK_DRIVERS_ROWS_H
#define IK_DRIVERS_ROWS_H

#include "core/kernels/table.h"
#include "drivers/planes.h"

typedef struct ik_row_group ik_row_group;
typedef struct ik_row_plan ik_row_plan;

/* Takes one group of `count` rows through its passes. `stats` starts with factors of 1 and with
 * shifts and corrections of 0. */
typedef void ik_row_method(const ik_row_plan *plan, ik_row_group *group, ik_row_stats *stats,
                           int64_t count);

struct ik_row_plan {
    ik_row_method *method;
    /* x is not empty. out and grad are NULL, or have its shape. out overlaps an input only if they
     * coincide. */
    const ik_view *out, *x, *grad;
    ik_axis_set axes;
    /* NULL, or what the method reads and writes for each row, or the passes' coefficients. Those
     * may be dense along the rows, if no operand breaks a row into several runs. */
    const ik_planes *planes;
    const char *weight, *bias; /* dense along a row and in `dtype`, or NULL */
    double eps;
    const void *state; /* the method's own */
    float cost;        /* roughly, nanoseconds per element */
    bool keeps_exps;   /* the method runs IK_PASS_EXP, whose output cannot be narrow */

    /* ik_run_rows sets these. */
    ik_dtype dtype; /* in which the kernels compute: f32 or f64 */
    int64_t n;
};

/* A pass that gives a result for each row. `results` may be a part of the stats that it ignores.
 * It has room for IK_MOST_ROWS, or for IK_PASS_GRAD_SUMS, IK_MOST_RESULTS. */
void ik_measure_rows(ik_row_group *group, ik_row_pass pass, double *results);

/* The last pass. After IK_PASS_EXP, it reads what that wrote. */
void ik_write_rows(ik_row_group *group, ik_row_pass pass);

/* The group's part of the planes, and a row's element of one that is of f64. */
const ik_strided *ik_row_planes(const ik_row_group *group);
static inline double *ik_row_value(const ik_strided *planes, int32_t plane, int64_t row) {
    return (double *)(planes->data + plane * planes->item_step + row * planes->row_step);
}

/* The dtype in which the passes take rows of this one. */
static inline ik_dtype ik_pass_dtype(const ik_context *ctx, ik_dtype dtype) {
    return ctx->kernels->normalize.pass[IK_PASS_SUM][dtype] ? dtype : IK_F32;
}

/* How far ahead to prefetch, when rows go `count` at a time: the next group, or a page. */
static inline int64_t ik_rows_ahead(int64_t count, int64_t row_bytes) {
    return ik_max(count, IK_PAGE_BYTES / row_bytes);
}

/* It takes its scratch memory before it writes. */
ik_status ik_run_rows(ik_call *call, ik_row_plan *plan);

#endif
