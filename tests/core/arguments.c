/* Validation that every op shares, seen through ik_binary. */
#include "support/harness.h"

static float out[24], a[24], b[24];

static void expect_refused(const ik_tensor *o, const ik_tensor *x, const ik_tensor *y,
                           ik_status status, const char *text) {
    for (int32_t i = 0; i < IK_COUNT(out); i++)
        out[i] = -7;
    EXPECT_ERROR(ik_binary(NULL, IK_ADD, o, x, y), status, text);
    for (int32_t i = 0; i < IK_COUNT(out); i++)
        EXPECT(out[i] == -7, "\"%s\" wrote element %d", text, i);
}

START_TEST(bad_tensors_get_a_status_and_a_message) {
    const ik_tensor *o = IK_DENSE(out, IK_F32, 2, 3), *x = IK_DENSE(a, IK_F32, 2, 3);
    expect_refused(o, x, IK_DENSE(b, IK_F32, 4, 5), IK_INVALID_SHAPE,
                   "ik_binary: b is [4, 5], which does not broadcast to out, [2, 3]");
    expect_refused(o, x, IK_DENSE(b, IK_F32, 1, 2, 3), IK_INVALID_SHAPE, "b is [1, 2, 3]");
    expect_refused(o, x, IK_DENSE(b, IK_BF16, 2, 3), IK_INVALID_DTYPE, "a is f32, b is bf16");
    expect_refused(IK_DENSE(out, IK_I32, 2, 3), x, x, IK_INVALID_DTYPE, "out is i32");
    expect_refused(o, x, IK_DENSE(b, 99, 2, 3), IK_INVALID_DTYPE, "b has the unknown dtype 99");
    expect_refused(o, NULL, x, IK_INVALID_ARGUMENT, "a is NULL");
    expect_refused(NULL, x, x, IK_INVALID_ARGUMENT, "out is NULL");
    expect_refused(o, x, IK_DENSE(NULL, IK_F32, 2, 3), IK_INVALID_ARGUMENT, "its data is NULL");
    expect_refused(o, x, &(ik_tensor){b, IK_F32, 2}, IK_INVALID_ARGUMENT, "its shape is NULL");
    expect_refused(o, x, IK_DENSE((char *)b + 1, IK_F32, 3), IK_INVALID_ARGUMENT, "not aligned");
    expect_refused(o, x, IK_DENSE(b, IK_F32, 2, -3), IK_INVALID_SHAPE, "negative extent: [2, -3]");
    expect_refused(o, x, IK_DENSE(b, IK_F32, 1L << 31, 1L << 30), IK_INVALID_SHAPE,
                   "the size of b overflows");
    expect_refused(o, x, &(ik_tensor){b, IK_F32, 1, (int64_t[]){3}, (int64_t[]){INT64_MAX / 4}},
                   IK_INVALID_SHAPE, "the span of b overflows");
    EXPECT_ERROR(ik_binary(NULL, (ik_binary_op)IK_EXP, o, x, x), IK_INVALID_ARGUMENT, "unknown op");
    EXPECT_ERROR(ik_unary(NULL, (ik_unary_op)IK_ADD, o, x), IK_INVALID_ARGUMENT, "unknown op 101");
}
END_TEST

START_TEST(rank_64_is_the_limit) {
    int64_t shape[IK_MAX_NDIM + 1];
    for (int32_t i = 0; i <= IK_MAX_NDIM; i++)
        shape[i] = i % 32 ? 1 : 2;
    const ik_tensor deepest = {out, IK_F32, IK_MAX_NDIM, shape}, deeper = {a, IK_F32, 65, shape};
    expect_refused(&deepest, &deeper, &deeper, IK_INVALID_SHAPE, "a has rank 65");
    const float two = 2;
    EXPECT_OK(ik_binary(NULL, IK_ADD, &deepest, &deepest, IK_SCALAR(&two, IK_F32)));
    ck_assert(out[3] == -5 && out[4] == -7);

    for (int32_t i = 0; i < IK_MAX_NDIM; i++)
        shape[i] = 1000;
    expect_refused(&deepest, &deepest, &deepest, IK_INVALID_SHAPE, "1000, ...]");
}
END_TEST

START_TEST(empty_tensors_need_no_data) {
    const ik_tensor *empty = IK_DENSE(NULL, IK_F32, 3, 0);
    ck_assert_int_eq(ik_binary(NULL, IK_ADD, empty, empty, IK_DENSE(a, IK_F32, 3, 1)), IK_OK);
}
END_TEST

/* Against marking each element's place, on strides small enough to interleave in every way. */
START_TEST(self_overlap_is_decided_exactly) {
    static float memory[256];
    const float zero = 0;
    ik_rng rng = {3};
    for (int64_t turn = 0; turn < repeats(5000); turn++) {
        int64_t shape[3], strides[3];
        for (int32_t axis = 0; axis < 3; axis++) {
            shape[axis] = ik_rng_between(&rng, 1, 4);
            strides[axis] = ik_rng_between(&rng, -13, 13);
        }
        bool taken[256] = {0}, overlaps = false;
        for (int64_t i = 0; i < shape[0] * shape[1] * shape[2]; i++) {
            const int64_t place = 128 + i % shape[0] * strides[0] +
                                  i / shape[0] % shape[1] * strides[1] +
                                  i / shape[0] / shape[1] * strides[2];
            overlaps |= taken[place];
            taken[place] = true;
        }
        const ik_tensor target = {memory + 128, IK_F32, 3, shape, strides};
        const ik_status status = ik_unary(NULL, IK_EXP, &target, IK_SCALAR(&zero, IK_F32));
        if (overlaps)
            EXPECT_ERROR(status, IK_INVALID_ARGUMENT, "out overlaps itself");
        else
            EXPECT_OK(status);
    }
}
END_TEST

START_TEST(broadcast_shapes) {
    const ik_tensor tensors[] = {*IK_DENSE(NULL, IK_F32, 3, 1), *IK_DENSE(NULL, IK_F32, 5, 1, 0),
                                 *IK_DENSE(NULL, IK_F32, 2, 1)};
    ik_shape shape;
    EXPECT_OK(ik_broadcast_shape(&shape, 2, tensors));
    ck_assert_int_eq(shape.ndim, 3);
    ck_assert(shape.extents[0] == 5 && shape.extents[1] == 3 && shape.extents[2] == 0);
    EXPECT_ERROR(ik_broadcast_shape(&shape, 3, tensors), IK_INVALID_SHAPE,
                 "tensor 2 is [2, 1], which does not broadcast with [5, 3, 0]");
    EXPECT_ERROR(ik_broadcast_shape(&shape, -1, tensors), IK_INVALID_ARGUMENT, "count is -1");
}
END_TEST

START_TEST(names) {
    ck_assert_str_eq(ik_dtype_name(IK_F8E4M3), "f8e4m3");
    ck_assert_str_eq(ik_dtype_name(0), "unknown");
    ck_assert_uint_eq(ik_dtype_size(IK_C128), 16);
    ck_assert_uint_eq(ik_dtype_size(18), 0);
    for (ik_status status = IK_OK; status <= IK_OUT_OF_MEMORY; status++)
        ck_assert_str_ne(ik_status_name(status), ik_status_name(status + 1));
}
END_TEST

START_TEST(a_strided_view_is_one_expression) {
    const float x[] = {0, 1, 2, 3, 4, 5}, mirrored[] = {2, 5, 1, 4, 0, 3};
    int64_t rows = 3;
    const ik_tensor *view = IK_STRIDED(x + 2, IK_F32, (rows++, 2), (-1, 3));
    ck_assert_int_eq(rows, 4);
    EXPECT_OK(ik_copy(NULL, IK_DENSE(out, IK_F32, 3, 2), view));
    for (int32_t i = 0; i < IK_COUNT(mirrored); i++)
        EXPECT(out[i] == mirrored[i], "element %d is %g", i, out[i]);
}
END_TEST

void ADD_TESTS(TCase *tests) {
    tcase_add_test(tests, a_strided_view_is_one_expression);
    tcase_add_test(tests, bad_tensors_get_a_status_and_a_message);
    tcase_add_test(tests, rank_64_is_the_limit);
    tcase_add_test(tests, empty_tensors_need_no_data);
    tcase_add_test(tests, self_overlap_is_decided_exactly);
    tcase_add_test(tests, broadcast_shapes);
    tcase_add_test(tests, names);
}
