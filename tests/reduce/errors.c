/* Each bad call names its offending value, and writes nothing. */
#include "support/harness.h"

static float in[6] = {1, 2, 3, 4, 5, 6}, result[6];

#define X IK_DENSE(in, IK_F32, 2, 3)
#define OUT(dtype, ...) IK_DENSE(result, dtype, __VA_ARGS__)

static void expect_nothing_written(void) { EXPECT_BYTES(result, (float[6]){0}, sizeof result); }

START_TEST(bad_axes) {
    const ik_tensor *out = OUT(IK_F32, 2);
    ik_shape shape;
    EXPECT_ERROR(ik_reduce(NULL, IK_SUM, out, X, 1, (int32_t[]){2}, 0), IK_INVALID_AXIS,
                 "ik_reduce: axis 2 is out of range for rank 2");
    EXPECT_ERROR(ik_reduce(NULL, IK_SUM, out, X, 2, (int32_t[]){1, -1}, 0), IK_INVALID_AXIS,
                 "axis 1 is repeated: axes[1] is -1");
    EXPECT_ERROR(ik_reduce(NULL, IK_SUM, out, X, -1, NULL, 0), IK_INVALID_ARGUMENT, "naxes is -1");
    EXPECT_ERROR(ik_reduce(NULL, IK_SUM, out, X, 1, NULL, 0), IK_INVALID_ARGUMENT, "axes is NULL");
    EXPECT_ERROR(ik_reduce(NULL, IK_SUM, out, X, 1, (int32_t[]){1}, IK_REDUCE_ALL_AXES),
                 IK_INVALID_ARGUMENT, "naxes is 1, but must be 0");
    EXPECT_ERROR(ik_reduce_shape(&shape, X, 1, (int32_t[]){INT32_MIN}, 0), IK_INVALID_AXIS,
                 "axis -2147483648");
    EXPECT_ERROR(ik_arg_reduce(NULL, IK_ARGMAX, OUT(IK_I32, 2), X, -3, 0), IK_INVALID_AXIS,
                 "axis -3");
    EXPECT_ERROR(ik_scan(NULL, IK_SCAN_SUM, OUT(IK_F32, 2, 3), X, 5, 0), IK_INVALID_AXIS, "axis 5");
    expect_nothing_written();
}
END_TEST

START_TEST(bad_shapes) {
    const int32_t axis = 1;
    EXPECT_ERROR(ik_reduce(NULL, IK_SUM, OUT(IK_F32, 3), X, 1, &axis, 0), IK_INVALID_SHAPE,
                 "out is [3] but must be [2]");
    EXPECT_ERROR(ik_reduce(NULL, IK_SUM, OUT(IK_F32, 2), X, 1, &axis, IK_REDUCE_KEEP_DIMS),
                 IK_INVALID_SHAPE, "must be [2, 1]");
    EXPECT_ERROR(ik_scan(NULL, IK_SCAN_SUM, OUT(IK_F32, 3, 2), X, 0, 0), IK_INVALID_SHAPE,
                 "out is [3, 2] but must be [2, 3]");
    EXPECT_ERROR(ik_reduce(NULL, IK_MAX, OUT(IK_F32, 2), IK_DENSE(in, IK_F32, 2, 0), 1, &axis, 0),
                 IK_INVALID_SHAPE, "x is [2, 0], and the max of no elements");
    EXPECT_ERROR(ik_reduce(NULL, IK_MEAN, OUT(IK_I32, 2), IK_DENSE(in, IK_I32, 2, 0), 1, &axis, 0),
                 IK_INVALID_SHAPE, "mean of no elements has no value in i32");
    EXPECT_ERROR(ik_arg_reduce(NULL, IK_ARGMIN, OUT(IK_I32, 2), IK_DENSE(in, IK_F32, 2, 0), 1, 0),
                 IK_INVALID_SHAPE, "argmin of no elements");
    expect_nothing_written();
}
END_TEST

START_TEST(bad_dtypes) {
    const int32_t axis = 1;
    const ik_tensor huge = {in, IK_F32, 2, (int64_t[]){1, 2147483649}, (int64_t[]){0, 0}};
    EXPECT_ERROR(ik_reduce(NULL, IK_SUM, OUT(IK_F16, 2), X, 1, &axis, 0), IK_INVALID_DTYPE,
                 "out is f16, which is neither x's dtype, f32, nor wider");
    EXPECT_ERROR(ik_scan(NULL, IK_SCAN_SUM, OUT(IK_I32, 2, 3), X, 0, 0), IK_INVALID_DTYPE,
                 "out is i32");
    EXPECT_ERROR(ik_reduce(NULL, IK_ANY, OUT(IK_F32, 2), X, 1, &axis, 0), IK_INVALID_DTYPE,
                 "out is f32 but must be bool or u8");
    EXPECT_ERROR(ik_arg_reduce(NULL, IK_ARGMAX, OUT(IK_U8, 2), X, 1, 0), IK_INVALID_DTYPE,
                 "out is u8 but must be u32, i32 or i64");
    EXPECT_ERROR(ik_arg_reduce(NULL, IK_ARGMAX, OUT(IK_I32, 1), &huge, 1, 0), IK_INVALID_DTYPE,
                 "cannot index an axis of extent 2147483649");
    EXPECT_ERROR(ik_reduce(NULL, IK_MAX, OUT(IK_C64, 1), IK_DENSE(in, IK_C64, 1, 3), 1, &axis, 0),
                 IK_UNSUPPORTED, "max does not support c64");
    EXPECT_ERROR(ik_scan(NULL, IK_SCAN_LOGADDEXP, OUT(IK_I32, 6), IK_DENSE(in, IK_I32, 6), 0, 0),
                 IK_UNSUPPORTED, "i32");
    expect_nothing_written();
}
END_TEST

START_TEST(bad_ops_and_flags) {
    const int32_t axis = 1;
    EXPECT_ERROR(ik_reduce(NULL, (ik_reduce_op)IK_ARGMAX, OUT(IK_F32, 2), X, 1, &axis, 0),
                 IK_INVALID_ARGUMENT, "unknown op 21");
    EXPECT_ERROR(ik_scan(NULL, (ik_scan_op)IK_SUM, OUT(IK_F32, 2, 3), X, 0, 0), IK_INVALID_ARGUMENT,
                 "unknown op 1");
    EXPECT_ERROR(ik_reduce(NULL, IK_SUM, OUT(IK_F32, 2), X, 1, &axis, 16), IK_INVALID_ARGUMENT,
                 "unknown flags 0x10");
    EXPECT_ERROR(ik_reduce(NULL, IK_SUM, OUT(IK_F32, 2), X, 1, &axis, IK_REDUCE_IGNORE_NAN),
                 IK_INVALID_ARGUMENT, "does not apply to sum");
    EXPECT_ERROR(ik_arg_reduce(NULL, IK_ARGMAX, OUT(IK_I32, 2), X, 1, IK_REDUCE_ALL_AXES),
                 IK_INVALID_ARGUMENT, "unknown flags 0x1");
    expect_nothing_written();
}
END_TEST

void ADD_TESTS(TCase *tests) {
    tcase_add_test(tests, bad_axes);
    tcase_add_test(tests, bad_shapes);
    tcase_add_test(tests, bad_dtypes);
    tcase_add_test(tests, bad_ops_and_flags);
}
