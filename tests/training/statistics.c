/* Variances and vector norms against their definitions. */
#include "training/expect.h"

/* x's shape, with an extent of 1 on the reduced axes. */
static ik_shape rows_of(const ik_case *c) {
    ik_shape rows = c->operands[1].shape;
    for (int32_t axis = 0; c->flags & IK_REDUCE_ALL_AXES && axis < rows.ndim; axis++)
        rows.extents[axis] = 1;
    for (int32_t i = 0; i < c->integer_count; i++)
        rows.extents[(c->integers[i] + rows.ndim) % rows.ndim] = 1;
    return rows;
}

static bool gives_zeros(const ik_case *c) {
    return ik_shape_count(&c->operands[1].shape) == 0 && c->flags & IK_REDUCE_EMPTY_IS_ZERO;
}

static void variances(estimate *const *results, const ik_case *c) {
    const ik_operand *x = &c->operands[1];
    const ik_shape rows = rows_of(c);
    const int64_t count = ik_shape_count(&x->shape), outputs = ik_shape_count(&rows);
    const long double n = (long double)count / outputs, freedom = fmaxl(n - c->reals[0], 0);
    estimate *sums = new_estimates(outputs), *squares = results[0];
    for (int64_t i = 0; i < count; i++)
        add_term(&sums[broadcast_element(&rows, &x->shape, i)], element_of(x, i));
    for (int64_t i = 0; i < count; i++) {
        const int64_t r = broadcast_element(&rows, &x->shape, i);
        add_term(&squares[r], powl(element_of(x, i) - sums[r].value / n, 2));
    }
    for (int64_t r = 0; r < outputs && !gives_zeros(c); r++) {
        squares[r] = (estimate){squares[r].value / freedom, squares[r].size / freedom};
        if (c->count > 2)
            results[2][r] = (estimate){sums[r].value / n, sums[r].size / n};
    }
    free(sums);
}

static void norms(estimate *const *results, const ik_case *c) {
    const ik_operand *x = &c->operands[1];
    const ik_shape rows = rows_of(c);
    const double order = c->reals[0];
    estimate *out = results[0];
    for (int64_t r = 0; order == -INFINITY && !gives_zeros(c) && r < ik_shape_count(&rows); r++)
        out[r].value = INFINITY;
    for (int64_t i = 0; i < ik_shape_count(&x->shape); i++) {
        long double *total = &out[broadcast_element(&rows, &x->shape, i)].value;
        const long double size = fabsl(element_of(x, i));
        *total = isinf(order) ? (order > 0 ? fmaxl : fminl)(*total, size)
                              : *total + (order == 0 ? size != 0 : powl(size, order));
    }
    for (int64_t r = 0;
         isfinite(order) && order != 0 && !gives_zeros(c) && r < ik_shape_count(&rows); r++)
        out[r].size = out[r].value = powl(out[r].value, 1.0L / order);
}

START_TEST(random_axes) {
    check_estimates("ik_variance", variances, 8);
    check_estimates("ik_vector_norm", norms, 8);
}
END_TEST

static double norm_of(ik_dtype dtype, double a, double b, double order) {
    double x[2], out;
    ik_set_real(x, dtype, 0, a);
    ik_set_real(x, dtype, 1, b);
    EXPECT_OK(ik_vector_norm(NULL, IK_SCALAR(&out, dtype), IK_DENSE(x, dtype, 2), order, 0, NULL,
                             IK_REDUCE_ALL_AXES));
    return ik_get_real(&out, dtype, 0);
}

START_TEST(extreme_values) {
    ck_assert_double_eq(norm_of(IK_F32, 0x3p120, -0x4p120, 2), 0x5p120);
    ck_assert_double_eq(norm_of(IK_F64, 0x3p1000, 0x4p1000, 2), 0x5p1000);
    ck_assert_double_eq(norm_of(IK_F64, 0x3p-1060, 0x4p-1060, 2), 0x5p-1060);
    ck_assert_double_eq(norm_of(IK_F64, 1e300, 0, 7), 1e300);
    ck_assert_double_eq(norm_of(IK_F32, 0, 5, -1), 0);
    ck_assert_double_eq(norm_of(IK_F32, NAN, 0, 0), 1);
    static const double orders[] = {1, 2, 3, INFINITY, -1, -INFINITY};
    for (int32_t i = 0; i < IK_COUNT(orders); i++) {
        ck_assert_double_nan(norm_of(IK_F32, NAN, INFINITY, orders[i]));
        ck_assert(norm_of(IK_F64, -INFINITY, 2, orders[i]) == (orders[i] > 0 ? INFINITY : 2));
    }

    double x[] = {1e15 + 1, 1e15 + 2, 1e15 + 3}, variance;
    const ik_tensor *out = IK_SCALAR(&variance, IK_F64), *input = IK_DENSE(x, IK_F64, 3);
    EXPECT_OK(ik_variance(NULL, out, NULL, input, 0, NULL, 1, IK_REDUCE_ALL_AXES));
    ck_assert_double_eq(variance, 1);
    EXPECT_ERROR(ik_variance(NULL, IK_SCALAR(&variance, IK_F32), NULL, input, 0, NULL, 1,
                             IK_REDUCE_ALL_AXES),
                 IK_INVALID_DTYPE, "variance is f32");
    EXPECT_ERROR(ik_vector_norm(NULL, out, input, NAN, 0, NULL, IK_REDUCE_ALL_AXES),
                 IK_INVALID_VALUE, "order is NaN");
}
END_TEST

START_TEST(only_some_rows_need_scaling) {
    double x[][2] = {{3, 4}, {0x3p1000, 0x4p1000}, {0, 0}, {0x3p-530, 0x4.00001p-530}};
    double norms[4];
    EXPECT_OK(ik_vector_norm(NULL, IK_DENSE(norms, IK_F64, 4), IK_DENSE(x, IK_F64, 4, 2), 2, 1,
                             (int32_t[]){1}, 0));
    const double expected[] = {5, 0x5p1000, 0, norm_of(IK_F64, 3, 0x4.00001p0, 2) * 0x1p-530};
    for (int32_t r = 0; r < IK_COUNT(norms); r++)
        ck_assert_double_eq(norms[r], expected[r]);
}
END_TEST

void ADD_TESTS(TCase *tests) {
    tcase_add_test(tests, random_axes);
    tcase_add_test(tests, extreme_values);
    tcase_add_test(tests, only_some_rows_need_scaling);
}
