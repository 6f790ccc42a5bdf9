/* Validates normalisations, and states each as a sequence of passes. */
#include "core/catalogue.h"
#include "dispatch/entry.h"
#include "drivers/copy.h"
#include "drivers/transfer.h"
#include "ops/normalize/rows.h"
#include <float.h>
#include <isokern/normalize.h>
#include <math.h>

static void softmax(const ik_row_plan *plan, ik_row_group *group, ik_row_stats *stats,
                    int64_t count) {
    (void)plan;
    ik_measure_rows(group, IK_PASS_PEAK, stats->shift);
    ik_measure_rows(group, IK_PASS_EXP, stats->scale);
    for (int64_t r = 0; r < count; r++)
        stats->scale[r] = 1 / stats->scale[r];
    ik_write_rows(group, IK_PASS_SCALE);
}

static void log_softmax(const ik_row_plan *plan, ik_row_group *group, ik_row_stats *stats,
                        int64_t count) {
    (void)plan, (void)count;
    ik_measure_rows(group, IK_PASS_PEAK, stats->shift);
    ik_measure_rows(group, IK_PASS_EXP_SUM, stats->scale);
    ik_write_rows(group, IK_PASS_LOG_SHIFT);
}

/* The power of two that brings a magnitude into [1, 2), once that is clamped to [least, most]. */
static double factor_for(double magnitude, double least, double most) {
    const double clamped = magnitude > most ? most : magnitude > least ? magnitude : least;
    union {
        double value;
        uint64_t bits;
    } power = {clamped};
    enum { BIAS = DBL_MAX_EXP - 1, FRACTION_BITS = DBL_MANT_DIG - 1 };
    const int64_t exponent = (int64_t)(power.bits >> FRACTION_BITS) - BIAS;
    power.bits = (uint64_t)(BIAS - exponent) << FRACTION_BITS;
    return power.value;
}

/* The squares of f32 values fit f64. Those of f64 values fit once a power of two has brought the
 * row, or sqrt(eps) if that is larger, close to 1. */
static void choose_factors(const ik_row_plan *plan, ik_row_group *group, ik_row_stats *stats,
                           int64_t count) {
    if (plan->dtype != IK_F64)
        return;
    double magnitudes[IK_MOST_ROWS];
    ik_measure_rows(group, IK_PASS_MAGNITUDE, magnitudes);
    const double least = fmax(sqrt(plan->eps), DBL_MIN);
    for (int64_t r = 0; r < count; r++)
        stats->factor[r] = factor_for(magnitudes[r], least, 1 / DBL_MIN);
}

static void find_means(const ik_row_plan *plan, ik_row_group *group, double *means, int64_t count) {
    double sums[IK_MOST_ROWS];
    ik_measure_rows(group, IK_PASS_SUM, sums);
    for (int64_t r = 0; r < count; r++)
        means[r] = sums[r] / (double)plan->n;
}

/* Lets the last pass run in f32: a factor keeps the deviations and the scale within its range, and
 * the mean is split in two. Only a constant row can still have too large a scale. */
static void restate_in_f32(ik_row_stats *stats, int64_t r, double root) {
    const double factor = factor_for(fabs(stats->shift[r]) + root, FLT_MIN, 1 / FLT_MIN);
    const double mean = stats->shift[r] * factor, scale = 1 / (root * factor);
    stats->factor[r] = factor;
    stats->shift[r] = (float)mean;
    stats->correction[r] = mean - (float)mean;
    stats->scale[r] = scale > FLT_MAX && root > 0 ? FLT_MAX : scale;
}

static void divide_by_rms(const ik_row_plan *plan, ik_row_group *group, ik_row_stats *stats,
                          int64_t count) {
    ik_measure_rows(group, IK_PASS_SQUARES, stats->scale);
    for (int64_t r = 0; r < count; r++) {
        /* However large a constant row is, a positive eps must keep it from giving 0 / 0. */
        const double eps = plan->eps * stats->factor[r] * stats->factor[r];
        const double kept = eps == 0 && plan->eps > 0 ? DBL_MIN : eps;
        const double root = sqrt(stats->scale[r] / (double)plan->n + kept);
        if (plan->dtype == IK_F64)
            stats->scale[r] = 1 / root;
        else
            restate_in_f32(stats, r, root);
    }
    ik_write_rows(group, IK_PASS_NORMALIZE);
}

static void layer_norm(const ik_row_plan *plan, ik_row_group *group, ik_row_stats *stats,
                       int64_t count) {
    choose_factors(plan, group, stats, count);
    find_means(plan, group, stats->shift, count);
    /* What an f64 mean loses in rounding may be as large as the deviations of f64 values. */
    if (plan->dtype == IK_F64)
        find_means(plan, group, stats->correction, count);
    divide_by_rms(plan, group, stats, count);
}

static void rms_norm(const ik_row_plan *plan, ik_row_group *group, ik_row_stats *stats,
                     int64_t count) {
    choose_factors(plan, group, stats, count);
    divide_by_rms(plan, group, stats, count);
}

static ik_status check_operands(ik_call *call, ik_view views[2], const ik_tensor *out,
                                const ik_tensor *x, int32_t *axis) {
    IK_TRY(ik_view_pair(call->name, &views[IK_OUT], &views[IK_X], out, x, "x"));
    IK_TRY(ik_check_axis(call->name, axis, x->ndim));
    return ik_check_shape(call->name, &views[IK_OUT], x->ndim, x->shape);
}

static ik_row_plan plan_for(int32_t op, const ik_view *x, int32_t axis) {
    return (ik_row_plan){.method = op == IK_SOFTMAX_OP       ? softmax
                                   : op == IK_LOG_SOFTMAX_OP ? log_softmax
                                   : op == IK_LAYER_NORM_OP  ? layer_norm
                                                             : rms_norm,
                         .dtype = ik_f32_or_f64(x->dtype),
                         .n = x->shape[axis],
                         .cost = ik_normalize_family.ops[op].cost};
}

static ik_status along_axis(ik_call *call, int32_t op, const ik_tensor *out, const ik_tensor *x,
                            int32_t axis) {
    ik_view views[2];
    IK_TRY(check_operands(call, views, out, x, &axis));
    IK_TRY(ik_check_supported(call->name, &ik_normalize_family.ops[op], x->dtype));
    if (views[IK_X].count == 0)
        return IK_OK;
    IK_TRY(ik_isolate_unless_in_place(call, &views[IK_X], &views[IK_OUT]));
    const ik_row_plan plan = plan_for(op, &views[IK_X], axis);
    return ik_run_rows(call, &plan, views, axis);
}

static ik_status check_parameter(ik_call *call, ik_view *view, const ik_tensor *tensor,
                                 const char *name, const ik_view *x) {
    if (!tensor)
        return IK_OK;
    IK_TRY(ik_view_input(call->name, view, tensor, name));
    if (view->dtype != x->dtype)
        IK_TRY(ik_check_fits_in(call->name, view, ik_f32_or_f64(x->dtype)));
    return ik_check_shape(call->name, view, 1, &x->shape[x->ndim - 1]);
}

/* Points *dense at a weight or bias as the kernels read it. */
static ik_status prepare_parameter(ik_call *call, const char **dense, ik_view *view, ik_dtype dtype,
                                   const ik_view *out, char local[IK_TILE_BYTES]) {
    IK_TRY(ik_isolate(call, view, out));
    *dense = view->data;
    if (view->dense && view->dtype == dtype)
        return IK_OK;
    const int64_t size = ik_size_of(dtype);
    char *copy = local;
    if (view->count > IK_TILE_BYTES / size)
        IK_TRY(ik_scratch(call, &copy, view->count, size));
    ik_transfer(call->ctx, 1, view->count, ik_dense(copy, dtype, 1, view->count),
                ik_matrix(view->data, view->dtype, 0, view->steps[0]));
    *dense = copy;
    return IK_OK;
}

static ik_status norm(ik_call *call, int32_t op, const ik_tensor *out, const ik_tensor *x,
                      const ik_tensor *weight, const ik_tensor *bias, double eps) {
    ik_view views[2], weights, biases;
    int32_t axis = -1;
    IK_TRY(check_operands(call, views, out, x, &axis));
    IK_TRY(check_parameter(call, &weights, weight, "weight", &views[IK_X]));
    IK_TRY(check_parameter(call, &biases, bias, "bias", &views[IK_X]));
    if (!isfinite(eps) || eps < 0)
        return IK_FAIL(call->name, IK_INVALID_VALUE,
                       "eps is %g, but must be finite and not negative", eps);
    IK_TRY(ik_check_supported(call->name, &ik_normalize_family.ops[op], x->dtype));
    if (views[IK_X].count == 0)
        return IK_OK;

    ik_row_plan plan = plan_for(op, &views[IK_X], axis);
    plan.eps = eps;
    _Alignas(IK_CACHE_LINE) char local[2][IK_TILE_BYTES];
    if (weight)
        IK_TRY(
            prepare_parameter(call, &plan.weight, &weights, plan.dtype, &views[IK_OUT], local[0]));
    if (bias)
        IK_TRY(prepare_parameter(call, &plan.bias, &biases, plan.dtype, &views[IK_OUT], local[1]));
    IK_TRY(ik_isolate_unless_in_place(call, &views[IK_X], &views[IK_OUT]));
    return ik_run_rows(call, &plan, views, axis);
}

ik_status ik_softmax(const ik_context *ctx, const ik_tensor *out, const ik_tensor *x,
                     int32_t axis) {
    ik_call call;
    IK_TRY(ik_call_begin(&call, ctx, __func__));
    return ik_call_end(&call, along_axis(&call, IK_SOFTMAX_OP, out, x, axis));
}

ik_status ik_log_softmax(const ik_context *ctx, const ik_tensor *out, const ik_tensor *x,
                         int32_t axis) {
    ik_call call;
    IK_TRY(ik_call_begin(&call, ctx, __func__));
    return ik_call_end(&call, along_axis(&call, IK_LOG_SOFTMAX_OP, out, x, axis));
}

ik_status ik_layer_norm(const ik_context *ctx, const ik_tensor *out, const ik_tensor *x,
                        const ik_tensor *weight, const ik_tensor *bias, double eps) {
    ik_call call;
    IK_TRY(ik_call_begin(&call, ctx, __func__));
    return ik_call_end(&call, norm(&call, IK_LAYER_NORM_OP, out, x, weight, bias, eps));
}

ik_status ik_rms_norm(const ik_context *ctx, const ik_tensor *out, const ik_tensor *x,
                      const ik_tensor *weight, const ik_tensor *bias, double eps) {
    ik_call call;
    IK_TRY(ik_call_begin(&call, ctx, __func__));
    return ik_call_end(&call, norm(&call, IK_RMS_NORM_OP, out, x, weight, bias, eps));
}
