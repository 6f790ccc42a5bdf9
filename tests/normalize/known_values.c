/* Known results, errors, and the use of scratch memory. */
#include "support/harness.h"
#include <math.h>
#include <stdlib.h>

START_TEST(an_offset_does_not_cancel) {
    enum { N = 3 * 25 };
    float x[N], y[N];
    for (int32_t i = 0; i < N; i++)
        x[i] = (float)(65536 + i % 3);
    FOR_EACH_LEVEL(level) {
        for (int32_t n = 3; n <= N; n += N - 3) {
            EXPECT_OK(ik_layer_norm(context_for(level, 1), IK_DENSE(y, IK_F32, n),
                                    IK_DENSE(x, IK_F32, n), NULL, NULL, 1e-5));
            for (int32_t i = 0; i < n; i++)
                ck_assert_float_eq(y[i], (float)(i % 3 - 1) * 1.2247357F);
        }
    }
}
END_TEST

START_TEST(minus_infinity_masks_exactly) {
    enum { N = 41 };
    float x[N], p[N], logs[N];
    FOR_EACH_LEVEL(level) {
        for (int32_t open = 0; open < N; open++) {
            for (int32_t i = 0; i < N; i++)
                x[i] = i == open ? -3e38F : -INFINITY;
            const ik_context *ctx = context_for(level, 1);
            EXPECT_OK(ik_softmax(ctx, IK_DENSE(p, IK_F32, N), IK_DENSE(x, IK_F32, N), 0));
            EXPECT_OK(ik_log_softmax(ctx, IK_DENSE(logs, IK_F32, N), IK_DENSE(x, IK_F32, N), 0));
            for (int32_t i = 0; i < N; i++)
                EXPECT(i == open ? p[i] == 1 && logs[i] == 0 : p[i] == 0 && logs[i] == -INFINITY,
                       "element %d gives %g and %g", i, p[i], logs[i]);
        }
    }
}
END_TEST

START_TEST(errors_name_the_value) {
    float in[6] = {0}, result[6] = {0};
    const ik_tensor *x = IK_DENSE(in, IK_F32, 2, 3), *out = IK_DENSE(result, IK_F32, 2, 3);
    EXPECT_ERROR(ik_softmax(NULL, out, x, 2), IK_INVALID_AXIS,
                 "ik_softmax: axis 2 is out of range");
    EXPECT_ERROR(ik_log_softmax(NULL, IK_DENSE(result, IK_F32, 6), x, 0), IK_INVALID_SHAPE,
                 "out is [6] but must be [2, 3]");
    EXPECT_ERROR(ik_softmax(NULL, IK_DENSE(result, IK_F16, 2, 3), x, 0), IK_INVALID_DTYPE,
                 "out is f16, x is f32");
    EXPECT_ERROR(ik_softmax(NULL, IK_DENSE(result, IK_I32, 6), IK_DENSE(in, IK_I32, 6), 0),
                 IK_UNSUPPORTED, "softmax does not support i32");
    EXPECT_ERROR(ik_layer_norm(NULL, out, x, IK_DENSE(in, IK_F32, 2), NULL, 0), IK_INVALID_SHAPE,
                 "weight is [2] but must be [3]");
    EXPECT_ERROR(ik_rms_norm(NULL, out, x, NULL, IK_DENSE(in, IK_I16, 3), 0), IK_INVALID_DTYPE,
                 "bias is i16");
    EXPECT_ERROR(ik_rms_norm(NULL, out, x, NULL, NULL, -0.5), IK_INVALID_VALUE, "eps is -0.5");
    EXPECT_ERROR(ik_layer_norm(NULL, out, x, NULL, NULL, INFINITY), IK_INVALID_VALUE, "eps is inf");
    EXPECT_ERROR(
        ik_layer_norm(NULL, IK_SCALAR(result, IK_F32), IK_SCALAR(in, IK_F32), NULL, NULL, 1),
        IK_INVALID_AXIS, "rank 0");
    EXPECT_BYTES(result, in, sizeof in);
}
END_TEST

static void *count_bytes(void *total, size_t bytes, size_t alignment) {
    *(size_t *)total += bytes;
    return aligned_alloc(alignment, bytes);
}

static void release(void *total, void *memory, size_t bytes) {
    (void)total, (void)bytes;
    free(memory);
}

START_TEST(scratch_is_bounded_by_tiles) {
    enum { N = 1 << 20 };
    size_t total = 0;
    ik_context *ctx = ik_eager_context(
        IK_NO_LEVEL,
        (ik_context_options){
            .threads = 1, .allocate = count_bytes, .release = release, .allocator_data = &total},
        NULL);
    void *x = calloc(N, sizeof(ik_bf16));
    ik_bf16 sums[2];
    EXPECT_OK(ik_softmax(ctx, IK_DENSE(x, IK_F32, 16, 768), IK_DENSE(x, IK_F32, 16, 768), 1));
    EXPECT_OK(ik_softmax(ctx, IK_DENSE(x, IK_BF16, 20, 20), IK_DENSE(x, IK_BF16, 20, 20), 0));
    ck_assert_uint_eq(total, 0);
    const ik_tensor *tall = IK_DENSE(x, IK_BF16, N / 2, 2);
    EXPECT_OK(ik_softmax(ctx, tall, tall, 0));
    EXPECT_OK(ik_reduce(ctx, IK_LOGSUMEXP, IK_DENSE(sums, IK_BF16, 2), tall, 1, (int32_t[]){0}, 0));
    ck_assert_uint_le(total, 128 << 10);
    free(x);
    ik_context_destroy(ctx);
}
END_TEST

START_TEST(narrow_parameters_are_widened_first) {
    const float x[] = {1, -2, 4}, weight[] = {1.5F, -3, 0.25F}, bias[] = {1, 2, -0.5F};
    const uint16_t bf16_weight[] = {0x3fc0, 0xc040, 0x3e80}, f16_bias[] = {0x3c00, 0x4000, 0xb800};
    float wide[3], narrow[3];
    __typeof__(ik_rms_norm) *norm = _i ? ik_rms_norm : ik_layer_norm;
    EXPECT_OK(norm(NULL, IK_DENSE(wide, IK_F32, 3), IK_DENSE(x, IK_F32, 3),
                   IK_DENSE(weight, IK_F32, 3), IK_DENSE(bias, IK_F32, 3), 0));
    EXPECT_OK(norm(NULL, IK_DENSE(narrow, IK_F32, 3), IK_DENSE(x, IK_F32, 3),
                   IK_DENSE(bf16_weight, IK_BF16, 3), IK_DENSE(f16_bias, IK_F16, 3), 0));
    EXPECT_BYTES(narrow, wide, sizeof wide);
}
END_TEST

void ADD_TESTS(TCase *tests) {
    tcase_add_loop_test(tests, narrow_parameters_are_widened_first, 0, 2);
    tcase_add_test(tests, an_offset_does_not_cancel);
    tcase_add_test(tests, minus_infinity_masks_exactly);
    tcase_add_test(tests, errors_name_the_value);
    tcase_add_test(tests, scratch_is_bounded_by_tiles);
}
