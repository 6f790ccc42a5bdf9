/* The entry points that copy a diagonal out of a tensor, or into one of zeros. */
#include "core/rearrange.h"
#include "dispatch/entry.h"
#include "drivers/copy.h"

static ik_status extract(ik_call *call, const ik_tensor *out, const ik_tensor *x, int32_t axis_a,
                         int32_t axis_b) {
    ik_view to, from;
    IK_TRY(ik_view_pair(call->name, &to, &from, out, x, "x"));
    IK_TRY(ik_view_extract_diagonal(call->name, &from, axis_a, axis_b));
    IK_TRY(ik_check_shape(call->name, &to, from.ndim, from.shape));
    return ik_assign(call, &to, &from);
}

ik_status ik_extract_diagonal(const ik_context *ctx, const ik_tensor *out, const ik_tensor *x,
                              int32_t axis_a, int32_t axis_b) {
    ik_call call;
    IK_TRY(ik_call_begin(&call, ctx, __func__));
    return ik_call_end(&call, extract(&call, out, x, axis_a, axis_b));
}

ik_status ik_extract_diagonal_shape(ik_shape *out, const ik_tensor *x, int32_t axis_a,
                                    int32_t axis_b) {
    ik_view view;
    IK_TRY(ik_view_shape(__func__, &view, x, "x"));
    IK_TRY(ik_view_extract_diagonal(__func__, &view, axis_a, axis_b));
    return ik_write_shape(__func__, out, &view);
}

/* Finds the result's shape, and makes both axes count among the result's. */
static ik_status embedded_shape(const char *function, ik_view *result, const ik_view *x,
                                int32_t *axis, int32_t *new_axis) {
    IK_TRY(ik_check_axis(function, axis, x->ndim));
    IK_TRY(ik_check_axis(function, new_axis, x->ndim + 1));
    int64_t shape[IK_MAX_NDIM + 1];
    for (int32_t i = 0; i <= x->ndim; i++)
        shape[i] = x->shape[i == *new_axis ? *axis : i - (i > *new_axis)];
    *axis += *axis >= *new_axis;
    return ik_view_shape(function, result, &(ik_tensor){NULL, x->dtype, x->ndim + 1, shape, NULL},
                         "the result");
}

static ik_status embed(ik_call *call, const ik_tensor *out, const ik_tensor *x, int32_t axis,
                       int32_t new_axis) {
    ik_view to, from, result;
    IK_TRY(ik_view_pair(call->name, &to, &from, out, x, "x"));
    IK_TRY(embedded_shape(call->name, &result, &from, &axis, &new_axis));
    IK_TRY(ik_check_shape(call->name, &to, result.ndim, result.shape));
    IK_TRY(ik_isolate(call, &from, &to));
    ik_fill_view(call->ctx, &to, NULL);
    ik_view_diagonal(&to, axis, new_axis);
    ik_copy_view(call->ctx, &to, &from);
    return IK_OK;
}

ik_status ik_embed_diagonal(const ik_context *ctx, const ik_tensor *out, const ik_tensor *x,
                            int32_t axis, int32_t new_axis) {
    ik_call call;
    IK_TRY(ik_call_begin(&call, ctx, __func__));
    return ik_call_end(&call, embed(&call, out, x, axis, new_axis));
}

ik_status ik_embed_diagonal_shape(ik_shape *out, const ik_tensor *x, int32_t axis,
                                  int32_t new_axis) {
    ik_view view, result;
    IK_TRY(ik_view_shape(__func__, &view, x, "x"));
    IK_TRY(embedded_shape(__func__, &result, &view, &axis, &new_axis));
    return ik_write_shape(__func__, out, &result);
}
