/* Variances and vector norms. Each takes several passes, so they run on the driver of rows. */
#include "core/catalogue.h"
#include "core/kernels/table.h"
#include "core/overlap.h"
#include "dispatch/entry.h"
#include "drivers/moments.h"
#include "ops/reduce/catalogue.h"
#include "ops/reduce/checks.h"

enum { RESULT, MEAN, PLANES };

#define POWER_NS 8.0F

/* What a method needs beside its plan. */
typedef struct request {
    const ik_context *ctx;
    double parameter; /* the correction or the order */
} request;

static void find_variances(const ik_row_plan *plan, ik_row_group *group, ik_row_stats *stats,
                           int64_t count) {
    const ik_strided *planes = ik_row_planes(group);
    const double freedom = (double)plan->n - ((const request *)plan->state)->parameter;
    ik_measure_moments(plan, group, stats, count, true);
    for (int64_t r = 0; r < count; r++) {
        *ik_row_value(planes, RESULT, r) = ik_row_variance(stats, r, freedom > 0 ? freedom : 0);
        *ik_row_value(planes, MEAN, r) = ik_row_mean(stats, r);
    }
}

/* The powers are of |x| over the greatest, or for a negative order the least, so none exceeds 1. */
static void find_power_norms(const request *given, ik_row_group *group, ik_row_stats *stats,
                             int64_t count, double *norms) {
    const double order = given->parameter;
    double totals[IK_MOST_ROWS], sums[IK_MOST_ROWS], exponents[IK_MOST_ROWS];
    ik_measure_rows(group, IK_PASS_ABS_SUM, totals); /* which tell of a NaN */
    ik_measure_rows(group, order > 0 ? IK_PASS_MAGNITUDE : IK_PASS_LEAST, norms);
    for (int64_t r = 0; r < count; r++) {
        stats->shift[r] = norms[r] = isnan(totals[r]) ? NAN : fabs(norms[r]);
        stats->scale[r] = order;
        exponents[r] = 1 / order;
    }
    if (isinf(order))
        return;
    ik_measure_rows(group, IK_PASS_POWER_SUM, sums);
    IK_KERNEL(given->ctx, elementwise.map[IK_POW][IK_F64])
    (&(ik_run){count, sums, {sums, exponents}});
    for (int64_t r = 0; r < count; r++)
        norms[r] *= norms[r] == 0 || isinf(norms[r]) ? 1 : sums[r];
}

/* Whether no square has overflowed, and those that underflowed are too small to count. */
static bool is_sound(double sum_of_squares) {
    return sum_of_squares >= DBL_MIN / (DBL_EPSILON * DBL_EPSILON) && sum_of_squares <= DBL_MAX;
}

/* Scaling costs f64 rows a pass, so it waits until one needs it. The others keep their result. */
static void find_lengths(const ik_row_plan *plan, ik_row_group *group, ik_row_stats *stats,
                         int64_t count, double *norms) {
    const request *given = plan->state;
    double sums[IK_MOST_ROWS];
    ik_measure_rows(group, IK_PASS_SQUARES, sums);
    IK_KERNEL(given->ctx, elementwise.map[IK_SQRT][IK_F64])(&(ik_run){count, norms, {sums}});
    bool are_sound = true;
    for (int64_t r = 0; plan->dtype == IK_F64 && r < count; r++)
        are_sound &= is_sound(sums[r]);
    if (are_sound)
        return;
    ik_measure_moments(plan, group, stats, count, false);
    for (int64_t r = 0; r < count; r++)
        norms[r] = is_sound(sums[r]) ? norms[r] : ik_unscaled(stats, r, sqrt(stats->scale[r]));
}

static void find_norms(const ik_row_plan *plan, ik_row_group *group, ik_row_stats *stats,
                       int64_t count) {
    const ik_strided *planes = ik_row_planes(group);
    const request *given = plan->state;
    const double order = given->parameter;
    double norms[IK_MOST_ROWS];
    if (order == 2) {
        find_lengths(plan, group, stats, count, norms);
    } else if (order == 0 || order == 1) {
        ik_measure_rows(group, order == 0 ? IK_PASS_NONZERO : IK_PASS_ABS_SUM, norms);
    } else {
        find_power_norms(given, group, stats, count, norms);
    }
    for (int64_t r = 0; r < count; r++)
        *ik_row_value(planes, RESULT, r) = norms[r];
}

static ik_status view_result(const char *function, ik_view *view, const ik_tensor *tensor,
                             const char *name, const ik_view *x, ik_axis_set axes, uint32_t flags) {
    ik_shape shape;
    IK_TRY(ik_view_output(function, view, tensor, name));
    IK_TRY(ik_check_fits_in(function, view, IK_F64));
    IK_TRY(ik_check_widens(function, x, view));
    ik_reduced_shape(&shape, x, axes, flags);
    IK_TRY(ik_check_shape(function, view, shape.ndim, shape.extents));
    ik_restore_axes(view, x->ndim, axes);
    return IK_OK;
}

static double result_of_nothing(int32_t op, double parameter, uint32_t flags) {
    if (flags & IK_REDUCE_EMPTY_IS_ZERO)
        return 0;
    return op == IK_OP_VARIANCE ? NAN : parameter < 0 ? INFINITY : 0;
}

static ik_status measure(ik_call *call, int32_t op, const ik_tensor *out, const ik_tensor *mean,
                         const ik_tensor *x, double parameter, int32_t naxes, const int32_t *axes,
                         uint32_t flags) {
    const ik_op_info *info = &ik_reduce_family.ops[op];
    const bool is_norm = op == IK_OP_VECTOR_NORM;
    ik_view input, results[PLANES];
    ik_axis_set set;
    IK_TRY(ik_check_flags(call->name, flags,
                          IK_REDUCE_ALL_AXES | IK_REDUCE_KEEP_DIMS | IK_REDUCE_EMPTY_IS_ZERO));
    if (isnan(parameter))
        return IK_FAIL(call->name, IK_INVALID_VALUE, "%s is NaN", is_norm ? "order" : "correction");
    IK_TRY(ik_view_input(call->name, &input, x, "x"));
    IK_TRY(ik_find_reduced_axes(call->name, &set, x->ndim, naxes, axes, flags));
    IK_TRY(ik_check_supported(call->name, info, x->dtype));
    IK_TRY(view_result(call->name, &results[RESULT], out, is_norm ? "out" : "variance", &input, set,
                       flags));
    if (mean) {
        IK_TRY(view_result(call->name, &results[MEAN], mean, "mean", &input, set, flags));
        IK_TRY(ik_check_apart(call->name, &results[RESULT], &results[MEAN]));
    }

    ik_planes planes;
    IK_TRY(ik_make_planes(call, &planes, is_norm ? 1 : PLANES, IK_F64, &input, ~set));
    const bool takes_powers =
        is_norm && isfinite(parameter) && parameter != 0 && parameter != 1 && parameter != 2;
    if (input.count > 0)
        IK_TRY(ik_run_rows(call, &(ik_row_plan){is_norm ? find_norms : find_variances, .x = &input,
                                                .axes = set, .planes = &planes,
                                                .state = &(request){call->ctx, parameter},
                                                .cost = takes_powers ? POWER_NS : info->cost}));
    for (int32_t k = 0; k < (mean ? PLANES : 1); k++) {
        if (input.count == 0)
            ik_fill_plane(&planes, k, result_of_nothing(op, parameter, flags));
        ik_write_plane(call->ctx, &results[k], &planes, k);
    }
    return IK_OK;
}

ik_status ik_variance(const ik_context *ctx, const ik_tensor *variance, const ik_tensor *mean,
                      const ik_tensor *x, int32_t naxes, const int32_t *axes, double correction,
                      uint32_t flags) {
    ik_call call;
    IK_TRY(ik_call_begin(&call, ctx, __func__));
    return ik_call_end(
        &call, measure(&call, IK_OP_VARIANCE, variance, mean, x, correction, naxes, axes, flags));
}

ik_status ik_vector_norm(const ik_context *ctx, const ik_tensor *out, const ik_tensor *x,
                         double order, int32_t naxes, const int32_t *axes, uint32_t flags) {
    ik_call call;
    IK_TRY(ik_call_begin(&call, ctx, __func__));
    return ik_call_end(&call,
                       measure(&call, IK_OP_VECTOR_NORM, out, NULL, x, order, naxes, axes, flags));
}
