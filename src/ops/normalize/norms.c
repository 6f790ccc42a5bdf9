#include "ops/normalize/norms.h"

#include "core/options.h"
#include "drivers/copy.h"

enum { LEAST_RUN = 8 }; /* elements; a shorter one costs more than transposing another axis */

#define APPLY_NS 0.15F

ik_axis_set ik_long_axes(const ik_view *x) {
    ik_axis_set axes = 0;
    for (int32_t axis = 0; axis < x->ndim; axis++)
        axes |= x->shape[axis] != 1 ? ik_axis_bit(axis) : 0;
    return axes;
}

ik_status ik_view_parameter(const char *function, ik_parameter *parameter, const ik_tensor *tensor,
                            const char *name, const ik_view *x, bool is_output) {
    ik_view *view = &parameter->view;
    parameter->present = tensor != NULL;
    parameter->varying = 0;
    if (!tensor)
        return IK_OK;
    IK_TRY((is_output ? ik_view_output : ik_view_input)(function, view, tensor, name));
    IK_TRY(ik_check_fits_in(function, view, IK_F64));
    IK_TRY(ik_check_broadcasts(function, view, x));
    for (int32_t axis = x->ndim - 1, own = view->ndim - 1; axis >= 0; axis--, own--) {
        view->shape[axis] = own >= 0 ? view->shape[own] : 1;
        view->steps[axis] = own >= 0 ? view->steps[own] : 0;
    }
    view->ndim = x->ndim;
    parameter->varying = ik_long_axes(view);
    return IK_OK;
}

ik_status ik_view_weight(const char *function, ik_parameter *parameter, const ik_tensor *tensor,
                         const char *name, const ik_view *x) {
    IK_TRY(ik_view_parameter(function, parameter, tensor, name, x, false));
    return tensor ? ik_check_fits_in(function, &parameter->view, ik_f32_or_f64(x->dtype)) : IK_OK;
}

ik_status ik_view_statistics(const char *function, ik_parameter statistics[2],
                             const ik_tensor *mean, const ik_tensor *spread, const char *name,
                             const ik_view *x, uint32_t flags, bool are_outputs) {
    if (!(flags & IK_NORMALIZE_UNCENTRED))
        IK_TRY(ik_check_pointer(function, mean, "mean"));
    else if (mean)
        return IK_FAIL(function, IK_INVALID_ARGUMENT,
                       "mean must be NULL with IK_NORMALIZE_UNCENTRED");
    IK_TRY(ik_check_pointer(function, spread, name));
    IK_TRY(ik_view_parameter(function, &statistics[0], mean, "mean", x, are_outputs));
    IK_TRY(ik_view_parameter(function, &statistics[1], spread, name, x, are_outputs));
    if (spread->ndim != x->ndim)
        return IK_FAIL(function, IK_INVALID_SHAPE, "ranks differ: %s is %s, x is %s", name,
                       ik_list_text(spread->ndim, spread->shape).text, ik_shape_text(x).text);
    if (mean && (mean->ndim != x->ndim || statistics[0].varying != statistics[1].varying))
        return IK_FAIL(function, IK_INVALID_SHAPE, "shapes differ: mean is %s, %s is %s",
                       ik_list_text(mean->ndim, mean->shape).text, name,
                       ik_list_text(spread->ndim, spread->shape).text);
    return IK_OK;
}

ik_status ik_read_normalize_options(const char *function, ik_normalize_options *options,
                                    const ik_normalize_options *callers) {
    IK_TRY(ik_read_options(function, options, sizeof *options,
                           IK_SIZE_THROUGH(ik_normalize_options, reserved), callers));
    IK_TRY(ik_check_reserved(function, options->reserved));
    return ik_check_flags(function, options->flags,
                          IK_NORMALIZE_GIVEN_STATISTICS | IK_NORMALIZE_UNCENTRED |
                              IK_NORMALIZE_WRITE_INVERSE_DEVIATION);
}

bool ik_goes_by_rows(const ik_view *x, ik_axis_set rows, ik_axis_set parameters) {
    const ik_axis_set others = ik_long_axes(x) & ~rows;
    const bool rows_are_last = others < (rows & -rows);
    return !(parameters & others) && (parameters || rows_are_last);
}

ik_status ik_spread_along_row(ik_call *call, const char **dense, ik_parameter *parameter,
                              const ik_view *out, ik_axis_set rows, char local[IK_TILE_BYTES]) {
    *dense = NULL;
    if (!parameter->present)
        return IK_OK;
    ik_view *view = &parameter->view, row;
    const ik_dtype dtype = ik_f32_or_f64(out->dtype);
    if (view->dense && view->dtype == dtype && parameter->varying == rows) {
        IK_TRY(ik_isolate(call, view, out));
        *dense = view->data;
        return IK_OK;
    }
    int64_t shape[IK_MAX_NDIM];
    for (int32_t axis = 0; axis < out->ndim; axis++)
        shape[axis] = rows & ik_axis_bit(axis) ? out->shape[axis] : 1;
    ik_view_dense(&row, local, out->dtype, out->ndim, shape);
    char *copy = local;
    if (row.count > IK_TILE_BYTES / ik_size_of(dtype))
        IK_TRY(ik_scratch(call, &copy, row.count, ik_size_of(dtype)));
    ik_view_dense(&row, copy, dtype, out->ndim, shape);
    ik_transfer_view(call->ctx, &row, view);
    *dense = copy;
    return IK_OK;
}

/* The axes up to `last` that every operand walks as one. */
static ik_axis_set run_ending_at(const ik_row_plan *plan, int32_t last, int64_t *length) {
    const ik_view *const views[] = {plan->out, plan->x, plan->grad, &plan->planes->first};
    ik_axis_set axes = 0;
    *length = 1;
    for (int32_t axis = last; axis >= 0; axis--) {
        for (int32_t k = 0; k < IK_COUNT(views) && plan->x->shape[axis] > 1; k++)
            if (views[k] && views[k]->steps[axis] != views[k]->steps[last] * *length)
                return axes;
        axes |= ik_axis_bit(axis);
        *length *= plan->x->shape[axis];
    }
    return axes;
}

/* The run along which x is densest, of those where the coefficients are constant or dense. */
static ik_axis_set choose_run(const ik_row_plan *plan) {
    const ik_view *x = plan->x, *coefficients = &plan->planes->first;
    ik_axis_set best = 0;
    uint64_t best_depth = 0;
    int64_t best_length = 0;
    for (int32_t axis = 0; axis < x->ndim; axis++) {
        if (x->shape[axis] == 1 || coefficients->steps[axis] > ik_size_of(coefficients->dtype))
            continue;
        int64_t length;
        const ik_axis_set run = run_ending_at(plan, axis, &length);
        const uint64_t depth = (uint64_t)ik_abs(x->steps[axis]) - 1;
        if (ik_min(length, best_length) < LEAST_RUN ? length > best_length : depth < best_depth) {
            best = run;
            best_depth = depth;
            best_length = length;
        }
    }
    return best;
}

static void apply(const ik_row_plan *plan, ik_row_group *group, ik_row_stats *stats,
                  int64_t count) {
    (void)stats, (void)count;
    ik_write_rows(group, plan->grad ? IK_PASS_APPLY_GRAD : IK_PASS_APPLY);
}

ik_status ik_apply_statistics(ik_call *call, const ik_view *out, const ik_view *x,
                              const ik_view *grad, const ik_planes *statistics,
                              const ik_parameter *weight, const ik_parameter *bias) {
    const ik_context *ctx = call->ctx;
    ik_planes planes;
    IK_TRY(ik_make_planes(call, &planes, IK_COEFFICIENTS, ik_f32_or_f64(x->dtype), x,
                          ik_long_axes(&statistics->first) | weight->varying |
                              (bias ? bias->varying : 0)));
    for (int32_t k = 0; k < (grad ? IK_WEIGHT : IK_OFFSET); k++)
        ik_copy_plane(ctx, &planes, k, statistics, k);
    if (weight->present)
        ik_read_plane(ctx, &planes, IK_WEIGHT, &weight->view);
    else
        ik_fill_plane(&planes, IK_WEIGHT, 1);
    if (bias && bias->present)
        ik_read_plane(ctx, &planes, IK_OFFSET, &bias->view);
    else if (!grad)
        ik_fill_plane(&planes, IK_OFFSET, -0.0); /* which keeps the sign of a zero */
    ik_row_plan plan = {apply, out, x, grad, .planes = &planes, .cost = APPLY_NS};
    plan.axes = choose_run(&plan);
    return ik_run_rows(call, &plan);
}
