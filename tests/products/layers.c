/* Fused, packed and mixed products equal the plain ops in a row: widen, multiply, add the bias,
 * activate, add the residual, and round once. */
#include "cases/generators/conv.h"
#include "cases/generators/layer.h"
#include "core/kernels/conv.h"
#include "core/kernels/quantize.h"
#include "support/naive.h"

static const ik_context *reference(void) { return context_for(IK_LEVEL_SCALAR, 1); }

static ik_tensor tensor_of(const ik_operand *x) {
    return (ik_tensor){x->values, x->dtype, x->shape.ndim, x->shape.extents};
}

/* A copy, which the caller frees. */
static ik_tensor converted(const ik_tensor *x, ik_dtype dtype) {
    int64_t bytes = ik_size_of(dtype);
    for (int32_t axis = 0; axis < x->ndim; axis++)
        bytes *= x->shape[axis];
    const ik_tensor copy = {ik_must_allocate(bytes), dtype, x->ndim, x->shape};
    if (x->data)
        EXPECT_OK(ik_cast(reference(), &copy, x, 0));
    return copy;
}

static void add(const ik_tensor *sums, const ik_tensor *term, bool along_channels) {
    if (!term)
        return;
    ik_tensor wide = converted(term, sums->dtype);
    const int64_t shape[] = {term->ndim ? term->shape[0] : 1, 1, 1};
    if (along_channels)
        wide = (ik_tensor){wide.data, wide.dtype, sums->ndim - 1, shape};
    else if (term->ndim > sums->ndim) /* the bias of a product of two vectors */
        wide.ndim = 0;
    EXPECT_OK(ik_binary(reference(), IK_ADD, sums, sums, &wide));
    free(wide.data);
}

static void convolve(const ik_case *c, const ik_tensor *sums, const ik_tensor *x,
                     const ik_tensor *weight) {
    const ik_conv_options options = ik_case_conv_options(c);
    const bool transposed = c->flags & IK_CONV_TRANSPOSED;
    EXPECT_OK((x->ndim == 3 ? (transposed ? ik_conv_transpose1d : ik_conv1d)
                            : (transposed ? ik_conv_transpose2d : ik_conv2d))(
        reference(), sums, x, weight, NULL, &options));
}

/* The weights as a matrix [k, n] of x's dtype, which the caller frees. */
static ik_tensor dequantized(const ik_case *c, const ik_tensor *t, ik_shape *shape,
                             int64_t *strides) {
    const ik_quantize_options options = {sizeof options, (int32_t)c->integers[0],
                                         (int32_t)c->integers[1]};
    const ik_tensor scales = converted(&t[3], t[1].dtype), biases = converted(&t[4], t[1].dtype);
    EXPECT_OK(ik_dequantize_shape(shape, &t[2], &options));
    ik_tensor weights =
        converted(&(ik_tensor){NULL, IK_U8, shape->ndim, shape->extents}, t[1].dtype);
    EXPECT_OK(ik_dequantize(reference(), &weights, &t[2], &scales, &biases, &options));
    free(scales.data);
    free(biases.data);
    const int32_t last = shape->ndim - 1;
    for (int32_t axis = last; axis >= 0; axis--)
        strides[axis] = axis == last ? 1 : strides[axis + 1] * shape->extents[axis + 1];
    if (c->flags & IK_QUANTIZE_TRANSPOSED) {
        strides[last] = strides[last - 1];
        strides[last - 1] = 1;
        shape->extents[last] = shape->extents[last - 1];
        shape->extents[last - 1] = strides[last];
    }
    weights.strides = strides;
    return weights;
}

static void compose(void *expected, const ik_case *c, const void *actual) {
    (void)actual;
    ik_tensor t[IK_CASE_OPERANDS] = {0};
    for (int32_t k = 0; k < c->count; k++)
        t[k] = tensor_of(&c->operands[k]);
    const ik_layer_options layer = ik_case_layer(c, t);
    const bool is_conv = c->spec.op.family == &ik_conv_family,
               is_quantized = c->spec.op.family == &ik_quantize_family;
    const ik_dtype wide = ik_accumulator_dtype(t[0].dtype);
    ik_shape shape;
    int64_t strides[IK_MAX_NDIM];
    const ik_tensor weights = is_quantized ? dequantized(c, t, &shape, strides) : t[2];
    const ik_tensor sums = converted(&t[0], wide), a = converted(&t[1], wide),
                    b = converted(&weights, wide);
    if (is_conv)
        convolve(c, &sums, &a, &b);
    else
        EXPECT_OK(ik_matmul(reference(), &sums, &a, &b));
    add(&sums, layer.bias, is_conv);
    add(&sums, layer.flags & IK_LAYER_RESIDUAL_FIRST ? layer.residual : NULL, false);
    if (layer.activation)
        EXPECT_OK(ik_unary(reference(), layer.activation, &sums, &sums));
    add(&sums, layer.flags & IK_LAYER_RESIDUAL_FIRST ? NULL : layer.residual, false);
    t[0].data = expected;
    EXPECT_OK(ik_cast(reference(), &t[0], &sums, 0));
    free(sums.data);
    free(a.data);
    free(b.data);
    free(is_quantized ? weights.data : NULL);
}

static const char *const functions[] = {
    "ik_fused_matmul",   "ik_packed_matmul", "ik_fused_quantized_matmul",
    "ik_pack_quantized", "ik_fused_conv",    "ik_packed_conv"};

START_TEST(random_layers) { check_against_oracle(functions[_i], compose); }
END_TEST

static ik_rng rng = {3};

static ik_operand *add_input(ik_case *c, ik_dtype dtype, ik_shape shape) {
    ik_operand *x = ik_case_add(c, IK_INPUT, dtype, &shape);
    const bool is_integer = ik_dtype_in(dtype, IK_INTEGERS);
    const double span = ldexp(1, 8 * (int)ik_size_of(dtype));
    if (is_integer) {
        x->low = ik_dtype_in(dtype, IK_SIGNED) ? -span / 2 : 0;
        x->high = x->low + span - 1;
    }
    ik_fill_operand(x, &c->spec, c->count, &rng);
    return x;
}

static void expect_composition(ik_case *c) {
    ik_outputs expected = {.values = {ik_must_allocate(ik_operand_bytes(&c->operands[0]))}};
    compose(expected.values[0], c, NULL);
    expect_on_every_level(c, &expected, ik_rng_next(&rng));
    ik_outputs_free(&expected);
    ik_case_free(c);
}

/* Each count at which some product changes its path, and the next. n makes panels, with a ragged
 * last one; k has several passes, and ends within a lane. */
static const int64_t row_counts[] = {1, 2, 3, 4, 5, 6, 7, 8, 9, 12, 13, 24, 25, 48, 49, 97};
enum { COLUMNS = 249, DEPTH = 1031 };

static const struct {
    ik_dtype out, a, b;
} pairs[] = {{IK_F32, IK_F32, IK_F32},    {IK_F32, IK_F32, IK_F16},    {IK_F32, IK_F32, IK_BF16},
             {IK_F32, IK_F32, IK_F8E4M3}, {IK_F32, IK_F32, IK_F8E5M2}, {IK_BF16, IK_BF16, IK_BF16},
             {IK_F16, IK_F16, IK_F16},    {IK_F64, IK_F64, IK_F64},    {IK_I32, IK_I8, IK_I8},
             {IK_I32, IK_U8, IK_I8},      {IK_I32, IK_I8, IK_U8},      {IK_I32, IK_U8, IK_U8},
             {IK_I32, IK_I16, IK_I16}};

static bool is_sampled(void) { return ik_rng_between(&rng, 1, 100) <= settings.percent; }

START_TEST(every_number_of_rows) {
    for (int32_t i = 0; i < 2 * IK_COUNT(row_counts); i++) {
        const int64_t m = row_counts[i / 2], n = m > 13 ? COLUMNS - 192 : COLUMNS;
        if (!is_sampled())
            continue;
        ik_case c = {
            .spec = {.op = ik_op_named(i % 2 ? "packed_matmul" : "fused_matmul", pairs[_i].b)}};
        ik_case_add(&c, IK_OUTPUT, pairs[_i].out, &(ik_shape){2, {m, n}});
        add_input(&c, pairs[_i].a, (ik_shape){2, {m, DEPTH}});
        add_input(&c, pairs[_i].b, (ik_shape){2, {DEPTH, n}});
        expect_composition(&c);
    }
}
END_TEST

START_TEST(every_number_of_rows_by_quantized_weights) {
    static const int32_t widths[] = {4, 8, 3};
    static const ik_dtype dtypes[] = {IK_F32, IK_F16, IK_BF16};
    for (int32_t i = 0; i < 3 * IK_COUNT(row_counts); i++) {
        const int64_t m = row_counts[i / 3], bits = widths[(i + i / 3) % 3],
                      group = 32 << i / 3 % 3;
        const bool transposed = i % 3 > 0;
        const int64_t n = transposed ? 121 : 128, k = m < 6 ? 4352 : 640, rows = transposed ? n : k,
                      row = transposed ? k : n;
        if (!is_sampled())
            continue;
        ik_case c = {.spec = {.op = ik_op_named(i % 3 == 1 ? "fused_quantized_matmul"
                                                           : "packed_quantized_matmul",
                                                dtypes[_i])},
                     .flags = transposed ? IK_QUANTIZE_TRANSPOSED : 0,
                     .integer_count = 2,
                     .integers = {bits, group}};
        const ik_dtype x = ik_rng_one_in(&rng, 2) ? IK_F32 : dtypes[_i];
        ik_case_add(&c, IK_OUTPUT, x, &(ik_shape){2, {m, n}});
        add_input(&c, x, (ik_shape){2, {m, k}});
        add_input(&c, IK_U32, (ik_shape){2, {rows, row * bits / 32}});
        add_input(&c, dtypes[_i], (ik_shape){2, {rows, row / group}});
        add_input(&c, dtypes[_i], (ik_shape){2, {rows, row / group}});
        expect_composition(&c);
    }
}
END_TEST

/* VDPBF16PS flushes subnormals, so it may take only inputs of 2^-56 and more. Each row and column
 * here has values of one binade near that edge, whose products cancel to the last bits. */
START_TEST(bf16_near_the_edge_of_the_dot_instruction) {
    static const struct {
        int32_t a, b; /* exponents */
        double stray; /* one element of each operand */
    } edges[] = {{-56, -56, 0},   {-57, -56, 0},    {-56, -57, 0},       {-60, -60, 0},
                 {-70, -70, 0},   {-130, 20, 0},    {20, -130, 0},       {-56, -56, INFINITY},
                 {-56, -56, NAN}, {0, 0, 0x1p-133}, {63, 63, -INFINITY}, {-90, -90, -0.0}};
    for (int32_t i = 0; i < 2 * IK_COUNT(edges); i++) {
        const int64_t m = 50, n = 60, k = i / 2 % 2 ? 258 : 259;
        ik_case c = {
            .spec = {.op = ik_op_named(i % 2 ? "packed_matmul" : "fused_matmul", IK_BF16)}};
        ik_case_add(&c, IK_OUTPUT, IK_F32, &(ik_shape){2, {m, n}});
        for (int32_t side = 0; side < 2; side++) {
            ik_operand *x =
                add_input(&c, IK_BF16, side ? (ik_shape){2, {k, n}} : (ik_shape){2, {m, k}});
            const int64_t count = ik_shape_count(&x->shape);
            for (int64_t at = 0; at < count; at++) {
                const double mantissa = 1 + (double)ik_rng_between(&rng, 0, 2) / 128;
                ik_set_real(x->values, IK_BF16, at,
                            ldexp(ik_rng_one_in(&rng, 2) ? mantissa : -mantissa,
                                  side ? edges[i / 2].b : edges[i / 2].a));
            }
            ik_set_real(x->values, IK_BF16, ik_rng_between(&rng, 0, count - 1), edges[i / 2].stray);
        }
        expect_composition(&c);
    }
}
END_TEST

void ADD_TESTS(TCase *tests) {
    tcase_add_loop_test(tests, random_layers, 0, IK_COUNT(functions));
    tcase_add_loop_test(tests, every_number_of_rows, 0, IK_COUNT(pairs));
    tcase_add_loop_test(tests, every_number_of_rows_by_quantized_weights, 0, 3);
    tcase_add_test(tests, bf16_near_the_edge_of_the_dot_instruction);
}
