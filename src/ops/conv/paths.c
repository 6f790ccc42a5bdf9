/* Chooses the fixed-order path, and turns a transposed convolution into plain ones. */
#include "ops/conv/paths.h"

#include "core/kernels/table.h"
#include "drivers/parallel.h"
#include "gemm/gemm.h"

#define REFERENCE_TAP_NS 4.0

typedef struct reference_job {
    const ik_conv *conv;
    ik_conv_reference_kernel *kernel;
} reference_job;

static void run_reference(void *data, ik_share share) {
    const reference_job *job = data;
    const int64_t channels = job->conv->groups * job->conv->outputs;
    for (int64_t i = share.begin; i < share.end; i++)
        job->kernel(job->conv, i / channels, i % channels);
}

static void convolve_by_reference(const ik_context *ctx, const ik_conv *conv) {
    reference_job job = {conv,
                         IK_KERNEL(ctx, conv.reference[ik_accumulator_dtype(conv->out.dtype)])};
    const int64_t all_channels = conv->batch * conv->groups * conv->outputs;
    ik_share_work(ctx, REFERENCE_TAP_NS * ik_conv_products(conv), all_channels, run_reference,
                  &job);
}

/* Finds the step from each pixel to the next; false if rows break it. */
static bool find_pixel_step(int64_t *step, const ik_conv *conv, const ik_strided *images) {
    const int64_t height = conv->axes[0].out, width = conv->axes[1].out;
    *step = images->steps[width > 1 ? 3 : 2];
    return height == 1 || images->steps[2] == width * *step;
}

/* A 1 x 1 kernel that sees each pixel once is, for each image and group, weight @ x. False for
 * any other. */
static bool describe_pointwise(ik_gemm *gemm, const ik_conv *conv) {
    for (int32_t d = 0; d < 2; d++)
        if (conv->axes[d].taps != 1 || conv->axes[d].stride != 1 || conv->axes[d].padding != 0 ||
            conv->axes[d].in != conv->axes[d].out)
            return false;
    /* In the epilogue only c moves with the group, so without a residual it is the bias. */
    const bool has_residual = conv->residual.data != NULL;
    const ik_strided *out = &conv->out, *x = &conv->x, *weight = &conv->weight, *bias = &conv->bias;
    const ik_strided *c = has_residual ? &conv->residual : bias;
    int64_t out_step, x_step, c_step;
    if (!find_pixel_step(&out_step, conv, out) || !find_pixel_step(&x_step, conv, x) ||
        !find_pixel_step(&c_step, conv, c) || (has_residual && bias->data && conv->groups > 1))
        return false;
    ik_loop_axis batch[] = {{conv->groups,
                             {[IK_GEMM_OUT] = conv->outputs * out->item_step,
                              [IK_GEMM_A] = conv->weight_group_step,
                              [IK_GEMM_B] = conv->inputs * x->item_step,
                              [IK_GEMM_C] = conv->outputs * c->item_step}},
                            {conv->batch,
                             {[IK_GEMM_OUT] = out->batch_step,
                              [IK_GEMM_B] = x->batch_step,
                              [IK_GEMM_C] = c->batch_step}}};
    gemm->args = (ik_addmm_args){
        .m = conv->outputs,
        .n = conv->axes[0].out * conv->axes[1].out,
        .k = conv->inputs,
        .out = ik_matrix(out->data, out->dtype, out->item_step, out_step),
        .a = ik_matrix(weight->data, weight->dtype, weight->batch_step, weight->item_step),
        .b = ik_matrix(x->data, x->dtype, x->item_step, x_step),
        .bias = ik_matrix(has_residual ? bias->data : NULL, bias->dtype, bias->item_step, 0),
        .c = ik_matrix(c->data, c->dtype, c->item_step, c_step),
        .formula = conv->formula};
    gemm->args.formula.activates_first &= has_residual;
    gemm->b = (ik_gemm_source){IK_GEMM_STRIDED};
    if (conv->panel_filters) { /* panels must be b */
        gemm->args = ik_transposed_product(&gemm->args);
        gemm->b = (ik_gemm_source){IK_GEMM_PACKED, .k_per_lane = 1};
    }
    ik_loop_init(&gemm->batch);
    for (ik_loop_axis *axis = batch; axis < batch + IK_COUNT(batch); axis++) {
        const int64_t of_weights = axis->steps[IK_GEMM_A], of_x = axis->steps[IK_GEMM_B];
        axis->steps[IK_GEMM_A] = conv->panel_filters ? of_x : of_weights;
        axis->steps[IK_GEMM_B] = conv->panel_filters ? of_weights : of_x;
        ik_loop_push(&gemm->batch, axis);
    }
    /* With the channels in the lanes, any other out would have to be transposed. */
    return !conv->panel_filters || ik_has_dense_rows(gemm->args.out);
}

/* Along an axis of a transposed convolution, outputs that lie a stride apart are met by the same
 * taps. Each such phase is a plain convolution of stride 1, over those taps in reverse. Taps that
 * lie this far apart meet the same phase. */
static int64_t period_of(const ik_conv_axis *axis) {
    return axis->stride / ik_gcd(axis->stride, axis->dilation);
}

/* The phases that some tap meets. The others are empty sums. */
static int64_t phases_along(const ik_conv *conv, int32_t d) {
    return conv->transposed ? ik_min(period_of(&conv->axes[d]), conv->axes[d].taps) : 1;
}

static void keep_phase(ik_strided *images, int32_t d, int64_t phase, int64_t stride) {
    *images = ik_moved(*images, phase * images->steps[2 + d]);
    images->steps[2 + d] *= stride;
}

/* Keeps the phase of the n-th tap from the end. False if that has no outputs. */
static bool narrow_to_phase(ik_conv *conv, int32_t d, int64_t n) {
    const ik_conv_axis axis = conv->axes[d];
    const int64_t period = period_of(&axis), last = axis.taps - 1 - n;
    const int64_t landing = last * axis.dilation - axis.padding;
    const int64_t phase = (landing % axis.stride + axis.stride) % axis.stride;
    if (phase >= axis.out)
        return false;
    ik_conv_axis *plain = &conv->axes[d];
    *plain = (ik_conv_axis){.in = axis.in,
                            .out = ik_ceil_div(axis.out - phase, axis.stride),
                            .taps = last / period + 1,
                            .stride = 1,
                            .dilation = axis.dilation / (axis.stride / period),
                            .padding = (landing - phase) / axis.stride};
    keep_phase(&conv->out, d, phase, plain->out > 1 ? axis.stride : 0);
    keep_phase(&conv->residual, d, phase, plain->out > 1 ? axis.stride : 0);
    conv->weight.data += last * conv->weight.steps[2 + d];
    conv->weight.steps[2 + d] *= plain->taps > 1 ? -period : 0;
    return true;
}

/* Gives all outputs an empty sum, as if there were no input channels. False if none keeps it. */
static bool cover_empty_phases(ik_conv *conv) {
    bool needed = false;
    for (int32_t d = 0; d < 2; d++) {
        ik_conv_axis *axis = &conv->axes[d];
        needed |= conv->transposed && phases_along(conv, d) < axis->stride;
        *axis = (ik_conv_axis){axis->in, axis->out, .taps = 1, .stride = 1, .dilation = 1};
    }
    conv->inputs = 0;
    return needed;
}

static int64_t count_parts(const ik_conv *conv) {
    return 1 + phases_along(conv, 0) * phases_along(conv, 1);
}

/* The plain convolutions to run, in order: the cover, then each phase. False for one to skip. */
static bool nth_part(ik_conv *plain, const ik_conv *conv, int64_t n) {
    const int64_t across = phases_along(conv, 1);
    *plain = *conv;
    const bool wanted = n == 0
                            ? cover_empty_phases(plain)
                            : !conv->transposed || (narrow_to_phase(plain, 0, (n - 1) / across) &&
                                                    narrow_to_phase(plain, 1, (n - 1) % across));
    plain->transposed = false;
    return wanted;
}

static const ik_conv_path *path_for(const ik_context *ctx, const ik_conv *plain) {
    return ik_depthwise_suits(ctx, plain) ? &ik_depthwise_path : &ik_direct_path;
}

static ik_status convolve_by_phases(ik_call *call, const ik_conv *conv, const char **path_name) {
    ik_conv plain;
    int64_t bytes = 0;
    for (int64_t n = 0; n < count_parts(conv); n++)
        if (nth_part(&plain, conv, n))
            bytes = ik_max(bytes, path_for(call->ctx, &plain)->heap_bytes(call->ctx, &plain));
    if (call->query)
        return ik_answer_query(call, bytes);
    char *heap = NULL;
    if (bytes > 0)
        IK_TRY(ik_scratch(call, &heap, bytes, 1));
    for (int64_t n = 0; n < count_parts(conv); n++) {
        if (!nth_part(&plain, conv, n))
            continue;
        const ik_conv_path *path = path_for(call->ctx, &plain);
        path->run(call->ctx, &plain, heap);
        *path_name = path->name;
    }
    return IK_OK;
}

ik_status ik_convolve_in_order(ik_call *call, const ik_conv *conv, const char **path_name) {
    if (call->ctx->options.isa == IK_ISA_SCALAR) {
        *path_name = "reference";
        if (!call->query)
            convolve_by_reference(call->ctx, conv);
        return ik_answer_query(call, 0);
    }
    ik_gemm gemm;
    if (describe_pointwise(&gemm, conv)) {
        IK_TRY(ik_compute_gemm(call, &gemm, path_name));
        *path_name = "pointwise";
        return IK_OK;
    }
    return convolve_by_phases(call, conv, path_name);
}
