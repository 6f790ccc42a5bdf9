/* On the default context, products of the sizes that oneDNN could take keep the whole contract. */
#include "support/harness.h"
#include <math.h>
#include <stdlib.h>

enum { BF16_ONE = 0x3f80, BF16_INFINITY = 0x7f80, F32_NAN = 0x7fc00000 };

/* A row-major tensor's worth of one 16- or 32-bit pattern. */
static void *filled(int64_t count, ik_dtype dtype, uint32_t bits) {
    const int64_t size = ik_size_of(dtype);
    char *data = ik_must_allocate(count * size);
    for (int64_t i = 0; i < count; i++)
        memcpy(data + i * size, &bits, size);
    return data;
}

START_TEST(a_row_is_the_same_alone_and_among_64) {
    enum { M = 64, N = 768 };
    const int64_t k = _i ? 700 : N; /* on some CPUs, oneDNN happens to keep our order at 768 */
    static float a[M * N], b[N * N], alone[N], together[M * N];
    ik_rng rng = {1};
    for (int32_t i = 0; i < N * N; i++) {
        a[i % (M * N)] = (float)ik_rng_real(&rng, -1, 1);
        b[i] = (float)ik_rng_real(&rng, -1, 1);
    }
    const ik_tensor *weights = IK_DENSE(b, IK_F32, k, N);
    EXPECT_OK(ik_matmul(NULL, IK_DENSE(alone, IK_F32, N), IK_DENSE(a, IK_F32, k), weights));
    EXPECT_OK(
        ik_matmul(NULL, IK_DENSE(together, IK_F32, M, N), IK_DENSE(a, IK_F32, M, k), weights));
    EXPECT_BYTES(alone, together, sizeof alone);
}
END_TEST

/* A product of two matrices that each hold one pattern is `expected` throughout. */
static void expect_product(ik_dtype dtype, uint32_t a_bits, uint32_t b_bits, uint32_t expected) {
    enum { M = 128, K = 256 };
    void *a = filled(M * K, dtype, a_bits), *b = filled(K * M, dtype, b_bits);
    void *out = filled(M * M, dtype, 1), *wanted = filled(M * M, dtype, expected);
    EXPECT_OK(ik_matmul(NULL, IK_DENSE(out, dtype, M, M), IK_DENSE(a, dtype, M, K),
                        IK_DENSE(b, dtype, K, M)));
    EXPECT_BYTES(out, wanted, M * M * ik_size_of(dtype));
    free(a), free(b), free(out), free(wanted);
}

START_TEST(subnormal_bf16_is_kept) {
    expect_product(IK_BF16, 0x0040, 0x7e80, 0x4300); /* 256 x 2^-127 x 2^126 = 128 */
}
END_TEST

START_TEST(a_nan_is_canonical) { expect_product(IK_F32, 0x7f800000, 0, F32_NAN); }
END_TEST

START_TEST(an_infinite_pixel_reaches_its_windows_alone) {
    enum { SIDE = 64, IN = 3, OUT = 64 };
    uint16_t *x = filled(IN * SIDE * SIDE, IK_BF16, BF16_ONE);
    uint16_t *weight = filled(OUT * IN * 9, IK_BF16, BF16_ONE);
    uint16_t *out = filled(OUT * SIDE * SIDE, IK_BF16, 0);
    x[20 * SIDE + 30] = BF16_INFINITY;
    EXPECT_OK(ik_conv2d(NULL, IK_DENSE(out, IK_BF16, 1, OUT, SIDE, SIDE),
                        IK_DENSE(x, IK_BF16, 1, IN, SIDE, SIDE),
                        IK_DENSE(weight, IK_BF16, OUT, IN, 3, 3), NULL,
                        &(ik_conv_options){sizeof(ik_conv_options), .padding = (int64_t[]){1, 1}}));
    for (int32_t i = 0; i < OUT * SIDE * SIDE; i++) {
        const bool sees_it = abs(i / SIDE % SIDE - 20) <= 1 && abs(i % SIDE - 30) <= 1;
        EXPECT(sees_it ? out[i] == BF16_INFINITY : out[i] < BF16_INFINITY, "0x%x at %d", out[i], i);
    }
    free(x), free(weight), free(out);
}
END_TEST

/* Where the CPU has VNNI or AMX, oneDNN serves these. Its sums must not saturate, or pass
 * through f32. */
START_TEST(large_products_of_bytes_are_exact) {
    enum { M = 64, N = 80, K = 3301 };
    static uint8_t a[M * K], b[K * N];
    static int32_t out[M * N], expected[M * N];
    const ik_dtype dtype = _i % 2 ? IK_I8 : IK_U8;
    ik_rng rng = {_i};
    for (int32_t i = 0; i < K * N; i++) { /* mostly the largest magnitudes */
        a[i % (M * K)] = ik_rng_one_in(&rng, 4) ? (uint8_t)ik_rng_next(&rng)
                         : dtype == IK_I8       ? 0x80
                                                : 0xff;
        b[i] = ik_rng_one_in(&rng, 4) ? (uint8_t)ik_rng_next(&rng) : 0x80;
    }
    const ik_tensor weights = {b, IK_I8, 2, (int64_t[]){K, N},
                               _i / 2 == 1 ? (int64_t[]){1, K} : NULL};
    const int64_t *backwards = _i / 2 == 2 ? (int64_t[]){-N, -1} : NULL,
                  first = backwards ? M * N - 1 : 0;
    uint32_t ran = 0;
    ik_context *ctx = ik_eager_context(IK_NO_LEVEL, (ik_context_options){.threads = 2}, &ran);
    EXPECT_OK(ik_matmul(ctx, &(ik_tensor){out + first, IK_I32, 2, (int64_t[]){M, N}, backwards},
                        IK_DENSE(a, dtype, M, K), &weights));
    EXPECT_OK(ik_matmul(context_for(IK_LEVEL_SCALAR, 1),
                        &(ik_tensor){expected + first, IK_I32, 2, (int64_t[]){M, N}, backwards},
                        IK_DENSE(a, dtype, M, K), &weights));
    ck_assert_int_gt(abs(expected[0]), 1 << 24);
    EXPECT_BYTES(out, expected, sizeof out);
    const bool has_vnni = ik_level_runs(IK_LEVEL_AVX512_VNNI) || ik_level_runs(IK_LEVEL_AVX2_VNNI);
    ck_assert(has_vnni || !(ran & IK_RAN_ONEDNN));
    ik_context_destroy(ctx);
}
END_TEST

START_TEST(alpha_may_be_too_small_for_the_output) {
    const uint16_t f16_4096 = 0x6c00, f16_quarter = 0x3400;
    const float alpha = 0x1p-26F, beta = 0;
    const ik_tensor *x = IK_DENSE(&f16_4096, IK_F16, 1, 1);
    uint16_t out;
    FOR_EACH_LEVEL(level) {
        EXPECT_OK(ik_addmm(context_for(level, 1), IK_DENSE(&out, IK_F16, 1, 1), x, x, NULL,
                           IK_SCALAR(&alpha, IK_F32), IK_SCALAR(&beta, IK_F32), 0));
        ck_assert_int_eq(out, f16_quarter);
    }
}
END_TEST

void ADD_TESTS(TCase *tests) {
    tcase_add_loop_test(tests, a_row_is_the_same_alone_and_among_64, 0, 2);
    tcase_add_test(tests, subnormal_bf16_is_kept);
    tcase_add_test(tests, a_nan_is_canonical);
    tcase_add_test(tests, an_infinite_pixel_reaches_its_windows_alone);
    tcase_add_loop_test(tests, large_products_of_bytes_are_exact, 0, 6);
    tcase_add_test(tests, alpha_may_be_too_small_for_the_output);
}
