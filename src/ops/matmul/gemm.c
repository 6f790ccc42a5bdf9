#include "ops/matmul/plan.h"

/* A product that needs no more scratch than this finds it on the stack. */
enum { STACK_BYTES = 48 << 10 };

static int64_t scratch_bytes(const ik_gemm_plan *plan) {
    return plan->tasks * plan->task_bytes + plan->shared_bytes;
}

static ik_status reserve(ik_call *call, ik_gemm_workspace *workspace, const ik_gemm_plan *plan) {
    const int64_t bytes = scratch_bytes(plan);
    if (bytes > ik_max(workspace->bytes, STACK_BYTES)) {
        IK_TRY(ik_scratch(call, &workspace->memory, bytes, 1));
        workspace->bytes = bytes;
    }
    return IK_OK;
}

static void run(const ik_gemm_workspace *workspace, const ik_gemm_plan *plan) {
    _Alignas(IK_CACHE_LINE) char stack[STACK_BYTES];
    char *memory = scratch_bytes(plan) > STACK_BYTES ? workspace->memory : stack;
    ik_trace(plan->ctx, IK_RAN_VECTOR);
    if (plan->path == IK_PATH_LONG_DOT)
        ik_gemm_run_long_dots(plan, memory);
    else
        ik_gemm_run_blocks(plan, memory);
}

ik_status ik_gemm_compute(ik_call *call, const ik_gemm *gemm) {
    ik_gemm_plan plan;
    ik_gemm_workspace workspace = {0};
    if (ik_gemm_make_plan(&plan, call->ctx, gemm)) {
        IK_TRY(reserve(call, &workspace, &plan));
        run(&workspace, &plan);
    }
    return IK_OK;
}

ik_status ik_gemm_reserve(ik_call *call, ik_gemm_workspace *workspace, const ik_gemm *gemm) {
    ik_gemm_plan plan;
    return ik_gemm_make_plan(&plan, call->ctx, gemm) ? reserve(call, workspace, &plan) : IK_OK;
}

void ik_gemm_run(const ik_context *ctx, const ik_gemm_workspace *workspace, const ik_gemm *gemm) {
    ik_gemm_plan plan;
    if (ik_gemm_make_plan(&plan, ctx, gemm))
        run(workspace, &plan);
}

const char *ik_gemm_path_name(const ik_context *ctx, const ik_gemm *gemm) {
    static const char *const names[] = {[IK_PATH_TILES] = "tiles",
                                        [IK_PATH_SWEEP] = "sweep",
                                        [IK_PATH_TRANSPOSED] = "transposed",
                                        [IK_PATH_DOTS] = "dots",
                                        [IK_PATH_LONG_DOT] = "long-dot"};
    ik_gemm_plan plan;
    return ik_gemm_make_plan(&plan, ctx, gemm) ? names[plan.path] : "empty";
}
