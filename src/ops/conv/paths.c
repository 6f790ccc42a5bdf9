/* Chooses the fixed-order path, and turns a transposed convolution into plain ones. */
#include "ops/conv/paths.h"

#include "core/kernels.h"
#include "core/threads.h"
#include "ops/matmul/gemm.h"

#define REFERENCE_TAP_NS 4.0

typedef struct reference_job {
    const ik_conv *conv;
    ik_conv_reference_kernel *kernel;
} reference_job;

static void run_reference(void *data, int32_t task, int64_t begin, int64_t end) {
    (void)task;
    const reference_job *job = data;
    const int64_t channels = job->conv->groups * job->conv->outputs;
    for (int64_t plane = begin; plane < end; plane++)
        job->kernel(job->conv, plane / channels, plane % channels);
}

static void convolve_by_reference(const ik_context *ctx, const ik_conv *conv) {
    reference_job job = {conv, IK_KERNEL(ctx, conv.reference[ik_sum_dtype(conv->out.dtype)])};
    const int64_t planes = conv->batch * conv->groups * conv->outputs;
    ik_parallel(ctx, ik_task_count(ctx, planes, REFERENCE_TAP_NS * ik_conv_products(conv)), planes,
                run_reference, &job);
}

/* Finds the step from each pixel to the next; false if rows break it. */
static bool find_pixel_step(int64_t *step, const ik_conv *conv, const ik_grid *grid) {
    const int64_t height = conv->axes[0].out, width = conv->axes[1].out;
    *step = grid->steps[width > 1 ? 3 : 2];
    return height == 1 || grid->steps[2] == width * *step;
}

/* A 1 x 1 kernel that sees each pixel once is, for each image and group, weight @ x. */
static bool is_pointwise(ik_gemm *gemm, ik_loop *batch, const ik_conv *conv) {
    for (int32_t d = 0; d < 2; d++)
        if (conv->axes[d].taps != 1 || conv->axes[d].stride != 1 || conv->axes[d].padding != 0 ||
            conv->axes[d].in != conv->axes[d].out)
            return false;
    const ik_grid *out = &conv->out, *x = &conv->x, *weight = &conv->weight, *bias = &conv->bias;
    int64_t out_step, x_step;
    if (!find_pixel_step(&out_step, conv, out) || !find_pixel_step(&x_step, conv, x))
        return false;
    ik_loop_init(batch);
    ik_loop_push(batch, &(ik_loop_axis){conv->groups,
                                        {[IK_GEMM_OUT] = conv->outputs * out->steps[1],
                                         [IK_GEMM_A] = conv->weight_group_step,
                                         [IK_GEMM_B] = conv->inputs * x->steps[1],
                                         [IK_GEMM_C] = conv->outputs * bias->steps[1]}});
    ik_loop_push(
        batch,
        &(ik_loop_axis){conv->batch, {[IK_GEMM_OUT] = out->steps[0], [IK_GEMM_B] = x->steps[0]}});
    *gemm = (ik_gemm){{.m = conv->outputs,
                       .n = conv->axes[0].out * conv->axes[1].out,
                       .k = conv->inputs,
                       .out = {out->data, out->dtype, out->steps[1], out_step},
                       .a = {weight->data, weight->dtype, weight->steps[0], weight->steps[1]},
                       .b = {x->data, x->dtype, x->steps[1], x_step},
                       .c = {bias->data, out->dtype, bias->steps[1]}},
                      batch};
    return true;
}

/* Along an axis of a transposed convolution, outputs that lie a stride apart are met by the same
 * taps. Each such phase is a plain convolution of stride 1, over those taps in reverse. */
static int64_t phases_along(const ik_conv *conv, int32_t d) {
    return conv->transposed ? ik_min(conv->axes[d].stride, conv->axes[d].out) : 1;
}

static void narrow_to_phase(ik_conv *conv, int32_t d, int64_t phase) {
    const ik_conv_axis axis = conv->axes[d];
    const int64_t common = ik_gcd(axis.stride, axis.dilation), period = axis.stride / common;
    ik_conv_axis *plain = &conv->axes[d];
    *plain = (ik_conv_axis){.in = axis.in,
                            .out = ik_ceil_div(axis.out - phase, axis.stride),
                            .stride = 1,
                            .dilation = axis.dilation / common};
    conv->out.data += phase * conv->out.steps[2 + d];
    conv->out.steps[2 + d] *= plain->out > 1 ? axis.stride : 0;
    for (int64_t last = axis.taps - 1; last >= ik_max(axis.taps - period, 0); last--) {
        const int64_t spread = phase + axis.padding - last * axis.dilation;
        if (spread % axis.stride == 0) {
            plain->taps = last / period + 1;
            plain->padding = -spread / axis.stride;
            conv->weight.data += last * conv->weight.steps[2 + d];
            conv->weight.steps[2 + d] *= plain->taps > 1 ? -period : 0;
            return;
        }
    }
    plain->taps = 1; /* no tap lands here: an empty sum, as if there were no input channels */
    conv->inputs = 0;
}

static ik_conv nth_phase(const ik_conv *conv, int64_t n) {
    ik_conv plain = *conv;
    plain.transposed = false;
    if (conv->transposed) {
        narrow_to_phase(&plain, 0, n / phases_along(conv, 1));
        narrow_to_phase(&plain, 1, n % phases_along(conv, 1));
    }
    return plain;
}

static const ik_conv_path *path_for(const ik_context *ctx, const ik_conv *plain) {
    return ik_depthwise_suits(ctx, plain) ? &ik_depthwise_path : &ik_direct_path;
}

static ik_status convolve_by_phases(ik_call *call, const ik_conv *conv, const char **path_name) {
    const int64_t phases = phases_along(conv, 0) * phases_along(conv, 1);
    int64_t bytes = 0;
    for (int64_t n = 0; n < phases; n++) {
        const ik_conv plain = nth_phase(conv, n);
        bytes = ik_max(bytes, path_for(call->ctx, &plain)->scratch_bytes(call->ctx, &plain));
    }
    char *scratch;
    IK_TRY(ik_scratch(call, &scratch, bytes, 1));
    for (int64_t n = 0; n < phases; n++) {
        const ik_conv plain = nth_phase(conv, n);
        const ik_conv_path *path = path_for(call->ctx, &plain);
        path->run(call->ctx, &plain, scratch);
        if (n == 0)
            *path_name = path->name;
    }
    return IK_OK;
}

ik_status ik_convolve_in_order(ik_call *call, const ik_conv *conv, const char **path_name) {
    if (call->ctx->options.isa == IK_ISA_SCALAR) {
        *path_name = "reference";
        convolve_by_reference(call->ctx, conv);
        return IK_OK;
    }
    ik_gemm gemm;
    ik_loop batch;
    if (is_pointwise(&gemm, &batch, conv)) {
        *path_name = "pointwise";
        return ik_gemm_compute(call, &gemm);
    }
    return convolve_by_phases(call, conv, path_name);
}
