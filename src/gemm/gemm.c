#include "gemm/gemm.h"

#include "core/kernels/table.h"
#include "gemm/plan.h"

#define REFERENCE_FLOP_NS 1.0

ik_addmm_args ik_transposed_product(const ik_addmm_args *args) {
    ik_formula formula = args->formula;
    formula.flags = (formula.flags & IK_MATMUL_CONJUGATE_A ? IK_MATMUL_CONJUGATE_B : 0) |
                    (formula.flags & IK_MATMUL_CONJUGATE_B ? IK_MATMUL_CONJUGATE_A : 0);
    return (ik_addmm_args){.m = args->n,
                           .n = args->m,
                           .k = args->k,
                           .out = ik_transposed(args->out),
                           .a = ik_transposed(args->b),
                           .b = ik_transposed(args->a),
                           .bias = ik_transposed(args->bias),
                           .c = ik_transposed(args->c),
                           .formula = formula};
}

int64_t ik_panel_width(const ik_context *ctx, ik_dtype dtype) {
    return ctx->kernels->matmul.gemm[ik_accumulator_dtype(dtype)].tile.nr;
}

typedef struct reference_job {
    const ik_gemm *gemm;
    ik_reference_kernel *kernel;
} reference_job;

/* The items are the rows of all products. */
static void run_reference(void *data, ik_share share) {
    const reference_job *job = data;
    for (int64_t i = share.begin; i < share.end;) {
        ik_addmm_args args = job->gemm->args;
        const int64_t row = i % args.m;
        ik_cursor at;
        ik_cursor_seek(&at, &job->gemm->batch, i / args.m);
        args.out = ik_at(ik_moved(args.out, at.offsets[IK_GEMM_OUT]), row, 0);
        args.a = ik_at(ik_moved(args.a, at.offsets[IK_GEMM_A]), row, 0);
        args.b = ik_moved(args.b, at.offsets[IK_GEMM_B]);
        args.c = ik_at(ik_moved(args.c, at.offsets[IK_GEMM_C]), row, 0);
        args.bias = ik_at(args.bias, row, 0);
        args.m = ik_min(args.m - row, share.end - i);
        job->kernel(&args);
        i += args.m;
    }
}

ik_status ik_compute_gemm(ik_call *call, const ik_gemm *gemm, const char **path) {
    static const char *const names[] = {[IK_PATH_TILES] = "tiles",
                                        [IK_PATH_SWEEP] = "sweep",
                                        [IK_PATH_TRANSPOSED] = "transposed",
                                        [IK_PATH_DOTS] = "dots",
                                        [IK_PATH_LONG_DOT] = "long-dot"};
    const ik_context *ctx = call->ctx;
    const ik_addmm_args *args = &gemm->args;
    *path = "reference";
    if (args->m == 0 || args->n == 0 || gemm->batch.count == 0)
        return ik_answer_query(call, 0);
    if (ctx->options.isa == IK_ISA_SCALAR) {
        if (call->query)
            return ik_answer_query(call, 0);
        reference_job job = {
            gemm, IK_KERNEL(ctx, matmul.reference[ik_accumulator_dtype(args->out.dtype)])};
        ik_share_work(ctx, REFERENCE_FLOP_NS * ik_gemm_flops(gemm), gemm->batch.count * args->m,
                      run_reference, &job);
        return IK_OK;
    }
    ik_gemm_plan plan;
    ik_plan_gemm(&plan, ctx, gemm);
    if (call->query)
        return ik_answer_query(call, ik_heap_bytes(&plan.space));
    IK_TRY(ik_allocate_workspace(call, &plan.space));
    *path = plan.kernel->k_per_lane > 1 ? "dot-tiles" : names[plan.path];
    ik_trace(ctx, IK_RAN_VECTOR);
    if (plan.path == IK_PATH_LONG_DOT)
        ik_run_long_dots(&plan);
    else
        ik_parallel_in(ctx, &plan.space, plan.tiles, ik_compute_tiles, &plan);
    return IK_OK;
}
