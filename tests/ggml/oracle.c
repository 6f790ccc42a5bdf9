/* Dequantizing, unpacking and the product, against each format's formula written out. */
#include "cases/generators/layer.h"
#include "scalar/narrow.h"
#include "support/naive.h"

/* A weight is (d s) q + m t in a block of 32, and (d s) q - m t in one of 256. */
typedef struct weight {
    float d;
    int32_t q, s;
    bool has_minimum;
    float m;
    int32_t t;
} weight;

#define B(byte, shift, bits) (b[byte] >> (shift) & ((1 << (bits)) - 1))
#define H(byte) narrow_to_f32(IK_F16, b[byte] | (uint32_t)b[(byte) + 1] << 8)
#define NIBBLE(o) B((o) + i % 16, i / 16 * 4, 4)
#define TOP(o) B((o) + i / 8, i % 8, 1)
#define ONE(o) B((o) + i % 32, i / 32, 1)
#define TWO(o) B((o) + i / 128 * 32 + i % 32, i / 32 % 4 * 2, 2)
#define FOUR(o) B((o) + i / 64 * 32 + i % 32, i / 32 % 2 * 4, 4)

static const int32_t nonlinear[] = {-127, -104, -83, -65, -49, -35, -22, -10,
                                    1,    13,   25,  38,  53,  69,  89,  113};

static weight with_six_bit_groups(const uint8_t *b, int32_t j, int32_t q) {
    return (weight){H(0), q,    j < 4 ? B(4 + j, 0, 6) : B(8 + j, 0, 4) + 16 * B(j, 6, 2),
                    true, H(2), j < 4 ? B(8 + j, 0, 6) : B(8 + j, 4, 4) + 16 * B(4 + j, 6, 2)};
}

static weight weight_at(ik_ggml_format format, const uint8_t *b, int32_t i) {
    static const int32_t e2m1[] = {0, 1, 2, 3, 4, 6, 8, 12};
    const int32_t j = i / 16, slice = i / 32;
    float d;
    switch (format) {
    case IK_GGML_Q4_0: return (weight){H(0), NIBBLE(2) - 8, 1};
    case IK_GGML_Q4_1: return (weight){H(0), NIBBLE(4), 1, true, H(2), 1};
    case IK_GGML_Q5_0: return (weight){H(0), NIBBLE(6) + 16 * TOP(2) - 16, 1};
    case IK_GGML_Q5_1: return (weight){H(0), NIBBLE(8) + 16 * TOP(4), 1, true, H(2), 1};
    case IK_GGML_Q8_0: return (weight){H(0), (int8_t)b[2 + i], 1};
    case IK_GGML_Q8_1: return (weight){H(0), (int8_t)b[4 + i], 1};
    case IK_GGML_IQ4_NL: return (weight){H(0), nonlinear[NIBBLE(2)], 1};
    case IK_GGML_MXFP4:
        return (weight){ldexpf(1, b[0] - 128), e2m1[NIBBLE(1) % 8] * (NIBBLE(1) < 8 ? 1 : -1), 1};
    case IK_GGML_Q2_K: return (weight){H(80), TWO(16), B(j, 0, 4), true, H(82), B(j, 4, 4)};
    case IK_GGML_Q3_K:
        return (weight){H(108), TWO(32) + 4 * ONE(0) - 4,
                        B(96 + j % 8, j / 8 * 4, 4) + 16 * B(104 + j % 4, j / 4 * 2, 2) - 32};
    case IK_GGML_Q4_K: return with_six_bit_groups(b, slice, FOUR(16));
    case IK_GGML_Q5_K: return with_six_bit_groups(b, slice, FOUR(48) + 16 * ONE(16));
    case IK_GGML_Q6_K:
        return (weight){H(208), B(i / 128 * 64 + i % 64, i / 64 % 2 * 4, 4) + 16 * TWO(128) - 32,
                        (int8_t)b[192 + j]};
    case IK_GGML_IQ4_XS:
        return (weight){H(0), nonlinear[B(8 + 16 * slice + i % 16, j % 2 * 4, 4)],
                        B(4 + slice / 2, slice % 2 * 4, 4) +
                            16 * B(2 + slice / 4, slice % 4 * 2, 2) - 32};
    default: memcpy(&d, b, sizeof d); return (weight){d, (int8_t)b[4 + i], 1};
    }
}

static ik_ggml_format format_of(const ik_case *c) { return (ik_ggml_format)c->integers[0]; }

static int64_t row_length(const ik_operand *x) { return x->shape.extents[x->shape.ndim - 1]; }

/* The source of a row of the output. */
static const uint8_t *picked_row(const ik_case *c, int64_t row) {
    const ik_operand *blocks = &c->operands[1], *rows = &c->operands[2];
    const int64_t source =
        c->count > 2 ? (int64_t)ik_get_real(rows->values, rows->dtype, row) : row;
    return (const uint8_t *)blocks->values + source * row_length(blocks);
}

static void dequantize(void *expected, const ik_case *c, const void *actual) {
    (void)actual;
    const ik_operand *out = &c->operands[0];
    const int64_t k = row_length(out), length = ik_ggml_block_length(format_of(c));
    for (int64_t i = 0; i < ik_shape_count(&out->shape); i++) {
        const uint8_t *block =
            picked_row(c, i / k) + i % k / length * ik_ggml_block_bytes(format_of(c));
        const weight w = weight_at(format_of(c), block, (int32_t)(i % length));
        const float scaled = w.d * (float)w.s * (float)w.q, minimum = w.m * (float)w.t;
        const float sum = length == 32 ? scaled + minimum : scaled - minimum;
        set_value(expected, out->dtype, i, (value){.re = w.has_minimum ? sum : scaled});
    }
}

static void unpack(void *expected, const ik_case *c, const void *actual) {
    (void)actual;
    const int64_t bytes = row_length(&c->operands[0]);
    for (int64_t i = 0; i < ik_operand_bytes(&c->operands[0]); i++)
        ((uint8_t *)expected)[i] = picked_row(c, i / bytes)[i % bytes];
}

/* Replaces a block of x by its codes, and returns its scale. */
static float round_block(float *x, int64_t length) {
    float peak = 0;
    for (int64_t i = 0; i < length; i++)
        peak = isfinite(x[i]) && !isnan(peak) ? fmaxf(peak, fabsf(x[i])) : NAN;
    for (int64_t i = 0; i < length; i++)
        x[i] = peak >= 0x1p-120F ? rintf(x[i] * (127 / peak)) : 0;
    return peak / 127;
}

static float add_block(float total, const weight *w, const float *codes, float e, int64_t length) {
    int64_t products = 0, minima = 0;
    for (int64_t i = 0; i < length; i++) {
        products += (int64_t)codes[i] * w[i].s * w[i].q;
        minima += (int64_t)codes[i] * w[i].t;
    }
    total = fmaf(w->d * e, (float)products, total);
    if (w->has_minimum && length == 32)
        return fmaf(w->m, e * (float)minima, total);
    return w->has_minimum ? fmaf(-(w->m * e), (float)minima, total) : total;
}

static float term(const ik_case *c, const ik_tensor *tensors, const ik_tensor *which, int64_t i) {
    const ik_operand *x = &c->operands[which - tensors];
    return (float)ik_get_real(x->values, x->dtype,
                              broadcast_element(&x->shape, &c->operands[0].shape, i));
}

static float finish(const ik_case *c, float sum, int64_t i) {
    const ik_tensor tensors[IK_CASE_OPERANDS] = {0}; /* only their positions count */
    const ik_layer_options layer = ik_case_layer(c, tensors);
    const bool first = layer.flags & IK_LAYER_RESIDUAL_FIRST;
    sum = layer.bias ? sum + term(c, tensors, layer.bias, i) : sum;
    sum = layer.residual && first ? sum + term(c, tensors, layer.residual, i) : sum;
    if (layer.activation)
        EXPECT_OK(ik_unary(context_for(IK_LEVEL_SCALAR, 1), layer.activation,
                           IK_SCALAR(&sum, IK_F32), IK_SCALAR(&sum, IK_F32)));
    return layer.residual && !first ? sum + term(c, tensors, layer.residual, i) : sum;
}

static void multiply(void *expected, const ik_case *c, const void *actual) {
    (void)actual;
    const ik_operand *out = &c->operands[0], *x = &c->operands[1], *blocks = &c->operands[2];
    const int64_t length = ik_ggml_block_length(format_of(c)), per_row = row_length(x) / length;
    const int64_t n = row_length(out), count = ik_shape_count(&out->shape);
    float *codes = ik_must_allocate(4 * ik_shape_count(&x->shape));
    float *scales = ik_must_allocate(4 * ik_shape_count(&x->shape) / length);
    float *totals = memset(ik_must_allocate(4 * count), 0, 4 * count);
    for (int64_t i = 0; i < ik_shape_count(&x->shape); i++)
        codes[i] = (float)ik_get_real(x->values, x->dtype, i);
    for (int64_t i = 0; i < ik_shape_count(&x->shape) / length; i++)
        scales[i] = round_block(codes + i * length, length);
    for (int64_t block = 0; block < n * per_row; block++) {
        weight w[256] = {0};
        for (int32_t i = 0; i < length; i++)
            w[i] =
                weight_at(format_of(c),
                          (uint8_t *)blocks->values + block * ik_ggml_block_bytes(format_of(c)), i);
        for (int64_t row = 0; row < count / n; row++) {
            const int64_t in_x = row * per_row + block % per_row;
            float *total = &totals[row * n + block / per_row];
            *total = add_block(*total, w, codes + in_x * length, scales[in_x], length);
        }
    }
    for (int64_t i = 0; i < count; i++)
        set_value(expected, out->dtype, i, (value){.re = finish(c, totals[i], i)});
    free(codes);
    free(scales);
    free(totals);
}

START_TEST(dequantized) { check_against_oracle("ik_ggml_dequantize", dequantize); }
END_TEST
START_TEST(unpacked) { check_against_oracle("ik_ggml_unpack", unpack); }
END_TEST
START_TEST(multiplied) { check_against_oracle(_i ? "ik_pack_ggml" : "ik_ggml_matmul", multiply); }
END_TEST

/* Cases of chosen shapes and values. */

static ik_rng rng = {11};

static void start_product(ik_case *c, ik_ggml_format format, bool packed, int64_t m, int64_t k,
                          int64_t n) {
    *c = (ik_case){
        .spec = {.op = ik_op_named(packed ? "packed_ggml_matmul" : "ggml_matmul", IK_F32)}};
    ik_case_add_integer(c, format);
    ik_case_add(c, IK_OUTPUT, IK_F32, &(ik_shape){2, {m, n}});
    ik_case_add(c, IK_INPUT, IK_F32, &(ik_shape){2, {m, k}});
    const int64_t row_bytes = k / ik_ggml_block_length(format) * ik_ggml_block_bytes(format);
    ik_operand *blocks = ik_case_add(c, IK_INPUT, IK_U8, &(ik_shape){2, {n, row_bytes}});
    blocks->low = 0;
    blocks->high = UINT8_MAX;
    for (ik_operand *x = &c->operands[1]; x <= blocks; x++)
        ik_fill_operand(x, &c->spec, 0, &rng);
}

static void finish_product(ik_case *c) {
    ik_outputs expected = {.values = {ik_must_allocate(ik_operand_bytes(&c->operands[0]))}};
    c->spec.op.generator->adjust(c, &rng); /* makes the scales finite */
    multiply(expected.values[0], c, NULL);
    expect_on_every_level(c, &expected, ik_rng_next(&rng));
    ik_outputs_free(&expected);
    ik_case_free(c);
}

/* Each row of weights repeats one byte, and x is all 127 or -127: the sums' extremes. A tile of
 * four rows and a single row both meet them. */
START_TEST(no_accumulator_overflows) {
    static const uint8_t fills[] = {0x00, 0xff, 0x80, 0x7f, 0x77, 0x88};
    ik_case c;
    start_product(&c, (ik_ggml_format)_i, _i % 2, 6, 256, IK_COUNT(fills));
    const int64_t row_bytes = row_length(&c.operands[2]);
    for (int32_t j = 0; j < IK_COUNT(fills); j++)
        memset((char *)c.operands[2].values + j * row_bytes, fills[j], row_bytes);
    for (int32_t i = 0; i < 6 * 256; i++)
        ((float *)c.operands[1].values)[i] = i / 256 % 2 ? -1 : 1;
    finish_product(&c);
}
END_TEST

/* Whole panels and some rows more, on every level; and a last stretch that is cut short. */
START_TEST(panels_and_tiles) {
    const ik_ggml_format format = (ik_ggml_format)_i;
    for (int32_t packed = 0; packed < 2; packed++) {
        ik_case c;
        start_product(&c, format, packed, 9, 256 + ik_ggml_block_length(format), 35);
        finish_product(&c);
    }
}
END_TEST

START_TEST(many_tiles_of_rows_or_of_columns) {
    static const int64_t shapes[][3] = {{261, 64, 40}, {1, 32, 2100}, {37, 8224, 2}};
    ik_case c;
    start_product(&c, IK_GGML_Q5_0, _i % 2, shapes[_i][0], shapes[_i][1], shapes[_i][2]);
    ik_draw_layer(&c, &rng, shapes[_i][2]);
    ik_fill_operand(&c.operands[3], &c.spec, 0, &rng);
    finish_product(&c);
}
END_TEST

void ADD_TESTS(TCase *tests) {
    tcase_add_test(tests, dequantized);
    tcase_add_test(tests, unpacked);
    tcase_add_loop_test(tests, multiplied, 0, 2);
    for (int32_t format = 0; format <= IK_GGML_MXFP4; format++) {
        if (ik_ggml_format_name((ik_ggml_format)format)) {
            tcase_add_loop_test(tests, no_accumulator_overflows, format, format + 1);
            tcase_add_loop_test(tests, panels_and_tiles, format, format + 1);
        }
    }
    tcase_add_loop_test(tests, many_tiles_of_rows_or_of_columns, 0, 3);
}
