/* Results that are easy to get wrong, at every position of a loop's body and tail. */
#include "core/kernels/elementwise.h"
#include "elementwise/ulps.h"
#include "support/harness.h"
#include <float.h>
#include <string.h>

enum { N = 71 };

typedef struct example {
    const char *op;
    ik_dtype dtype;
    double expected, a, b;
} example;

static const example examples[] = {
    {"remainder", IK_F32, 0x1p-20, 0x1p120, 0x3p-20},
    {"remainder", IK_F32, 2, 0x1p40, 7},
    {"remainder", IK_F32, 2.5, 2.5, INFINITY},
    {"remainder", IK_F32, INFINITY, -2.5, INFINITY},
    {"remainder", IK_F64, -0.5, 5.5, -2},
    {"remainder", IK_F64, NAN, 1, 0},
    {"remainder", IK_I32, 0, INT32_MIN, -1},
    {"remainder", IK_I64, 2, -7, 3},
    {"hardswish_backward", IK_F32, 0, INFINITY, -3},
    {"hardswish_backward", IK_F32, 5, 5, 3},
    {"rem_floor", IK_F32, 0.5, -5.5, 2},
    {"div", IK_I32, INT32_MIN, INT32_MIN, -1},
    {"div", IK_I32, INT32_MAX, 5, 0},
    {"div", IK_I64, -0x1p63, -0x1p63, -1},
    {"div", IK_U32, 1, UINT32_MAX, 0x1p31},
    {"minimum", IK_F32, 0.0, 0.0, -0.0},
    {"minimum", IK_F32, -0.0, -0.0, 0.0},
    {"maximum", IK_BF16, -0.0, -0.0, 0.0},
    {"maximum", IK_F16, NAN, 1, NAN},
    {"sub", IK_BOOL, 1, 0, 1},
    {"gelu", IK_F32, INFINITY, INFINITY},
    {"gelu", IK_F32, -0.0, -INFINITY},
    {"gelu", IK_F32, 3e38, 3e38},
    {"gelu", IK_F32, -3.9926041e-7, -5.25},
    {"gelu", IK_F32, -8.958688e-12, -7},
    {"gelu_tanh", IK_F32, -0.0, -INFINITY},
    {"silu", IK_F32, -7.374611e-38, -90},
    {"silu", IK_F64, -0.0, -INFINITY},
    {"log1p", IK_F32, 88.029692, 0x1p127},
    {"log1p", IK_F64, 709.782712893384, DBL_MAX},
    {"exp", IK_F64, 1.7976924276787488e308, 709.7827125},
    {"pow", IK_F64, DBL_MAX, DBL_MAX, 1},
    {"pow", IK_F64, -0x1.fffffe8000006p1023, -0x1.fffffe8000006p1023, 1},
    {"pow", IK_F32, -8, -2, 3},
    {"logaddexp", IK_F32, -INFINITY, -INFINITY, -INFINITY},
    {"round", IK_F32, -3, -2.5},
    {"round", IK_F32, 0, 0x1.fffffep-2},
    {"round_even", IK_F64, -2, -2.5},
    {"ceil", IK_F32, -0.0, -0.5},
    {"floor", IK_F16, -1, -0.5},
    {"trunc", IK_F64, -1, -1.75},
    {"sign", IK_F32, 0, NAN},
    {"relu", IK_F32, NAN, NAN},
    {"relu", IK_F32, -0.0, -0.0},
    {"relu_backward", IK_F32, 0, 5, 0},
    {"abs", IK_I8, -128, -128},
    {"neg", IK_I32, INT32_MIN, INT32_MIN},
};

START_TEST(examples_hold) {
    const example *e = &examples[_i];
    const ik_typed_op op = ik_op_named(e->op, e->dtype);
    double a[N], b[N], out[N], expected;
    ik_set_real(&expected, e->dtype, 0, e->expected);
    expected = ik_get_real(&expected, e->dtype, 0);
    for (int32_t i = 0; i < N; i++) {
        ik_set_real(a, e->dtype, i, e->a);
        ik_set_real(b, e->dtype, i, e->b);
    }
    FOR_EACH_LEVEL(level) {
        const ik_context *ctx = context_for(level, 1);
        const ik_tensor *to = IK_DENSE(out, e->dtype, N), *x = IK_DENSE(a, e->dtype, N);
        EXPECT_OK(op.info->kind == IK_UNARY
                      ? ik_unary(ctx, op.id, to, x)
                      : ik_binary(ctx, op.id, to, x, IK_DENSE(b, e->dtype, N)));
        for (int32_t i = 0; i < N; i++) {
            const double actual = ik_get_real(out, e->dtype, i);
            EXPECT(ulps_between(e->dtype == IK_F32 ? IK_F32 : IK_F64, actual, expected, 0) <=
                       op.info->ulps,
                   "%s(%g, %g) is %a on %s", e->op, e->a, e->b, actual, ik_level_name(level));
        }
    }
}
END_TEST

START_TEST(complex_numbers_do_not_overflow_early) {
    float z[N][2], out[N][2], magnitudes[N];
    for (int32_t i = 0; i < N; i++)
        z[i][0] = z[i][1] = 0x1p127F;
    FOR_EACH_LEVEL(level) {
        const ik_tensor *x = IK_DENSE(z, IK_C64, N);
        EXPECT_OK(ik_binary(context_for(level, 1), IK_DIV, IK_DENSE(out, IK_C64, N), x, x));
        EXPECT_OK(ik_unary(context_for(level, 1), IK_ABS, IK_DENSE(magnitudes, IK_F32, N), x));
        for (int32_t i = 0; i < N; i++)
            EXPECT(out[i][0] == 1 && out[i][1] == 0 && magnitudes[i] == (float)M_SQRT2 * 0x1p127F,
                   "element %d on %s", i, ik_level_name(level));
    }
}
END_TEST

START_TEST(a_moved_nan_keeps_its_bits_and_a_computed_one_does_not) {
    uint32_t x[N], out[N];
    for (int32_t i = 0; i < N; i++)
        x[i] = 0xff800123;
    FOR_EACH_LEVEL(level) {
        const ik_tensor *to = IK_DENSE(out, IK_F32, N), *from = IK_DENSE(x, IK_F32, N);
        EXPECT_OK(ik_unary(context_for(level, 1), IK_RELU, to, from));
        EXPECT_BYTES(out, x, sizeof x);
        EXPECT_OK(ik_binary(context_for(level, 1), IK_ADD, to, from, from));
        ck_assert(out[0] == 0x7fc00000 && out[N - 1] == 0x7fc00000);
    }
}
END_TEST

START_TEST(an_input_is_read_before_it_is_overwritten) {
    FOR_EACH_LEVEL(level) {
        float m[] = {1, 2, 30, 4};
        const ik_tensor *matrix = IK_DENSE(m, IK_F32, 2, 2);
        const ik_tensor transposed = {m, IK_F32, 2, matrix->shape, (int64_t[]){1, 2}};
        EXPECT_OK(ik_binary(context_for(level, 1), IK_ADD, matrix, matrix, &transposed));
        ck_assert(m[0] == 2 && m[1] == 32 && m[2] == 32 && m[3] == 8);
    }
}
END_TEST

START_TEST(operands_broadcast) {
    const int16_t column[] = {10, 20}, row[] = {1, 0, 3}, two = 2;
    int16_t out[6];
    const ik_tensor *to = IK_DENSE(out, IK_I16, 2, 3), scalar = {(void *)&two, IK_I16};
    const ik_tensor operands[] = {*IK_DENSE(column, IK_I16, 2, 1), *IK_DENSE(row, IK_I16, 3)};
    ik_shape shape;
    EXPECT_OK(ik_broadcast_shape(&shape, 2, operands));
    ck_assert(shape.ndim == 2 && shape.extents[0] == 2 && shape.extents[1] == 3);
    EXPECT_OK(ik_where(NULL, to, &operands[1], &operands[0], &scalar));
    EXPECT_OK(ik_affine(NULL, to, to, &scalar, &scalar));
    EXPECT_BYTES(out, ((int16_t[]){22, 6, 22, 42, 6, 42}), sizeof out);
    EXPECT_ERROR(ik_broadcast_shape(&shape, 2, (ik_tensor[]){*to, *IK_DENSE(out, IK_I16, 2)}),
                 IK_INVALID_SHAPE, "does not broadcast");
}
END_TEST

/* Rows that overlap can look like one run in a full tile, and not in the narrower last one. */
START_TEST(an_input_may_be_a_sliding_window) {
    enum { ROWS = 64, COLUMNS = 100, MOST_HOP = 128 };
    static float a[COLUMNS][ROWS], b[ROWS * MOST_HOP + COLUMNS], out[ROWS][COLUMNS][2];
    for (int32_t i = 0; i < IK_COUNT(b); i++)
        b[i] = (float)i;
    const int64_t shape[] = {ROWS, COLUMNS};
    FOR_EACH_LEVEL(level) {
        for (int64_t hop = 1; hop <= MOST_HOP; hop++) {
            EXPECT_OK(ik_binary(context_for(level, 1), IK_ADD,
                                &(ik_tensor){out, IK_F32, 2, shape, (int64_t[]){2L * COLUMNS, 2}},
                                &(ik_tensor){a, IK_F32, 2, shape, (int64_t[]){1, ROWS}},
                                &(ik_tensor){b, IK_F32, 2, shape, (int64_t[]){hop, 1}}));
            for (int64_t i = 0; i < ROWS; i++)
                for (int64_t j = 0; j < COLUMNS; j++)
                    EXPECT(out[i][j][0] == b[i * hop + j], "hop %ld: [%ld, %ld]", hop, i, j);
        }
    }
}
END_TEST

START_TEST(unsupported_is_not_invalid) {
    int32_t x[2] = {1, 2}, out[2] = {7, 7};
    const ik_tensor *integers = IK_DENSE(x, IK_I32, 2), *to = IK_DENSE(out, IK_I32, 2);
    EXPECT_ERROR(ik_unary(NULL, IK_EXP, to, integers), IK_UNSUPPORTED, "exp");
    EXPECT_ERROR(ik_unary(NULL, IK_EXP, to, IK_DENSE(x, IK_F32, 2)), IK_INVALID_DTYPE, "i32");
    EXPECT_ERROR(ik_unary(NULL, (ik_unary_op)IK_ADD, to, integers), IK_INVALID_ARGUMENT, "101");
    EXPECT_ERROR(ik_binary(NULL, IK_LT, to, integers, integers), IK_INVALID_DTYPE, "bool or u8");
    EXPECT_ERROR(ik_where(NULL, to, IK_DENSE(x, IK_F32, 2), integers, integers), IK_INVALID_DTYPE,
                 "condition is f32");
    EXPECT_ERROR(ik_affine(NULL, to, integers, integers, integers), IK_INVALID_SHAPE, "mul");
    ck_assert(out[0] == 7 && out[1] == 7);
}
END_TEST

/* An exponent gives the same bits as a scalar, and in a tensor among others. */
START_TEST(simple_powers_are_alike_on_every_path) {
    enum { COUNT = 1000 };
    static const double exponents[] = {2, 3, -1, 0.5, 1.7},
                        edges[] = {0, INFINITY, NAN, 1e13, 1e103, 1e-15, 1e-107};
    const ik_dtype dtype = _i ? IK_F64 : IK_F32;
    const int64_t size = ik_size_of(dtype), kinds = IK_COUNT(exponents);
    static double x[COUNT], y[COUNT], expected[COUNT], out[COUNT];
    ik_rng rng = {1};
    for (int32_t i = 0; i < COUNT; i++) {
        const double magnitude = i / 10 < IK_COUNT(edges) ? edges[i / 10] : ik_rng_real(&rng, 0, 9);
        ik_set_real(x, dtype, i, i % 2 ? -magnitude : magnitude);
        ik_set_real(y, dtype, i, exponents[i % kinds]);
    }
    const ik_tensor *bases = IK_DENSE(x, dtype, COUNT), *results = IK_DENSE(out, dtype, COUNT);
    EXPECT_OK(ik_binary(context_for(IK_LEVEL_SCALAR, 1), IK_POW, IK_DENSE(expected, dtype, COUNT),
                        bases, IK_DENSE(y, dtype, COUNT)));
    FOR_EACH_LEVEL(level) {
        EXPECT_OK(
            ik_binary(context_for(level, 1), IK_POW, results, bases, IK_DENSE(y, dtype, COUNT)));
        EXPECT_BYTES(out, expected, COUNT * size);
        for (int64_t k = 0; k < kinds; k++) {
            EXPECT_OK(ik_binary(context_for(level, 1), IK_POW, results, bases,
                                IK_SCALAR((char *)y + k * size, dtype)));
            for (int64_t i = k; i < COUNT; i += kinds)
                EXPECT_BYTES((char *)out + i * size, (char *)expected + i * size, size);
        }
    }
}
END_TEST

START_TEST(one_other_exponent_is_heeded_wherever_it_is) {
    enum { COUNT = 77 };
    const ik_dtype dtype = _i ? IK_F64 : IK_F32;
    double x[COUNT], y[COUNT], out[COUNT];
    FOR_EACH_LEVEL(level) {
        for (int32_t other = 0; other < COUNT; other++) {
            for (int32_t i = 0; i < COUNT; i++) {
                ik_set_real(x, dtype, i, 3);
                ik_set_real(y, dtype, i, i == other ? 3 : 2);
            }
            EXPECT_OK(ik_binary(context_for(level, 1), IK_POW, IK_DENSE(out, dtype, COUNT),
                                IK_DENSE(x, dtype, COUNT), IK_DENSE(y, dtype, COUNT)));
            for (int32_t i = 0; i < COUNT; i++)
                EXPECT(ik_get_real(out, dtype, i) == (i == other ? 27 : 9), "element %d, beside %d",
                       i, other);
        }
    }
}
END_TEST

START_TEST(logarithms_are_exact_at_powers_of_their_base) {
    const ik_dtype dtype = _i ? IK_F64 : IK_F32;
    double x, y, ten_to_k = 1;
    for (int32_t k = _i ? -1074 : -149; k < (_i ? 1024 : 128); k++) {
        ik_set_real(&x, dtype, 0, ldexp(1, k));
        EXPECT_OK(ik_unary(NULL, IK_LOG2, IK_SCALAR(&y, dtype), IK_SCALAR(&x, dtype)));
        EXPECT(ik_get_real(&y, dtype, 0) == k, "log2 is not exact at 2^%d", k);
        EXPECT_OK(ik_unary(NULL, IK_EXP2, IK_SCALAR(&y, dtype), IK_SCALAR(&y, dtype)));
        EXPECT(ik_get_real(&y, dtype, 0) == ldexp(1, k), "exp2 is not exact at %d", k);
    }
    for (int32_t k = 0; k <= (_i ? 22 : 10); k++) { /* the powers that the dtype holds */
        ik_set_real(&x, dtype, 0, ten_to_k);
        EXPECT_OK(ik_unary(NULL, IK_LOG10, IK_SCALAR(&y, dtype), IK_SCALAR(&x, dtype)));
        EXPECT(ik_get_real(&y, dtype, 0) == k, "log10 is not exact at 10^%d", k);
        ten_to_k *= 10;
    }
}
END_TEST

void ADD_TESTS(TCase *tests) {
    tcase_add_loop_test(tests, simple_powers_are_alike_on_every_path, 0, 2);
    tcase_add_loop_test(tests, one_other_exponent_is_heeded_wherever_it_is, 0, 2);
    tcase_add_loop_test(tests, logarithms_are_exact_at_powers_of_their_base, 0, 2);
    tcase_add_loop_test(tests, examples_hold, 0, IK_COUNT(examples));
    tcase_add_test(tests, complex_numbers_do_not_overflow_early);
    tcase_add_test(tests, a_moved_nan_keeps_its_bits_and_a_computed_one_does_not);
    tcase_add_test(tests, an_input_is_read_before_it_is_overwritten);
    tcase_add_test(tests, operands_broadcast);
    tcase_add_test(tests, an_input_may_be_a_sliding_window);
    tcase_add_test(tests, unsupported_is_not_invalid);
}
