#include "onednn/engine.h"

#include "onednn/ops.h"
#include <stdio.h>

/* Its int8 kernels saturate on CPUs without VNNI, and it has no f64. */
#define ONEDNN_DTYPES (IK_SET(IK_F32) | IK_SET(IK_BF16))

/* oneDNN mishandles empty tensors, so a call of no flops is never offered. */
static bool is_offered(const ik_context *ctx, ik_dtype dtype, double flops) {
    const ik_engine engine = ctx->options.engine;
    return engine != IK_ENGINE_REPRODUCIBLE && ik_dtype_in(dtype, ONEDNN_DTYPES) && flops > 0 &&
           (engine == IK_ENGINE_ONEDNN || flops >= IK_ONEDNN_LEAST_FLOPS);
}

static ik_status check_demand(const ik_call *call, const ik_onednn_answer *answer, ik_dtype dtype,
                              double flops) {
    if (call->ctx->options.engine != IK_ENGINE_ONEDNN || answer->served || flops == 0)
        return IK_OK;
    return IK_FAIL(call->name, IK_UNSUPPORTED,
                   "the context demands oneDNN, which cannot serve this %s call: %s",
                   ik_dtype_name(dtype), answer->text[0] ? answer->text : "it takes f32 and bf16");
}

ik_status ik_offer_gemm(ik_call *call, ik_onednn_answer *answer, const ik_gemm *gemm) {
    const double flops = ik_gemm_flops(gemm);
    answer->served = false;
    answer->text[0] = '\0';
    if (IK_WITH_ONEDNN && is_offered(call->ctx, gemm->args.a.dtype, flops))
        IK_TRY(ik_onednn_matmul(call, answer, gemm));
    return check_demand(call, answer, gemm->args.a.dtype, flops);
}

ik_status ik_offer_conv(ik_call *call, ik_onednn_answer *answer, const ik_conv *conv,
                        double flops) {
    *answer = (ik_onednn_answer){0};
    if (IK_WITH_ONEDNN && is_offered(call->ctx, conv->x.dtype, flops))
        IK_TRY(ik_onednn_conv(call, answer, conv, flops));
    return check_demand(call, answer, conv->x.dtype, flops);
}

void ik_engine_log(const ik_call *call, const ik_onednn_answer *answer, const char *kernel,
                   const ik_view *const *views, int32_t count) {
    if (!call->ctx->verbose)
        return;
    flockfile(stderr); /* keeps the lines of several threads apart */
    fprintf(stderr, "isokern: %s:", call->name);
    for (int32_t k = 0; k < count; k++)
        fprintf(stderr, " %s %s %s,", views[k]->name, ik_dtype_name(views[k]->dtype),
                ik_shape_text(views[k]).text);
    if (answer->served)
        fprintf(stderr, " engine oneDNN, kernel %s", answer->text);
    else
        fprintf(stderr, " engine fixed-order, kernel %s:%s", kernel, call->ctx->level_name);
    if (!answer->served && answer->text[0])
        fprintf(stderr, " (oneDNN declined: %s)", answer->text);
    fputc('\n', stderr);
    funlockfile(stderr);
}
