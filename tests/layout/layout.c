/* Worked examples, shape functions and errors. */
#include "core/error.h"
#include "support/harness.h"

START_TEST(triangles_take_any_offset) {
    const uint8_t x[] = {1, 2, 3, 4, 5, 6}, zeros[6] = {0};
    uint8_t y[6];
    const ik_tensor *in = IK_DENSE(x, IK_U8, 2, 3), *out = IK_DENSE(y, IK_U8, 2, 3);
    FOR_EACH_LEVEL(level) {
        const ik_context *ctx = context_for(level, 1);
        for (int32_t row_axis = 0; row_axis < 2; row_axis++) {
            EXPECT_OK(ik_tril(ctx, out, in, row_axis, !row_axis, INT64_MAX));
            EXPECT_BYTES(y, x, sizeof y);
            EXPECT_OK(ik_tril(ctx, out, in, row_axis, !row_axis, INT64_MIN));
            EXPECT_BYTES(y, zeros, sizeof y);
            EXPECT_OK(ik_triu(ctx, out, in, row_axis, !row_axis, INT64_MIN));
            EXPECT_BYTES(y, x, sizeof y);
            EXPECT_OK(ik_triu(ctx, out, in, row_axis, !row_axis, INT64_MAX));
            EXPECT_BYTES(y, zeros, sizeof y);
        }
        EXPECT_OK(ik_triu(ctx, out, in, 0, 1, 1));
        EXPECT_BYTES(y, ((uint8_t[]){0, 2, 3, 0, 0, 6}), sizeof y);
    }
}
END_TEST

START_TEST(inputs_are_read_before_the_output_is_written) {
    FOR_EACH_LEVEL(level) {
        const ik_context *ctx = context_for(level, 1);
        uint8_t a[] = {1, 2, 3, 4, 5, 6};
        EXPECT_OK(ik_transpose(ctx, IK_DENSE(a, IK_U8, 3, 2), IK_DENSE(a, IK_U8, 2, 3), 2,
                               (int32_t[]){1, 0}));
        EXPECT_BYTES(a, ((uint8_t[]){1, 4, 2, 5, 3, 6}), sizeof a);
        EXPECT_OK(ik_slice_update(ctx, IK_DENSE(a, IK_U8, 6), IK_DENSE(a, IK_U8, 5), 1,
                                  &(ik_slice){1, 6, 1}));
        EXPECT_BYTES(a, ((uint8_t[]){1, 1, 4, 2, 5, 3}), sizeof a);
        const ik_tensor halves[] = {*IK_DENSE(a + 3, IK_U8, 3), *IK_DENSE(a, IK_U8, 3)};
        EXPECT_OK(ik_concatenate(ctx, IK_DENSE(a, IK_U8, 6), 2, halves, 0));
        EXPECT_BYTES(a, ((uint8_t[]){2, 5, 3, 1, 1, 4}), sizeof a);
    }
}
END_TEST

START_TEST(shape_functions) {
    const ik_tensor x[] = {*IK_DENSE(NULL, IK_F32, 5, 3, 4), *IK_DENSE(NULL, IK_F32, 5, 6, 4)};
    ik_shape shape;
    EXPECT_OK(ik_concatenate_shape(&shape, 2, x, -2));
    ck_assert_str_eq(ik_list_text(shape.ndim, shape.extents).text, "[5, 9, 4]");
    EXPECT_OK(ik_extract_diagonal_shape(&shape, x, 2, 0));
    ck_assert_str_eq(ik_list_text(shape.ndim, shape.extents).text, "[4, 3]");
    EXPECT_OK(ik_embed_diagonal_shape(&shape, x, 1, 3));
    ck_assert_str_eq(ik_list_text(shape.ndim, shape.extents).text, "[5, 3, 4, 3]");
}
END_TEST

START_TEST(axis_errors) {
    float a[6] = {0}, b[6] = {0};
    const ik_tensor *x = IK_DENSE(a, IK_F32, 2, 3), *out = IK_DENSE(b, IK_F32, 2, 3);
    EXPECT_ERROR(ik_transpose(NULL, out, x, 2, (int32_t[]){0, 2}), IK_INVALID_AXIS,
                 "axis 2 is out of range for rank 2");
    EXPECT_ERROR(ik_transpose(NULL, out, x, 2, (int32_t[]){1, -1}), IK_INVALID_AXIS,
                 "axis 1 is repeated: axes[1] is -1");
    EXPECT_ERROR(ik_transpose(NULL, out, x, 1, (int32_t[]){0}), IK_INVALID_AXIS,
                 "there are 1 axes, but x has rank 2");
    EXPECT_ERROR(ik_broadcast_in_dim(NULL, out, x, 2, (int32_t[]){0, 0}), IK_INVALID_AXIS,
                 "axis 0 is repeated");
    EXPECT_ERROR(ik_tril(NULL, out, x, 1, -1, 0), IK_INVALID_AXIS, "axis 1 is repeated");
    EXPECT_ERROR(ik_extract_diagonal(NULL, out, x, 0, -3), IK_INVALID_AXIS, "axis -3");
    EXPECT_ERROR(ik_embed_diagonal(NULL, out, x, 0, 3), IK_INVALID_AXIS, "axis 3");
    EXPECT_ERROR(ik_concatenate(NULL, out, 1, x, 5), IK_INVALID_AXIS, "axis 5");
    EXPECT_ERROR(ik_slice_update(NULL, out, x, 3, NULL), IK_INVALID_AXIS, "there are 3 slices");
}
END_TEST

START_TEST(other_errors) {
    float a[6] = {0}, b[6] = {0};
    const ik_tensor *x = IK_DENSE(a, IK_F32, 2, 3), *out = IK_DENSE(b, IK_F32, 2, 3);
    EXPECT_ERROR(ik_transpose(NULL, out, x, 2, (int32_t[]){1, 0}), IK_INVALID_SHAPE,
                 "out is [2, 3] but must be [3, 2]");
    EXPECT_ERROR(ik_transpose(NULL, out, x, 2, NULL), IK_INVALID_ARGUMENT, "axes");
    EXPECT_ERROR(ik_copy(NULL, out, IK_DENSE(a, IK_F32, 2)), IK_INVALID_SHAPE, "not broadcast");
    EXPECT_ERROR(ik_copy(NULL, out, IK_DENSE(a, IK_I32, 2, 3)), IK_INVALID_DTYPE, "dtypes differ");
    EXPECT_ERROR(ik_fill(NULL, out, x), IK_INVALID_SHAPE, "value is [2, 3]");
    EXPECT_ERROR(ik_copy2d(NULL, b, 2, a, 3, IK_F32, 2, 3), IK_INVALID_ARGUMENT, "overlap");
    EXPECT_ERROR(ik_slice_update(NULL, out, x, 1, &(ik_slice){0, 2, 0}), IK_INVALID_VALUE,
                 "step 0");
    EXPECT_ERROR(ik_reshape(NULL, IK_DENSE(b, IK_F32, 5), x, IK_ROW_MAJOR), IK_INVALID_SHAPE,
                 "x, [2, 3], has 6 elements, but out, [5], has 5");
    EXPECT_ERROR(ik_reshape(NULL, out, x, 0), IK_INVALID_ARGUMENT, "unknown order 0");
    EXPECT_ERROR(ik_broadcast_in_dim(NULL, out, x, 2, (int32_t[]){1, 0}), IK_INVALID_SHAPE,
                 "axis 0 of x, [2, 3], does not broadcast to axis 1");
    EXPECT_ERROR(ik_concatenate(NULL, out, 0, x, 0), IK_INVALID_ARGUMENT, "count is 0");
    EXPECT_ERROR(ik_concatenate(NULL, out, 2, (ik_tensor[]){*x, *IK_DENSE(a, IK_F32, 3, 2)}, 0),
                 IK_INVALID_SHAPE, "inputs[1] is [3, 2]");
    EXPECT_ERROR(ik_concatenate(NULL, out, 2, (ik_tensor[]){*x, *IK_DENSE(NULL, IK_F32, 2, 3)}, 0),
                 IK_INVALID_ARGUMENT, "inputs[1]");
}
END_TEST

void ADD_TESTS(TCase *tests) {
    tcase_add_test(tests, triangles_take_any_offset);
    tcase_add_test(tests, inputs_are_read_before_the_output_is_written);
    tcase_add_test(tests, shape_functions);
    tcase_add_test(tests, axis_errors);
    tcase_add_test(tests, other_errors);
}
