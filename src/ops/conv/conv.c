/* The entry points of plain and transposed convolution. */
#include "core/catalogue.h"
#include "dispatch/entry.h"
#include "drivers/copy.h"
#include "gemm/describe.h"
#include "onednn/engine.h"
#include "ops/conv/geometry.h"
#include "ops/conv/paths.h"

enum { OUT, X, WEIGHT, BIAS, OPERANDS };

static void attach_operands(ik_conv *conv, const ik_view *views, int32_t count) {
    conv->out = ik_images_of(&views[OUT]);
    conv->x = ik_images_of(&views[X]);
    conv->weight = ik_images_of(&views[WEIGHT]);
    int64_t *steps = conv->weight.steps;
    conv->weight_group_step = views[WEIGHT].shape[0] / conv->groups * steps[0];
    if (conv->transposed) {
        steps[0] = views[WEIGHT].steps[1];
        steps[1] = views[WEIGHT].steps[0];
    }
    if (count > BIAS)
        conv->bias =
            (ik_strided){views[BIAS].data, views[BIAS].dtype, .steps = {0, views[BIAS].steps[0]}};
}

static double count_flops(const ik_conv *conv, const ik_view *views) {
    if (views[X].count == 0 || views[OUT].count == 0)
        return 0;
    const ik_view *pixels = &views[conv->transposed ? X : OUT];
    return 2 * (double)views[WEIGHT].count * (double)pixels->count / (double)pixels->shape[1];
}

static ik_status run_an_engine(ik_call *call, const ik_conv *conv, const ik_view *views,
                               int32_t count) {
    ik_onednn_answer answer;
    IK_TRY(ik_offer_conv(call, &answer, conv, count_flops(conv, views)));
    const char *path = "none";
    if (!answer.served && views[OUT].count > 0)
        IK_TRY(ik_convolve_in_order(call, conv, &path));
    ik_engine_log(call, &answer, path,
                  (const ik_view *[]){&views[OUT], &views[X], &views[WEIGHT], &views[BIAS]}, count);
    return IK_OK;
}

static ik_status convolve(ik_call *call, int32_t op, const ik_tensor *const tensors[OPERANDS],
                          const ik_conv_options *options) {
    static const char *const names[] = {"out", "x", "weight", "bias"};
    const int32_t count = tensors[BIAS] ? OPERANDS : BIAS;
    ik_view views[OPERANDS];
    IK_TRY(ik_view_output(call->name, &views[OUT], tensors[OUT], names[OUT]));
    for (int32_t k = X; k < count; k++)
        IK_TRY(ik_view_input(call->name, &views[k], tensors[k], names[k]));
    IK_TRY(ik_check_product_dtypes(call->name, &ik_conv_family.ops[op], &views[OUT], &views[X],
                                   &views[WEIGHT]));

    const bool is_2d = op == IK_OP_CONV_2D || op == IK_OP_CONV_TRANSPOSE_2D;
    ik_conv conv = {.transposed = op == IK_OP_CONV_TRANSPOSE_1D || op == IK_OP_CONV_TRANSPOSE_2D};
    ik_shape shape;
    IK_TRY(ik_check_image_rank(call->name, &views[X], is_2d ? 4 : 3));
    IK_TRY(ik_find_geometry(call->name, &conv, &shape, &views[X], &views[WEIGHT], options));
    IK_TRY(ik_check_shape(call->name, &views[OUT], shape.ndim, shape.extents));
    if (count > BIAS) {
        IK_TRY(ik_check_same_dtype(call->name, &views[OUT], &views[BIAS]));
        IK_TRY(ik_check_shape(call->name, &views[BIAS], 1, &shape.extents[1]));
    }

    for (int32_t k = X; k < count; k++)
        IK_TRY(ik_isolate(call, &views[k], &views[OUT]));
    attach_operands(&conv, views, count);
    return run_an_engine(call, &conv, views, count);
}

static ik_status call_convolve(const ik_context *ctx, int32_t op,
                               const ik_tensor *const tensors[OPERANDS],
                               const ik_conv_options *options) {
    ik_call call;
    IK_TRY(ik_call_begin(&call, ctx, ik_conv_family.ops[op].function));
    return ik_call_end(&call, convolve(&call, op, tensors, options));
}

ik_status ik_conv1d(const ik_context *ctx, const ik_tensor *out, const ik_tensor *x,
                    const ik_tensor *weight, const ik_tensor *bias,
                    const ik_conv_options *options) {
    return call_convolve(ctx, IK_OP_CONV_1D, (const ik_tensor *[]){out, x, weight, bias}, options);
}

ik_status ik_conv2d(const ik_context *ctx, const ik_tensor *out, const ik_tensor *x,
                    const ik_tensor *weight, const ik_tensor *bias,
                    const ik_conv_options *options) {
    return call_convolve(ctx, IK_OP_CONV_2D, (const ik_tensor *[]){out, x, weight, bias}, options);
}

ik_status ik_conv_transpose1d(const ik_context *ctx, const ik_tensor *out, const ik_tensor *x,
                              const ik_tensor *weight, const ik_tensor *bias,
                              const ik_conv_options *options) {
    return call_convolve(ctx, IK_OP_CONV_TRANSPOSE_1D, (const ik_tensor *[]){out, x, weight, bias},
                         options);
}

ik_status ik_conv_transpose2d(const ik_context *ctx, const ik_tensor *out, const ik_tensor *x,
                              const ik_tensor *weight, const ik_tensor *bias,
                              const ik_conv_options *options) {
    return call_convolve(ctx, IK_OP_CONV_TRANSPOSE_2D, (const ik_tensor *[]){out, x, weight, bias},
                         options);
}

static ik_status find_shape(const char *function, bool transposed, ik_shape *out,
                            const ik_tensor *x, const ik_tensor *weight,
                            const ik_conv_options *options) {
    ik_view x_view, weight_view;
    IK_TRY(ik_check_pointer(function, out, "out"));
    IK_TRY(ik_view_shape(function, &x_view, x, "x"));
    IK_TRY(ik_view_shape(function, &weight_view, weight, "weight"));
    IK_TRY(ik_check_image_rank(function, &x_view, x->ndim == 3 ? 3 : 4));
    return ik_find_geometry(function, &(ik_conv){.transposed = transposed}, out, &x_view,
                            &weight_view, options);
}

ik_status ik_conv_shape(ik_shape *out, const ik_tensor *x, const ik_tensor *weight,
                        const ik_conv_options *options) {
    return find_shape(__func__, false, out, x, weight, options);
}

ik_status ik_conv_transpose_shape(ik_shape *out, const ik_tensor *x, const ik_tensor *weight,
                                  const ik_conv_options *options) {
    return find_shape(__func__, true, out, x, weight, options);
}
