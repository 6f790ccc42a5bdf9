#include "onednn/engine.h"

#include "onednn/ops.h"
#include <stdio.h>

/* The floats that it has. oneDNN mishandles empty tensors, so it gets no call without flops. */
static bool offers_floats(const ik_context *ctx, ik_dtype a, ik_dtype b, double flops) {
    const ik_engine engine = ctx->options.engine;
    return engine != IK_ENGINE_REPRODUCIBLE && a == b && (a == IK_F32 || a == IK_BF16) &&
           flops > 0 && (engine == IK_ENGINE_ONEDNN || flops >= IK_ONEDNN_LEAST_FLOPS);
}

/* These sums are exact, so every engine may have them. With a factor, an addend or a signed a, they
 * would pass through f32. */
static bool offers_bytes(const ik_context *ctx, const ik_addmm_args *args, double flops) {
    return ctx->may_use_onednn && args->a.dtype == IK_U8 && args->b.dtype == IK_I8 &&
           args->out.dtype == IK_I32 && !args->formula.alpha && !args->c.data && flops > 0 &&
           (ctx->options.engine == IK_ENGINE_ONEDNN || flops >= IK_ONEDNN_LEAST_BYTE_OPS);
}

static ik_status check_demand(const ik_call *call, const ik_onednn_answer *answer, ik_dtype dtype,
                              double flops) {
    if (call->ctx->options.engine != IK_ENGINE_ONEDNN || answer->served || flops == 0)
        return IK_OK;
    return IK_FAIL(call->name, IK_UNSUPPORTED,
                   "the context demands oneDNN, which cannot serve this %s call: %s",
                   ik_dtype_name(dtype),
                   answer->text[0] ? answer->text
                                   : "it takes f32, bf16, and plain matmuls of u8 by i8 into i32");
}

ik_status ik_offer_gemm(ik_call *call, ik_onednn_answer *answer, const ik_gemm *gemm) {
    const double flops = ik_gemm_flops(gemm);
    answer->served = false;
    answer->text[0] = '\0';
    const ik_addmm_args *args = &gemm->args;
    if (IK_WITH_ONEDNN && (offers_floats(call->ctx, args->a.dtype, args->b.dtype, flops) ||
                           offers_bytes(call->ctx, args, flops)))
        IK_TRY(ik_onednn_matmul(call, answer, gemm));
    return check_demand(call, answer, gemm->args.a.dtype, flops);
}

ik_status ik_offer_conv(ik_call *call, ik_onednn_answer *answer, const ik_conv *conv,
                        double flops) {
    *answer = (ik_onednn_answer){0};
    if (IK_WITH_ONEDNN && offers_floats(call->ctx, conv->x.dtype, conv->weight.dtype, flops))
        IK_TRY(ik_onednn_conv(call, answer, conv, flops));
    return check_demand(call, answer, conv->x.dtype, flops);
}

void ik_engine_log(const ik_call *call, const ik_onednn_answer *answer, const char *kernel,
                   const ik_view *const *views, int32_t count) {
    if (!call->ctx->verbose || call->query)
        return;
    flockfile(stderr); /* keeps the lines of several threads apart */
    fprintf(stderr, "isokern: %s:", call->name);
    for (int32_t k = 0; k < count; k++)
        fprintf(stderr, " %s %s %s,", views[k]->name, ik_dtype_name(views[k]->dtype),
                ik_shape_text(views[k]).text);
    if (answer && answer->served)
        fprintf(stderr, " engine oneDNN, kernel %s", answer->text);
    else
        fprintf(stderr, " engine fixed-order, kernel %s:%s", kernel, call->ctx->level_name);
    if (answer && !answer->served && answer->text[0])
        fprintf(stderr, " (oneDNN declined: %s)", answer->text);
    fputc('\n', stderr);
    funlockfile(stderr);
}
