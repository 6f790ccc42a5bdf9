/* The streams are MLX's: draws that were recorded from it. */
#include "random/mlx_draws.h"
#include "support/harness.h"

#define KEY IK_DENSE(mlx_key, IK_U32, 2)

START_TEST(keys_and_splits) {
    uint32_t words[IK_COUNT(mlx_batched_split)] = {0};
    EXPECT_OK(ik_random_key(words, MLX_SEED));
    EXPECT_BYTES(words, mlx_key, sizeof mlx_key);
    FOR_EACH_LEVEL(level) {
        const ik_context *ctx = context_for(level, 1);
        EXPECT_OK(ik_random_split(ctx, IK_DENSE(words, IK_U32, 3, 2), KEY));
        EXPECT_BYTES(words, mlx_split, sizeof mlx_split);
        EXPECT_OK(ik_random_bits(ctx, IK_DENSE(words, IK_U8, sizeof mlx_split), KEY));
        EXPECT_BYTES(words, mlx_split, sizeof mlx_split);
        EXPECT_OK(ik_random_split(ctx, IK_DENSE(words, IK_U32, 3, 2, 2),
                                  IK_DENSE(mlx_split, IK_U32, 3, 2)));
        EXPECT_BYTES(words, mlx_batched_split, sizeof mlx_batched_split);
    }
}
END_TEST

static void expect_uniforms(const void *expected, ik_dtype dtype, double low, double high) {
    float out[MLX_COUNT];
    FOR_EACH_LEVEL(level) {
        EXPECT_OK(ik_random_uniform(context_for(level, 1), IK_DENSE(out, dtype, MLX_COUNT), KEY,
                                    low, high));
        EXPECT_BYTES(out, expected, MLX_COUNT * ik_size_of(dtype));
    }
}

START_TEST(uniforms) {
    expect_uniforms(mlx_uniform_f32, IK_F32, 0, 1);
    expect_uniforms(mlx_uniform_f16, IK_F16, 0, 1);
    expect_uniforms(mlx_uniform_bf16, IK_BF16, 0, 1);
    expect_uniforms(mlx_uniform_range, IK_F32, -0.3, 1.7);
    static uint32_t out[MLX_LONG_COUNT];
    FOR_EACH_LEVEL(level) {
        EXPECT_OK(ik_random_uniform(context_for(level, 2), IK_DENSE(out, IK_F32, MLX_LONG_COUNT),
                                    KEY, 0, 1));
        for (int32_t i = 0; i < IK_COUNT(mlx_uniform_long); i++)
            ck_assert_uint_eq(out[i * MLX_LONG_STEP], mlx_uniform_long[i]);
    }
}
END_TEST

START_TEST(normals_agree_to_four_ulps) {
    static uint32_t out[MLX_LONG_COUNT];
    FOR_EACH_LEVEL(level) {
        EXPECT_OK(ik_random_normal(context_for(level, 2), IK_DENSE(out, IK_F32, MLX_LONG_COUNT),
                                   KEY, 0, 1));
        for (int32_t i = 0; i < IK_COUNT(mlx_normal); i++)
            ck_assert_int_le(ik_abs((int64_t)out[i * MLX_LONG_STEP] - mlx_normal[i]), 4);
    }
}
END_TEST

START_TEST(the_zero_key) {
    static const uint32_t key[2], split[] = {4146024105, 967050713, 2718843009, 1272950319};
    static const float uniform[] = {0.96532148F, 0.31468171F, 0.63302999F};
    static const float normal[] = {1.8160871F, -0.4826230F, 0.3398893F};
    float out[4];
    EXPECT_OK(ik_random_split(NULL, IK_DENSE(out, IK_U32, 2, 2), IK_DENSE(key, IK_U32, 2)));
    EXPECT_BYTES(out, split, sizeof split);
    EXPECT_OK(ik_random_uniform(NULL, IK_DENSE(out, IK_F32, 3), IK_DENSE(key, IK_U32, 2), 0, 1));
    EXPECT_BYTES(out, uniform, sizeof uniform);
    EXPECT_OK(ik_random_normal(NULL, IK_DENSE(out, IK_F32, 3), IK_DENSE(key, IK_U32, 2), 0, 1));
    for (int32_t i = 0; i < 3; i++)
        ck_assert_float_eq_tol(out[i], normal[i], 5e-7F);
}
END_TEST

void ADD_TESTS(TCase *tests) {
    tcase_add_test(tests, keys_and_splits);
    tcase_add_test(tests, uniforms);
    tcase_add_test(tests, normals_agree_to_four_ulps);
    tcase_add_test(tests, the_zero_key);
}
