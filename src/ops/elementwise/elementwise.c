#include "core/kernels.h"
#include "dispatch/entry.h"
#include "ops/catalogue.h"
#include "ops/map.h"

/* Runs an op whose operands, the output first, have been validated and share a dtype. */
static ik_status map_op(ik_call *call, const ik_op_info *info, ik_view *views, int32_t count) {
    const ik_dtype dtype = views[1].dtype;
    IK_TRY(ik_check_supported(call->name, info, dtype));
    const ptrdiff_t op = info - ik_elementwise_family.ops;
    const bool via_f32 = ik_dtype_in(dtype, info->via_f32);
    const ik_map map = {IK_KERNEL(call->ctx, elementwise.map[op][via_f32 ? IK_F32 : dtype]), NULL,
                        via_f32, info->cost};
    return ik_map_views(call, &map, views, count);
}

static ik_status unary(ik_call *call, ik_unary_op op, const ik_tensor *out, const ik_tensor *x) {
    const ik_op_info *info;
    ik_view views[2];
    IK_TRY(ik_find_op(call->name, &info, &ik_elementwise_family, op, 1, IK_FIRST_BINARY_OP));
    IK_TRY(ik_view_output(call->name, &views[0], out, "out"));
    IK_TRY(ik_view_input(call->name, &views[1], x, "x"));
    IK_TRY(ik_check_same_dtype(call->name, &views[0], &views[1]));
    return map_op(call, info, views, 2);
}

static ik_status binary(ik_call *call, ik_binary_op op, const ik_tensor *out, const ik_tensor *a,
                        const ik_tensor *b) {
    const ik_op_info *info;
    ik_view views[3];
    IK_TRY(ik_find_op(call->name, &info, &ik_elementwise_family, op, IK_FIRST_BINARY_OP,
                      IK_ELEMENTWISE_OP_SLOTS));
    IK_TRY(ik_view_output(call->name, &views[0], out, "out"));
    IK_TRY(ik_view_input(call->name, &views[1], a, "a"));
    IK_TRY(ik_view_input(call->name, &views[2], b, "b"));
    IK_TRY(ik_check_same_dtype(call->name, &views[1], &views[2]));
    IK_TRY(ik_check_same_dtype(call->name, &views[0], &views[1]));
    return map_op(call, info, views, 3);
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
