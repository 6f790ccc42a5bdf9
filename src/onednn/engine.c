#include "onednn/engine.h"

#include <stdio.h>

/* Its int8 kernels saturate on CPUs without VNNI, and it has no f64. */
#define ONEDNN_DTYPES (IK_SET(IK_F32) | IK_SET(IK_BF16))

ik_status ik_check_product_dtypes(const char *function, const ik_op_info *op, const ik_view *out,
                                  const ik_view *a, const ik_view *b) {
    IK_TRY(ik_check_same_dtype(function, a, b));
    const ik_dtype in = a->dtype;
    IK_TRY(ik_check_supported(function, op, in));
    const ik_dtype_set kind = ik_dtype_in(in, IK_INTEGERS) ? IK_INTEGERS
                              : ik_dtype_in(in, IK_FLOATS) ? IK_FLOATS
                                                           : IK_COMPLEX;
    if (out->dtype != in &&
        (!ik_dtype_in(out->dtype, kind) || ik_size_of(out->dtype) <= ik_size_of(in)))
        return IK_FAIL(function, IK_INVALID_DTYPE,
                       "out is %s but must be %s, or a larger dtype of the same kind",
                       ik_dtype_name(out->dtype), ik_dtype_name(in));
    return IK_OK;
}

bool ik_engine_offers(const ik_context *ctx, ik_dtype dtype, double flops) {
    const ik_engine engine = ctx->options.engine;
    if (engine == IK_ENGINE_REPRODUCIBLE || !ik_dtype_in(dtype, ONEDNN_DTYPES) || flops == 0)
        return false;
    return engine == IK_ENGINE_ONEDNN || flops >= IK_ONEDNN_LEAST_FLOPS;
}

ik_status ik_engine_check(const ik_call *call, const ik_onednn_answer *answer, ik_dtype dtype,
                          double flops) {
    if (call->ctx->options.engine != IK_ENGINE_ONEDNN || answer->served || flops == 0)
        return IK_OK;
    return IK_FAIL(call->name, IK_UNSUPPORTED,
                   "the context demands oneDNN, which cannot serve this %s call: %s",
                   ik_dtype_name(dtype), answer->text[0] ? answer->text : "it takes f32 and bf16");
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
