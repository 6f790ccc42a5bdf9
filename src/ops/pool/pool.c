/* The entry points of pooling and resizing. */
#include "core/kernels/pool.h"
#include "core/catalogue.h"
#include "core/options.h"
#include "dispatch/entry.h"
#include "drivers/copy.h"
#include "ops/pool/paths.h"
#include <inttypes.h>
#include <isokern/pool.h>
#include <math.h>

static bool is_gradient(int32_t op) { return op >= IK_OP_MAX_POOL_BACKWARD; }

/* For a gradient, `out` is x_grad and `x` is out_grad. */
static ik_status read_operands(const char *function, int32_t op, ik_view views[2],
                               const ik_tensor *out, const ik_tensor *x) {
    IK_TRY(ik_view_output(function, &views[IK_OUT], out, is_gradient(op) ? "x_grad" : "out"));
    IK_TRY(ik_view_input(function, &views[IK_X], x, is_gradient(op) ? "out_grad" : "x"));
    IK_TRY(ik_check_same_dtype(function, &views[IK_OUT], &views[IK_X]));
    IK_TRY(ik_check_image_rank(function, &views[IK_X], op == IK_OP_NEAREST_1D ? 3 : 4));
    IK_TRY(ik_check_image_rank(function, &views[IK_OUT], x->ndim));
    return ik_check_supported(function, &ik_pool_family.ops[op], x->dtype);
}

static ik_status check_same_planes(const char *function, const ik_view *a, const ik_view *b) {
    if (a->shape[BATCH] != b->shape[BATCH] || a->shape[CHANNEL] != b->shape[CHANNEL])
        return IK_FAIL(function, IK_INVALID_SHAPE, "N or C differs: %s is %s, %s is %s", a->name,
                       ik_shape_text(a).text, b->name, ik_shape_text(b).text);
    return IK_OK;
}

static ik_status read_pool_options(const char *function, ik_pool2d_options *options,
                                   const ik_pool2d_options *callers) {
    IK_TRY(ik_check_pointer(function, callers, "options"));
    IK_TRY(ik_read_options(function, options, sizeof *options,
                           IK_SIZE_THROUGH(ik_pool2d_options, padding), callers));
    IK_TRY(ik_check_reserved(function, options->reserved));
    for (int32_t d = 0; d < 2; d++) {
        const int64_t kernel = options->kernel[d], dilation = options->dilation[d];
        if (kernel < 1)
            return IK_FAIL(function, IK_INVALID_VALUE, "kernel is %s but must be at least 1",
                           ik_list_text(2, options->kernel).text);
        if (options->stride[d] < 0)
            return IK_FAIL(function, IK_INVALID_VALUE, "stride is %s but must not be negative",
                           ik_list_text(2, options->stride).text);
        if (dilation < 0 || dilation > INT32_MAX || (dilation > 1 && kernel > INT32_MAX))
            return IK_FAIL(function, IK_INVALID_VALUE,
                           "dilation is %s, but it and a dilated kernel must be from 0 to 2^31 - 1",
                           ik_list_text(2, options->dilation).text);
    }
    return ik_check_flags(function, options->flags, IK_POOL_CEIL_MODE | IK_POOL_EXCLUDE_PADDING);
}

/* A dilated window can step over a short axis. Its start repeats within in + 1 windows. */
static bool misses_x(const ik_window_axis *axis, int64_t in, int64_t out) {
    const int64_t suspects = ik_min(ik_ceil_div(axis->padding, axis->stride), out);
    for (int64_t j = 0; axis->dilation > in && j < ik_min(suspects, in + 1); j++)
        if (ik_pooling_reach(axis, j, in).count < 1)
            return true;
    return false;
}

static ik_status plan_pooling_axis(const char *function, int64_t *out, ik_window_axis *axis,
                                   const ik_view *x, const ik_pool2d_options *options, int32_t d) {
    const int64_t kernel = options->kernel[d], padding = options->padding[d];
    const int64_t stride = options->stride[d] ? options->stride[d] : kernel;
    const int64_t dilation = ik_max(options->dilation[d], 1), span = (kernel - 1) * dilation + 1;
    const int64_t in = x->shape[HEIGHT + d];
    const bool rounds_up = options->flags & IK_POOL_CEIL_MODE;
    const char *dilated = dilation > 1 ? " once it is dilated" : "";
    if (padding < 0 || padding >= span || padding > (INT64_MAX - in) / 2)
        return IK_FAIL(function, IK_INVALID_VALUE,
                       "padding is %s but must be from 0 to less than the kernel, %s%s",
                       ik_list_text(2, options->padding).text,
                       ik_list_text(2, options->kernel).text, dilated);
    const int64_t room = in + 2 * padding - span;
    if (in == 0 || room <= (rounds_up ? -stride : -1))
        return IK_FAIL(function, IK_INVALID_SHAPE,
                       "the kernel, %s, is larger than %s, %s, with padding %s%s",
                       ik_list_text(2, options->kernel).text, x->name, ik_shape_text(x).text,
                       ik_list_text(2, options->padding).text, dilated);
    *out = rounds_up ? ik_min(ik_ceil_div(room, stride) + 1, ik_ceil_div(in + padding, stride))
                     : room / stride + 1;
    *axis = (ik_window_axis){kernel,
                             stride,
                             padding,
                             dilation,
                             .divisor = d == 0 ? options->divisor : options->divisor != 0,
                             .excludes_padding = options->flags & IK_POOL_EXCLUDE_PADDING};
    if (misses_x(axis, in, *out))
        return IK_FAIL(function, IK_INVALID_SHAPE,
                       "with dilation %s, a window holds nothing of %s, %s",
                       ik_list_text(2, options->dilation).text, x->name, ik_shape_text(x).text);
    return IK_OK;
}

static ik_status plan_pooling(const char *function, ik_shape *shape, ik_window_axis axes[2],
                              const ik_view *x, const ik_pool2d_options *callers) {
    ik_pool2d_options options;
    IK_TRY(read_pool_options(function, &options, callers));
    *shape = (ik_shape){4, {x->shape[BATCH], x->shape[CHANNEL]}};
    for (int32_t d = 0; d < 2; d++)
        IK_TRY(plan_pooling_axis(function, &shape->extents[HEIGHT + d], &axes[d], x, &options, d));
    return IK_OK;
}

static ik_status check_indices(const char *function, const ik_view *indices, const ik_view *like) {
    if (indices->dtype != IK_I32 && indices->dtype != IK_I64)
        return IK_FAIL(function, IK_INVALID_DTYPE, "indices is %s but must be i32 or i64",
                       ik_dtype_name(indices->dtype));
    return ik_check_shape(function, indices, like->ndim, like->shape);
}

static ik_status view_indices_to_write(ik_call *call, ik_view views[3], const ik_tensor *indices) {
    const ik_view *x = &views[IK_X];
    IK_TRY(ik_view_output(call->name, &views[INDICES], indices, "indices"));
    IK_TRY(check_indices(call->name, &views[INDICES], &views[IK_OUT]));
    IK_TRY(ik_check_apart(call->name, &views[IK_OUT], &views[INDICES]));
    if (x->shape[HEIGHT] > INT32_MAX / x->shape[WIDTH])
        return IK_FAIL(call->name, IK_UNSUPPORTED, "x is %s, whose images exceed 2^31 - 1 pixels",
                       ik_shape_text(x).text);
    return ik_isolate(call, &views[IK_X], &views[INDICES]);
}

static ik_status pool(ik_call *call, int32_t op, const ik_tensor *out, const ik_tensor *indices,
                      const ik_tensor *x, const ik_pool2d_options *options) {
    ik_view views[3];
    ik_shape shape;
    ik_window_axis axes[2];
    const bool backward = is_gradient(op);
    IK_TRY(read_operands(call->name, op, views, out, x));
    IK_TRY(plan_pooling(call->name, &shape, axes, &views[backward ? IK_OUT : IK_X], options));
    IK_TRY(ik_check_shape(call->name, &views[backward ? IK_X : IK_OUT], shape.ndim, shape.extents));
    if (op == IK_OP_MAX_POOL_WITH_INDICES)
        IK_TRY(view_indices_to_write(call, views, indices));
    if (views[IK_OUT].count == 0)
        return IK_OK;
    IK_TRY(ik_isolate(call, &views[IK_X], &views[IK_OUT]));
    return (backward ? ik_run_window_gradient : ik_run_windows)(call, op, views, axes);
}

static ik_status unpool(ik_call *call, const ik_tensor *x_grad, const ik_tensor *out_grad,
                        const ik_tensor *indices) {
    ik_view views[3];
    IK_TRY(read_operands(call->name, IK_OP_MAX_POOL_BACKWARD, views, x_grad, out_grad));
    IK_TRY(check_same_planes(call->name, &views[IK_OUT], &views[IK_X]));
    IK_TRY(ik_view_input(call->name, &views[INDICES], indices, "indices"));
    IK_TRY(check_indices(call->name, &views[INDICES], &views[IK_X]));
    if (views[IK_X].count == 0) {
        ik_fill_view(call->ctx, &views[IK_OUT], NULL);
        return IK_OK;
    }
    IK_TRY(ik_isolate(call, &views[IK_X], &views[IK_OUT]));
    IK_TRY(ik_isolate(call, &views[INDICES], &views[IK_OUT]));
    return ik_run_unpooling(call, views);
}

static ik_status read_upsample_options(const char *function, ik_upsample_options *options,
                                       const ik_upsample_options *callers) {
    IK_TRY(ik_read_options(function, options, sizeof *options,
                           IK_SIZE_THROUGH(ik_upsample_options, reserved), callers));
    IK_TRY(ik_check_reserved(function, options->reserved));
    for (int32_t d = 0; d < 2; d++)
        if (!isfinite(options->scale[d]) || options->scale[d] < 0)
            return IK_FAIL(function, IK_INVALID_VALUE,
                           "scale[%d] is %g but must be positive and finite", d, options->scale[d]);
    return ik_check_flags(function, options->flags, IK_UPSAMPLE_ALIGN_CORNERS);
}

static ik_window_axis bilinear_axis(const ik_view *source, const ik_view *resized,
                                    const ik_upsample_options *options, int32_t d) {
    const double in = (double)source->shape[HEIGHT + d], out = (double)resized->shape[HEIGHT + d];
    if (options->flags & IK_UPSAMPLE_ALIGN_CORNERS)
        return (ik_window_axis){.ratio = out > 1 ? (in - 1) / (out - 1) : 0, .align_corners = true};
    return (ik_window_axis){.ratio = options->scale[d] > 0 ? 1 / options->scale[d] : in / out};
}

/* [N, C, W] as [N, C, 1, W]. */
static void add_height(ik_view *view) {
    view->ndim = 4;
    view->shape[WIDTH] = view->shape[HEIGHT];
    view->steps[WIDTH] = view->steps[HEIGHT];
    view->shape[HEIGHT] = 1;
    view->steps[HEIGHT] = 0;
}

static ik_status upsample(ik_call *call, int32_t op, const ik_tensor *out, const ik_tensor *x,
                          const ik_upsample_options *callers) {
    ik_view views[2];
    ik_upsample_options options;
    IK_TRY(read_operands(call->name, op, views, out, x));
    IK_TRY(read_upsample_options(call->name, &options, callers));
    IK_TRY(check_same_planes(call->name, &views[IK_OUT], &views[IK_X]));
    const bool backward = is_gradient(op);
    const ik_view *source = &views[backward ? IK_OUT : IK_X];
    const ik_view *resized = &views[backward ? IK_X : IK_OUT];
    if (resized->count == 0) {
        if (backward)
            ik_fill_view(call->ctx, source, NULL);
        return IK_OK;
    }
    if (source->count == 0)
        return IK_FAIL(call->name, IK_INVALID_SHAPE, "%s is %s and has no pixels for %s, %s",
                       source->name, ik_shape_text(source).text, resized->name,
                       ik_shape_text(resized).text);
    IK_TRY(ik_isolate(call, &views[IK_X], &views[IK_OUT]));
    if (op == IK_OP_BILINEAR || backward) {
        const ik_window_axis axes[] = {bilinear_axis(source, resized, &options, 0),
                                       bilinear_axis(source, resized, &options, 1)};
        return backward ? ik_run_window_gradient(call, op, views, axes)
                        : ik_run_bilinear(call, views, axes);
    }
    if (op == IK_OP_NEAREST_1D) {
        add_height(&views[IK_OUT]);
        add_height(&views[IK_X]);
    }
    ik_run_nearest(call->ctx, views);
    return IK_OK;
}

static ik_status scale_shape(const char *function, ik_shape *out, const ik_tensor *x,
                             const ik_upsample_options *callers) {
    ik_view view;
    ik_upsample_options options;
    IK_TRY(ik_check_pointer(function, out, "out"));
    IK_TRY(ik_view_shape(function, &view, x, "x"));
    IK_TRY(ik_check_image_rank(function, &view, x->ndim == 3 ? 3 : 4));
    IK_TRY(read_upsample_options(function, &options, callers));
    ik_shape shape = {x->ndim, {x->shape[BATCH], x->shape[CHANNEL]}};
    for (int32_t d = 0; HEIGHT + d < x->ndim; d++) {
        const double extent = (double)x->shape[HEIGHT + d] * options.scale[d];
        if (options.scale[d] == 0 || extent >= 0x1p63)
            return IK_FAIL(function, IK_INVALID_VALUE,
                           "scale[%d] is %g, which gives no extent for x, %s", d, options.scale[d],
                           ik_shape_text(&view).text);
        shape.extents[HEIGHT + d] = (int64_t)extent;
    }
    *out = shape;
    return IK_OK;
}

ik_status ik_avg_pool2d(const ik_context *ctx, const ik_tensor *out, const ik_tensor *x,
                        const ik_pool2d_options *options) {
    ik_call call;
    IK_TRY(ik_call_begin(&call, ctx, __func__));
    return ik_call_end(&call, pool(&call, IK_OP_AVG_POOL, out, NULL, x, options));
}

ik_status ik_max_pool2d(const ik_context *ctx, const ik_tensor *out, const ik_tensor *x,
                        const ik_pool2d_options *options) {
    ik_call call;
    IK_TRY(ik_call_begin(&call, ctx, __func__));
    return ik_call_end(&call, pool(&call, IK_OP_MAX_POOL, out, NULL, x, options));
}

ik_status ik_max_pool2d_with_indices(const ik_context *ctx, const ik_tensor *out,
                                     const ik_tensor *indices, const ik_tensor *x,
                                     const ik_pool2d_options *options) {
    ik_call call;
    IK_TRY(ik_call_begin(&call, ctx, __func__));
    return ik_call_end(&call, pool(&call, IK_OP_MAX_POOL_WITH_INDICES, out, indices, x, options));
}

ik_status ik_max_pool2d_backward(const ik_context *ctx, const ik_tensor *x_grad,
                                 const ik_tensor *out_grad, const ik_tensor *indices) {
    ik_call call;
    IK_TRY(ik_call_begin(&call, ctx, __func__));
    return ik_call_end(&call, unpool(&call, x_grad, out_grad, indices));
}

ik_status ik_avg_pool2d_backward(const ik_context *ctx, const ik_tensor *x_grad,
                                 const ik_tensor *out_grad, const ik_pool2d_options *options) {
    ik_call call;
    IK_TRY(ik_call_begin(&call, ctx, __func__));
    return ik_call_end(&call,
                       pool(&call, IK_OP_AVG_POOL_BACKWARD, x_grad, NULL, out_grad, options));
}

ik_status ik_pool2d_shape(ik_shape *out, const ik_tensor *x, const ik_pool2d_options *options) {
    ik_view view;
    ik_shape shape;
    ik_window_axis axes[2];
    IK_TRY(ik_check_pointer(__func__, out, "out"));
    IK_TRY(ik_view_shape(__func__, &view, x, "x"));
    IK_TRY(ik_check_image_rank(__func__, &view, 4));
    IK_TRY(plan_pooling(__func__, &shape, axes, &view, options));
    *out = shape;
    return IK_OK;
}

ik_status ik_upsample_nearest1d(const ik_context *ctx, const ik_tensor *out, const ik_tensor *x) {
    ik_call call;
    IK_TRY(ik_call_begin(&call, ctx, __func__));
    return ik_call_end(&call, upsample(&call, IK_OP_NEAREST_1D, out, x, NULL));
}

ik_status ik_upsample_nearest2d(const ik_context *ctx, const ik_tensor *out, const ik_tensor *x) {
    ik_call call;
    IK_TRY(ik_call_begin(&call, ctx, __func__));
    return ik_call_end(&call, upsample(&call, IK_OP_NEAREST_2D, out, x, NULL));
}

ik_status ik_upsample_bilinear2d(const ik_context *ctx, const ik_tensor *out, const ik_tensor *x,
                                 const ik_upsample_options *options) {
    ik_call call;
    IK_TRY(ik_call_begin(&call, ctx, __func__));
    return ik_call_end(&call, upsample(&call, IK_OP_BILINEAR, out, x, options));
}

ik_status ik_upsample_bilinear2d_backward(const ik_context *ctx, const ik_tensor *x_grad,
                                          const ik_tensor *out_grad,
                                          const ik_upsample_options *options) {
    ik_call call;
    IK_TRY(ik_call_begin(&call, ctx, __func__));
    return ik_call_end(&call, upsample(&call, IK_OP_BILINEAR_BACKWARD, x_grad, out_grad, options));
}

ik_status ik_upsample_shape(ik_shape *out, const ik_tensor *x, const ik_upsample_options *options) {
    const ik_float_mode callers_mode = ik_float_mode_enter();
    const ik_status status = scale_shape(__func__, out, x, options);
    ik_float_mode_leave(callers_mode);
    return status;
}
