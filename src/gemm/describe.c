#include "gemm/describe.h"

/* The dtype that a pair counts as, or 0 if it is not served. */
static ik_dtype common_dtype(ik_dtype a, ik_dtype b) {
    const ik_dtype_set pair = IK_SET(a) | IK_SET(b);
    if (a == b)
        return a;
    if (pair & IK_SET(IK_F32) && pair & IK_NARROW_FLOATS)
        return IK_F32;
    return pair == (IK_SET(IK_U8) | IK_SET(IK_I8)) ? IK_I16 : 0;
}

ik_status ik_check_product_dtypes(const char *function, const ik_op_info *op, const ik_view *out,
                                  const ik_view *a, const ik_view *b) {
    const ik_dtype in = common_dtype(a->dtype, b->dtype);
    if (!in)
        return IK_FAIL(function, IK_UNSUPPORTED,
                       "dtypes differ: %s is %s, %s is %s; only f32 with a narrower float, and u8 "
                       "with i8, may mix",
                       a->name, ik_dtype_name(a->dtype), b->name, ik_dtype_name(b->dtype));
    IK_TRY(ik_check_supported(function, op, in));
    if (out->dtype != in &&
        (!ik_dtype_in(out->dtype, ik_kind_of(in)) || ik_size_of(out->dtype) <= ik_size_of(in)))
        return IK_FAIL(function, IK_INVALID_DTYPE,
                       "out is %s but must be %s, or a larger dtype of the same kind",
                       ik_dtype_name(out->dtype), ik_dtype_name(in));
    return IK_OK;
}

ik_status ik_product_shape(const char *function, ik_shape *out, const ik_view *a,
                           const ik_view *b) {
    if (a->ndim == 0 || b->ndim == 0)
        return IK_FAIL(function, IK_INVALID_SHAPE, "%s has rank 0 but needs at least one axis",
                       a->ndim == 0 ? a->name : b->name);
    const bool inner_sizes_agree = a->shape[a->ndim - 1] == b->shape[ik_max(b->ndim - 2, 0)];
    out->ndim = 0;
    if (!inner_sizes_agree && b->ndim > 1 && a->shape[a->ndim - 1] == b->shape[b->ndim - 1])
        return IK_FAIL(
            function, IK_INVALID_SHAPE,
            "inner sizes differ: %s is %s, %s is %s; they would agree if %s were transposed",
            a->name, ik_shape_text(a).text, b->name, ik_shape_text(b).text, b->name);
    if (!inner_sizes_agree || (a->ndim > 2 && !ik_shape_broadcast(out, a->ndim - 2, a->shape)) ||
        (b->ndim > 2 && !ik_shape_broadcast(out, b->ndim - 2, b->shape)))
        return IK_FAIL(function, IK_INVALID_SHAPE, "%s: %s is %s, %s is %s",
                       inner_sizes_agree ? "batch axes do not broadcast" : "inner sizes differ",
                       a->name, ik_shape_text(a).text, b->name, ik_shape_text(b).text);
    if (a->ndim > 1)
        out->extents[out->ndim++] = a->shape[a->ndim - 2];
    if (b->ndim > 1)
        out->extents[out->ndim++] = b->shape[b->ndim - 1];
    return IK_OK;
}

/* A view's last axes. Where an operand is a vector, it and the output lack one of the two. */
IK_INLINE ik_strided matrix_of(const ik_view *view, bool has_rows, bool has_columns) {
    return ik_matrix(view->data, view->dtype,
                     has_rows ? ik_step_from_end(view, has_columns ? 2 : 1) : 0,
                     has_columns ? ik_step_from_end(view, 1) : 0);
}

static bool adds_rows(const ik_addmm_args *args, const ik_loop_axis *axis) {
    const int64_t m = args->m, *steps = axis->steps;
    return steps[IK_GEMM_B] == 0 && (m == 1 || (steps[IK_GEMM_OUT] == m * args->out.row_step &&
                                                steps[IK_GEMM_A] == m * args->a.row_step &&
                                                steps[IK_GEMM_C] == m * args->c.row_step));
}

/* Makes the batch axes along which b stands still into more rows, where the strides allow. */
static void fold_batch(ik_gemm *gemm) {
    ik_addmm_args *args = &gemm->args;
    for (int32_t i = 0; i < gemm->batch.ndim;) {
        if (!adds_rows(args, &gemm->batch.axes[i])) {
            i++;
            continue;
        }
        const ik_loop_axis axis = ik_loop_take(&gemm->batch, i);
        if (args->m == 1) {
            args->out.row_step = axis.steps[IK_GEMM_OUT];
            args->a.row_step = axis.steps[IK_GEMM_A];
            args->c.row_step = axis.steps[IK_GEMM_C];
        }
        args->m *= axis.extent;
    }
}

void ik_describe_gemm(ik_gemm *gemm, const ik_view *out, const ik_view *a, const ik_view *b,
                      const ik_view *c) {
    const bool has_rows = a->ndim > 1, has_columns = b->ndim > 1;
    const int32_t matrix_axes = has_rows + has_columns;
    ik_addmm_args *args = &gemm->args;
    args->m = has_rows ? a->shape[a->ndim - 2] : 1;
    args->n = has_columns ? b->shape[b->ndim - 1] : 1;
    args->k = a->shape[a->ndim - 1];
    args->out = matrix_of(out, has_rows, has_columns);
    args->a = matrix_of(a, has_rows, true);
    args->b = matrix_of(b, true, has_columns);
    args->c = c ? matrix_of(c, has_rows, has_columns) : ik_matrix(NULL, out->dtype, 0, 0);
    args->bias = ik_matrix(NULL, out->dtype, 0, 0);
    args->formula = (ik_formula){0};
    gemm->b = (ik_gemm_source){IK_GEMM_STRIDED};
    ik_loop_init(&gemm->batch);
    for (int32_t back = 1; back <= out->ndim - matrix_axes; back++)
        ik_loop_push(&gemm->batch,
                     &(ik_loop_axis){out->shape[out->ndim - matrix_axes - back],
                                     {[IK_GEMM_OUT] = ik_step_from_end(out, matrix_axes + back),
                                      [IK_GEMM_A] = ik_step_from_end(a, 2 + back),
                                      [IK_GEMM_B] = ik_step_from_end(b, 2 + back),
                                      [IK_GEMM_C] = ik_step_from_end(c, matrix_axes + back)}});
    fold_batch(gemm);
}
