/* Norms, softmax and their gradients, against their definitions and against finite differences. */
#include "cases/generators/normalize.h"
#include "core/kernels/normalize.h"
#include "training/expect.h"

static const ik_operand *operand_of(const ik_case *c, int32_t which) {
    return c->places[which] ? &c->operands[c->places[which] - 1] : NULL;
}

/* Where x's element i falls in an operand. */
static int64_t place_in(const ik_case *c, int32_t which, int64_t i) {
    return broadcast_element(&operand_of(c, which)->shape, &operand_of(c, IK_NORM_X)->shape, i);
}

static long double read_at(const ik_case *c, int32_t which, int64_t i, long double absent) {
    return c->places[which] ? element_of(operand_of(c, which), place_in(c, which, i)) : absent;
}

static void normalized(estimate *const *results, const ik_case *c) {
    const int64_t count = ik_shape_count(&operand_of(c, IK_NORM_X)->shape);
    const int64_t rows = ik_shape_count(&operand_of(c, IK_NORM_SPREAD)->shape);
    const long double n = (long double)count / rows;
    const bool given = c->flags & IK_NORMALIZE_GIVEN_STATISTICS;
    estimate *means = new_estimates(rows), *squares = new_estimates(rows);
    for (int64_t i = 0; c->places[IK_NORM_MEAN] && i < count; i++)
        add_term(&means[place_in(c, IK_NORM_SPREAD, i)], read_at(c, IK_NORM_X, i, 0));
    for (int64_t i = 0; i < count; i++) {
        const int64_t r = place_in(c, IK_NORM_SPREAD, i);
        add_term(&squares[r], powl(read_at(c, IK_NORM_X, i, 0) - means[r].value / n, 2));
    }
    for (int64_t i = 0; i < count; i++) {
        const int64_t r = place_in(c, IK_NORM_SPREAD, i);
        const long double mean = given ? read_at(c, IK_NORM_MEAN, i, 0) : means[r].value / n;
        const long double variance =
            given ? read_at(c, IK_NORM_SPREAD, i, 0) : squares[r].value / n;
        const long double z = (read_at(c, IK_NORM_X, i, 0) - mean) / sqrtl(variance + c->reals[0]);
        const long double weight = read_at(c, IK_NORM_WEIGHT, i, 1);
        const long double y = z * weight + read_at(c, IK_NORM_BIAS, i, 0);
        results[0][i] = (estimate){y, (fabsl(z) + 1) * fabsl(weight) + fabsl(y)};
    }
    for (int64_t r = 0; !given && r < rows; r++) {
        if (c->places[IK_NORM_MEAN])
            results[c->places[IK_NORM_MEAN] - 1][r] =
                (estimate){means[r].value / n, means[r].size / n};
        const long double variance = squares[r].value / n;
        const long double spread = c->flags & IK_NORMALIZE_WRITE_INVERSE_DEVIATION
                                       ? 1 / sqrtl(variance + c->reals[0])
                                       : variance;
        results[c->places[IK_NORM_SPREAD] - 1][r] = (estimate){spread, spread};
    }
    free(means), free(squares);
}

static long double z_at(const ik_case *c, int64_t i) {
    return (read_at(c, IK_NORM_X, i, 0) - read_at(c, IK_NORM_MEAN, i, 0)) *
           read_at(c, IK_NORM_SPREAD, i, 0);
}

static void credit(estimate *const *results, const ik_case *c, int32_t which, int64_t i,
                   long double term) {
    if (c->places[which])
        add_term(&results[c->places[which] - 1][place_in(c, which, i)], term);
}

static void norm_gradients(estimate *const *results, const ik_case *c) {
    const int64_t count = ik_shape_count(&operand_of(c, IK_NORM_X)->shape);
    const int64_t rows = ik_shape_count(&operand_of(c, IK_NORM_SPREAD)->shape);
    const long double n = (long double)count / rows;
    estimate *sums = new_estimates(rows), *dots = new_estimates(rows);
    for (int64_t i = 0; i < count; i++) {
        const long double grad = read_at(c, IK_NORM_OUT_GRAD, i, 0);
        const long double g = grad * read_at(c, IK_NORM_WEIGHT, i, 1);
        credit(results, c, IK_NORM_BIAS, i, grad);
        credit(results, c, IK_NORM_WEIGHT_GRAD, i, grad * z_at(c, i));
        if (c->flags & IK_NORMALIZE_GIVEN_STATISTICS)
            continue;
        add_term(&sums[place_in(c, IK_NORM_SPREAD, i)], c->places[IK_NORM_MEAN] ? g / n : 0);
        add_term(&dots[place_in(c, IK_NORM_SPREAD, i)], g * z_at(c, i) / n);
    }
    for (int64_t i = 0; c->places[IK_NORM_OUT] && i < count; i++) {
        const int64_t r = place_in(c, IK_NORM_SPREAD, i);
        const long double g = read_at(c, IK_NORM_OUT_GRAD, i, 0) * read_at(c, IK_NORM_WEIGHT, i, 1);
        const long double z = z_at(c, i), scale = read_at(c, IK_NORM_SPREAD, i, 0);
        results[0][i] = (estimate){(g - sums[r].value - z * dots[r].value) * scale,
                                   (fabsl(g) + sums[r].size + fabsl(z) * dots[r].size) * scale};
    }
    free(sums), free(dots);
}

static void softmax_gradient(estimate *const *results, const ik_case *c) {
    const ik_operand *out = &c->operands[1], *grad = &c->operands[2];
    const bool is_log = c->spec.op.id == IK_LOG_SOFTMAX_BACKWARD_OP;
    ik_shape rows = out->shape;
    rows.extents[(c->integers[0] + rows.ndim) % rows.ndim] = 1;
    estimate *sums = new_estimates(ik_shape_count(&rows));
    for (int64_t i = 0; i < ik_shape_count(&out->shape); i++)
        add_term(&sums[broadcast_element(&rows, &out->shape, i)],
                 element_of(grad, i) * (is_log ? 1 : element_of(out, i)));
    for (int64_t i = 0; i < ik_shape_count(&out->shape); i++) {
        const estimate sum = sums[broadcast_element(&rows, &out->shape, i)];
        const long double p = is_log ? expl(element_of(out, i)) : element_of(out, i);
        const long double direct = element_of(grad, i) * (is_log ? 1 : p);
        results[0][i] = (estimate){direct - p * sum.value, fabsl(direct) + p * sum.size};
    }
    free(sums);
}

START_TEST(random_norms) { check_estimates("ik_normalize", normalized, 16); }
END_TEST

START_TEST(random_gradients) {
    check_estimates("ik_normalize_backward", norm_gradients, 64);
    check_estimates("ik_softmax_backward", softmax_gradient, 64);
    check_estimates("ik_log_softmax_backward", softmax_gradient, 64);
}
END_TEST

/* Batch norm with rows longer than a tile, and with short lines; group, instance and layer norm. */
static const ik_norm recipes[] = {
    {{3, {3, 2, 23000}}, {3, {1, 2, 1}}, {2, {2, 1}}, {2, {2, 1}}},
    {{4, {1400, 2, 7, 7}}, {4, {1, 2, 1, 1}}, {3, {2, 1, 1}}, {3, {2, 1, 1}}},
    {{4, {2, 3, 4, 150}}, {4, {2, 3, 1, 1}}, {3, {3, 4, 1}}, {3, {3, 4, 1}}},
    {{3, {2, 5, 99}}, {3, {2, 5, 1}}, {2, {5, 1}}, {2, {5, 1}}},
    {{3, {3, 11, 1100}}, {3, {3, 11, 1}}, {1, {1100}}, {1, {1100}}},
};

START_TEST(each_recipe_with_a_large_offset) {
    const bool backward = _i % 2;
    ik_case c = {.spec = {.op = ik_op_named(backward ? "normalize_backward" : "normalize", IK_F32),
                          .seed = _i},
                 .reals = {1e-5}};
    ik_case_add_norm(&c, &(ik_rng){0}, &recipes[_i / 2]);
    for (int32_t k = IK_NORM_X; k <= IK_NORM_MEAN; k++) {
        c.operands[k].low = 1e5;
        c.operands[k].high = 1e5 + 3;
    }
    fill_inputs(&c);
    expect_estimates(&c, backward ? norm_gradients : normalized, 16);
}
END_TEST

enum { N = 2, G = 2, C = 3, W = 4, COUNT = N * G * C * W };

/* The sum of a group norm's outputs, each times a number of its own. */
static double loss(double *x, double *weight, const double *factors, double *statistics,
                   uint32_t flags) {
    double out[COUNT], total = 0;
    const ik_normalize_options options = {sizeof options, IK_DENSE(weight, IK_F64, G, C, 1), NULL,
                                          0.25, flags};
    EXPECT_OK(ik_normalize(NULL, IK_DENSE(out, IK_F64, N, G, C, W),
                           flags ? NULL : IK_DENSE(statistics, IK_F64, N, G, 1, 1),
                           IK_DENSE(statistics + N * G, IK_F64, N, G, 1, 1),
                           IK_DENSE(x, IK_F64, N, G, C, W), &options));
    for (int32_t i = 0; i < COUNT; i++)
        total += out[i] * factors[i];
    return total;
}

START_TEST(finite_differences) {
    const uint32_t flags = _i ? IK_NORMALIZE_UNCENTRED : 0;
    double inputs[COUNT + G * C], grads[COUNT + G * C], factors[COUNT], statistics[2 * N * G];
    double *weight = inputs + COUNT, *spread = statistics + N * G;
    ik_rng rng = {1};
    for (int32_t i = 0; i < IK_COUNT(inputs); i++) {
        inputs[i] = ik_rng_real(&rng, -2, 2);
        factors[i % COUNT] = ik_rng_real(&rng, -2, 2);
    }
    loss(inputs, weight, factors, statistics, flags);
    for (int32_t i = 0; i < N * G; i++)
        spread[i] = 1 / sqrt(spread[i] + 0.25);
    const ik_normalize_options options = {sizeof options, IK_DENSE(weight, IK_F64, G, C, 1),
                                          .flags = flags};
    EXPECT_OK(ik_normalize_backward(
        NULL, IK_DENSE(grads, IK_F64, N, G, C, W), IK_DENSE(grads + COUNT, IK_F64, G, C, 1), NULL,
        IK_DENSE(factors, IK_F64, N, G, C, W), IK_DENSE(inputs, IK_F64, N, G, C, W),
        flags ? NULL : IK_DENSE(statistics, IK_F64, N, G, 1, 1),
        IK_DENSE(spread, IK_F64, N, G, 1, 1), &options));
    for (int32_t i = 0; i < IK_COUNT(inputs); i++) {
        const double kept = inputs[i], step = 1e-5;
        inputs[i] = kept + step;
        const double above = loss(inputs, weight, factors, statistics, flags);
        inputs[i] = kept - step;
        const double below = loss(inputs, weight, factors, statistics, flags);
        inputs[i] = kept;
        ck_assert_double_eq_tol(grads[i], (above - below) / (2 * step), 1e-7);
    }
}
END_TEST

START_TEST(layer_norm_has_the_same_bits) {
    enum { ROWS = 19, LENGTH = 333 };
    static float x[ROWS * LENGTH], expected[ROWS * LENGTH], actual[ROWS * LENGTH], moments[2][ROWS];
    ik_rng rng = {2};
    for (int32_t i = 0; i < IK_COUNT(x); i++)
        x[i] = (float)ik_rng_real(&rng, 5, 9);
    const ik_tensor *input = IK_DENSE(x, IK_F32, ROWS, LENGTH);
    const ik_normalize_options options = {sizeof options, IK_DENSE(x, IK_F32, LENGTH),
                                          IK_DENSE(x + 1, IK_F32, LENGTH), 1e-5};
    EXPECT_OK(ik_layer_norm(NULL, IK_DENSE(expected, IK_F32, ROWS, LENGTH), input, options.weight,
                            options.bias, options.eps));
    EXPECT_OK(ik_normalize(NULL, IK_DENSE(actual, IK_F32, ROWS, LENGTH),
                           IK_DENSE(moments[0], IK_F32, ROWS, 1),
                           IK_DENSE(moments[1], IK_F32, ROWS, 1), input, &options));
    EXPECT_BYTES((char *)actual, (char *)expected, sizeof actual);
}
END_TEST

/* Its rows are longer than a block, and cross the order of memory. Without a weight, a group is
 * measured whole. The last cases are instance norms, whose moments in f64 show each sum. */
START_TEST(a_group_norm_has_the_same_bits_with_the_channels_last) {
    enum { GROUPS = 7, WIDTH = 11, PIXELS = 9011, ALL = GROUPS * WIDTH * PIXELS };
    const ik_dtype dtype = _i % 3 == 0 ? IK_F32 : _i % 3 == 1 ? IK_BF16 : IK_F16;
    static float x[ALL], last[ALL], out[2][ALL];
    double moments[2][2][GROUPS * WIDTH] = {0};
    const int64_t kept = _i < 6 ? 1 : WIDTH;
    ik_rng rng = {1};
    for (int32_t i = 0; i < ALL; i++) {
        const double real = ik_rng_real(&rng, -3, 5) * exp2(ik_rng_real(&rng, -24, 0));
        ik_set_real(x, dtype, i, real);
        ik_set_real(last, dtype, i % PIXELS * GROUPS * WIDTH + i / PIXELS, real);
    }
    const int64_t shape[] = {GROUPS, WIDTH, PIXELS}, strides[] = {WIDTH, 1, GROUPS * WIDTH};
    const ik_tensor inputs[] = {{x, dtype, 3, shape}, {last, dtype, 3, shape, strides}};
    const ik_tensor *weight = IK_DENSE(x, dtype, GROUPS, WIDTH, 1);
    const ik_normalize_options options = {sizeof options, _i / 3 == 1 ? NULL : weight};
    FOR_EACH_LEVEL(level) {
        for (int32_t k = 0; k < 2; k++)
            EXPECT_OK(ik_normalize(
                context_for(level, 1 + k * (_i % 4)), &(ik_tensor){out[k], dtype, 3, shape},
                IK_DENSE(moments[k][0], IK_F64, GROUPS, kept, 1),
                IK_DENSE(moments[k][1], IK_F64, GROUPS, kept, 1), &inputs[k], &options));
        EXPECT_BYTES((char *)moments[1], (char *)moments[0], sizeof moments[0]);
        EXPECT_BYTES((char *)out[1], (char *)out[0], ALL * ik_size_of(dtype));
    }
}
END_TEST

START_TEST(given_statistics_do_not_cancel) {
    float x[] = {1e6F, 1e6F, 1e6F, 1e6F}, zeros[] = {0, 0}, bias[] = {0.5F, 0.5F}, out[4];
    const ik_normalize_options options = {sizeof options, NULL, IK_DENSE(bias, IK_F32, 2, 1), 1e-5,
                                          IK_NORMALIZE_GIVEN_STATISTICS};
    EXPECT_OK(ik_normalize(NULL, IK_DENSE(out, IK_F32, 1, 2, 2), IK_DENSE(x, IK_F32, 1, 2, 1),
                           IK_DENSE(zeros, IK_F32, 1, 2, 1), IK_DENSE(x, IK_F32, 1, 2, 2),
                           &options));
    for (int32_t i = 0; i < IK_COUNT(out); i++)
        ck_assert_float_eq(out[i], 0.5F);
}
END_TEST

START_TEST(refusals) {
    float a[6] = {0}, b[6], m[3], v[3];
    const ik_tensor *x = IK_DENSE(a, IK_F32, 2, 3), *out = IK_DENSE(b, IK_F32, 2, 3);
    const ik_tensor *mean = IK_DENSE(m, IK_F32, 2, 1), *variance = IK_DENSE(v, IK_F32, 2, 1);
    const ik_normalize_options uncentred = {sizeof uncentred, .flags = IK_NORMALIZE_UNCENTRED};
    EXPECT_ERROR(ik_normalize(NULL, out, NULL, variance, x, NULL), IK_INVALID_ARGUMENT,
                 "mean is NULL");
    EXPECT_ERROR(ik_normalize(NULL, out, mean, variance, x, &uncentred), IK_INVALID_ARGUMENT,
                 "mean must be NULL");
    EXPECT_ERROR(ik_normalize(NULL, out, mean, mean, x, NULL), IK_INVALID_ARGUMENT, "overlap");
    EXPECT_ERROR(ik_normalize(NULL, out, mean, IK_DENSE(v, IK_F32, 1, 3), x, NULL),
                 IK_INVALID_SHAPE, "mean is [2, 1], variance is [1, 3]");
    EXPECT_ERROR(ik_normalize(NULL, out, mean, IK_DENSE(v, IK_F32, 3), x, NULL), IK_INVALID_SHAPE,
                 "ranks differ");
    EXPECT_ERROR(
        ik_normalize_backward(NULL, NULL, IK_DENSE(b, IK_F32, 2), NULL, x, x, mean, variance, NULL),
        IK_INVALID_SHAPE, "weight_grad is [2], which does not broadcast");
}
END_TEST

void ADD_TESTS(TCase *tests) {
    tcase_add_test(tests, random_norms);
    tcase_add_test(tests, random_gradients);
    tcase_add_loop_test(tests, each_recipe_with_a_large_offset, 0, 2 * IK_COUNT(recipes));
    tcase_add_loop_test(tests, finite_differences, 0, 2);
    tcase_add_test(tests, layer_norm_has_the_same_bits);
    tcase_add_loop_test(tests, a_group_norm_has_the_same_bits_with_the_channels_last, 0, 9);
    tcase_add_test(tests, given_statistics_do_not_cancel);
    tcase_add_test(tests, refusals);
}
