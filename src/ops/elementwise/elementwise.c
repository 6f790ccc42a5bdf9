#include "core/catalogue.h"
#include "core/kernels/table.h"
#include "dispatch/entry.h"
#include "drivers/map.h"
#include <string.h>

static const ik_op_info *info_of(int32_t op) { return &ik_elementwise_family.ops[op]; }

/* Runs an op on validated operands, the output first. The inputs share a dtype that it supports. */
IK_INLINE ik_status map_op(ik_call *call, int32_t op, const void *params, ik_view *views,
                           int32_t count) {
    const ik_dtype dtype = views[1].dtype;
    const ik_dtype staged = ik_dtype_in(dtype, info_of(op)->via_f32) ? IK_F32 : 0;
    const ik_map map = {IK_KERNEL(call->ctx, elementwise.map[op][staged ? staged : dtype]),
                        params,
                        info_of(op)->cost,
                        {staged, staged, staged},
                        .streams = views[0].dtype == dtype &&
                                   !ik_dtype_in(dtype, IK_NARROW_FLOATS | IK_COMPLEX)};
    return ik_map_views(call, &map, views, count);
}

/* Whether an input is out itself, or lies clear of it. */
IK_INLINE bool is_apart(const ik_tensor *out, const ik_tensor *x, uintptr_t bytes) {
    const uintptr_t distance = (uintptr_t)x->data - (uintptr_t)out->data;
    return distance == 0 || (distance >= bytes && -distance >= bytes);
}

/* The size of a small row-major tensor with the dtype and shape of `like`, or else 0. */
IK_INLINE int64_t small_count(const ik_tensor *t, const ik_tensor *like) {
    if (!t || t->dtype != like->dtype || t->ndim != like->ndim || !t->shape || !t->data ||
        (uintptr_t)t->data & (ik_dtypes[t->dtype].alignment - 1))
        return 0;
    int64_t count = 1;
    for (int32_t axis = t->ndim - 1; axis >= 0; axis--) {
        const int64_t extent = t->shape[axis];
        if (extent != like->shape[axis] || (uint64_t)extent > IK_SMALL_MAP ||
            (t->strides && t->strides[axis] != count) || (count *= extent) > IK_SMALL_MAP)
            return 0;
    }
    return count;
}

/* On a few elements, building views would take longer than the op. This runs the plainest of such
 * calls, and leaves all others, every invalid one among them, to the general way. */
IK_INLINE bool ran_at_once(const ik_context *ctx, int32_t op, const ik_tensor *out,
                           const ik_tensor *a, const ik_tensor *b) {
    if (!out || !ik_dtype_known(out->dtype) || (uint32_t)out->ndim > IK_MAX_NDIM ||
        !ik_dtype_in(out->dtype, info_of(op)->dtypes & ~info_of(op)->via_f32))
        return false;
    const int64_t n = small_count(out, out), bytes = n * ik_size_of(out->dtype);
    if (!n || !small_count(a, out) || !small_count(b, out) || !is_apart(out, a, bytes) ||
        !is_apart(out, b, bytes))
        return false;
    IK_KERNEL(ctx, elementwise.map[op][out->dtype])(&(ik_run){n, out->data, {a->data, b->data}});
    return true;
}

/* The checks of every op with one input. */
static ik_status view_unary(const char *function, ik_view views[2], int32_t op,
                            const ik_tensor *out, const ik_tensor *x) {
    IK_TRY(ik_view_output(function, &views[0], out, "out"));
    IK_TRY(ik_view_input(function, &views[1], x, "x"));
    IK_TRY(op == IK_ABS ? ik_check_dtype(function, &views[0], ik_part_dtype(views[1].dtype))
                        : ik_check_same_dtype(function, &views[0], &views[1]));
    return IK_OK;
}

static ik_status unary(ik_call *call, ik_unary_op op, const ik_tensor *out, const ik_tensor *x) {
    const ik_op_info *info;
    ik_view views[2];
    IK_TRY(ik_find_op(call->name, &info, &ik_elementwise_family, IK_UNARY, op));
    if (op != IK_ABS && ran_at_once(call->ctx, op, out, x, x))
        return IK_OK;
    IK_TRY(view_unary(call->name, views, op, out, x));
    IK_TRY(ik_check_supported(call->name, info, views[1].dtype));
    return map_op(call, op, NULL, views, 2);
}

static bool is_comparison(ik_binary_op op) { return op >= IK_EQ && op <= IK_GE; }

static ik_status check_binary_output(const char *function, ik_binary_op op, const ik_view *out,
                                     const ik_view *a) {
    if (!is_comparison(op))
        return ik_check_same_dtype(function, out, a);
    if (out->dtype != IK_BOOL && out->dtype != IK_U8)
        return IK_FAIL(function, IK_INVALID_DTYPE, "out is %s, but %s gives bool or u8",
                       ik_dtype_name(out->dtype), info_of(op)->name);
    return IK_OK;
}

static ik_status binary(ik_call *call, ik_binary_op op, const ik_tensor *out, const ik_tensor *a,
                        const ik_tensor *b) {
    const ik_op_info *info;
    ik_view views[3];
    const bool mirrored = op == IK_GT || op == IK_GE;
    ik_view *first = &views[1 + mirrored], *second = &views[2 - mirrored];
    IK_TRY(ik_find_op(call->name, &info, &ik_elementwise_family, IK_BINARY, op));
    if (!is_comparison(op) && ran_at_once(call->ctx, op, out, a, b))
        return IK_OK;
    IK_TRY(ik_view_output(call->name, &views[0], out, "out"));
    IK_TRY(ik_view_input(call->name, first, a, "a"));
    IK_TRY(ik_view_input(call->name, second, b, "b"));
    IK_TRY(ik_check_same_dtype(call->name, first, second));
    IK_TRY(check_binary_output(call->name, op, &views[0], first));
    IK_TRY(ik_check_supported(call->name, info, first->dtype));
    return map_op(call, op == IK_GT ? IK_LT : op == IK_GE ? IK_LE : op, NULL, views, 3);
}

static ik_status view_scalar(const char *function, ik_view *view, const ik_tensor *scalar,
                             const char *name, const ik_view *x) {
    IK_TRY(ik_view_input(function, view, scalar, name));
    IK_TRY(ik_check_same_dtype(function, view, x));
    return ik_check_shape(function, view, 0, NULL);
}

static ik_status affine(ik_call *call, const ik_tensor *out, const ik_tensor *x,
                        const ik_tensor *mul, const ik_tensor *add) {
    ik_view views[2], scalars[2];
    IK_TRY(view_unary(call->name, views, IK_OP_AFFINE, out, x));
    IK_TRY(view_scalar(call->name, &scalars[0], mul, "mul", &views[1]));
    IK_TRY(view_scalar(call->name, &scalars[1], add, "add", &views[1]));
    const ik_dtype dtype = views[1].dtype;
    IK_TRY(ik_check_supported(call->name, info_of(IK_OP_AFFINE), dtype));

    /* They are copied, since they may lie in the output. */
    uint64_t params[2];
    for (int32_t k = 0; k < 2; k++) {
        if (ik_dtype_in(dtype, IK_NARROW_FLOATS))
            ik_run_unary(IK_KERNEL(call->ctx, cast.convert[dtype][IK_F32]), 1, (float *)params + k,
                         scalars[k].data);
        else
            memcpy((char *)params + k * ik_size_of(dtype), scalars[k].data, ik_size_of(dtype));
    }
    return map_op(call, IK_OP_AFFINE, params, views, 2);
}

static ik_status elu(ik_call *call, const ik_tensor *out, const ik_tensor *x, double alpha) {
    ik_view views[2];
    IK_TRY(view_unary(call->name, views, IK_OP_ELU, out, x));
    IK_TRY(ik_check_supported(call->name, info_of(IK_OP_ELU), views[1].dtype));
    const float rounded = (float)alpha;
    return map_op(call, IK_OP_ELU, views[1].dtype == IK_F64 ? (const void *)&alpha : &rounded,
                  views, 2);
}

static ik_status where(ik_call *call, const ik_tensor *out, const ik_tensor *condition,
                       const ik_tensor *a, const ik_tensor *b) {
    ik_view views[4];
    IK_TRY(ik_view_output(call->name, &views[0], out, "out"));
    IK_TRY(ik_view_input(call->name, &views[1], condition, "condition"));
    IK_TRY(ik_view_input(call->name, &views[2], a, "a"));
    IK_TRY(ik_view_input(call->name, &views[3], b, "b"));
    if (!ik_dtype_in(views[1].dtype, IK_SET(IK_BOOL) | IK_INTEGERS))
        return IK_FAIL(call->name, IK_INVALID_DTYPE,
                       "condition is %s but must be bool or an integer dtype",
                       ik_dtype_name(views[1].dtype));
    IK_TRY(ik_check_same_dtype(call->name, &views[2], &views[3]));
    IK_TRY(ik_check_same_dtype(call->name, &views[0], &views[2]));
    const int32_t slot = ik_size_slot(ik_size_of(views[0].dtype));
    const ik_map map = {.kernel = IK_KERNEL(call->ctx, elementwise.where[slot]),
                        .seen_as = {[1] = ik_size_of(views[1].dtype) > 1 ? IK_BOOL : 0}};
    return ik_map_views(call, &map, views, 4);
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
