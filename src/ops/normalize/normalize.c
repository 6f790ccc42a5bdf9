/* Layer norm, RMS norm, and the general norm with its statistics. */
#include "core/catalogue.h"
#include "dispatch/entry.h"
#include "drivers/copy.h"
#include "drivers/moments.h"
#include "ops/normalize/channels.h"
#include "ops/normalize/norms.h"
#include <float.h>

/* The planes of the statistics start with the coefficients up to the scale. */
enum { MEAN = IK_SCALE + 1, VARIANCE, PLANES };

/* Lets the last pass run in f32: a factor keeps the deviations and the scale within its range, and
 * the mean is split in two. Only a constant row can still have too large a scale. */
static void restate_in_f32(ik_row_stats *stats, int64_t r, double root) {
    const double factor = ik_factor_for(fabs(stats->shift[r]) + root, FLT_MIN, 1 / FLT_MIN);
    const double scale = 1 / (root * factor);
    stats->factor[r] = factor;
    stats->shift[r] *= factor;
    ik_split_shift(&stats->shift[r], &stats->correction[r]);
    stats->scale[r] = scale > FLT_MAX && root > 0 ? FLT_MAX : scale;
}

/* sqrt(variance + eps) times the row's factor, given the mean square of its deviations. */
IK_INLINE double find_root(const ik_row_plan *plan, const ik_row_stats *stats, int64_t r,
                           double square) {
    /* However large a constant row is, a positive eps must keep it from giving 0 / 0. */
    const double eps = plan->eps * stats->factor[r] * stats->factor[r];
    return sqrt(square + (eps == 0 && plan->eps > 0 ? DBL_MIN : eps));
}

/* Readies a row's stats for the last pass. */
IK_INLINE void find_scale(const ik_row_plan *plan, ik_row_stats *stats, int64_t r, double root) {
    if (plan->x->dtype == IK_F64)
        stats->scale[r] = 1 / root;
    else
        restate_in_f32(stats, r, root);
}

/* `first` is the row's element of the first plane. */
static void keep_coefficients(double *first, int64_t plane_size, const ik_row_stats *stats,
                              int64_t r) {
    first[IK_FACTOR * plane_size] = stats->factor[r];
    first[IK_SHIFT * plane_size] = stats->shift[r];
    first[IK_CORRECTION * plane_size] = stats->correction[r];
    first[IK_SCALE * plane_size] = stats->scale[r];
}

/* The state is the flags. It writes out, if there is one, and else keeps the coefficients. */
static void normalize_rows(const ik_row_plan *plan, ik_row_group *group, ik_row_stats *stats,
                           int64_t count) {
    const ik_strided *planes = ik_row_planes(group);
    const uint32_t flags = *(const uint32_t *)plan->state;
    const double n = (double)plan->n;
    if (!(flags & IK_NORMALIZE_GIVEN_STATISTICS))
        ik_measure_moments(plan, group, stats, count, !(flags & IK_NORMALIZE_UNCENTRED));
    for (int64_t r = 0; r < count; r++) {
        if (flags & IK_NORMALIZE_GIVEN_STATISTICS) {
            stats->shift[r] = *ik_row_value(planes, MEAN, r);
            find_scale(plan, stats, r,
                       find_root(plan, stats, r, *ik_row_value(planes, VARIANCE, r)));
            continue;
        }
        double *values = plan->planes ? ik_row_value(planes, 0, r) : NULL;
        const int64_t plane = values ? plan->planes->first.count : 0;
        const double root = find_root(plan, stats, r, stats->scale[r] / n);
        if (values) {
            values[MEAN * plane] = ik_row_mean(stats, r);
            values[VARIANCE * plane] = flags & IK_NORMALIZE_WRITE_INVERSE_DEVIATION
                                           ? stats->factor[r] / root
                                           : ik_row_variance(stats, r, n);
        }
        find_scale(plan, stats, r, root);
        if (values && !plan->out)
            keep_coefficients(values, plane, stats, r);
    }
    if (plan->out)
        ik_write_rows(group, IK_PASS_NORMALIZE);
}

/* Finds the coefficients from the planes' means and variances. */
static void restate_statistics(const ik_row_plan *plan, bool inverts) {
    const ik_planes *planes = plan->planes;
    double *variances = ik_plane_values(planes, VARIANCE);
    ik_row_stats stats;
    for (int64_t i = 0; i < planes->first.count; i++) {
        stats.factor[0] = 1;
        stats.shift[0] = ik_plane_values(planes, MEAN)[i];
        stats.correction[0] = 0;
        const double root = find_root(plan, &stats, 0, variances[i]);
        if (inverts)
            variances[i] = 1 / root;
        find_scale(plan, &stats, 0, root);
        keep_coefficients(ik_plane_values(planes, 0) + i, planes->first.count, &stats, 0);
    }
}

typedef struct operands {
    ik_view out, x;
    ik_parameter weight, bias;
} operands;

static ik_status run_by_rows(ik_call *call, ik_row_plan *plan, operands *given) {
    _Alignas(IK_CACHE_LINE) char local[2][IK_TILE_BYTES];
    const ik_view *out = plan->out = &given->out;
    IK_TRY(ik_spread_along_row(call, &plan->weight, &given->weight, out, plan->axes, local[0]));
    IK_TRY(ik_spread_along_row(call, &plan->bias, &given->bias, out, plan->axes, local[1]));
    return ik_run_rows(call, plan);
}

static ik_status check_eps(const char *function, double eps) {
    if (!isfinite(eps) || eps < 0)
        return IK_FAIL(function, IK_INVALID_VALUE, "eps is %g, but must be finite and not negative",
                       eps);
    return IK_OK;
}

/* A weight or bias of shape [n], which is then moved to x's last axis. */
static ik_status view_row(const char *function, ik_parameter *row, const ik_tensor *tensor,
                          const char *name, const ik_view *x) {
    ik_view *view = &row->view;
    const int32_t last = x->ndim - 1;
    row->present = tensor != NULL;
    if (!tensor)
        return IK_OK;
    IK_TRY(ik_view_input(function, view, tensor, name));
    if (view->dtype != x->dtype)
        IK_TRY(ik_check_fits_in(function, view, ik_f32_or_f64(x->dtype)));
    IK_TRY(ik_check_shape(function, view, 1, &x->shape[last]));
    const int64_t step = view->steps[0];
    for (int32_t axis = 0; axis <= last; axis++) {
        view->shape[axis] = axis == last ? x->shape[last] : 1;
        view->steps[axis] = axis == last ? step : 0;
    }
    view->ndim = x->ndim;
    row->varying = ik_axis_bit(last);
    return IK_OK;
}

static ik_status norm(ik_call *call, int32_t op, const ik_tensor *out, const ik_tensor *x,
                      const ik_tensor *weight, const ik_tensor *bias, double eps) {
    const ik_op_info *info = &ik_normalize_family.ops[op];
    const uint32_t flags = op == IK_RMS_NORM_OP ? IK_NORMALIZE_UNCENTRED : 0;
    operands given;
    int32_t axis = -1;
    IK_TRY(ik_view_pair(call->name, &given.out, &given.x, out, x, "x"));
    IK_TRY(ik_check_axis(call->name, &axis, x->ndim));
    IK_TRY(ik_check_shape(call->name, &given.out, x->ndim, x->shape));
    IK_TRY(view_row(call->name, &given.weight, weight, "weight", &given.x));
    IK_TRY(view_row(call->name, &given.bias, bias, "bias", &given.x));
    IK_TRY(check_eps(call->name, eps));
    IK_TRY(ik_check_supported(call->name, info, x->dtype));
    if (given.x.count == 0)
        return IK_OK;
    IK_TRY(ik_isolate_unless_in_place(call, &given.x, &given.out));
    return run_by_rows(call,
                       &(ik_row_plan){normalize_rows, .x = &given.x, .axes = ik_axis_bit(axis),
                                      .eps = eps, .state = &flags, .cost = info->cost},
                       &given);
}

static ik_status run_normalize(ik_call *call, operands *given, const ik_planes *planes,
                               const ik_normalize_options *options) {
    ik_row_plan plan = {normalize_rows,
                        .x = &given->x,
                        .axes = ik_long_axes(&given->x) & ~ik_long_axes(&planes->first),
                        .planes = planes,
                        .eps = options->eps,
                        .state = &options->flags,
                        .cost = ik_normalize_family.ops[IK_NORMALIZE_OP].cost};
    IK_TRY(ik_isolate_unless_in_place(call, &given->x, &given->out));
    const ik_axis_set parameters = given->weight.varying | given->bias.varying;
    const uint32_t flags = options->flags;
    /* Both ways give the same bits, and by rows would transpose out as well. */
    const bool crosses = !parameters && plan.axes &&
                         ik_abs(given->out.steps[ik_bit_length(plan.axes) - 1]) >= IK_CACHE_LINE;
    if (ik_goes_by_rows(plan.x, plan.axes, parameters) && !crosses)
        return run_by_rows(call, &plan, given);
    if (flags & IK_NORMALIZE_GIVEN_STATISTICS) {
        restate_statistics(&plan, false);
    } else if (plan.x->dtype == IK_F64) { /* whose variance may overflow without its factor */
        IK_TRY(ik_run_rows(call, &plan));
    } else {
        IK_TRY(ik_measure_channels(call, planes, MEAN, plan.x, parameters,
                                   !(flags & IK_NORMALIZE_UNCENTRED)));
        restate_statistics(&plan, flags & IK_NORMALIZE_WRITE_INVERSE_DEVIATION);
    }
    return ik_apply_statistics(call, &given->out, plan.x, NULL, planes, &given->weight,
                               &given->bias);
}

static ik_status normalize(ik_call *call, const ik_tensor *out, const ik_tensor *mean,
                           const ik_tensor *variance, const ik_tensor *x,
                           const ik_normalize_options *callers) {
    ik_normalize_options options;
    operands given;
    ik_parameter statistics[2];
    IK_TRY(ik_read_normalize_options(call->name, &options, callers));
    const bool measures = !(options.flags & IK_NORMALIZE_GIVEN_STATISTICS);
    IK_TRY(check_eps(call->name, options.eps));
    IK_TRY(ik_view_pair(call->name, &given.out, &given.x, out, x, "x"));
    IK_TRY(ik_check_shape(call->name, &given.out, x->ndim, x->shape));
    IK_TRY(ik_check_supported(call->name, &ik_normalize_family.ops[IK_NORMALIZE_OP], x->dtype));
    IK_TRY(ik_view_statistics(call->name, statistics, mean, variance, "variance", &given.x,
                              options.flags, measures));
    IK_TRY(ik_view_weight(call->name, &given.weight, options.weight, "weight", &given.x));
    IK_TRY(ik_view_weight(call->name, &given.bias, options.bias, "bias", &given.x));
    const int32_t first = mean ? 0 : 1;
    for (int32_t k = first; measures && k < 2; k++)
        IK_TRY(ik_check_apart(call->name, &given.out, &statistics[k].view));
    if (measures && mean)
        IK_TRY(ik_check_apart(call->name, &statistics[0].view, &statistics[1].view));

    ik_planes planes;
    IK_TRY(ik_make_planes(call, &planes, PLANES, IK_F64, &given.x, statistics[1].varying));
    for (int32_t k = first; k < 2; k++) {
        if (!measures)
            ik_read_plane(call->ctx, &planes, MEAN + k, &statistics[k].view);
        else if (given.x.count == 0)
            ik_fill_plane(&planes, MEAN + k, NAN);
    }
    if (given.x.count > 0)
        IK_TRY(run_normalize(call, &given, &planes, &options));
    for (int32_t k = first; measures && k < 2; k++)
        ik_write_plane(call->ctx, &statistics[k].view, &planes, MEAN + k);
    return IK_OK;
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

ik_status ik_normalize(const ik_context *ctx, const ik_tensor *out, const ik_tensor *mean,
                       const ik_tensor *variance, const ik_tensor *x,
                       const ik_normalize_options *options) {
    ik_call call;
    IK_TRY(ik_call_begin(&call, ctx, __func__));
    return ik_call_end(&call, normalize(&call, out, mean, variance, x, options));
}
