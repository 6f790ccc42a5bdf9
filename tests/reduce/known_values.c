/* Results that other libraries have got wrong, and the edges of the contract. */
#include "support/harness.h"
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* The pattern, repeated to n elements. The caller frees it. */
static void *repeated(ik_dtype dtype, int64_t n, const double *pattern, int64_t period) {
    void *values = ik_must_allocate(n * ik_size_of(dtype));
    for (int64_t i = 0; i < n; i++)
        ik_set_real(values, dtype, i, pattern[i % period]);
    return values;
}

static double reduce_all(const ik_context *ctx, ik_reduce_op op, ik_dtype dtype, const ik_tensor *x,
                         uint32_t flags) {
    ik_c128 out;
    EXPECT_OK(ik_reduce(ctx, op, IK_SCALAR(&out, dtype), x, 0, NULL, flags | IK_REDUCE_ALL_AXES));
    return ik_get_real(&out, dtype, 0);
}

static int64_t arg(const ik_context *ctx, ik_arg_reduce_op op, const ik_tensor *x, uint32_t flags) {
    int64_t index;
    EXPECT_OK(ik_arg_reduce(ctx, op, IK_SCALAR(&index, IK_I64), x, 0, flags));
    return index;
}

START_TEST(small_terms_are_not_lost) {
    float *ones = repeated(IK_F32, 100000, (double[]){1}, 1), columns[2];
    void *bf16 = repeated(IK_BF16, 640, (double[]){1}, 1);
    void *f16 = repeated(IK_F16, 3000, (double[]){1}, 1);
    ik_f16 running[3000];
    FOR_EACH_LEVEL(level) {
        for (int32_t threads = 1; threads <= 7; threads++) {
            const ik_context *ctx = context_for(level, threads);
            ones[0] = 0x1p25F, ones[1] = 1;
            ck_assert(reduce_all(ctx, IK_SUM, IK_F32, IK_DENSE(ones, IK_F32, 100000), 0) ==
                      33654432);
            ones[0] = ones[1] = 0x1p24F;
            EXPECT_OK(ik_reduce(ctx, IK_SUM, IK_DENSE(columns, IK_F32, 2),
                                IK_DENSE(ones, IK_F32, 1001, 2), 1, (int32_t[]){0}, 0));
            ck_assert(columns[0] == 16778216 && columns[1] == 16778216);
            ck_assert(reduce_all(ctx, IK_SUM, IK_BF16, IK_DENSE(bf16, IK_BF16, 640), 0) == 640);
            EXPECT_OK(ik_scan(ctx, IK_SCAN_SUM, IK_DENSE(running, IK_F16, 3000),
                              IK_DENSE(f16, IK_F16, 3000), 0, 0));
            ck_assert(ik_get_real(running, IK_F16, 2999) == 3000);
        }
    }
    free(ones), free(bf16), free(f16);
}
END_TEST

START_TEST(nothing_overflows_on_the_way) {
    void *factors = repeated(IK_F32, 4096, (double[]){2, 0.5}, 2);
    void *bytes = repeated(IK_U8, 202, (double[]){200, 100}, 2);
    const uint16_t word = UINT16_MAX;
    const int64_t large[] = {INT64_MIN, INT64_MIN, INT64_MIN + 1};
    const float logits[] = {3e38F, 3e38F, -3e38F};
    FOR_EACH_LEVEL(level) {
        const ik_context *ctx = context_for(level, 2);
        ck_assert(reduce_all(ctx, IK_PROD, IK_F32, IK_DENSE(factors, IK_F32, 4096), 0) == 1);
        ck_assert(reduce_all(ctx, IK_MEAN, IK_U8, IK_DENSE(bytes, IK_U8, 2), 0) == 150);
        ck_assert(reduce_all(ctx, IK_MEAN, IK_U8, IK_DENSE(bytes, IK_U8, 202), 0) == 150);
        ck_assert(reduce_all(ctx, IK_LOGSUMEXP, IK_F32, IK_DENSE(logits, IK_F32, 3), 0) == 3e38F);
        const ik_tensor words = {(void *)&word, IK_U16, 1, (int64_t[]){200000}, (int64_t[]){0}};
        ck_assert(reduce_all(ctx, IK_SUM, IK_I64, &words, 0) == 200000.0 * UINT16_MAX);
        int64_t mean;
        EXPECT_OK(ik_reduce(ctx, IK_MEAN, IK_SCALAR(&mean, IK_I64), IK_DENSE(large, IK_I64, 3), 0,
                            NULL, IK_REDUCE_ALL_AXES));
        ck_assert(mean == INT64_MIN + 1);
    }
    free(factors), free(bytes);
}
END_TEST

START_TEST(nans_and_zeros_in_every_position) {
    enum { N = 77 };
    FOR_EACH_LEVEL(level) {
        const ik_context *ctx = context_for(level, 1);
        const float mixed[] = {2, 9, NAN, 4, NAN};
        ck_assert(arg(ctx, IK_ARGMAX, IK_DENSE(mixed, IK_F32, 5), 0) == 2);
        ck_assert(arg(ctx, IK_ARGMAX, IK_DENSE(mixed, IK_F32, 5), IK_REDUCE_IGNORE_NAN) == 1);
        float x[N];
        const ik_tensor *row = IK_DENSE(x, IK_F32, N);
        for (int32_t at = 0; at < N; at++) {
            for (int32_t i = 0; i < N; i++)
                x[i] = i == at ? 0.0F : -0.0F;
            ck_assert(!signbit(reduce_all(ctx, IK_MAX, IK_F32, row, 0)));
            ck_assert(signbit(reduce_all(ctx, IK_MIN, IK_F32, row, 0)));
            ck_assert(arg(ctx, IK_ARGMAX, row, 0) == 0);
            x[at] = x[N - 1] = -NAN;
            ck_assert(isnan(reduce_all(ctx, IK_MAX, IK_F32, row, 0)));
            ck_assert(arg(ctx, IK_ARGMAX, row, 0) == at && arg(ctx, IK_ARGMIN, row, 0) == at);
            for (int32_t i = 0; i < N; i++)
                x[i] = i == at ? -INFINITY : NAN;
            ck_assert(reduce_all(ctx, IK_MAX, IK_F32, row, IK_REDUCE_IGNORE_NAN) == -INFINITY);
            ck_assert(arg(ctx, IK_ARGMAX, row, IK_REDUCE_IGNORE_NAN) == at);
            ck_assert(isnan(reduce_all(ctx, IK_LOGSUMEXP, IK_F32, row, 0)));
            x[at] = NAN;
            ck_assert(isnan(reduce_all(ctx, IK_MIN, IK_F32, row, IK_REDUCE_IGNORE_NAN)));
            ck_assert(arg(ctx, IK_ARGMIN, row, IK_REDUCE_IGNORE_NAN) == 0);
        }
    }
}
END_TEST

/* Scans 1 lane, and then 37 equal ones. */
static void expect_scan(ik_scan_op op, int64_t n, const float *lane, const float *expected) {
    float out[5][37];
    FOR_EACH_LEVEL(level) {
        for (int64_t lanes = 1; lanes <= 37; lanes += 36) {
            const int64_t shape[] = {n, lanes};
            EXPECT_OK(ik_scan(
                context_for(level, 1), op, &(ik_tensor){out, IK_F32, 2, shape, (int64_t[]){37, 1}},
                &(ik_tensor){(void *)lane, IK_F32, 2, shape, (int64_t[]){1, 0}}, 0, 0));
            for (int64_t i = 0; i < n * lanes; i++)
                EXPECT_BYTES(&out[i / lanes][i % lanes], &expected[i / lanes], sizeof(float));
        }
    }
}

START_TEST(scans_carry_nans_and_infinities) {
    const float ends[] = {-INFINITY, -INFINITY, 0, INFINITY, INFINITY};
    expect_scan(IK_SCAN_MAX, 4, (float[]){2, NAN, 7, 1}, (float[]){2, NAN, NAN, NAN});
    expect_scan(IK_SCAN_LOGADDEXP, 5, ends, ends);
}
END_TEST

START_TEST(reductions_of_nothing) {
    const ik_tensor *none = IK_DENSE(NULL, IK_F32, 3, 0);
    ck_assert(reduce_all(NULL, IK_SUM, IK_F32, none, 0) == 0);
    ck_assert(reduce_all(NULL, IK_PROD, IK_F32, none, 0) == 1);
    ck_assert(isnan(reduce_all(NULL, IK_MEAN, IK_F32, none, 0)));
    ck_assert(reduce_all(NULL, IK_LOGSUMEXP, IK_F32, none, 0) == -INFINITY);
    ck_assert(reduce_all(NULL, IK_ANY, IK_BOOL, none, 0) == 0);
    ck_assert(reduce_all(NULL, IK_ALL, IK_BOOL, none, 0) == 1);
    ck_assert(reduce_all(NULL, IK_MAX, IK_F32, none, IK_REDUCE_EMPTY_IS_ZERO) == 0);
    ck_assert(reduce_all(NULL, IK_MEAN, IK_F32, none, IK_REDUCE_EMPTY_IS_ZERO) == 0);
}
END_TEST

START_TEST(rank_64) {
    ik_shape shape = {IK_MAX_NDIM}, reduced;
    for (int32_t axis = 0; axis < IK_MAX_NDIM; axis++)
        shape.extents[axis] = axis % 63 == 0 ? 2 : 1;
    const ik_tensor x = {(ik_c64[]){{1, 2}, {3, 4}, {5, 6}, {7, 8}}, IK_C64, shape.ndim,
                         shape.extents};
    ik_c64 sums[2];
    EXPECT_OK(ik_reduce_shape(&reduced, &x, 1, (int32_t[]){63}, 0));
    ck_assert_int_eq(reduced.ndim, 63);
    EXPECT_OK(ik_reduce(NULL, IK_SUM, &(ik_tensor){sums, IK_C64, reduced.ndim, reduced.extents}, &x,
                        1, (int32_t[]){63}, 0));
    EXPECT_BYTES(sums, ((ik_c64[]){{4, 6}, {12, 14}}), sizeof sums);
}
END_TEST

void ADD_TESTS(TCase *tests) {
    tcase_add_test(tests, small_terms_are_not_lost);
    tcase_add_test(tests, nothing_overflows_on_the_way);
    tcase_add_test(tests, nans_and_zeros_in_every_position);
    tcase_add_test(tests, scans_carry_nans_and_infinities);
    tcase_add_test(tests, reductions_of_nothing);
    tcase_add_test(tests, rank_64);
}
