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

static ik_status read_operands(const char *function, int32_t op, ik_view views[2],
                               const ik_tensor *out, const ik_tensor *x) {
    IK_TRY(ik_view_pair(function, &views[IK_OUT], &views[IK_X], out, x, "x"));
    IK_TRY(ik_check_image_rank(function, &views[IK_X], op == IK_OP_NEAREST_1D ? 3 : 4));
    IK_TRY(ik_check_image_rank(function, &views[IK_OUT], x->ndim));
    return ik_check_supported(function, &ik_pool_family.ops[op], x->dtype);
}

static ik_status plan_pooling(const char *function, ik_shape *shape, ik_window_axis axes[2],
                              const ik_view *x, const ik_pool2d_options *callers) {
    ik_pool2d_options options;
    IK_TRY(ik_check_pointer(function, callers, "options"));
    IK_TRY(ik_read_options(function, &options, sizeof options,
                           IK_SIZE_THROUGH(ik_pool2d_options, padding), callers));
    *shape = (ik_shape){4, {x->shape[BATCH], x->shape[CHANNEL]}};
    for (int32_t d = 0; d < 2; d++) {
        const int64_t kernel = options.kernel[d], padding = options.padding[d];
        const int64_t in = x->shape[HEIGHT + d];
        if (kernel < 1)
            return IK_FAIL(function, IK_INVALID_VALUE, "kernel is %s but must be at least 1",
                           ik_list_text(2, options.kernel).text);
        if (options.stride[d] < 0)
            return IK_FAIL(function, IK_INVALID_VALUE, "stride is %s but must not be negative",
                           ik_list_text(2, options.stride).text);
        if (padding < 0 || padding >= kernel || padding > (INT64_MAX - in) / 2)
            return IK_FAIL(function, IK_INVALID_VALUE,
                           "padding is %s but must be from 0 to less than the kernel, %s",
                           ik_list_text(2, options.padding).text,
                           ik_list_text(2, options.kernel).text);
        if (in == 0 || kernel > in + 2 * padding)
            return IK_FAIL(function, IK_INVALID_SHAPE,
                           "the kernel, %s, is larger than x, %s, with padding %s",
                           ik_list_text(2, options.kernel).text, ik_shape_text(x).text,
                           ik_list_text(2, options.padding).text);
        axes[d] = (ik_window_axis){kernel, options.stride[d] ? options.stride[d] : kernel, padding};
        shape->extents[HEIGHT + d] = (in + 2 * padding - kernel) / axes[d].stride + 1;
    }
    return IK_OK;
}

static ik_status pool(ik_call *call, int32_t op, const ik_tensor *out, const ik_tensor *x,
                      const ik_pool2d_options *options) {
    ik_view views[2];
    ik_shape shape;
    ik_window_axis axes[2];
    IK_TRY(read_operands(call->name, op, views, out, x));
    IK_TRY(plan_pooling(call->name, &shape, axes, &views[IK_X], options));
    IK_TRY(ik_check_shape(call->name, &views[IK_OUT], shape.ndim, shape.extents));
    if (views[IK_OUT].count == 0)
        return IK_OK;
    IK_TRY(ik_isolate(call, &views[IK_X], &views[IK_OUT]));
    return ik_run_windows(call, op, views, axes);
}

static ik_status read_upsample_options(const char *function, ik_upsample_options *options,
                                       const ik_upsample_options *callers) {
    IK_TRY(ik_read_options(function, options, sizeof *options,
                           IK_SIZE_THROUGH(ik_upsample_options, reserved), callers));
    if (options->reserved)
        return IK_FAIL(function, IK_INVALID_ARGUMENT, "options.reserved must be 0");
    for (int32_t d = 0; d < 2; d++)
        if (!isfinite(options->scale[d]) || options->scale[d] < 0)
            return IK_FAIL(function, IK_INVALID_VALUE,
                           "scale[%d] is %g but must be positive and finite", d, options->scale[d]);
    return ik_check_flags(function, options->flags, IK_UPSAMPLE_ALIGN_CORNERS);
}

static ik_window_axis bilinear_axis(const ik_view views[2], const ik_upsample_options *options,
                                    int32_t d) {
    const double in = (double)views[IK_X].shape[HEIGHT + d],
                 out = (double)views[IK_OUT].shape[HEIGHT + d];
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
    if (out->shape[BATCH] != x->shape[BATCH] || out->shape[CHANNEL] != x->shape[CHANNEL])
        return IK_FAIL(call->name, IK_INVALID_SHAPE, "N or C differs: out is %s, x is %s",
                       ik_shape_text(&views[IK_OUT]).text, ik_shape_text(&views[IK_X]).text);
    if (views[IK_OUT].count == 0)
        return IK_OK;
    if (views[IK_X].count == 0)
        return IK_FAIL(call->name, IK_INVALID_SHAPE, "x is %s and has no pixels for out, %s",
                       ik_shape_text(&views[IK_X]).text, ik_shape_text(&views[IK_OUT]).text);
    IK_TRY(ik_isolate(call, &views[IK_X], &views[IK_OUT]));
    if (op == IK_OP_BILINEAR)
        return ik_run_bilinear(call, views,
                               (ik_window_axis[]){bilinear_axis(views, &options, 0),
                                                  bilinear_axis(views, &options, 1)});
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
    return ik_call_end(&call, pool(&call, IK_OP_AVG_POOL, out, x, options));
}

ik_status ik_max_pool2d(const ik_context *ctx, const ik_tensor *out, const ik_tensor *x,
                        const ik_pool2d_options *options) {
    ik_call call;
    IK_TRY(ik_call_begin(&call, ctx, __func__));
    return ik_call_end(&call, pool(&call, IK_OP_MAX_POOL, out, x, options));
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

ik_status ik_upsample_shape(ik_shape *out, const ik_tensor *x, const ik_upsample_options *options) {
    const ik_float_mode callers_mode = ik_float_mode_enter();
    const ik_status status = scale_shape(__func__, out, x, options);
    ik_float_mode_leave(callers_mode);
    return status;
}
