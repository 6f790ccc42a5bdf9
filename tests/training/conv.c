/* The gradients of convolution, against a loop over the forward op's products. */
#include "cases/generators/conv.h"
#include "training/expect.h"

typedef struct extents {
    int64_t channels, height, width;
} extents;

static extents extents_of(const ik_operand *operand) {
    const ik_shape *shape = &operand->shape;
    return (extents){shape->extents[1], shape->ndim == 4 ? shape->extents[2] : 1,
                     shape->extents[shape->ndim - 1]};
}

/* Position j of the coarse tensor meets position j * stride + tap * dilation - padding of the fine
 * one. The coarse one is out, unless the convolution is transposed. */
static int64_t meeting(const ik_case *c, int32_t axis, int64_t j, int64_t tap) {
    const ik_conv_options o = ik_case_conv_options(c);
    const int32_t d = axis - (c->operands[c->count - 1].shape.ndim == 3);
    return d < 0 ? 0 : j * o.stride[d] + tap * o.dilation[d] - o.padding[d];
}

static void credit(estimate *const *results, const ik_case *c, int32_t which, int64_t i,
                   long double term) {
    if (c->places[which])
        add_term(&results[c->places[which] - 1][i], term);
}

static void gradients(estimate *const *results, const ik_case *c) {
    const ik_operand *grad = &c->operands[c->count - 3], *x = grad + 1, *weight = grad + 2;
    const bool transposed = c->flags & IK_CONV_TRANSPOSED;
    const ik_operand *coarse = transposed ? x : grad;
    const extents a = extents_of(coarse), b = extents_of(transposed ? grad : x),
                  k = extents_of(weight), out = extents_of(grad);
    const int64_t filter = k.channels * k.height * k.width;
    for (int64_t i = 0; i < ik_shape_count(&coarse->shape); i++) {
        const int64_t plane = i / (a.height * a.width), channel = plane % a.channels;
        const int64_t group = channel / (a.channels / c->integers[0]);
        for (int64_t t = 0; t < filter; t++) {
            const int64_t row = meeting(c, 0, i / a.width % a.height, t / k.width % k.height);
            const int64_t column = meeting(c, 1, i % a.width, t % k.width);
            if (row < 0 || row >= b.height || column < 0 || column >= b.width)
                continue;
            const int64_t other =
                plane / a.channels * b.channels + group * k.channels + t / (k.height * k.width);
            const int64_t j = (other * b.height + row) * b.width + column, w = channel * filter + t;
            const long double g = element_of(grad, transposed ? j : i);
            credit(results, c, IK_CONV_X_GRAD, transposed ? i : j, g * element_of(weight, w));
            credit(results, c, IK_CONV_WEIGHT_GRAD, w, g * element_of(x, transposed ? i : j));
        }
    }
    for (int64_t i = 0; i < ik_shape_count(&grad->shape); i++)
        credit(results, c, IK_CONV_BIAS_GRAD, i / (out.height * out.width) % out.channels,
               element_of(grad, i));
}

START_TEST(random_layers) { check_estimates("ik_conv_backward", gradients, 16); }
END_TEST

/* Several blocks along each axis of the pixels, and several tiles along each of the weight. */
static const ik_layer layers[] = {
    {2, 1, 3, 20, {40, 40}, {7, 7}, {2, 2}, {3, 3}},
    {1, 1, 2, 9, {3, 600}, {3, 3}, {1, 1}, {1, 1}},
    {70, 1, 7, 17, {2, 2}, {3, 3}, {1, 1}, {1, 1}},
    {2, 1, 100, 70, {3, 3}, {3, 3}, {2, 2}, {1, 1}},
    {3, 2, 20, 140, {7, 7}, {1, 1}, {2, 2}},
    {2, 70, 1, 1, {20, 19}, {3, 3}, {1, 1}, {1, 1}},
    {2, 12, 2, 2, {35, 34}, {5, 5}, {2, 2}, {2, 2}},
    {9, 1, 20, 20, {1, 1}, {3, 3}, {1, 1}, {1, 1}},
};

START_TEST(large_layers) {
    ik_case c = {.spec = {.op = ik_op_named("conv_backward", IK_F32), .seed = _i}};
    ik_case_add_layer_gradients(&c, &layers[_i], 7, IK_F32);
    fill_inputs(&c);
    expect_estimates(&c, gradients, 16);
}
END_TEST

START_TEST(refusals) {
    float a[16] = {0}, b[16], w[4] = {0};
    const ik_tensor *x = IK_DENSE(a, IK_F32, 1, 1, 4), *weight = IK_DENSE(w, IK_F32, 1, 1, 2);
    const ik_tensor *grad = IK_DENSE(a, IK_F32, 1, 1, 3), *x_grad = IK_DENSE(b, IK_F32, 1, 1, 4);
    EXPECT_OK(ik_conv_backward(NULL, NULL, NULL, NULL, grad, x, weight, NULL, 0));
    EXPECT_ERROR(ik_conv_backward(NULL, x_grad, NULL, NULL, x, x, weight, NULL, 0),
                 IK_INVALID_SHAPE, "out_grad is [1, 1, 4] but must be [1, 1, 3]");
    EXPECT_ERROR(ik_conv_backward(NULL, x_grad, IK_DENSE(b, IK_F32, 1, 1, 2), NULL, grad, x, weight,
                                  NULL, 0),
                 IK_INVALID_ARGUMENT, "x_grad and weight_grad overlap");
    EXPECT_ERROR(
        ik_conv_backward(NULL, NULL, NULL, IK_DENSE(b, IK_I32, 1), grad, x, weight, NULL, 0),
        IK_INVALID_DTYPE, "bias_grad is i32");
    EXPECT_ERROR(ik_conv_backward(NULL, x_grad, NULL, NULL, grad, x, weight, NULL, 2),
                 IK_INVALID_ARGUMENT, "unknown flags");
}
END_TEST

void ADD_TESTS(TCase *tests) {
    tcase_add_test(tests, random_layers);
    tcase_add_loop_test(tests, large_layers, 0, IK_COUNT(layers));
    tcase_add_test(tests, refusals);
}
