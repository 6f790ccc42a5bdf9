/* Products that are easy to get wrong, and calls that must be refused. */
#include "support/harness.h"
#include <math.h>

#define LIST(...) ((const int64_t[]){__VA_ARGS__})
#define OPTIONS(...) (&(ik_conv_options){sizeof(ik_conv_options), __VA_ARGS__})

/* _i is a level, where IK_NO_LEVEL stands for the default context. */
static const ik_context *context_of(int level) { return level ? context_for(level, 1) : NULL; }

START_TEST(small_integers_do_not_saturate) {
    const int8_t x[] = {120, 120, 120, 120};
    int32_t out;
    EXPECT_OK(ik_matmul(context_of(_i), IK_DENSE(&out, IK_I32, 1), IK_DENSE(x, IK_I8, 1, 4),
                        IK_DENSE(x, IK_I8, 4)));
    ck_assert_int_eq(out, 57600);
}
END_TEST

START_TEST(an_empty_sum_is_zero) {
    float out[] = {NAN, NAN, NAN, NAN, NAN, NAN};
    EXPECT_OK(ik_matmul(context_of(_i), IK_DENSE(out, IK_F32, 2, 3), IK_DENSE(NULL, IK_F32, 2, 0),
                        IK_DENSE(NULL, IK_F32, 0, 3)));
    EXPECT_BYTES(out, (float[6]){0}, sizeof out);
    out[5] = NAN;
    EXPECT_OK(ik_conv1d(context_of(_i), IK_DENSE(out, IK_F32, 1, 2, 3),
                        IK_DENSE(NULL, IK_F32, 1, 0, 4), IK_DENSE(NULL, IK_F32, 2, 0, 2), NULL,
                        NULL));
    EXPECT_BYTES(out, (float[6]){0}, sizeof out);
}
END_TEST

START_TEST(c_is_not_read_when_beta_is_zero) {
    const float x = 3, alpha = 2, beta = 0;
    float out = NAN;
    const ik_tensor *to = IK_DENSE(&out, IK_F32, 1, 1), *a = IK_DENSE(&x, IK_F32, 1, 1);
    EXPECT_OK(ik_addmm(context_of(_i), to, a, a, to, &(ik_tensor){(void *)&alpha, IK_F32},
                       &(ik_tensor){(void *)&beta, IK_F32}, 0));
    ck_assert(out == 18);
    EXPECT_ERROR(ik_addmm(context_of(_i), to, a, a, NULL, NULL, NULL, 0), IK_INVALID_ARGUMENT,
                 "c is NULL, which needs a beta of 0, but beta is NULL, which stands for 1");
}
END_TEST

START_TEST(weights_may_be_an_offset_transposed_view) {
    float storage[] = {0, 5, 6, 7, 8}, x[] = {1, 10}, out[2];
    const ik_tensor weight = {storage + 1, IK_F32, 4, LIST(2, 2, 1, 1), LIST(1, 2, 1, 1)};
    EXPECT_OK(ik_conv2d(context_of(_i), IK_DENSE(out, IK_F32, 1, 2, 1, 1),
                        IK_DENSE(x, IK_F32, 1, 2, 1, 1), &weight, NULL, NULL));
    ck_assert(out[0] == 75 && out[1] == 86);
}
END_TEST

START_TEST(a_dilated_transposed_convolution) {
    float x[] = {1, 2, 3}, weight[] = {10, 1}, out[4];
    EXPECT_OK(ik_conv_transpose1d(
        context_of(_i), IK_DENSE(out, IK_F32, 1, 1, 4), IK_DENSE(x, IK_F32, 1, 1, 3),
        IK_DENSE(weight, IK_F32, 1, 1, 2), NULL,
        OPTIONS(.padding = LIST(1), .dilation = LIST(2), .output_padding = LIST(1))));
    EXPECT_BYTES(out, ((float[]){20, 31, 2, 3}), sizeof out);
}
END_TEST

START_TEST(depthwise_windows_may_lie_far_apart) {
    const int64_t side = 1 << 29, stride[] = {side - 1, side - 1};
    const uint8_t x = 3, weight[8] = {1, 2, 3, 4, 5, 6, 7, 8};
    const ik_conv_options options = {sizeof options, stride, .groups = 8};
    FOR_EACH_LEVEL(level) {
        uint8_t out[8][4] = {0};
        EXPECT_OK(ik_conv2d(
            context_for(level, 1), IK_DENSE(out, IK_U8, 1, 8, 2, 2),
            &(ik_tensor){(void *)&x, IK_U8, 4, (int64_t[]){1, 8, side, side}, (int64_t[4]){0}},
            IK_DENSE(weight, IK_U8, 8, 1, 1, 1), NULL, &options));
        for (int32_t i = 0; i < 8 * 4; i++)
            ck_assert_int_eq(out[i / 4][i % 4], 3L * weight[i / 4]);
    }
}
END_TEST

START_TEST(bad_calls_are_refused) {
    static float in[64], out[64] = {7};
    const ik_tensor *x = IK_DENSE(in, IK_F32, 1, 4, 3), *to = IK_DENSE(out, IK_F32, 1, 2, 2);
    const ik_tensor *weight = IK_DENSE(in, IK_F32, 2, 4, 2), *matrix = IK_DENSE(in, IK_F32, 2, 3);
    EXPECT_ERROR(ik_matmul(NULL, to, matrix, IK_DENSE(in, IK_F32, 4, 5)), IK_INVALID_SHAPE,
                 "ik_matmul: inner sizes differ: a is [2, 3], b is [4, 5]");
    EXPECT_ERROR(ik_matmul(NULL, IK_DENSE(out, IK_F16, 2), matrix, IK_DENSE(in, IK_F32, 3)),
                 IK_INVALID_DTYPE, "a larger dtype");
    EXPECT_ERROR(ik_conv1d(NULL, to, x, IK_DENSE(in, IK_F32, 2, 4, 4), NULL, NULL),
                 IK_INVALID_SHAPE, "is larger than x");
    EXPECT_ERROR(ik_conv1d(NULL, to, x, weight, NULL, OPTIONS(.groups = 3)), IK_INVALID_SHAPE,
                 "groups");
    EXPECT_ERROR(ik_conv1d(NULL, to, x, weight, NULL, OPTIONS(.stride = LIST(0))), IK_INVALID_VALUE,
                 "stride is [0]");
    EXPECT_ERROR(ik_conv1d(NULL, to, x, weight, NULL, OPTIONS(.output_padding = LIST(1))),
                 IK_INVALID_VALUE, "output_padding");
    EXPECT_ERROR(ik_conv1d(NULL, IK_DENSE(out, IK_F32, 1, 2, 3), x, weight, NULL, NULL),
                 IK_INVALID_SHAPE, "[1, 2, 2]");
    EXPECT_ERROR(ik_conv1d(NULL, to, x, weight, IK_DENSE(in, IK_F32, 3), NULL), IK_INVALID_SHAPE,
                 "bias");
    EXPECT_ERROR(ik_conv2d(NULL, to, x, weight, NULL, NULL), IK_INVALID_SHAPE, "[N, C, H, W]");
    ck_assert(out[0] == 7);
}
END_TEST

void ADD_TESTS(TCase *tests) {
    const TTest *const on_each_level[] = {
        small_integers_do_not_saturate, an_empty_sum_is_zero, c_is_not_read_when_beta_is_zero,
        weights_may_be_an_offset_transposed_view, a_dilated_transposed_convolution};
    for (int32_t i = 0; i < IK_COUNT(on_each_level); i++) {
        tcase_add_loop_test(tests, on_each_level[i], IK_NO_LEVEL, IK_NO_LEVEL + 1);
        FOR_EACH_LEVEL(level) {
            tcase_add_loop_test(tests, on_each_level[i], level, level + 1);
        }
    }
    tcase_add_test(tests, depthwise_windows_may_lie_far_apart);
    tcase_add_test(tests, bad_calls_are_refused);
}
