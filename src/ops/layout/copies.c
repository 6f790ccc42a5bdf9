/* The ops that rearrange one view and then make one copy. */
#include "core/rearrange.h"
#include "dispatch/entry.h"
#include "drivers/copy.h"

static ik_status copy(ik_call *call, const ik_tensor *out, const ik_tensor *x) {
    ik_view to, from;
    IK_TRY(ik_view_pair(call->name, &to, &from, out, x, "x"));
    IK_TRY(ik_view_broadcast(call->name, &from, &to));
    return ik_assign(call, &to, &from);
}

ik_status ik_copy(const ik_context *ctx, const ik_tensor *out, const ik_tensor *x) {
    ik_call call;
    IK_TRY(ik_call_begin(&call, ctx, __func__));
    return ik_call_end(&call, copy(&call, out, x));
}

ik_status ik_copy2d(const ik_context *ctx, void *out, int64_t out_pitch, const void *x,
                    int64_t x_pitch, ik_dtype dtype, int64_t rows, int64_t columns) {
    const int64_t shape[] = {rows, columns};
    const ik_tensor to = {out, dtype, 2, shape, (const int64_t[]){out_pitch, 1}};
    const ik_tensor from = {(void *)x, dtype, 2, shape, (const int64_t[]){x_pitch, 1}};
    ik_call call;
    IK_TRY(ik_call_begin(&call, ctx, __func__));
    return ik_call_end(&call, copy(&call, &to, &from));
}

static ik_status fill(ik_call *call, const ik_tensor *out, const ik_tensor *value) {
    ik_view to, from;
    IK_TRY(ik_view_pair(call->name, &to, &from, out, value, "value"));
    IK_TRY(ik_check_shape(call->name, &from, 0, NULL));
    IK_TRY(ik_view_broadcast(call->name, &from, &to));
    return ik_assign(call, &to, &from);
}

ik_status ik_fill(const ik_context *ctx, const ik_tensor *out, const ik_tensor *value) {
    ik_call call;
    IK_TRY(ik_call_begin(&call, ctx, __func__));
    return ik_call_end(&call, fill(&call, out, value));
}

static ik_status slice_update(ik_call *call, const ik_tensor *out, const ik_tensor *update,
                              int32_t nslices, const ik_slice *slices) {
    ik_view to, from;
    IK_TRY(ik_view_pair(call->name, &to, &from, out, update, "update"));
    IK_TRY(ik_view_slice(call->name, &to, nslices, slices));
    to.name = "the slice";
    IK_TRY(ik_view_broadcast(call->name, &from, &to));
    return ik_assign(call, &to, &from);
}

ik_status ik_slice_update(const ik_context *ctx, const ik_tensor *out, const ik_tensor *update,
                          int32_t nslices, const ik_slice *slices) {
    ik_call call;
    IK_TRY(ik_call_begin(&call, ctx, __func__));
    return ik_call_end(&call, slice_update(&call, out, update, nslices, slices));
}

static ik_status transpose(ik_call *call, const ik_tensor *out, const ik_tensor *x, int32_t naxes,
                           const int32_t *axes) {
    ik_view to, from;
    IK_TRY(ik_view_pair(call->name, &to, &from, out, x, "x"));
    IK_TRY(ik_view_transpose(call->name, &from, naxes, axes));
    IK_TRY(ik_check_shape(call->name, &to, from.ndim, from.shape));
    return ik_assign(call, &to, &from);
}

ik_status ik_transpose(const ik_context *ctx, const ik_tensor *out, const ik_tensor *x,
                       int32_t naxes, const int32_t *axes) {
    ik_call call;
    IK_TRY(ik_call_begin(&call, ctx, __func__));
    return ik_call_end(&call, transpose(&call, out, x, naxes, axes));
}

static ik_status broadcast_in_dim(ik_call *call, const ik_tensor *out, const ik_tensor *x,
                                  int32_t naxes, const int32_t *axes) {
    ik_view to, from;
    IK_TRY(ik_view_pair(call->name, &to, &from, out, x, "x"));
    IK_TRY(ik_view_broadcast_in_dim(call->name, &from, &to, naxes, axes));
    return ik_assign(call, &to, &from);
}

ik_status ik_broadcast_in_dim(const ik_context *ctx, const ik_tensor *out, const ik_tensor *x,
                              int32_t naxes, const int32_t *axes) {
    ik_call call;
    IK_TRY(ik_call_begin(&call, ctx, __func__));
    return ik_call_end(&call, broadcast_in_dim(&call, out, x, naxes, axes));
}
