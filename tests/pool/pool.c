/* Known values, shapes and errors. */
#include "core/error.h"
#include "support/harness.h"
#include <math.h>
#include <string.h>

enum { PLANES = 51 }; /* a group of the widest vectors, one more, and a tail */

#define POOL(...) (&(ik_pool2d_options){sizeof(ik_pool2d_options), __VA_ARGS__})
#define UPSAMPLE(...) (&(ik_upsample_options){sizeof(ik_upsample_options), __VA_ARGS__})

typedef ik_status pooling(const ik_context *, const ik_tensor *, const ik_tensor *,
                          const ik_pool2d_options *);

/* Pools 2 x 2 planes that hold the values in each rotation, with and without padding. */
static void expect_pooled(pooling *pool, const float values[4], float bare, float padded) {
    float x[PLANES][4], out[PLANES];
    for (int32_t i = 0; i < PLANES * 4; i++)
        x[i / 4][i % 4] = values[(i + i / 4) % 4];
    FOR_EACH_LEVEL(level) {
        for (int64_t pad = 0; pad < 2; pad++) {
            EXPECT_OK(pool(context_for(level, 1), IK_DENSE(out, IK_F32, 1, PLANES, 1, 1),
                           IK_DENSE(x, IK_F32, 1, PLANES, 2, 2),
                           POOL({2 + 2 * pad, 2 + 2 * pad}, {0}, {pad, pad})));
            for (int32_t i = 0; i < PLANES; i++)
                EXPECT_BYTES(&out[i], pad ? &padded : &bare, sizeof(float));
        }
    }
}

START_TEST(special_values) {
    expect_pooled(ik_max_pool2d, (float[]){1, -NAN, 8, 2}, NAN, NAN);
    expect_pooled(ik_max_pool2d, (float[]){-INFINITY, -INFINITY, -INFINITY, -INFINITY}, -INFINITY,
                  -INFINITY);
    expect_pooled(ik_max_pool2d, (float[]){-0.0F, 0, -0.0F, -1}, 0, 0);
    expect_pooled(ik_max_pool2d, (float[]){-0.0F, -3, -2, -1}, -0.0F, -0.0F);
    expect_pooled(ik_avg_pool2d, (float[]){0x1p127F, 0x1p127F, 0x1p127F, 0x1p127F}, 0x1p127F,
                  0x1p125F);
    expect_pooled(ik_avg_pool2d, (float[]){0x1p25F, 1, -0x1p25F, 3}, 1, 0.25F);
}
END_TEST

START_TEST(bilinear_values) {
    const float x[] = {0, 12}, centred[] = {0, 3, 9, 12}, aligned[] = {0, 4, 8, 12};
    const float by_four[] = {0, 0, 1.5F, 4.5F}, extremes[] = {INFINITY, 1, -0.0F, 0x1p-149F};
    float y[4] = {0};
    const ik_tensor *in = IK_DENSE(x, IK_F32, 1, 1, 1, 2), *out = IK_DENSE(y, IK_F32, 1, 1, 1, 4);
    FOR_EACH_LEVEL(level) {
        const ik_context *ctx = context_for(level, 1);
        EXPECT_OK(ik_upsample_bilinear2d(ctx, out, in, NULL));
        EXPECT_BYTES(y, centred, sizeof y);
        EXPECT_OK(ik_upsample_bilinear2d(ctx, out, in, UPSAMPLE({0}, IK_UPSAMPLE_ALIGN_CORNERS)));
        EXPECT_BYTES(y, aligned, sizeof y);
        EXPECT_OK(ik_upsample_bilinear2d(ctx, out, in, UPSAMPLE({1, 4})));
        EXPECT_BYTES(y, by_four, sizeof y);
        EXPECT_OK(ik_upsample_bilinear2d(ctx, out, IK_DENSE(extremes, IK_F32, 1, 1, 1, 4), NULL));
        EXPECT_BYTES(y, extremes, sizeof y);
    }
}
END_TEST

/* 49 * (2.0 / 98) rounds to just below 1. */
START_TEST(nearest_index_is_exact) {
    const uint8_t x[] = {10, 20};
    uint8_t out[98];
    EXPECT_OK(
        ik_upsample_nearest1d(NULL, IK_DENSE(out, IK_U8, 1, 1, 98), IK_DENSE(x, IK_U8, 1, 1, 2)));
    ck_assert(out[48] == 10 && out[49] == 20);
}
END_TEST

START_TEST(shapes) {
    ik_shape shape;
    const ik_tensor *x = IK_DENSE(NULL, IK_F32, 2, 3, 112, 9);
    EXPECT_OK(ik_pool2d_shape(&shape, x, POOL({3, 2}, {2, 0}, {1, 0})));
    ck_assert_str_eq(ik_list_text(shape.ndim, shape.extents).text, "[2, 3, 56, 4]");
    EXPECT_OK(ik_upsample_shape(&shape, x, UPSAMPLE({2, 1.5})));
    ck_assert_str_eq(ik_list_text(shape.ndim, shape.extents).text, "[2, 3, 224, 13]");
    EXPECT_OK(ik_upsample_shape(&shape, IK_DENSE(NULL, IK_F32, 2, 3, 9), UPSAMPLE({0.5})));
    ck_assert_str_eq(ik_list_text(shape.ndim, shape.extents).text, "[2, 3, 4]");
    EXPECT_ERROR(ik_upsample_shape(&shape, x, UPSAMPLE({2})), IK_INVALID_VALUE, "scale[1] is 0");
}
END_TEST

START_TEST(errors) {
    float a[16] = {0}, b[16] = {0};
    const ik_tensor *x = IK_DENSE(a, IK_F32, 1, 1, 4, 4), *out = IK_DENSE(b, IK_F32, 1, 1, 2, 2);
    EXPECT_ERROR(ik_max_pool2d(NULL, out, x, POOL({2, 5})), IK_INVALID_SHAPE,
                 "the kernel, [2, 5], is larger than x, [1, 1, 4, 4]");
    EXPECT_ERROR(ik_max_pool2d(NULL, out, x, POOL({2, 0})), IK_INVALID_VALUE, "kernel is [2, 0]");
    EXPECT_ERROR(ik_max_pool2d(NULL, out, x, POOL({2, 2}, {-1, 1})), IK_INVALID_VALUE,
                 "stride is [-1, 1]");
    EXPECT_ERROR(ik_avg_pool2d(NULL, out, x, POOL({2, 2}, {0}, {2, 0})), IK_INVALID_VALUE,
                 "padding is [2, 0]");
    EXPECT_ERROR(ik_avg_pool2d(NULL, out, x, POOL({2, 2}, {1, 1})), IK_INVALID_SHAPE,
                 "out is [1, 1, 2, 2] but must be [1, 1, 3, 3]");
    EXPECT_ERROR(ik_avg_pool2d(NULL, out, x, NULL), IK_INVALID_ARGUMENT, "options is NULL");
    EXPECT_ERROR(ik_avg_pool2d(NULL, IK_DENSE(b, IK_I32, 1, 1, 2, 2),
                               IK_DENSE(a, IK_I32, 1, 1, 4, 4), POOL({2, 2})),
                 IK_UNSUPPORTED, "i32");
    EXPECT_ERROR(ik_upsample_nearest1d(NULL, out, x), IK_INVALID_SHAPE, "must be [N, C, W]");
    EXPECT_ERROR(ik_upsample_nearest2d(NULL, IK_DENSE(b, IK_F32, 1, 2, 2, 2), x), IK_INVALID_SHAPE,
                 "N or C differs");
    EXPECT_ERROR(ik_upsample_nearest2d(NULL, out, IK_DENSE(a, IK_F32, 1, 1, 0, 4)),
                 IK_INVALID_SHAPE, "no pixels");
    EXPECT_ERROR(ik_upsample_bilinear2d(NULL, out, x, UPSAMPLE({1, -2})), IK_INVALID_VALUE,
                 "scale[1] is -2");
    EXPECT_ERROR(ik_upsample_bilinear2d(NULL, out, x, UPSAMPLE({0}, 2)), IK_INVALID_ARGUMENT,
                 "unknown flags");
}
END_TEST

void ADD_TESTS(TCase *tests) {
    tcase_add_test(tests, special_values);
    tcase_add_test(tests, bilinear_values);
    tcase_add_test(tests, nearest_index_is_exact);
    tcase_add_test(tests, shapes);
    tcase_add_test(tests, errors);
}
