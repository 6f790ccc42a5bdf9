/* The entry points of plain and transposed convolution. */
#include "core/catalogue.h"
#include "dispatch/entry.h"
#include "drivers/copy.h"
#include "gemm/describe.h"
#include "onednn/engine.h"
#include "ops/conv/filters.h"
#include "ops/conv/geometry.h"
#include "ops/conv/paths.h"

enum { OUT, X, WEIGHT, BIAS, OPERANDS };

/* What any of the entry points was given. */
typedef struct arguments {
    int32_t op;
    const ik_tensor *out, *x, *weight;
    const ik_packed *packed; /* if not NULL, it holds the weight's data */
    bool transposed;
    const ik_conv_options *options;
    const ik_layer_options *layer;
} arguments;

static void attach_operands(ik_conv *conv, const ik_view *views, const ik_layer_terms *layer) {
    conv->out = ik_images_of(&views[OUT]);
    conv->x = ik_images_of(&views[X]);
    conv->bias.dtype = conv->residual.dtype = views[OUT].dtype;
    if (layer->options.bias)
        conv->bias =
            (ik_strided){layer->bias.data, layer->bias.dtype, .steps = {0, layer->bias.steps[0]}};
    if (layer->options.residual)
        conv->residual = ik_images_of(&layer->residual);
    conv->formula = layer->formula;
}

static double count_flops(const ik_conv *conv, const ik_view *views) {
    if (views[X].count == 0 || views[OUT].count == 0)
        return 0;
    const ik_view *pixels = &views[conv->transposed ? X : OUT];
    return 2 * (double)views[WEIGHT].count * (double)pixels->count / (double)pixels->shape[1];
}

static ik_status run_an_engine(ik_call *call, int32_t op, const ik_conv *conv, const ik_view *views,
                               const ik_view *bias) {
    ik_onednn_answer answer = {0};
    if (op < IK_OP_FUSED_CONV)
        IK_TRY(ik_offer_conv(call, &answer, conv, count_flops(conv, views)));
    const char *path = "none";
    if (!answer.served)
        IK_TRY(views[OUT].count > 0 ? ik_convolve_in_order(call, conv, &path)
                                    : ik_answer_query(call, 0));
    ik_engine_log(call, &answer, path,
                  (const ik_view *[]){&views[OUT], &views[X], &views[WEIGHT], bias},
                  conv->bias.data ? OPERANDS : BIAS);
    return IK_OK;
}

static int32_t rank_for(int32_t op, const ik_view *x) {
    const bool is_1d = op >= IK_OP_FUSED_CONV
                           ? x->ndim == 3
                           : op == IK_OP_CONV_1D || op == IK_OP_CONV_TRANSPOSE_1D;
    return is_1d ? 3 : 4;
}

static ik_status convolve(ik_call *call, const arguments *given) {
    ik_layer_terms layer;
    ik_view views[BIAS];
    IK_TRY(ik_read_layer(call, &layer, given->layer));
    IK_TRY(ik_view_layer_output(call, &views[OUT], given->out));
    IK_TRY(ik_view_layer_input(call, &views[X], given->x, "x"));
    IK_TRY(given->packed ? ik_view_shape(call->name, &views[WEIGHT], given->weight, "weight")
                         : ik_view_layer_input(call, &views[WEIGHT], given->weight, "weight"));
    IK_TRY(ik_check_product_dtypes(call->name, &ik_conv_family.ops[given->op], &views[OUT],
                                   &views[X], &views[WEIGHT]));
    if (given->packed)
        IK_TRY(ik_check_packed_sums(call, given->packed, views[OUT].dtype));

    ik_conv conv = {.transposed = given->transposed,
                    .groups = given->packed ? given->packed->groups : 0};
    ik_shape shape;
    IK_TRY(ik_check_image_rank(call->name, &views[X], rank_for(given->op, &views[X])));
    IK_TRY(ik_find_geometry(call->name, &conv, &shape, &views[X], &views[WEIGHT], given->options));
    IK_TRY(ik_check_shape(call->name, &views[OUT], shape.ndim, shape.extents));
    IK_TRY(ik_check_layer(call, &layer, &views[OUT], shape.extents[1]));

    /* A transposed convolution may write an output twice. */
    if (conv.transposed && layer.options.residual)
        IK_TRY(ik_isolate(call, &layer.residual, &views[OUT]));
    IK_TRY(ik_isolate(call, &views[X], &views[OUT]));
    if (given->packed) {
        ik_attach_packed_filters(&conv, given->packed);
    } else {
        IK_TRY(ik_isolate(call, &views[WEIGHT], &views[OUT]));
        ik_attach_filters(&conv, &views[WEIGHT]);
    }
    attach_operands(&conv, views, &layer);
    return run_an_engine(call, given->op, &conv, views, &layer.bias);
}

static ik_status call_convolve(const ik_context *ctx, int32_t op,
                               const ik_tensor *const tensors[OPERANDS],
                               const ik_conv_options *options) {
    const ik_layer_options layer = {sizeof layer, .bias = tensors[BIAS]};
    ik_call call;
    IK_TRY(ik_call_begin(&call, ctx, ik_conv_family.ops[op].function));
    return ik_call_end(&call,
                       convolve(&call, &(arguments){op, tensors[OUT], tensors[X], tensors[WEIGHT],
                                                    .transposed = op >= IK_OP_CONV_TRANSPOSE_1D,
                                                    .options = options, .layer = &layer}));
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

ik_status ik_fused_conv(const ik_context *ctx, const ik_tensor *out, const ik_tensor *x,
                        const ik_tensor *weight, const ik_conv_options *options, uint32_t flags,
                        const ik_layer_options *layer) {
    IK_TRY(ik_check_flags(__func__, flags, IK_CONV_TRANSPOSED));
    ik_call call;
    IK_TRY(ik_call_begin(&call, ctx, __func__));
    return ik_call_end(&call, convolve(&call, &(arguments){IK_OP_FUSED_CONV, out, x, weight,
                                                           .transposed = flags & IK_CONV_TRANSPOSED,
                                                           .options = options, .layer = layer}));
}

ik_status ik_packed_conv(const ik_context *ctx, const ik_tensor *out, const ik_tensor *x,
                         const ik_packed *weights, const ik_conv_options *options,
                         const ik_layer_options *layer) {
    ik_call call;
    IK_TRY(ik_call_begin(&call, ctx, __func__));
    const ik_status status = ik_check_packed(&call, weights, true);
    return ik_call_end(
        &call, status
                   ? status
                   : convolve(&call, &(arguments){IK_OP_PACKED_CONV, out, x, &weights->tensor,
                                                  weights, weights->transposed, options, layer}));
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
