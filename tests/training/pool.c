/* The gradients of pooling and resizing. Each linear op's is checked against the op itself, which
 * pool/oracle checks: it is the transpose of the matrix that the op gives for each lone pixel. */
#include "core/kernels/pool.h"
#include "training/expect.h"

#define POOL(...) (&(ik_pool2d_options){sizeof(ik_pool2d_options), __VA_ARGS__})

static int64_t pixels_of(const ik_shape *shape) { return shape->extents[2] * shape->extents[3]; }

static void transposed_op(estimate *const *results, const ik_case *c) {
    const ik_shape *x = &c->operands[0].shape, *out = &c->operands[1].shape;
    const int64_t in = pixels_of(x), outputs = pixels_of(out);
    ik_case forward = *c;
    forward.spec.op = ik_op_named(
        c->spec.op.id == IK_OP_AVG_POOL_BACKWARD ? "avg_pool2d" : "upsample_bilinear2d", IK_F64);
    double *image = calloc(in + outputs, sizeof(double)), *column = image + in;
    const ik_tensor tensors[] = {*IK_DENSE(column, IK_F64, 1, 1, out->extents[2], out->extents[3]),
                                 *IK_DENSE(image, IK_F64, 1, 1, x->extents[2], x->extents[3])};
    for (int64_t i = 0; i < in; i++) {
        image[i] = 1;
        EXPECT_OK(forward.spec.op.generator->call(NULL, &forward, tensors));
        image[i] = 0;
        for (int64_t j = 0; j < outputs; j++)
            for (int64_t plane = 0; column[j] != 0 && plane < x->extents[0] * x->extents[1];
                 plane++)
                add_term(&results[0][plane * in + i],
                         column[j] * element_of(&c->operands[1], plane * outputs + j));
    }
    free(image);
}

static void scattered(estimate *const *results, const ik_case *c) {
    const ik_operand *grad = &c->operands[1];
    for (int64_t i = 0; i < ik_shape_count(&grad->shape); i++)
        add_term(&results[0][i / pixels_of(&grad->shape) * pixels_of(&c->operands[0].shape) +
                             (int64_t)element_of(&c->operands[2], i)],
                 element_of(grad, i));
}

START_TEST(random_gradients) {
    check_estimates("ik_avg_pool2d_backward", transposed_op, 8);
    check_estimates("ik_upsample_bilinear2d_backward", transposed_op, 64);
    check_estimates("ik_max_pool2d_backward", scattered, 8);
}
END_TEST

static int64_t width_for(int64_t in, const ik_pool2d_options *options) {
    ik_shape shape;
    EXPECT_OK(ik_pool2d_shape(&shape, IK_DENSE(NULL, IK_F32, 1, 1, 1, in), options));
    return shape.extents[3];
}

START_TEST(ceil_mode_and_dilation) {
    ck_assert_int_eq(width_for(5, POOL({1, 2}, .flags = IK_POOL_CEIL_MODE)), 3);
    /* A fourth window would start in the right padding. */
    ck_assert_int_eq(width_for(5, POOL({1, 2}, {0}, {0, 1}, .flags = IK_POOL_CEIL_MODE)), 3);
    ck_assert_int_eq(width_for(2, POOL({1, 3}, {1, 2}, .flags = IK_POOL_CEIL_MODE)), 1);
    ck_assert_int_eq(width_for(7, POOL({1, 3}, {1, 1}, .dilation = {0, 2})), 3);

    ik_pool2d_options older = *POOL({1, 2}, .flags = IK_POOL_CEIL_MODE);
    older.size = offsetof(ik_pool2d_options, dilation);
    ck_assert_int_eq(width_for(5, &older), 2);
}
END_TEST

START_TEST(refusals) {
    float grad[] = {1, 2}, x_grad[] = {7, 7, 7, 7};
    int64_t indices[] = {3, 4};
    const ik_tensor *to = IK_DENSE(x_grad, IK_F32, 1, 1, 2, 2),
                    *from = IK_DENSE(grad, IK_F32, 1, 1, 1, 2);
    EXPECT_ERROR(ik_max_pool2d_backward(NULL, to, from, IK_DENSE(indices, IK_I64, 1, 1, 1, 2)),
                 IK_INVALID_INDEX, "indices[0, 0, 0, 1] is 4, but an image of x_grad has 4 pixels");
    indices[1] = INT64_MIN;
    EXPECT_ERROR(ik_max_pool2d_backward(NULL, to, from, IK_DENSE(indices, IK_I64, 1, 1, 1, 2)),
                 IK_INVALID_INDEX, "indices[0, 0, 0, 1] is -");
    ck_assert_float_eq(x_grad[3], 7);
    EXPECT_ERROR(ik_max_pool2d_backward(NULL, to, from, from), IK_INVALID_DTYPE,
                 "must be i32 or i64");
    EXPECT_ERROR(ik_avg_pool2d_backward(NULL, to, from, POOL({2, 2})), IK_INVALID_SHAPE,
                 "out_grad is [1, 1, 1, 2] but must be [1, 1, 1, 1]");
    ik_shape shape;
    EXPECT_ERROR(ik_pool2d_shape(&shape, from, POOL({2, 1}, {1, 1}, {1, 0}, {2, 1})),
                 IK_INVALID_SHAPE, "a window holds nothing of x");
    EXPECT_ERROR(ik_pool2d_shape(&shape, from, POOL({1, 1}, .dilation = {-1})), IK_INVALID_VALUE,
                 "dilation is [-1, 0]");
}
END_TEST

void ADD_TESTS(TCase *tests) {
    tcase_add_test(tests, random_gradients);
    tcase_add_test(tests, ceil_mode_and_dilation);
    tcase_add_test(tests, refusals);
}
