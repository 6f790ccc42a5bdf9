/* The gradients of a convolution. That of x is the convolution in the other direction. */
#include "core/catalogue.h"
#include "dispatch/entry.h"
#include "drivers/copy.h"
#include "drivers/rows.h"
#include "ops/conv/filters.h"
#include "ops/conv/geometry.h"
#include "ops/conv/paths.h"

enum { X_GRAD, WEIGHT_GRAD, BIAS_GRAD, OUT_GRAD, X, WEIGHT, OPERANDS };
enum { GRADIENTS = OUT_GRAD };

#define BIAS_NS 0.1F

static ik_status view_operands(const char *function, ik_view *views,
                               const ik_tensor *const *tensors) {
    static const char *const names[] = {"x_grad",   "weight_grad", "bias_grad",
                                        "out_grad", "x",           "weight"};
    for (int32_t k = GRADIENTS; k < OPERANDS; k++) {
        IK_TRY(ik_view_input(function, &views[k], tensors[k], names[k]));
        IK_TRY(ik_check_same_dtype(function, &views[OUT_GRAD], &views[k]));
    }
    IK_TRY(ik_check_supported(function, &ik_conv_family.ops[IK_OP_CONV_BACKWARD], views[X].dtype));
    IK_TRY(ik_check_image_rank(function, &views[X], views[X].ndim == 3 ? 3 : 4));
    for (int32_t k = 0; k < GRADIENTS; k++) {
        if (!tensors[k])
            continue;
        IK_TRY(ik_view_output(function, &views[k], tensors[k], names[k]));
        for (int32_t other = 0; other < k; other++)
            if (tensors[other])
                IK_TRY(ik_check_apart(function, &views[other], &views[k]));
        if (k == BIAS_GRAD)
            return ik_check_fits_in(function, &views[k], IK_F64);
        const ik_view *like = &views[X + k];
        IK_TRY(ik_check_same_dtype(function, &views[k], like));
        IK_TRY(ik_check_shape(function, &views[k], like->ndim, like->shape));
    }
    return IK_OK;
}

/* The convolution that takes a tensor like out to one like x, without its operands. */
static ik_conv reversed(const ik_conv *conv) {
    ik_conv other = *conv;
    other.transposed = !conv->transposed;
    other.inputs = conv->outputs;
    other.outputs = conv->inputs;
    for (int32_t d = 0; d < 2; d++) {
        other.axes[d].in = conv->axes[d].out;
        other.axes[d].out = conv->axes[d].in;
    }
    return other;
}

static ik_status find_x_grad(ik_call *call, const ik_conv *forward, const ik_view *views) {
    if (views[X_GRAD].count == 0)
        return IK_OK;
    ik_conv conv = reversed(forward);
    conv.out = ik_images_of(&views[X_GRAD]);
    conv.x = ik_images_of(&views[OUT_GRAD]);
    conv.bias.dtype = conv.residual.dtype = conv.out.dtype;
    ik_attach_filters(&conv, &views[WEIGHT]);
    const char *path;
    return ik_convolve_in_order(call, &conv, &path);
}

/* A transposed convolution has the weight's gradient of the plain one that reverses it. */
static ik_conv describe_weight_grad(const ik_conv *forward, const ik_view *views) {
    ik_conv conv = forward->transposed ? reversed(forward) : *forward;
    conv.out = ik_images_of(&views[forward->transposed ? X : OUT_GRAD]);
    conv.x = ik_images_of(&views[forward->transposed ? OUT_GRAD : X]);
    ik_attach_filters(&conv, &views[WEIGHT_GRAD]);
    return conv;
}

static void sum_channels(const ik_row_plan *plan, ik_row_group *group, ik_row_stats *stats,
                         int64_t count) {
    (void)plan;
    const ik_strided *planes = ik_row_planes(group);
    ik_measure_rows(group, IK_PASS_SUM, stats->scale);
    for (int64_t r = 0; r < count; r++)
        *ik_row_value(planes, 0, r) = stats->scale[r];
}

static ik_status sum_for_bias(ik_call *call, ik_planes *sums, const ik_view *out_grad) {
    const ik_axis_set channels = ik_axis_bit(1);
    IK_TRY(ik_make_planes(call, sums, 1, IK_F64, out_grad, channels));
    if (out_grad->count > 0)
        IK_TRY(ik_run_rows(call, &(ik_row_plan){sum_channels, .x = out_grad, .axes = ~channels,
                                                .planes = sums, .cost = BIAS_NS}));
    ik_view_dense(&sums->first, sums->first.data, IK_F64, 1, &out_grad->shape[1]);
    return IK_OK;
}

/* Finding x's gradient takes scratch memory and then writes, so the others take theirs before it,
 * and write after it. */
static ik_status find_gradients(ik_call *call, const ik_conv *forward, ik_view *views,
                                const ik_tensor *const *tensors) {
    const ik_context *ctx = call->ctx;
    for (int32_t k = X_GRAD; k <= WEIGHT_GRAD; k++)
        for (int32_t input = GRADIENTS; tensors[k] && input < OPERANDS; input++)
            IK_TRY(ik_isolate(call, &views[input], &views[k]));
    ik_planes bias_sums;
    if (tensors[BIAS_GRAD])
        IK_TRY(sum_for_bias(call, &bias_sums, &views[OUT_GRAD]));
    const bool multiplies = tensors[WEIGHT_GRAD] && views[X].count > 0 && views[OUT_GRAD].count > 0;
    const ik_conv of_weight = multiplies ? describe_weight_grad(forward, views) : *forward;
    const int64_t bytes = multiplies ? ik_weight_gradient_path.heap_bytes(ctx, &of_weight) : 0;
    char *heap = NULL;
    if (bytes > 0)
        IK_TRY(ik_scratch(call, &heap, bytes, 1));

    if (tensors[X_GRAD])
        IK_TRY(find_x_grad(call, forward, views));
    if (multiplies)
        ik_weight_gradient_path.run(ctx, &of_weight, heap);
    else if (tensors[WEIGHT_GRAD])
        ik_fill_view(ctx, &views[WEIGHT_GRAD], NULL);
    if (tensors[BIAS_GRAD])
        ik_write_plane(ctx, &views[BIAS_GRAD], &bias_sums, 0);
    return IK_OK;
}

static ik_status backward(ik_call *call, const ik_tensor *const *tensors,
                          const ik_conv_options *options, uint32_t flags) {
    ik_view views[OPERANDS];
    ik_conv conv = {.transposed = flags & IK_CONV_TRANSPOSED};
    ik_shape out;
    IK_TRY(ik_check_flags(call->name, flags, IK_CONV_TRANSPOSED));
    IK_TRY(view_operands(call->name, views, tensors));
    IK_TRY(ik_find_geometry(call->name, &conv, &out, &views[X], &views[WEIGHT], options));
    IK_TRY(ik_check_shape(call->name, &views[OUT_GRAD], out.ndim, out.extents));
    if (tensors[BIAS_GRAD])
        IK_TRY(ik_check_shape(call->name, &views[BIAS_GRAD], 1, &out.extents[1]));
    return find_gradients(call, &conv, views, tensors);
}

ik_status ik_conv_backward(const ik_context *ctx, const ik_tensor *x_grad,
                           const ik_tensor *weight_grad, const ik_tensor *bias_grad,
                           const ik_tensor *out_grad, const ik_tensor *x, const ik_tensor *weight,
                           const ik_conv_options *options, uint32_t flags) {
    const ik_tensor *const tensors[] = {x_grad, weight_grad, bias_grad, out_grad, x, weight};
    ik_call call;
    IK_TRY(ik_call_begin(&call, ctx, __func__));
    return ik_call_end(&call, backward(&call, tensors, options, flags));
}
