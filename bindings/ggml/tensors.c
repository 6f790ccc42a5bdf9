#include "tensors.h"

ik_dtype dtype_of(enum ggml_type type) {
    switch (type) {
    case GGML_TYPE_F32: return IK_F32;
    case GGML_TYPE_F16: return IK_F16;
    case GGML_TYPE_BF16: return IK_BF16;
    case GGML_TYPE_I32: return IK_I32;
    case GGML_TYPE_I64: return IK_I64;
    default: return ik_ggml_format_name((ik_ggml_format)type) ? IK_U8 : 0;
    }
}

ik_tensor *view_inner(view *v, const node *x, int32_t ndim) {
    const ik_dtype dtype = dtype_of(x->type);
    const int32_t shift = __builtin_ctzl(ik_dtype_size(dtype));
    for (int32_t axis = 0; axis < ndim; axis++) {
        v->shape[axis] = x->ne[ndim - 1 - axis];
        v->strides[axis] = (int64_t)(x->nb[ndim - 1 - axis] >> shift);
    }
    if (dtype == IK_U8) {
        v->shape[ndim - 1] = (int64_t)ggml_row_size(x->type, x->ne[0]);
        v->strides[ndim - 1] = 1;
    }
    v->tensor = (ik_tensor){x->data, dtype, ndim, v->shape, v->strides};
    return &v->tensor;
}

ik_tensor *view_dense(view *v, const node *x, enum ggml_type type, void *data) {
    for (int32_t axis = 0; axis < GGML_MAX_DIMS; axis++)
        v->shape[axis] = x->ne[GGML_MAX_DIMS - 1 - axis];
    if (dtype_of(type) == IK_U8)
        v->shape[GGML_MAX_DIMS - 1] = (int64_t)ggml_row_size(type, x->ne[0]);
    v->tensor = (ik_tensor){data, dtype_of(type), GGML_MAX_DIMS, v->shape};
    return &v->tensor;
}

ik_tensor *view_tiled(view *v, const node *x, const node *period) {
    const int64_t size = (int64_t)ggml_type_size(x->type);
    for (int32_t axis = 0; axis < GGML_MAX_DIMS; axis++) {
        const int32_t own = GGML_MAX_DIMS - 1 - axis;
        v->shape[2 * axis] = x->ne[own] / period->ne[own];
        v->shape[2 * axis + 1] = period->ne[own];
        v->strides[2 * axis + 1] = (int64_t)x->nb[own] / size;
        v->strides[2 * axis] = v->strides[2 * axis + 1] * period->ne[own];
    }
    v->tensor = (ik_tensor){x->data, dtype_of(x->type), 2 * GGML_MAX_DIMS, v->shape, v->strides};
    return &v->tensor;
}

ik_tensor *view_matrix(view *v, const node *x, char *data) {
    ik_tensor *matrix = view_inner(v, x, 2);
    matrix->data = data;
    if (!is_blocks(x))
        *v = (view){*matrix, {v->shape[1], v->shape[0]}, {v->strides[1], v->strides[0]}};
    return matrix;
}

ik_status convert(const ik_context *ctx, const ik_tensor *to, enum ggml_type to_type,
                  const ik_tensor *from, enum ggml_type from_type) {
    if (to_type == from_type)
        return ik_copy(ctx, to, from);
    if (to->dtype == IK_U8)
        return ik_ggml_quantize(ctx, to, from, (ik_ggml_format)to_type, NULL);
    if (from->dtype == IK_U8)
        return ik_ggml_dequantize(ctx, to, from, (ik_ggml_format)from_type, NULL);
    return ik_cast(ctx, to, from, 0);
}
