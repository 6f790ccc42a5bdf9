/* The gradients of ik_normalize. With z the normalised x and g = out_grad * weight,
 *
 *     x_grad = (g - mean(g) - z * mean(g * z)) * inverse_deviation
 *
 * and the parameters' gradients are sums of out_grad * z and of out_grad. All these sums start
 * along the axes on which neither the statistics nor the parameters vary, so they share a pass. */
#include "core/catalogue.h"
#include "dispatch/entry.h"
#include "drivers/copy.h"
#include "ops/normalize/columns.h"
#include "ops/normalize/norms.h"

/* Planes of sums, and the parameters whose gradients they are. */
enum { PLAIN, TIMES_Z, SUMS };

typedef struct problem {
    ik_call *call;
    ik_view x_grad, grad, x;
    ik_parameter weight, parameter_grads[SUMS];
    uint32_t flags;
    ik_axis_set axes; /* that are normalised over */
    ik_planes statistics;
    bool by_rows;

    ik_axis_set summed_axes; /* of the partial sums, or 0 before there are any */
    ik_planes partials;      /* of grad, and of grad * z */
} problem;

static ik_row_plan plan_rows(const problem *p, ik_row_method *method, ik_axis_set axes,
                             const ik_planes *planes) {
    return (ik_row_plan){method,
                         .x = &p->x,
                         .grad = &p->grad,
                         .axes = axes,
                         .planes = planes,
                         .state = p,
                         .cost = ik_normalize_family.ops[IK_NORMALIZE_BACKWARD_OP].cost};
}

static void sum_grads(ik_row_group *group, ik_row_stats *stats, int64_t count,
                      double sums[IK_MOST_RESULTS]) {
    const ik_strided *planes = ik_row_planes(group);
    for (int64_t r = 0; r < count; r++) {
        stats->shift[r] = *ik_row_value(planes, IK_SHIFT, r);
        stats->correction[r] = *ik_row_value(planes, IK_CORRECTION, r);
        stats->scale[r] = *ik_row_value(planes, IK_SCALE, r);
    }
    ik_measure_rows(group, IK_PASS_GRAD_SUMS, sums);
}

/* The planes start as the coefficients of z, and the sums replace the first two. */
static void sum_rows(const ik_row_plan *plan, ik_row_group *group, ik_row_stats *stats,
                     int64_t count) {
    (void)plan;
    const ik_strided *planes = ik_row_planes(group);
    double sums[IK_MOST_RESULTS];
    sum_grads(group, stats, count, sums);
    for (int64_t r = 0; r < count; r++) {
        *ik_row_value(planes, PLAIN, r) = sums[r];
        *ik_row_value(planes, TIMES_Z, r) = sums[IK_MOST_ROWS + r];
    }
}

/* Those of the axes that come after all others, if they make a long row: it is usually dense. */
static ik_axis_set prefer_last_axes(const ik_view *x, ik_axis_set axes) {
    ik_axis_set last = 0;
    int64_t length = 1;
    for (int32_t axis = x->ndim - 1; axis >= 0 && (x->shape[axis] == 1 || axes >> axis & 1);
         axis--) {
        last |= axes & ik_axis_bit(axis);
        length *= x->shape[axis];
    }
    return length >= IK_LEAST_PART ? last : axes;
}

/* Sums along some or all of the axes. */
static ik_status find_partials(problem *p, ik_axis_set most) {
    const ik_axis_set axes = prefer_last_axes(&p->x, most);
    if (axes && axes == p->summed_axes)
        return IK_OK;
    p->summed_axes = axes;
    IK_TRY(ik_make_planes(p->call, &p->partials, IK_SCALE + 1, IK_F64, &p->x, ~axes));
    for (int32_t k = IK_SHIFT; k <= IK_SCALE; k++)
        ik_copy_plane(p->call->ctx, &p->partials, k, &p->statistics, k);
    ik_row_plan plan = plan_rows(p, sum_rows, axes, &p->partials);
    return ik_run_rows(p->call, &plan);
}

/* Adds the partial sums, times any weights, to two planes that broadcast to them. */
static void add_partials(const problem *p, const ik_planes *to, int32_t first,
                         const ik_planes *weights) {
    const ik_view *from = &p->partials.first;
    ik_loop loop;
    ik_loop_over_each(&loop, from,
                      (const ik_view *[]){&to->first, from, weights ? &weights->first : NULL}, 3,
                      ik_all_axes(from->ndim));
    const ik_loop_axis line = ik_loop_take(&loop, 0);
    const int64_t size = sizeof(double), to_step = line.steps[0] / size,
                  weight_step = line.steps[2] / size;
    ik_cursor at;
    ik_cursor_seek(&at, &loop, 0);
    for (int64_t i = 0; i < loop.count; i++, ik_cursor_next(&at, &loop)) {
        const double *weight =
            weights ? ik_plane_values(weights, 0) + at.offsets[2] / size : &(double){1};
        for (int32_t k = 0; k < SUMS; k++) {
            double *sums = ik_plane_values(to, first + k) + at.offsets[0] / size;
            const double *terms = ik_plane_values(&p->partials, k) + at.offsets[1] / size;
            for (int64_t j = 0; j < line.extent; j++)
                sums[j * to_step] += terms[j] * weight[j * weight_step];
        }
    }
}

static ik_status sum_for_parameter(problem *p, ik_planes *sums, ik_axis_set varying) {
    IK_TRY(ik_make_planes(p->call, sums, SUMS, IK_F64, &p->x, varying));
    if (p->x.count == 0)
        return IK_OK;
    if (!(p->axes & ~varying))
        return ik_sum_columns(p->call, sums, &p->x, &p->grad, &p->statistics);
    IK_TRY(find_partials(p, p->axes & ~varying));
    add_partials(p, sums, PLAIN, NULL);
    return IK_OK;
}

/* Turns the sums of g and of g * z over n elements into the offsets and the slopes. */
static void find_lines(const problem *p, double *offsets, double *slopes, int64_t count,
                       int64_t n) {
    const bool centred = !(p->flags & IK_NORMALIZE_UNCENTRED);
    for (int64_t r = 0; r < count; r++) {
        offsets[r] = centred ? -offsets[r] / (double)n : 0;
        slopes[r] = -slopes[r] / (double)n;
    }
}

static void write_x_grad_rows(const ik_row_plan *plan, ik_row_group *group, ik_row_stats *stats,
                              int64_t count) {
    const problem *p = plan->state;
    double sums[IK_MOST_RESULTS];
    sum_grads(group, stats, count, sums);
    for (int64_t r = 0; r < count; r++) {
        stats->offset[r] = sums[r];
        stats->slope[r] = sums[IK_MOST_ROWS + r];
    }
    find_lines(p, stats->offset, stats->slope, count, plan->n);
    ik_write_rows(group, IK_PASS_NORMALIZE_GRAD);
}

static ik_status x_grad_by_rows(problem *p) {
    _Alignas(IK_CACHE_LINE) char local[IK_TILE_BYTES];
    ik_row_plan plan = plan_rows(p, write_x_grad_rows, p->axes, &p->statistics);
    plan.out = &p->x_grad;
    IK_TRY(ik_spread_along_row(p->call, &plan.weight, &p->weight, plan.out, p->axes, local));
    return ik_run_rows(p->call, &plan);
}

static ik_status x_grad_by_coefficients(problem *p) {
    ik_planes weights;
    if (p->weight.present) {
        IK_TRY(ik_make_planes(p->call, &weights, 1, IK_F64, &p->x, p->weight.varying));
        ik_read_plane(p->call->ctx, &weights, 0, &p->weight.view);
    }
    IK_TRY(find_partials(p, p->axes & ~p->weight.varying));
    add_partials(p, &p->statistics, IK_OFFSET, p->weight.present ? &weights : NULL);
    const int64_t rows = p->statistics.first.count;
    find_lines(p, ik_plane_values(&p->statistics, IK_OFFSET),
               ik_plane_values(&p->statistics, IK_SLOPE), rows, p->x.count / rows);
    return ik_apply_statistics(p->call, &p->x_grad, &p->x, &p->grad, &p->statistics, &p->weight,
                               NULL);
}

static ik_status find_x_grad(problem *p) {
    IK_TRY(ik_isolate_unless_in_place(p->call, &p->grad, &p->x_grad));
    if (p->flags & IK_NORMALIZE_GIVEN_STATISTICS) { /* the forward op of grad, with a mean of 0 */
        ik_fill_plane(&p->statistics, IK_SHIFT, 0);
        ik_fill_plane(&p->statistics, IK_CORRECTION, 0);
        return ik_apply_statistics(p->call, &p->x_grad, &p->grad, NULL, &p->statistics, &p->weight,
                                   NULL);
    }
    IK_TRY(ik_isolate_unless_in_place(p->call, &p->x, &p->x_grad));
    return p->by_rows ? x_grad_by_rows(p) : x_grad_by_coefficients(p);
}

static ik_status read_statistics(problem *p, const ik_tensor *mean,
                                 const ik_tensor *inverse_deviation) {
    const ik_context *ctx = p->call->ctx;
    const ik_planes *planes = &p->statistics;
    ik_parameter given[2];
    IK_TRY(ik_view_statistics(p->call->name, given, mean, inverse_deviation, "inverse_deviation",
                              &p->x, p->flags, false));
    p->axes = ik_long_axes(&p->x) & ~given[1].varying;
    /* The planes are the coefficients. Going by rows, offsets and slopes need none. */
    p->by_rows = ik_goes_by_rows(&p->x, p->axes, p->weight.varying);
    IK_TRY(ik_make_planes(p->call, &p->statistics, (p->by_rows ? IK_SCALE : IK_SLOPE) + 1, IK_F64,
                          &p->x, given[1].varying));
    if (mean)
        ik_read_plane(ctx, planes, IK_SHIFT, &given[0].view);
    ik_read_plane(ctx, planes, IK_SCALE, &given[1].view);
    ik_fill_plane(planes, IK_FACTOR, 1);
    for (int64_t i = 0; p->x.dtype != IK_F64 && i < planes->first.count; i++)
        ik_split_shift(ik_plane_values(planes, IK_SHIFT) + i,
                       ik_plane_values(planes, IK_CORRECTION) + i);
    return IK_OK;
}

static ik_status check_like_x(const problem *p, const ik_view *view) {
    IK_TRY(ik_check_same_dtype(p->call->name, view, &p->x));
    return ik_check_shape(p->call->name, view, p->x.ndim, p->x.shape);
}

static ik_status view_gradients(problem *p, const ik_tensor *x_grad, const ik_tensor *weight_grad,
                                const ik_tensor *bias_grad) {
    const char *function = p->call->name;
    ik_parameter *grads = p->parameter_grads;
    IK_TRY(ik_view_parameter(function, &grads[TIMES_Z], weight_grad, "weight_grad", &p->x, true));
    IK_TRY(ik_view_parameter(function, &grads[PLAIN], bias_grad, "bias_grad", &p->x, true));
    if (weight_grad && bias_grad)
        IK_TRY(ik_check_apart(function, &grads[TIMES_Z].view, &grads[PLAIN].view));
    if (!x_grad)
        return IK_OK;
    IK_TRY(ik_view_output(function, &p->x_grad, x_grad, "x_grad"));
    for (int32_t k = 0; k < SUMS; k++)
        if (grads[k].present)
            IK_TRY(ik_check_apart(function, &p->x_grad, &grads[k].view));
    return check_like_x(p, &p->x_grad);
}

/* x_grad is written only once all else has been read, and the other gradients after that. */
static ik_status find_gradients(problem *p, bool wants_x_grad) {
    const ik_parameter *grads = p->parameter_grads;
    const bool share_sums = grads[PLAIN].present && grads[PLAIN].varying == grads[TIMES_Z].varying;
    ik_planes sums[SUMS];
    for (int32_t k = 0; k < (share_sums ? 1 : SUMS); k++)
        if (grads[k].present)
            IK_TRY(sum_for_parameter(p, &sums[k], grads[k].varying));
    if (wants_x_grad && p->x.count > 0)
        IK_TRY(find_x_grad(p));
    for (int32_t k = 0; k < SUMS; k++)
        if (grads[k].present)
            ik_write_plane(p->call->ctx, &grads[k].view, &sums[share_sums ? PLAIN : k], k);
    return IK_OK;
}

static ik_status view_inputs(problem *p, const ik_tensor *out_grad, const ik_tensor *x,
                             const ik_normalize_options *callers) {
    const char *function = p->call->name;
    ik_normalize_options options;
    IK_TRY(ik_read_normalize_options(function, &options, callers));
    p->flags = options.flags;
    IK_TRY(ik_view_input(function, &p->grad, out_grad, "out_grad"));
    IK_TRY(ik_view_input(function, &p->x, x, "x"));
    IK_TRY(check_like_x(p, &p->grad));
    IK_TRY(
        ik_check_supported(function, &ik_normalize_family.ops[IK_NORMALIZE_BACKWARD_OP], x->dtype));
    return ik_view_weight(function, &p->weight, options.weight, "weight", &p->x);
}

ik_status ik_normalize_backward(const ik_context *ctx, const ik_tensor *x_grad,
                                const ik_tensor *weight_grad, const ik_tensor *bias_grad,
                                const ik_tensor *out_grad, const ik_tensor *x,
                                const ik_tensor *mean, const ik_tensor *inverse_deviation,
                                const ik_normalize_options *options) {
    ik_call call;
    IK_TRY(ik_call_begin(&call, ctx, __func__));
    problem p;
    p.call = &call;
    p.summed_axes = 0;
    ik_status status = view_inputs(&p, out_grad, x, options);
    if (status == IK_OK)
        status = view_gradients(&p, x_grad, weight_grad, bias_grad);
    if (status == IK_OK)
        status = read_statistics(&p, mean, inverse_deviation);
    return ik_call_end(&call, status == IK_OK ? find_gradients(&p, x_grad != NULL) : status);
}
