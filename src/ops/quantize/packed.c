/* Packed quantized weights: the codes, the scales and the biases, one after another. Each is a
 * row-major matrix, or for weights [n, k], the transposed panels that the kernels take. */
#include "gemm/packed.h"

#include "dispatch/entry.h"
#include "drivers/copy.h"
#include "gemm/pack.h"
#include "ops/quantize/product.h"

typedef struct stored_parts {
    ik_tensor tensors[IK_QUANTIZED_PARTS];
    int64_t shapes[IK_QUANTIZED_PARTS][2];
    int64_t bytes;
} stored_parts;

/* Without data, it only counts the bytes. */
static void find_parts(stored_parts *parts, const ik_packed *weights) {
    const ik_packing packing = {weights->packing.bits, weights->packing.group_size};
    const int64_t rows = weights->shape[weights->transposed],
                  groups = weights->shape[!weights->transposed] / packing.group_size;
    const int64_t room = weights->width ? ik_round_up(rows, weights->width) : rows;
    parts->bytes = 0;
    for (int32_t part = IK_CODES; part <= IK_BIASES; part++) {
        const ik_dtype dtype = part == IK_CODES ? IK_U32 : weights->tensor.dtype;
        int64_t *shape = parts->shapes[part];
        shape[0] = rows;
        shape[1] = groups * (part == IK_CODES ? ik_group_words(packing) : 1);
        parts->tensors[part] =
            (ik_tensor){weights->data ? weights->data + parts->bytes : NULL, dtype, 2, shape};
        parts->bytes += room * shape[1] * ik_size_of(dtype);
    }
}

static ik_status multiply(ik_call *call, const ik_tensor *out, const ik_tensor *x,
                          const ik_packed *weights, const ik_layer_options *layer) {
    stored_parts parts;
    find_parts(&parts, weights);
    return ik_multiply_quantized(
        call, &(ik_quantized_call){.out = out,
                                   .x = x,
                                   .codes = &parts.tensors[IK_CODES],
                                   .scales = &parts.tensors[IK_SCALES],
                                   .biases = &parts.tensors[IK_BIASES],
                                   .options = &weights->packing,
                                   .flags = weights->transposed ? IK_QUANTIZE_TRANSPOSED : 0,
                                   .layer = layer,
                                   .in_panels = weights->width > 0});
}

static void store_part(const ik_context *ctx, void *to, const ik_view *from, int64_t width) {
    if (width) {
        const ik_panels panels =
            ik_panels_of(to, from->dtype, from->shape[1], from->shape[0], width, 1);
        const ik_strided columns =
            ik_matrix(from->data, from->dtype, from->steps[1], from->steps[0]);
        ik_pack(ctx, &panels, &columns);
    } else {
        ik_view copy;
        ik_view_dense(&copy, to, from->dtype, 2, from->shape);
        ik_copy_view(ctx, &copy, from);
    }
}

static ik_status pack(ik_call *call, ik_packed **out, const ik_quantized_call *given) {
    ik_quantized q;
    IK_TRY(ik_check_pointer(call->name, out, "out"));
    IK_TRY(ik_check_flags(call->name, given->flags, IK_QUANTIZE_TRANSPOSED));
    IK_TRY(ik_read_quantized(call, IK_OP_PACKED_QUANTIZED_MATMUL, &q, NULL, given->codes,
                             given->scales, given->biases, given->options));
    if (q.shape.ndim != 2)
        return IK_FAIL(call->name, IK_INVALID_SHAPE, "codes is %s but must be a matrix",
                       ik_shape_text(&q.views[IK_CODES]).text);
    const bool transposed = given->flags & IK_QUANTIZE_TRANSPOSED;
    const int64_t *stored = q.shape.extents;
    const ik_packed plan = {
        .multiply = multiply,
        .tensor = {.dtype = q.dtype, .ndim = 2},
        .shape = {stored[transposed], stored[!transposed]},
        .width = transposed ? ik_width_within_bound(q.kernels->panel_rows, stored[0]) : 0,
        .transposed = transposed,
        .packing = {sizeof plan.packing, q.packing.bits, q.packing.group_size}};
    stored_parts parts;
    IK_TRY(ik_view_shape(call->name, &q.views[IK_WEIGHTS],
                         &(ik_tensor){NULL, q.dtype, 2, plan.shape}, "the weight matrix"));
    find_parts(&parts, &plan);
    IK_TRY(ik_new_packed(call, out, &plan, parts.bytes, 1));
    find_parts(&parts, *out);
    for (int32_t part = IK_CODES; part <= IK_BIASES; part++)
        store_part(call->ctx, parts.tensors[part].data, &q.views[part], plan.width);
    return IK_OK;
}

ik_status ik_pack_quantized(const ik_context *ctx, ik_packed **out, const ik_tensor *codes,
                            const ik_tensor *scales, const ik_tensor *biases,
                            const ik_quantize_options *options, uint32_t flags) {
    ik_call call;
    IK_TRY(ik_call_begin(&call, ctx, __func__));
    return ik_call_end(&call, pack(&call, out,
                                   &(ik_quantized_call){.codes = codes,
                                                        .scales = scales,
                                                        .biases = biases,
                                                        .options = options,
                                                        .flags = flags}));
}
