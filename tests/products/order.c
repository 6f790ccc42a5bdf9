/* The fixed order: its definition, and that large work keeps it on every path. */
#include "cases/generators/conv.h"
#include "support/harness.h"
#include <math.h>
#include <stdlib.h>
#include <string.h>

START_TEST(a_product_is_chains_of_256_added_in_order) {
    enum { K = 1000 };
    static float a[K], b[K];
    ik_rng rng = {1};
    float expected = 0, chain = 0, out;
    for (int32_t i = 0; i < K; i++) {
        a[i] = (float)ik_rng_real(&rng, -1, 1);
        b[i] = (float)ik_rng_real(&rng, -1, 1);
        chain = fmaf(a[i], b[i], chain);
        if (i % 256 == 255 || i == K - 1) {
            expected += chain;
            chain = 0;
        }
    }
    FOR_EACH_LEVEL(level) {
        EXPECT_OK(ik_matmul(context_for(level, 2), IK_DENSE(&out, IK_F32, 1, 1),
                            IK_DENSE(a, IK_F32, 1, K), IK_DENSE(b, IK_F32, K, 1)));
        ck_assert(out == expected);
        /* Taps go by channel, then row, then column. */
        EXPECT_OK(ik_conv2d(context_for(level, 2), IK_DENSE(&out, IK_F32, 1, 1, 1, 1),
                            IK_DENSE(a, IK_F32, 1, 50, 4, 5), IK_DENSE(b, IK_F32, 1, 50, 4, 5),
                            NULL, NULL));
        ck_assert(out == expected);
    }
}
END_TEST

START_TEST(a_row_is_the_same_alone_and_in_a_batch) {
    enum { M = 16, K = 256, N = 40 };
    static float a[M][K], ones[K][N], alone[N], together[M][N];
    for (int32_t i = 0; i < M * K; i++)
        a[i / K][i % K] = i % K ? 1 : 0x1p24F;
    for (int32_t i = 0; i < K * N; i++)
        ones[i / N][i % N] = 1;
    FOR_EACH_LEVEL(level) {
        const ik_tensor *b = IK_DENSE(ones, IK_F32, K, N);
        EXPECT_OK(ik_matmul(context_for(level, 1), IK_DENSE(alone, IK_F32, N),
                            IK_DENSE(a, IK_F32, K), b));
        EXPECT_OK(ik_matmul(context_for(level, 2), IK_DENSE(together, IK_F32, M, N),
                            IK_DENSE(a, IK_F32, M, K), b));
        ck_assert(alone[0] == 0x1p24F);
        EXPECT_BYTES(alone, together[M - 1], sizeof alone);
    }
}
END_TEST

/* Fills the inputs of a case that was put together by hand, and tries it in several layouts. */
static void expect_one_result(ik_case *c) {
    ik_rng rng = {c->spec.seed};
    for (int32_t k = 1; k < c->count; k++)
        ik_fill_operand(&c->operands[k], &c->spec, k - 1, &rng);
    ik_outputs reference = ik_reference_outputs(&fixture, c);
    FOR_EACH_LEVEL(level) {
        for (int32_t i = 0; level != IK_LEVEL_SCALAR && i < 1 + repeats(5); i++) {
            const ik_run_config config = {.level = level,
                                          .threads = 1 + i % 3,
                                          .placement = i ? IK_SCATTERED : IK_BEFORE_GUARD,
                                          .seed = ik_rng_next(&rng)};
            expect_run_matches(c, &reference, config);
        }
    }
    ik_outputs_free(&reference);
    ik_case_free(c);
}

static const ik_dtype dtypes[] = {IK_F32, IK_BF16, IK_F64, IK_I8, IK_C64, IK_C128};

/* Items, m, n and k. */
static const int64_t products[][4] = {
    {1, 55, 70, 530}, {1, 7, 600, 300}, {1, 1, 700, 900}, {1, 700, 1, 900},  {1, 3, 100, 4200},
    {1, 1, 1, 90000}, {40, 1, 1, 600},  {300, 8, 8, 8},   {70, 16, 16, 16},  {1, 1100, 520, 2},
    {2, 25, 37, 515}, {1, 3, 1, 9000},  {2, 1, 1, 4500},  {1, 2, 2, 270000},
};

START_TEST(large_products) {
    const int64_t *p = products[_i];
    for (int32_t d = 0; d < ik_min(IK_COUNT(dtypes), repeats(6)); d++) {
        ik_case c = {.spec = {.op = ik_op_named("matmul", dtypes[d]), .seed = 6 * _i + d}};
        ik_case_add(&c, IK_OUTPUT, dtypes[d], &(ik_shape){3, {p[0], p[1], p[2]}});
        ik_case_add(&c, IK_INPUT, dtypes[d], &(ik_shape){3, {p[0], p[1], p[3]}});
        ik_case_add(&c, IK_INPUT, dtypes[d], &(ik_shape){3, {p[0], p[3], p[2]}});
        expect_one_result(&c);
    }
}
END_TEST

/* A few outputs, whose operands are both dense along k, put their blocks in the lanes. */
START_TEST(a_few_long_dots) {
    enum { MOST = 4, K = 9001 };
    static const int64_t shapes[][2] = {{2, 1}, {3, 1}, {4, 1}, {1, 2}, {1, 3}, {1, 4}, {2, 2}};
    static double a[MOST * K], b[MOST * K];
    const ik_dtype dtype = (ik_dtype[]){IK_F32, IK_F64, IK_I32, IK_I64}[_i];
    ik_rng rng = {_i};
    for (int32_t i = 0; i < MOST * K; i++) {
        ik_set_real(a, dtype, i, ik_rng_real(&rng, -99, 99));
        ik_set_real(b, dtype, i, ik_rng_real(&rng, -99, 99));
    }
    for (int32_t i = 0; i < IK_COUNT(shapes); i++) {
        const int64_t m = shapes[i][0], n = shapes[i][1];
        const ik_tensor columns = {b, dtype, 2, (int64_t[]){K, n}, (int64_t[]){1, K}};
        double expected[MOST], out[MOST];
        EXPECT_OK(ik_matmul(context_for(IK_LEVEL_SCALAR, 1), IK_DENSE(expected, dtype, m, n),
                            IK_DENSE(a, dtype, m, K), &columns));
        FOR_EACH_LEVEL(level) {
            EXPECT_OK(ik_matmul(context_for(level, 1 + i % 3), IK_DENSE(out, dtype, m, n),
                                IK_DENSE(a, dtype, m, K), &columns));
            EXPECT_BYTES(out, expected, m * n * ik_size_of(dtype));
        }
    }
}
END_TEST

/* Narrow weights are widened as they are read, by a kernel for each layout and count of rows. */
START_TEST(few_rows_of_narrow_floats) {
    static const ik_dtype narrow[] = {IK_BF16, IK_F16, IK_F8E4M3, IK_F8E5M2};
    enum { MOST_ROWS = 9, N = 147, K = 803 };
    const ik_dtype dtype = narrow[_i];
    static uint16_t a[MOST_ROWS * K], b[N * K];
    static float expected[MOST_ROWS][N], out[MOST_ROWS][N];
    ik_rng rng = {_i};
    ik_operand values = {
        .dtype = dtype, .shape = {1, {IK_COUNT(a)}}, .low = -2, .high = 2, .values = a};
    ik_fill_operand(&values, &(ik_case_spec){0}, 0, &rng);
    values.shape.extents[0] = IK_COUNT(b);
    values.values = b;
    ik_fill_operand(&values, &(ik_case_spec){0}, 1, &rng);
    for (int32_t dense_columns = 0; dense_columns < 2; dense_columns++) {
        const ik_tensor weights = {b, dtype, 2, (int64_t[]){K, N},
                                   dense_columns ? (int64_t[]){1, K} : NULL};
        EXPECT_OK(ik_matmul(context_for(IK_LEVEL_SCALAR, 2),
                            IK_DENSE(expected, IK_F32, MOST_ROWS, N),
                            IK_DENSE(a, dtype, MOST_ROWS, K), &weights));
        FOR_EACH_LEVEL(level) {
            for (int32_t m = 1; level != IK_LEVEL_SCALAR && m <= MOST_ROWS; m++) {
                memset(out, 0, sizeof out);
                EXPECT_OK(ik_matmul(context_for(level, 1 + m % 2), IK_DENSE(out, IK_F32, m, N),
                                    IK_DENSE(a, dtype, m, K), &weights));
                EXPECT_BYTES(out, expected, m * sizeof *out);
            }
        }
    }
}
END_TEST

/* A modest batch takes the lanes, and [n, k] weights are broadcast from where they lie. */
START_TEST(batches_beside_streamed_weights) {
    static const int32_t batches[] = {5, 8, 12, 16, 21, 27, 47, 64, 105, 128};
    enum { MOST_ROWS = 128, N = 803, K = 275 };
    static float a[MOST_ROWS * K], b[N * K], bias[N], expected[MOST_ROWS][N], out[MOST_ROWS][N];
    ik_rng rng = {1};
    for (int32_t i = 0; i < N * K; i++)
        a[i % (MOST_ROWS * K)] = bias[i % N] = b[i] = (float)ik_rng_real(&rng, -1, 1);
    const ik_tensor weights = {b, IK_F32, 2, (int64_t[]){K, N}, (int64_t[]){1, K}};
    const ik_layer_options layer = {sizeof layer, IK_DENSE(bias, IK_F32, N), .activation = IK_RELU};
    EXPECT_OK(ik_fused_matmul(context_for(IK_LEVEL_SCALAR, 2),
                              IK_DENSE(expected, IK_F32, MOST_ROWS, N),
                              IK_DENSE(a, IK_F32, MOST_ROWS, K), &weights, &layer));
    FOR_EACH_LEVEL(level) {
        for (int32_t i = 0; level != IK_LEVEL_SCALAR && i < IK_COUNT(batches); i++) {
            const int32_t m = batches[i];
            memset(out, 0, sizeof out);
            EXPECT_OK(ik_fused_matmul(context_for(level, 1 + i % 3), IK_DENSE(out, IK_F32, m, N),
                                      IK_DENSE(a, IK_F32, m, K), &weights, &layer));
            EXPECT_BYTES(out, expected, m * sizeof *out);
        }
    }
}
END_TEST

static const ik_layer layers[] = {
    {1, 1, 40, 70, {9, 9}, {3, 3}, .padding = {1, 1}, .bias = true},
    {2, 1, 3, 20, {30, 45}, {7, 7}, {2, 2}, {3, 3}},
    {1, 2, 150, 3, {12, 40}, {2, 1}, .dilation = {3, 1}},
    {1, 1, 300, 40, {8, 8}, {1, 1}, .bias = true},
    {1, 1, 1, 2, {40, 40}, {17, 17}},
    {1, 37, 1, 1, {30, 30}, {3, 3}, .padding = {1, 1}, .bias = true},
    {2, 32, 1, 1, {25, 33}, {3, 3}, {2, 2}, {1, 1}},
    {1, 16, 1, 2, {20, 24}, {5, 5}, .padding = {2, 2}},
    {1, 20, 1, 1, {18, 26}, {7, 7}, .padding = {3, 3}, .bias = true},
    /* Windows that are taken a row, or a part of a row, at a time. */
    {1, 1, 2, 3, {36, 40}, {35, 37}, {1, 2}, {2, 3}, .bias = true},
    {1, 1, 2, 17, {4, 610}, {4, 300}, {1, 3}, {0, 4}, {1, 2}},
    {2, 1, 1, 1, {1, 1400}, {1, 1300}, .padding = {0, 9}},
    {1, 1, 1, 2, {1100, 3}, {1090, 1}},
    {1, 1, 2, 2, {7, 9}, {3, 2}, {10, 11}, {1, 0}, .bias = true},
};

START_TEST(large_convolutions) {
    for (int32_t d = 0; d < ik_min(4, repeats(4)); d++) {
        const bool transposed = d == 2 && layers[_i].kernel[0] * layers[_i].kernel[1] < 1000;
        ik_case c = {
            .spec = {.op = ik_op_named(transposed ? "conv_transpose2d" : "conv2d", dtypes[d]),
                     .seed = _i}};
        ik_case_add_layer(&c, &layers[_i], dtypes[d]);
        expect_one_result(&c);
    }
}
END_TEST

void ADD_TESTS(TCase *tests) {
    tcase_add_test(tests, batches_beside_streamed_weights);
    tcase_add_test(tests, a_product_is_chains_of_256_added_in_order);
    tcase_add_test(tests, a_row_is_the_same_alone_and_in_a_batch);
    tcase_add_loop_test(tests, large_products, 0, IK_COUNT(products));
    tcase_add_loop_test(tests, a_few_long_dots, 0, 4);
    tcase_add_loop_test(tests, few_rows_of_narrow_floats, 0, 4);
    tcase_add_loop_test(tests, large_convolutions, 0, IK_COUNT(layers));
}
