/* The integers are the bits and the group size. */
#include "core/kernels/quantize.h"
#include "cases/generators/layer.h"
#include "cases/values.h"
#include <math.h>

static ik_quantize_options options_of(const ik_case *c) {
    return (ik_quantize_options){sizeof(ik_quantize_options), (int32_t)c->integers[0],
                                 (int32_t)c->integers[1]};
}

/* Returns the group size. */
static int64_t draw_packing(ik_case *c, ik_rng *rng) {
    static const int32_t widths[] = {1, 2, 3, 4, 5, 6, 8};
    ik_case_add_integer(c, c->spec.irregular ? widths[ik_rng_between(rng, 0, 6)] : 4);
    ik_case_add_integer(c, c->spec.irregular ? 32 << ik_rng_between(rng, 0, 2) : 64);
    return c->integers[1];
}

static void add_parts(ik_case *c, ik_role role, const ik_shape *weights) {
    const ik_dtype dtype = c->spec.op.dtype;
    const ik_quantize_options options = options_of(c);
    ik_shape codes = {0}, scales = {0};
    ik_quantize_shape(&codes, &scales, &(ik_tensor){NULL, dtype, weights->ndim, weights->extents},
                      &options);
    ik_operand *words = ik_case_add(c, role, IK_U32, &codes);
    words->low = 0;
    words->high = UINT32_MAX;
    ik_case_add(c, role, dtype, &scales);
    ik_case_add(c, role, dtype, &scales);
}

static ik_shape draw_weights(ik_case *c, ik_rng *rng) {
    const int64_t group_size = draw_packing(c, rng), groups = ik_ceil_div(c->spec.size, 64);
    ik_shape shape =
        c->spec.irregular ? ik_draw_shape(rng, groups, 1, true) : (ik_shape){1, {groups}};
    shape.extents[shape.ndim - 1] *= group_size;
    return shape;
}

static void draw_quantize(ik_case *c, ik_rng *rng) {
    const ik_shape shape = draw_weights(c, rng);
    add_parts(c, IK_OUTPUT, &shape);
    ik_case_add(c, IK_INPUT, c->spec.op.dtype, &shape);
}

/* Makes the weights finite. Some groups become one-signed, or zeros of both signs. */
static void adjust_quantize(ik_case *c, ik_rng *rng) {
    ik_operand *x = &c->operands[3];
    int64_t kind = 0;
    for (int64_t i = 0; i < ik_shape_count(&x->shape); i++) {
        const double drawn = ik_get_real(x->values, x->dtype, i),
                     value = isfinite(drawn) ? drawn : 0;
        if (i % c->integers[1] == 0 && c->spec.irregular)
            kind = ik_rng_between(rng, 0, 7);
        const double kinds[] = {fabs(value), -fabs(value), value * 0, value * 0x1p-26};
        ik_set_real(x->values, x->dtype, i, kind < 4 ? value : kinds[kind - 4]);
    }
}

static void draw_dequantize(ik_case *c, ik_rng *rng) {
    const ik_shape shape = draw_weights(c, rng);
    ik_case_add(c, IK_OUTPUT, c->spec.op.dtype, &shape);
    add_parts(c, IK_INPUT, &shape);
}

static void draw_matmul(ik_case *c, ik_rng *rng) {
    const bool irregular = c->spec.irregular,
               packs = c->spec.op.id == IK_OP_PACKED_QUANTIZED_MATMUL;
    const int64_t group_size = draw_packing(c, rng), size = c->spec.size;
    ik_shape x = {0}, weights = {0}, out = {0};
    int64_t m = 1, row = ik_round_up((int64_t)sqrt((double)size), group_size);
    c->flags = irregular && ik_rng_one_in(rng, 2) ? 0 : IK_QUANTIZE_TRANSPOSED;
    if (irregular) {
        const ik_shape batch = ik_draw_shape(rng, ik_rng_between(rng, 1, 4), 0, true);
        x = ik_draw_broadcast(rng, &batch);
        weights = ik_draw_broadcast(rng, &batch);
        weights.ndim = packs ? 0 : weights.ndim;
        m = ik_rng_one_in(rng, 2) ? 1 : ik_rng_between(rng, 0, 8);
        row = group_size * ik_rng_between(rng, 1, ik_rng_one_in(rng, 2) ? 1 : 640 / group_size);
    }
    int64_t rows = irregular && ik_rng_one_in(rng, 30) ? 0 : ik_ceil_div(size, row);
    if (irregular && packs && ik_rng_one_in(rng, 2)) /* enough for panels on every level */
        rows = ik_rng_between(rng, 57, 64) + 64 * (rows % 2);
    weights = ik_with_matrix(weights, rows, row);
    const int64_t k = c->flags ? row : rows;
    x = x.ndim == 0 && m == 1 && ik_rng_one_in(rng, 2) ? (ik_shape){1, {k}}
                                                       : ik_with_matrix(x, m, k);

    const ik_dtype dtype = c->spec.op.dtype;
    ik_case_add(c, IK_OUTPUT, dtype, &out);
    ik_case_add(c, IK_INPUT, dtype, &x)->tame = c->spec.seed % 2; /* or nearly all is NaN */
    add_parts(c, IK_INPUT, &weights);
    const ik_quantize_options options = options_of(c);
    ik_quantized_matmul_shape(
        &c->operands[0].shape, &(ik_tensor){NULL, dtype, x.ndim, x.extents},
        &(ik_tensor){NULL, IK_U32, weights.ndim, c->operands[2].shape.extents}, &options, c->flags);
    c->flops = 2 * (double)ik_shape_count(&c->operands[0].shape) * (double)k;
}

static void draw_layer(ik_case *c, ik_rng *rng) {
    draw_matmul(c, rng);
    if (c->spec.irregular && ik_rng_one_in(rng, 3))
        c->operands[0].dtype = c->operands[1].dtype = IK_F32;
    const ik_shape *out = &c->operands[0].shape;
    ik_draw_layer(c, rng, out->extents[out->ndim - 1]);
}

static ik_status call_quantize(const ik_context *ctx, const ik_case *c, const ik_tensor *t) {
    const ik_quantize_options options = options_of(c);
    return ik_quantize(ctx, &t[0], &t[1], &t[2], &t[3], &options);
}

static ik_status call_dequantize(const ik_context *ctx, const ik_case *c, const ik_tensor *t) {
    const ik_quantize_options options = options_of(c);
    return ik_dequantize(ctx, &t[0], &t[1], &t[2], &t[3], &options);
}

static ik_status call_matmul(const ik_context *ctx, const ik_case *c, const ik_tensor *t) {
    const ik_quantize_options options = options_of(c);
    return ik_quantized_matmul(ctx, &t[0], &t[1], &t[2], &t[3], &t[4], &options, c->flags);
}

static ik_status call_fused(const ik_context *ctx, const ik_case *c, const ik_tensor *t) {
    const ik_quantize_options options = options_of(c);
    const ik_layer_options layer = ik_case_layer(c, t);
    return ik_fused_quantized_matmul(ctx, &t[0], &t[1], &t[2], &t[3], &t[4], &options, c->flags,
                                     &layer);
}

static ik_status call_packed(const ik_context *ctx, const ik_case *c, const ik_tensor *t) {
    const ik_quantize_options options = options_of(c);
    const ik_layer_options layer = ik_case_layer(c, t);
    ik_packed *weights;
    IK_TRY(ik_pack_quantized(ctx, &weights, &t[2], &t[3], &t[4], &options, c->flags));
    return ik_done_with(weights, ik_packed_matmul(ctx, &t[0], &t[1], weights, &layer));
}

const ik_generator ik_quantize_generators[] = {
    {"ik_quantize", draw_quantize, call_quantize, .adjust = adjust_quantize},
    {"ik_dequantize", draw_dequantize, call_dequantize},
    {"ik_quantized_matmul", draw_matmul, call_matmul},
    {"ik_fused_quantized_matmul", draw_layer, call_fused},
    {"ik_pack_quantized", draw_layer, call_packed},
    {0},
};
