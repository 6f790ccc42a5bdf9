/* Describes a convolution to oneDNN. */
#include "onednn/ops.h"
#include "onednn/problem.h"

static ik_onednn_operand describe_images(const ik_strided *images, int64_t batch, int64_t channels,
                                         int64_t height, int64_t width) {
    const int64_t extents[] = {batch, channels, height, width};
    ik_onednn_operand operand = {.dtype = images->dtype};
    for (int32_t axis = 0; axis < 4; axis++)
        ik_onednn_add_axis(&operand, extents[axis], images->steps[axis]);
    return operand;
}

static ik_onednn_operand describe_weights(const ik_conv *conv) {
    const int64_t extents[] = {conv->outputs, conv->inputs, conv->axes[0].taps, conv->axes[1].taps};
    ik_onednn_operand operand = {.dtype = conv->weight.dtype};
    if (conv->groups > 1)
        ik_onednn_add_axis(&operand, conv->groups, conv->weight_group_step);
    for (int32_t axis = 0; axis < 4; axis++)
        ik_onednn_add_axis(&operand, extents[axis], conv->weight.steps[axis]);
    return operand;
}

static void describe_axes(ik_onednn_problem *problem, const ik_conv *conv) {
    for (int32_t d = 0; d < 2; d++) {
        const ik_conv_axis *axis = &conv->axes[d];
        problem->strides[d] = axis->stride;
        problem->gaps[d] = axis->dilation - 1;
        problem->padding_before[d] = problem->padding_after[d] = axis->padding;
        if (conv->transposed) /* less the output padding */
            problem->padding_after[d] = (axis->in - 1) * axis->stride +
                                        (axis->taps - 1) * axis->dilation + 1 - axis->padding -
                                        axis->out;
    }
}

/* It pads the channels of a group to whole vectors, in copies of the images that only many output
 * channels repay. Its kernel for depthwise layers is no quicker than ours. */
static bool is_slower(const ik_conv *conv) {
    enum { LEAST_CHANNELS = 32 };
    return conv->outputs < LEAST_CHANNELS;
}

ik_status ik_onednn_conv(ik_call *call, ik_onednn_answer *answer, const ik_conv *conv,
                         double flops) {
    if ((conv->out.dtype != conv->x.dtype && conv->out.dtype != IK_F32) ||
        (conv->bias.data && conv->bias.dtype != conv->out.dtype))
        return ik_onednn_decline(answer, "it does not take this mix of dtypes");
    if (call->ctx->options.engine == IK_ENGINE_FASTEST && is_slower(conv))
        return ik_onednn_decline(answer, IK_ONEDNN_IS_SLOWER);
    const ik_conv_axis *h = &conv->axes[0], *w = &conv->axes[1];
    const int64_t inputs = conv->groups * conv->inputs, outputs = conv->groups * conv->outputs;
    ik_onednn_part whole = {
        {.kind = conv->transposed ? IK_ONEDNN_DECONVOLUTION : IK_ONEDNN_CONVOLUTION,
         .grouped = conv->groups > 1,
         .alpha = 1},
        {conv->x.data, conv->weight.data, conv->bias.data, conv->out.data}};
    describe_axes(&whole.problem, conv);
    ik_onednn_operand *operands = whole.problem.operands;
    operands[IK_ONEDNN_SRC] = describe_images(&conv->x, conv->batch, inputs, h->in, w->in);
    operands[IK_ONEDNN_DST] = describe_images(&conv->out, conv->batch, outputs, h->out, w->out);
    operands[IK_ONEDNN_WEIGHTS] = describe_weights(conv);
    if (conv->bias.data) {
        operands[IK_ONEDNN_BIAS].dtype = conv->bias.dtype;
        ik_onednn_add_axis(&operands[IK_ONEDNN_BIAS], outputs, conv->bias.steps[1]);
    }
    return ik_onednn_solve(call, answer, &whole, flops);
}
