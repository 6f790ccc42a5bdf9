/* The entry points of matmul with an epilogue, and with packed weights. */
#include "ops/matmul/layer.h"

#include "dispatch/entry.h"
#include "drivers/copy.h"
#include "gemm/describe.h"
#include "onednn/engine.h"

ik_status ik_multiply_layer(ik_call *call, const ik_tensor *out, const ik_tensor *a,
                            const ik_tensor *b, const ik_packed *packed,
                            const ik_layer_options *options) {
    const ik_op_info *op = &ik_matmul_family.ops[packed ? IK_OP_PACKED_MATMUL : IK_OP_FUSED_MATMUL];
    ik_layer_terms layer;
    ik_view to, left, right;
    ik_shape shape;
    IK_TRY(ik_read_layer(call, &layer, options));
    IK_TRY(ik_view_layer_output(call, &to, out));
    IK_TRY(ik_view_layer_input(call, &left, a, "a"));
    IK_TRY(ik_view_layer_input(call, &right, b, packed ? "the packed matrix" : "b"));
    IK_TRY(ik_check_product_dtypes(call->name, op, &to, &left, &right));
    if (packed)
        IK_TRY(ik_check_packed_sums(call, packed, to.dtype));
    IK_TRY(ik_product_shape(call->name, &shape, &left, &right));
    IK_TRY(ik_check_shape(call->name, &to, shape.ndim, shape.extents));
    IK_TRY(ik_check_layer(call, &layer, &to, right.ndim > 1 ? right.shape[right.ndim - 1] : 1));
    IK_TRY(ik_isolate(call, &left, &to));
    if (!packed)
        IK_TRY(ik_isolate(call, &right, &to));

    ik_gemm gemm;
    ik_describe_layer(&gemm, &to, &left, &right, &layer);
    if (packed && packed->width)
        gemm.b = (ik_gemm_source){IK_GEMM_PACKED, .k_per_lane = packed->k_per_lane};
    const char *path;
    IK_TRY(ik_compute_gemm(call, &gemm, &path));
    ik_engine_log(call, NULL, path, (const ik_view *[]){&to, &left, &right}, 3);
    return IK_OK;
}

ik_status ik_fused_matmul(const ik_context *ctx, const ik_tensor *out, const ik_tensor *a,
                          const ik_tensor *b, const ik_layer_options *layer) {
    ik_call call;
    IK_TRY(ik_call_begin(&call, ctx, __func__));
    return ik_call_end(&call, ik_multiply_layer(&call, out, a, b, NULL, layer));
}

ik_status ik_packed_matmul(const ik_context *ctx, const ik_tensor *out, const ik_tensor *a,
                           const ik_packed *weights, const ik_layer_options *layer) {
    ik_call call;
    IK_TRY(ik_call_begin(&call, ctx, __func__));
    const ik_status status = ik_check_packed(&call, weights, false);
    return ik_call_end(&call, status ? status : weights->multiply(&call, out, a, weights, layer));
}
