#include "gemm/dot_lanes.h"
#include "gemm/plan.h"

/* A product that needs no more scratch than this finds it on the stack. */
enum { STACK_BYTES = 48 << 10 };

static ik_status plan_and_run(ik_call *call, const ik_gemm *gemm) {
    _Alignas(IK_CACHE_LINE) char stack[STACK_BYTES];
    char *memory = stack;
    ik_gemm_plan plan;
    if (!ik_gemm_make_plan(&plan, call->ctx, gemm))
        return IK_OK;
    const int64_t bytes = plan.tasks * plan.task_bytes + plan.shared_bytes;
    if (bytes > STACK_BYTES)
        IK_TRY(ik_scratch(call, &memory, bytes, 1));
    ik_trace(call->ctx, IK_RAN_VECTOR);
    if (plan.path == IK_PATH_LONG_DOT)
        ik_gemm_run_long_dots(&plan, memory);
    else
        ik_gemm_run_blocks(&plan, memory);
    return IK_OK;
}

ik_status ik_gemm_compute(ik_call *call, const ik_gemm *gemm) {
    if (!ik_gemm_suits_pairs(gemm))
        return plan_and_run(call, gemm);
    const ik_gemm paired = ik_gemm_in_pairs(gemm);
    return plan_and_run(call, &paired);
}

const char *ik_gemm_path_name(const ik_context *ctx, const ik_gemm *gemm) {
    static const char *const names[] = {[IK_PATH_TILES] = "tiles",
                                        [IK_PATH_SWEEP] = "sweep",
                                        [IK_PATH_TRANSPOSED] = "transposed",
                                        [IK_PATH_DOTS] = "dots",
                                        [IK_PATH_LONG_DOT] = "long-dot"};
    ik_gemm_plan plan;
    if (ik_gemm_suits_pairs(gemm))
        return "pairs";
    return ik_gemm_make_plan(&plan, ctx, gemm) ? names[plan.path] : "empty";
}
