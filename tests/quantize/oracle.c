/* The format against a bit-by-bit reader, and the matmul against dequantize and ik_matmul. */
#include "support/harness.h"
#include <math.h>
#include <stdlib.h>
#include <string.h>

static const ik_dtype dtypes[] = {IK_F32, IK_F16, IK_BF16};

static uint32_t read_code(const uint32_t *words, int64_t i, int64_t bits) {
    uint32_t code = 0;
    for (int64_t bit = (i + 1) * bits - 1; bit >= i * bits; bit--)
        code = code << 1 | (words[bit / 32] >> bit % 32 & 1);
    return code;
}

static float rounded(ik_dtype dtype, float value) {
    float element;
    ik_set_real(&element, dtype, 0, value);
    return (float)ik_get_real(&element, dtype, 0);
}

/* The weights that operands parts[0], [1] and [2] hold. */
static void *naive_dequantize(const ik_case *c, const ik_operand *parts) {
    const ik_dtype dtype = parts[1].dtype;
    const int64_t size = c->integers[1], count = ik_shape_count(&parts[1].shape) * size;
    void *weights = ik_must_allocate(count * ik_size_of(dtype));
    for (int64_t i = 0; i < count; i++) {
        const float code = (float)read_code(parts[0].values, i, c->integers[0]);
        const float value =
            rounded(dtype, code * (float)ik_get_real(parts[1].values, dtype, i / size)) +
            (float)ik_get_real(parts[2].values, dtype, i / size);
        ik_set_real(weights, dtype, i, isnan(value) ? NAN : value);
    }
    return weights;
}

static ik_outputs dequantize_oracle(const ik_case *c) {
    return (ik_outputs){.values = {naive_dequantize(c, &c->operands[1])}};
}

static void naive_quantize_group(const ik_case *c, ik_outputs *parts, int64_t g) {
    const ik_operand *x = &c->operands[3];
    const int64_t bits = c->integers[0], size = c->integers[1];
    const float top = (float)((1 << bits) - 1);
    float w[128], lo = INFINITY, hi = -INFINITY;
    for (int64_t i = 0; i < size; i++) {
        w[i] = (float)ik_get_real(x->values, x->dtype, g * size + i);
        lo = w[i] < lo ? w[i] : lo;
        hi = w[i] > hi ? w[i] : hi;
    }
    const float step =
        fmaxf((hi - lo) / top, 1e-7F) * (bits == 1 || fabsf(lo) > fabsf(hi) ? 1.0F : -1.0F);
    const float anchor = step > 0 ? lo : hi, z = nearbyintf(anchor / step);
    const float scale = bits == 1 || z == 0 ? step : anchor / z;
    const float bias = bits == 1 || z != 0 ? anchor + 0 : 0;
    ik_set_real(parts->values[1], x->dtype, g, scale);
    ik_set_real(parts->values[2], x->dtype, g, bias);
    for (int64_t i = 0, bit = g * size * bits; i < size; i++) {
        const uint32_t code = (uint32_t)fminf(fmaxf(nearbyintf((w[i] - bias) / scale), 0), top);
        for (int64_t b = 0; b < bits; b++, bit++)
            ((uint32_t *)parts->values[0])[bit / 32] |= (code >> b & 1) << bit % 32;
    }
}

static ik_outputs quantize_oracle(const ik_case *c) {
    ik_outputs parts = {IK_OK};
    for (int32_t k = 0; k < 3; k++)
        parts.values[k] = calloc(ik_operand_bytes(&c->operands[k]) + 1, 1);
    for (int64_t g = 0; g < ik_shape_count(&c->operands[1].shape); g++)
        naive_quantize_group(c, &parts, g);
    return parts;
}

static ik_outputs matmul_oracle(const ik_case *c) {
    const ik_operand *out = &c->operands[0], *x = &c->operands[1];
    ik_shape shape = c->operands[3].shape;
    const int32_t last = shape.ndim - 1;
    shape.extents[last] *= c->integers[1];
    int64_t strides[IK_MAX_NDIM];
    for (int64_t axis = last, stride = 1; axis >= 0; stride *= shape.extents[axis--])
        strides[axis] = stride;
    if (c->flags & IK_QUANTIZE_TRANSPOSED) {
        strides[last] = shape.extents[last];
        strides[last - 1] = 1;
        shape.extents[last] = shape.extents[last - 1];
        shape.extents[last - 1] = strides[last];
    }
    void *weights = naive_dequantize(c, &c->operands[2]),
         *result = ik_must_allocate(ik_operand_bytes(out));
    EXPECT_OK(ik_matmul(context_for(IK_LEVEL_SCALAR, 1),
                        &(ik_tensor){result, x->dtype, out->shape.ndim, out->shape.extents},
                        &(ik_tensor){x->values, x->dtype, x->shape.ndim, x->shape.extents},
                        &(ik_tensor){weights, x->dtype, shape.ndim, shape.extents, strides}));
    free(weights);
    return (ik_outputs){.values = {result}};
}

/* Also frees both. */
static void expect_outputs(ik_case *c, ik_outputs expected, uint64_t seed) {
    FOR_EACH_LEVEL(level) {
        const ik_run_config config = {.level = level,
                                      .threads = seed % 4 ? 1 : 3,
                                      .placement = (ik_placement)(seed % IK_PLACEMENT_COUNT),
                                      .seed = seed};
        expect_run_matches(c, &expected, config);
    }
    ik_outputs_free(&expected);
    ik_case_free(c);
}

static void check_random_cases(const char *name, ik_outputs oracle(const ik_case *)) {
    ik_rng rng = {1};
    for (int64_t i = 0; i < repeats(400); i++) {
        const int64_t size = ik_rng_between(&rng, 1, i % 16 ? 1500 : 20000);
        const ik_distribution distribution =
            i % 4 ? IK_VALUES_TYPICAL : (ik_distribution)(i / 4 % IK_DISTRIBUTION_COUNT);
        ik_case c;
        ik_case_make(&c, &(ik_case_spec){.op = ik_op_named(name, dtypes[i % 3]),
                                         .irregular = true,
                                         .size = size,
                                         .distribution = distribution,
                                         .seed = ik_rng_next(&rng)});
        expect_outputs(&c, oracle(&c), ik_rng_next(&rng));
    }
}

START_TEST(quantize) { check_random_cases("quantize", quantize_oracle); }
END_TEST

START_TEST(dequantize) { check_random_cases("dequantize", dequantize_oracle); }
END_TEST

START_TEST(matmul) { check_random_cases("quantized_matmul", matmul_oracle); }
END_TEST

static void check_product(ik_dtype dtype, ik_quantize_options options, bool transposed, int64_t m,
                          int64_t n, int64_t k, ik_rng *rng) {
    const int64_t rows = transposed ? n : k, row = transposed ? k : n;
    ik_case c = {.spec = {.op = ik_op_named("quantized_matmul", dtype)},
                 .flags = transposed,
                 .integer_count = 2,
                 .integers = {options.bits, options.group_size}};
    ik_case_add(&c, IK_OUTPUT, dtype, &(ik_shape){2, {m, n}});
    ik_case_add(&c, IK_INPUT, dtype, &(ik_shape){2, {m, k}});
    ik_case_add(&c, IK_INPUT, IK_U32, &(ik_shape){2, {rows, row * options.bits / 32}})->high =
        UINT32_MAX;
    for (int32_t part = 0; part < 2; part++)
        ik_case_add(&c, IK_INPUT, dtype, &(ik_shape){2, {rows, row / options.group_size}})->low =
            -0.1;
    for (int32_t i = 1; i < c.count; i++)
        ik_fill_operand(&c.operands[i], &c.spec, i, rng);
    expect_outputs(&c, matmul_oracle(&c), ik_rng_next(rng));
}

/* Every packing on both paths, with several blocks of k, stripes and strips. */
START_TEST(long_products) {
    ik_rng rng = {2};
    for (int32_t i = 0; i < ik_min(repeats(24), 24); i++) {
        const ik_quantize_options options = {0, 8 - i % 8, 32 << i / 8};
        const int64_t size = options.group_size;
        for (int64_t m = 1; m <= 7 && options.bits != 7; m += 6) {
            check_product(dtypes[m == 1 ? i % 3 : 0], options, true, m, m == 1 ? 131 : 19,
                          512 + size, &rng);
            check_product(dtypes[m == 1 ? i % 3 : 0], options, false, m, size, 259, &rng);
        }
    }
    check_product(IK_F32, (ik_quantize_options){0, 3, 32}, false, 2, 4096 + 32, 9, &rng);
    check_product(IK_BF16, (ik_quantize_options){0, 5, 128}, false, 7, 1152, 19, &rng);
    check_product(IK_F16, (ik_quantize_options){0, 4, 32}, true, 7, 1100, 32, &rng);
}
END_TEST

void ADD_TESTS(TCase *tests) {
    tcase_add_test(tests, quantize);
    tcase_add_test(tests, dequantize);
    tcase_add_test(tests, matmul);
    tcase_add_test(tests, long_products);
}
