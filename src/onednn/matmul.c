/* Describes a matmul to oneDNN. */
#include "onednn/api.h"
#include "onednn/ops.h"
#include <math.h>

/* oneDNN broadcasts along batch axes of extent 1, and knows no strides of 0. */
static ik_onednn_operand describe(const ik_loop *batch, int32_t k, ik_strided matrix, int64_t rows,
                                  int64_t columns) {
    ik_onednn_operand operand = {.dtype = matrix.dtype};
    for (int32_t i = batch->ndim - 1; i >= 0; i--) {
        const ik_loop_axis *axis = &batch->axes[i];
        ik_onednn_add_axis(&operand, axis->steps[k] == 0 && k != IK_GEMM_C ? 1 : axis->extent,
                           axis->steps[k]);
    }
    ik_onednn_add_axis(&operand, rows, matrix.row_step);
    ik_onednn_add_axis(&operand, columns, matrix.column_step);
    return operand;
}

/* Whether the last two axes are a matrix as BLAS knows it. */
static bool is_blas_matrix(const ik_onednn_operand *operand, bool may_be_transposed) {
    const int64_t *extents = operand->extents + operand->ndim - 2;
    const int64_t *strides = operand->strides + operand->ndim - 2;
    const bool dense_rows = strides[1] == 1 || (extents[1] == 1 && strides[0] <= 1);
    return dense_rows || (may_be_transposed && strides[0] == 1);
}

static void describe_c(ik_onednn_problem *problem, const ik_addmm_args *args,
                       const ik_loop *batch) {
    ik_onednn_operand c = describe(batch, IK_GEMM_C, args->c, args->m, args->n);
    /* A bias is one dense row, added to every row of the product as it is. */
    bool is_bias = problem->alpha == 1 && problem->beta == 1 && ik_has_dense_rows(args->c);
    for (int32_t axis = 0; axis < c.ndim - 1; axis++)
        is_bias &= c.strides[axis] == 0;
    if (args->c.data == args->out.data) {
        problem->adds_to_dst = true;
    } else if (is_bias) {
        for (int32_t axis = 0; axis < c.ndim - 1; axis++)
            c.extents[axis] = 1;
        problem->operands[IK_ONEDNN_BIAS] = c;
        problem->beta = 0;
    } else {
        problem->operands[IK_ONEDNN_ADDEND] = c;
    }
}

static float value_of(const void *factor) { return factor ? *(const float *)factor : 1; }

/* It always packs all but bf16 operands, which a thin product does not repay, and it takes a stack
 * of small products one by one. */
static bool is_slower(const ik_addmm_args *args) {
    enum { LEAST_EXTENT = 32, LEAST_COLUMNS = 8, LEAST_VOLUME = 64 * 64 * 64 };
    return (double)args->m * (double)args->n * (double)args->k < LEAST_VOLUME ||
           (args->a.dtype != IK_BF16 &&
            (ik_min(args->m, args->k) < LEAST_EXTENT || args->n < LEAST_COLUMNS));
}

/* oneDNN writes rows, so a column-major output is computed as its transpose. */
static bool is_swapped(const ik_addmm_args *args) {
    return ik_has_dense_rows(ik_transposed(args->out));
}

static const char *objection_to(const ik_context *ctx, const ik_gemm *gemm) {
    const ik_addmm_args *args = &gemm->args;
    const bool of_bytes = args->out.dtype == IK_I32;
    if (of_bytes && !ik_dnnl_sums_bytes_exactly())
        return "it saturates without VNNI";
    /* Its weights must be the signed operand. */
    if (of_bytes ? is_swapped(args) : args->out.dtype != args->a.dtype && args->out.dtype != IK_F32)
        return "it does not take this mix of dtypes";
    if (!isfinite(value_of(args->formula.alpha)) || !isfinite(value_of(args->formula.beta)))
        return "alpha or beta is not finite";
    if (ctx->options.engine != IK_ENGINE_ONEDNN && is_slower(args))
        return IK_ONEDNN_IS_SLOWER;
    return gemm->batch.ndim + 2 > DNNL_MAX_NDIMS ? "there are too many batch axes" : NULL;
}

ik_status ik_onednn_matmul(ik_call *call, ik_onednn_answer *answer, const ik_gemm *gemm) {
    const char *objection = objection_to(call->ctx, gemm);
    if (objection)
        return ik_onednn_decline(answer, objection);

    const bool swapped = is_swapped(&gemm->args);
    const ik_addmm_args args = swapped ? ik_transposed_product(&gemm->args) : gemm->args;
    ik_onednn_part whole = {{.kind = IK_ONEDNN_MATMUL,
                             .alpha = value_of(args.formula.alpha),
                             .beta = args.c.data ? value_of(args.formula.beta) : 0},
                            {args.a.data, args.b.data, args.c.data, args.out.data, args.c.data}};
    ik_onednn_operand *operands = whole.problem.operands;
    const ik_loop *batch = &gemm->batch;
    operands[IK_ONEDNN_SRC] =
        describe(batch, swapped ? IK_GEMM_B : IK_GEMM_A, args.a, args.m, args.k);
    operands[IK_ONEDNN_WEIGHTS] =
        describe(batch, swapped ? IK_GEMM_A : IK_GEMM_B, args.b, args.k, args.n);
    operands[IK_ONEDNN_DST] = describe(batch, IK_GEMM_OUT, args.out, args.m, args.n);
    if (args.c.data)
        describe_c(&whole.problem, &args, batch);
    for (int32_t role = 0; role <= IK_ONEDNN_DST; role++)
        if (role == IK_ONEDNN_BIAS || is_blas_matrix(&operands[role], role != IK_ONEDNN_DST))
            whole.problem.in_place |= 1U << role;
    return ik_onednn_solve(call, answer, &whole, ik_gemm_flops(gemm));
}
