/* The entry points of elementwise ops: dtypes are checked here, and the rest in drivers/map.h. */
#include "core/catalogue.h"
#include "core/kernels/table.h"
#include "dispatch/entry.h"
#include "drivers/cast_route.h"
#include "drivers/map.h"

static const ik_op_info *info_of(int32_t op) { return &ik_elementwise_family.ops[op]; }

/* `views` have their dtypes, and the inputs share one. */
IK_INLINE ik_status map_op(ik_call *call, int32_t op, const void *params, ik_view *views,
                           const ik_tensor *const *tensors, int32_t count) {
    const ik_op_info *info = info_of(op);
    const ik_dtype dtype = views[IK_X].dtype, out = views[IK_OUT].dtype;
    if (info->result == IK_LIKE_INPUT)
        IK_TRY(ik_check_same_dtype(call->name, &views[IK_OUT], &views[IK_X]));
    else if (info->result == IK_REAL_PART)
        IK_TRY(ik_check_dtype(call->name, &views[IK_OUT], ik_part_dtype(dtype)));
    else if (out != IK_BOOL && out != IK_U8)
        return IK_FAIL(call->name, IK_INVALID_DTYPE, "out is %s, but %s gives bool or u8",
                       ik_dtype_name(out), info->name);
    IK_TRY(ik_check_supported(call->name, info, dtype));

    const ik_dtype staged = ik_dtype_in(dtype, info->via_f32) ? IK_F32 : 0;
    const int32_t served_by = info->mirror ? info->mirror : op;
    const ik_map map = {
        .kernel = IK_KERNEL(call->ctx, elementwise.map[served_by][staged ? staged : dtype]),
        .params = params,
        .cost = info->cost,
        .heeds_non_temporal = out == dtype && !ik_dtype_in(dtype, IK_NARROW_FLOATS | IK_COMPLEX),
        .seen_as = {staged, staged, staged}};
    return ik_map_tensors(call, &map, views, tensors, count);
}

IK_INLINE ik_status map_one_input(ik_call *call, int32_t op, const void *params,
                                  const ik_tensor *out, const ik_tensor *x) {
    ik_view views[2];
    IK_TRY(ik_view_dtype(call->name, &views[IK_OUT], out, "out"));
    IK_TRY(ik_view_dtype(call->name, &views[IK_X], x, "x"));
    return map_op(call, op, params, views, (const ik_tensor *[]){out, x}, 2);
}

static ik_status unary(ik_call *call, ik_unary_op op, const ik_tensor *out, const ik_tensor *x) {
    const ik_op_info *info;
    IK_TRY(ik_find_op(call->name, &info, &ik_elementwise_family, IK_UNARY, op));
    return map_one_input(call, op, NULL, out, x);
}

static ik_status binary(ik_call *call, ik_binary_op op, const ik_tensor *out, const ik_tensor *a,
                        const ik_tensor *b) {
    const ik_op_info *info;
    IK_TRY(ik_find_op(call->name, &info, &ik_elementwise_family, IK_BINARY, op));
    const bool swapped = info->mirror != 0;
    ik_view views[3], *a_view = &views[swapped ? 2 : 1], *b_view = &views[swapped ? 1 : 2];
    IK_TRY(ik_view_dtype(call->name, &views[IK_OUT], out, "out"));
    IK_TRY(ik_view_dtype(call->name, a_view, a, "a"));
    IK_TRY(ik_view_dtype(call->name, b_view, b, "b"));
    IK_TRY(ik_check_same_dtype(call->name, a_view, b_view));
    return map_op(call, op, NULL, views,
                  (const ik_tensor *[]){out, swapped ? b : a, swapped ? a : b}, 3);
}

static ik_status affine(ik_call *call, const ik_tensor *out, const ik_tensor *x,
                        const ik_tensor *mul, const ik_tensor *add) {
    ik_view input, scalar;
    IK_TRY(ik_view_dtype(call->name, &input, x, "x"));
    const ik_dtype dtype = ik_dtype_in(x->dtype, IK_NARROW_FLOATS) ? IK_F32 : x->dtype;
    ik_c128 params[2]; /* copies, since the scalars may lie in the output */
    for (int32_t k = 0; k < 2; k++) {
        IK_TRY(ik_view_input(call->name, &scalar, k ? add : mul, k ? "add" : "mul"));
        IK_TRY(ik_check_same_dtype(call->name, &scalar, &input));
        IK_TRY(ik_check_shape(call->name, &scalar, 0, NULL));
        ik_cast_one(call->ctx, dtype, (char *)params + k * ik_size_of(dtype), x->dtype,
                    scalar.data);
    }
    return map_one_input(call, IK_OP_AFFINE, params, out, x);
}

static ik_status elu(ik_call *call, const ik_tensor *out, const ik_tensor *x, double alpha) {
    const float rounded = (float)alpha;
    const void *params = x && x->dtype == IK_F64 ? (const void *)&alpha : &rounded;
    return map_one_input(call, IK_OP_ELU, params, out, x);
}

static ik_status clamp(ik_call *call, const ik_tensor *out, const ik_tensor *x,
                       const ik_tensor *low, const ik_tensor *high) {
    const ik_tensor *tensors[4] = {out, x};
    ik_view views[4];
    IK_TRY(ik_view_dtype(call->name, &views[IK_OUT], out, "out"));
    IK_TRY(ik_view_dtype(call->name, &views[IK_X], x, "x"));
    int32_t count = 2;
    for (int32_t k = 0; k < 2; k++) {
        const ik_tensor *bound = k ? high : low;
        if (!bound)
            continue;
        IK_TRY(ik_view_dtype(call->name, &views[count], bound, k ? "high" : "low"));
        IK_TRY(ik_check_same_dtype(call->name, &views[count], &views[IK_X]));
        tensors[count++] = bound;
    }
    IK_TRY(ik_check_supported(call->name, info_of(IK_OP_CLAMP), x->dtype));
    if (low && high)
        return map_op(call, IK_OP_CLAMP, NULL, views, tensors, 4);
    if (low || high)
        return map_op(call, low ? IK_MAXIMUM : IK_MINIMUM, NULL, views, tensors, 3);
    return map_op(call, IK_CONJ, NULL, views, tensors, 2); /* which moves a real number */
}

static ik_status where(ik_call *call, const ik_tensor *out, const ik_tensor *condition,
                       const ik_tensor *a, const ik_tensor *b) {
    enum { CONDITION = 1, A, B, OPERANDS };
    static const char *const names[] = {"out", "condition", "a", "b"};
    const ik_tensor *const tensors[] = {out, condition, a, b};
    ik_view views[OPERANDS];
    for (int32_t k = 0; k < OPERANDS; k++)
        IK_TRY(ik_view_dtype(call->name, &views[k], tensors[k], names[k]));
    if (!ik_dtype_in(condition->dtype, IK_SET(IK_BOOL) | IK_INTEGERS))
        return IK_FAIL(call->name, IK_INVALID_DTYPE,
                       "condition is %s but must be bool or an integer dtype",
                       ik_dtype_name(condition->dtype));
    IK_TRY(ik_check_same_dtype(call->name, &views[A], &views[B]));
    IK_TRY(ik_check_same_dtype(call->name, &views[IK_OUT], &views[A]));
    const ik_map map = {
        .kernel = IK_KERNEL(call->ctx, elementwise.where[ik_size_slot(ik_size_of(out->dtype))]),
        .seen_as = {[CONDITION] = ik_size_of(condition->dtype) > 1 ? IK_BOOL : 0}};
    return ik_map_tensors(call, &map, views, tensors, OPERANDS);
}

ik_status ik_unary(const ik_context *ctx, ik_unary_op op, const ik_tensor *out,
                   const ik_tensor *x) {
    ik_call call;
    IK_TRY(ik_call_begin(&call, ctx, __func__));
    return ik_call_end(&call, unary(&call, op, out, x));
}

ik_status ik_binary(const ik_context *ctx, ik_binary_op op, const ik_tensor *out,
                    const ik_tensor *a, const ik_tensor *b) {
    ik_call call;
    IK_TRY(ik_call_begin(&call, ctx, __func__));
    return ik_call_end(&call, binary(&call, op, out, a, b));
}

ik_status ik_affine(const ik_context *ctx, const ik_tensor *out, const ik_tensor *x,
                    const ik_tensor *mul, const ik_tensor *add) {
    ik_call call;
    IK_TRY(ik_call_begin(&call, ctx, __func__));
    return ik_call_end(&call, affine(&call, out, x, mul, add));
}

ik_status ik_elu(const ik_context *ctx, const ik_tensor *out, const ik_tensor *x, double alpha) {
    ik_call call;
    IK_TRY(ik_call_begin(&call, ctx, __func__));
    return ik_call_end(&call, elu(&call, out, x, alpha));
}

ik_status ik_clamp(const ik_context *ctx, const ik_tensor *out, const ik_tensor *x,
                   const ik_tensor *low, const ik_tensor *high) {
    ik_call call;
    IK_TRY(ik_call_begin(&call, ctx, __func__));
    return ik_call_end(&call, clamp(&call, out, x, low, high));
}

ik_status ik_where(const ik_context *ctx, const ik_tensor *out, const ik_tensor *condition,
                   const ik_tensor *a, const ik_tensor *b) {
    ik_call call;
    IK_TRY(ik_call_begin(&call, ctx, __func__));
    return ik_call_end(&call, where(&call, out, condition, a, b));
}

ik_status ik_broadcast_shape(ik_shape *out, int32_t count, const ik_tensor *tensors) {
    IK_TRY(ik_check_pointer(__func__, out, "out"));
    if (count < 0)
        return IK_FAIL(__func__, IK_INVALID_ARGUMENT, "count is %d", count);
    ik_shape shape = {0};
    for (int32_t i = 0; i < count; i++) {
        ik_view view;
        IK_TRY(ik_view_shape(__func__, &view, tensors ? &tensors[i] : NULL, "a tensor"));
        const ik_shape so_far = shape;
        if (!ik_shape_broadcast(&shape, view.ndim, view.shape))
            return IK_FAIL(
                __func__, IK_INVALID_SHAPE, "tensor %d is %s, which does not broadcast with %s", i,
                ik_shape_text(&view).text, ik_list_text(so_far.ndim, so_far.extents).text);
    }
    *out = shape;
    return IK_OK;
}
