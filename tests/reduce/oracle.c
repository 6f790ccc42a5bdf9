/* Reductions and scans against naive loops over their definitions. */
#include "support/naive.h"

static double sum_in_order(const value *terms, int64_t n, bool imaginary) {
    if (n > 4096) {
        int64_t left = 4096;
        while (2 * left < n)
            left *= 2;
        return sum_in_order(terms, left, imaginary) +
               sum_in_order(terms + left, n - left, imaginary);
    }
    double lanes[32] = {0};
    for (int64_t i = 0; i < n; i++)
        lanes[i % 32] += imaginary ? terms[i].im : terms[i].re;
    for (int32_t j = 31; j > 0; j--)
        lanes[j - (1 << (31 - __builtin_clz(j)))] += lanes[j];
    return lanes[0];
}

static value sum(const value *terms, int64_t n, int64_t divisor) {
    whole total = 0;
    for (int64_t i = 0; i < n; i++)
        total += terms[i].integer;
    return (value){total / divisor, sum_in_order(terms, n, false) / (double)divisor,
                   sum_in_order(terms, n, true) / (double)divisor};
}

static int64_t best_index(const value *terms, int64_t n, int sign, uint32_t flags, bool zeros_tie) {
    int64_t best = -1;
    for (int64_t i = 0; i < n; i++) {
        if (isnan(terms[i].re) && !(flags & IK_REDUCE_IGNORE_NAN))
            return i;
        if (!isnan(terms[i].re) && (best < 0 || compare(terms[i], terms[best], zeros_tie) == sign))
            best = i;
    }
    return ik_max(best, 0);
}

static value reduce_terms(const ik_case *c, const value *terms, int64_t n) {
    const int32_t op = c->spec.op.id;
    if (n == 0 && c->flags & IK_REDUCE_EMPTY_IS_ZERO)
        return integer_value(0);
    value result = n ? terms[0] : integer_value(1);
    int64_t true_terms = 0;
    for (int64_t i = 0; i < n; i++)
        true_terms += terms[i].re != 0 || terms[i].im != 0;
    switch (op) {
    case IK_SUM: return sum(terms, n, 1);
    case IK_MEAN: return n ? sum(terms, n, n) : (value){0, NAN, NAN};
    case IK_ANY: return integer_value(true_terms > 0);
    case IK_ALL: return integer_value(true_terms == n);
    case IK_MAX: return terms[best_index(terms, n, 1, c->flags, false)];
    case IK_MIN: return terms[best_index(terms, n, -1, c->flags, false)];
    case IK_ARGMAX: return integer_value(best_index(terms, n, 1, c->flags, true));
    case IK_ARGMIN: return integer_value(best_index(terms, n, -1, c->flags, true));
    default:
        for (int64_t i = 1; i < n; i++)
            result = product(result, terms[i], c->spec.op.dtype);
        return result;
    }
}

/* The bound of docs/ops/reduce.md. */
static void allow_logsumexp(void *expected, const void *actual, ik_dtype dtype, int64_t j,
                            const value *terms, int64_t n) {
    long double peak = -INFINITY, total = 0;
    for (int64_t i = 0; i < n; i++)
        peak = isnan(terms[i].re) || terms[i].re > peak ? terms[i].re : peak;
    for (int64_t i = 0; i < n && isfinite(peak); i++)
        total += expl(terms[i].re - peak);
    const long double exact = isfinite(peak) ? peak + logl(total) : peak;
    const long double unit = ik_part_dtype(dtype) == IK_F64 ? 0x1p-53L : 0x1p-24L;
    allow(expected, actual, dtype, j, exact, isfinite(exact) ? unit * (8 + 3 * logl(n)) : 0);
}

/* Splits each element's row-major position into that of its output, and its place there. */
static value *sort_into_outputs(const ik_operand *x, uint64_t axes, int64_t n) {
    const int64_t count = ik_shape_count(&x->shape);
    value *terms = ik_must_allocate(count * (int64_t)sizeof(value));
    for (int64_t i = 0; i < count; i++) {
        int64_t position[2] = {0, 0}, weight[2] = {1, 1}, rest = i;
        for (int32_t axis = x->shape.ndim - 1; axis >= 0; axis--) {
            const int64_t extent = x->shape.extents[axis], reduced = (int64_t)(axes >> axis & 1);
            position[reduced] += rest % extent * weight[reduced];
            weight[reduced] *= extent;
            rest /= extent;
        }
        terms[position[0] * n + position[1]] = get_value(x->values, x->dtype, i);
    }
    return terms;
}

static void naive_reduce(void *expected, const ik_case *c, const void *actual) {
    const ik_operand *out = &c->operands[0], *x = &c->operands[1];
    uint64_t axes = c->flags & IK_REDUCE_ALL_AXES ? UINT64_MAX : 0;
    for (int32_t i = 0; i < c->integer_count; i++)
        axes |= (uint64_t)1 << (c->integers[i] + x->shape.ndim) % x->shape.ndim;
    int64_t n = 1;
    for (int32_t axis = 0; axis < x->shape.ndim; axis++)
        n *= axes >> axis & 1 ? x->shape.extents[axis] : 1;
    value *terms = sort_into_outputs(x, axes, n);
    for (int64_t j = 0; j < ik_shape_count(&out->shape); j++) {
        if (c->spec.op.id == IK_LOGSUMEXP && (n > 0 || !(c->flags & IK_REDUCE_EMPTY_IS_ZERO)))
            allow_logsumexp(expected, actual, out->dtype, j, terms + j * n, n);
        else
            set_value(expected, out->dtype, j, reduce_terms(c, terms + j * n, n));
    }
    free(terms);
}

static value scan_identity(int32_t op, ik_dtype dtype) {
    if (op == IK_SCAN_SUM || op == IK_SCAN_PROD)
        return integer_value(op == IK_SCAN_PROD);
    if (!is_integral(dtype))
        return (value){0, op == IK_SCAN_MIN ? INFINITY : -INFINITY, 0};
    const whole span = dtype == IK_BOOL ? 2 : (whole)1 << 8 * ik_size_of(dtype);
    const whole least = ik_dtype_in(dtype, IK_SIGNED) ? -span / 2 : 0;
    return integer_value(op == IK_SCAN_MIN ? least + span - 1 : least);
}

static value scan_step(int32_t op, value a, value b, ik_dtype dtype) {
    switch (op) {
    case IK_SCAN_SUM: return (value){a.integer + b.integer, a.re + b.re, a.im + b.im};
    case IK_SCAN_PROD: return product(a, b, dtype);
    default: return best_index((value[]){a, b}, 2, op == IK_SCAN_MAX ? 1 : -1, 0, false) ? b : a;
    }
}

static void naive_scan_lane(void *expected, const ik_case *c, const void *actual, int64_t first,
                            int64_t stride, int64_t n) {
    const ik_operand *out = &c->operands[0], *x = &c->operands[1];
    const int32_t op = c->spec.op.id;
    const bool exclusive = c->flags & IK_SCAN_EXCLUSIVE;
    value running = scan_identity(op, out->dtype);
    long double exact = -INFINITY, slack = 0;
    for (int64_t i = 0; i < n; i++) {
        const int64_t at = first + (c->flags & IK_SCAN_REVERSE ? n - 1 - i : i) * stride;
        const value element = get_value(x->values, x->dtype, at), before = running;
        if (op == IK_SCAN_LOGADDEXP) {
            const long double earlier = exact, earlier_slack = slack;
            exact = exact_logaddexp(exact, element.re);
            /* A step shrinks the error so far by the share that the earlier terms keep. */
            if (isfinite(exact))
                slack = slack * expl(earlier - exact) + 0x1p-53L * (fabsl(exact) + 4);
            allow(expected, actual, out->dtype, at, exclusive ? earlier : exact,
                  exclusive ? earlier_slack : slack);
            continue;
        }
        running = i == 0 ? element : scan_step(op, running, element, x->dtype);
        set_value(expected, out->dtype, at, exclusive ? before : running);
    }
}

static void naive_scan(void *expected, const ik_case *c, const void *actual) {
    const ik_shape *shape = &c->operands[1].shape;
    const int64_t axis = (c->integers[0] + shape->ndim) % shape->ndim, n = shape->extents[axis];
    int64_t stride = 1;
    for (int64_t later = axis + 1; later < shape->ndim; later++)
        stride *= shape->extents[later];
    for (int64_t i = 0; i < ik_shape_count(shape); i++)
        if (i / stride % n == 0)
            naive_scan_lane(expected, c, actual, i, stride, n);
}

START_TEST(reductions) { check_against_oracle("ik_reduce", naive_reduce); }
END_TEST

START_TEST(arg_reductions) { check_against_oracle("ik_arg_reduce", naive_reduce); }
END_TEST

START_TEST(scans) { check_against_oracle("ik_scan", naive_scan); }
END_TEST

/* Shapes that random ones seldom are: each reaches a path of the driver with several blocks. The
 * values span many binades, so that any other order of summation shows in f64. */
START_TEST(long_sums_follow_the_documented_order) {
    static const struct {
        ik_shape shape;
        int64_t axes[3];
    } sums[] = {
        {{1, {23 * 4096 + 5}}, {0, -1}}, {{2, {9000, 3}}, {0, -1}},
        {{2, {4200, 70}}, {0, -1}},      {{2, {45, 1100}}, {0, -1}},
        {{2, {3, 13000}}, {1, -1}},      {{2, {310, 301}}, {0, 1, -1}},
        {{3, {100, 5, 90}}, {0, 2, -1}}, {{4, {70, 2, 65, 9}}, {0, 2, -1}},
    };
    const ik_typed_op op = ik_op_named("sum", IK_F64);
    ik_rng rng = {0};
    for (int32_t k = 0; k < IK_COUNT(sums); k++) {
        ik_case c = {.spec = {.op = op}, .flags = IK_REDUCE_KEEP_DIMS};
        ik_shape reduced = sums[k].shape;
        for (const int64_t *axis = sums[k].axes; *axis >= 0; axis++) {
            ik_case_add_integer(&c, *axis);
            reduced.extents[*axis] = 1;
        }
        const ik_operand *out = ik_case_add(&c, IK_OUTPUT, IK_F64, &reduced);
        ik_operand *x = ik_case_add(&c, IK_INPUT, IK_F64, &sums[k].shape);
        x->values = ik_must_allocate(ik_operand_bytes(x));
        for (int64_t i = 0; i < ik_shape_count(&x->shape); i++)
            ik_set_real(x->values, IK_F64, i, ldexp(ik_rng_real(&rng, -1, 1), (int)(i % 23)));
        ik_outputs expected = {.values = {ik_must_allocate(ik_operand_bytes(out))}};
        naive_reduce(expected.values[0], &c, NULL);
        FOR_EACH_LEVEL(level) {
            for (int32_t turn = 0; turn < 8; turn++) {
                const ik_run_config config = {.level = level,
                                              .threads = (int32_t[]){1, 2, 3, 7}[turn / 2],
                                              .placement =
                                                  turn % 2 ? IK_SCATTERED : IK_BEFORE_GUARD,
                                              .seed = turn + k};
                expect_run_matches(&c, &expected, config);
            }
        }
        ik_outputs_free(&expected);
        ik_case_free(&c);
    }
}
END_TEST

void ADD_TESTS(TCase *tests) {
    tcase_add_test(tests, reductions);
    tcase_add_test(tests, arg_reductions);
    tcase_add_test(tests, scans);
    tcase_add_test(tests, long_sums_follow_the_documented_order);
}
