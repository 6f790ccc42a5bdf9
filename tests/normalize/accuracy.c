/* Normalisations against their definitions in long double, which has at least 11 more bits than
 * f64 and room for its squares. The bounds are those of docs/ops/normalize.md. */
#include "core/kernels/normalize.h"
#include "support/naive.h"
#include <float.h>

_Static_assert(LDBL_MANT_DIG >= 64 && LDBL_MAX_EXP >= 16384, "the oracle needs a wide type");

typedef struct lane {
    const ik_case *c;
    int64_t first, stride, n;
    long double unit, tiny; /* half an ULP of 1, and the least subnormal, of the type computed in */
} lane;

static long double x_at(const lane *l, int64_t i) {
    return ik_get_real(l->c->operands[1].values, l->c->operands[1].dtype, l->first + i * l->stride);
}

/* Compensated, so that the length of a row costs no precision. */
static void accumulate(long double sum[2], long double term) {
    const long double next = sum[0] + term;
    if (isfinite(next))
        sum[1] += fabsl(sum[0]) > fabsl(term) ? sum[0] - next + term : term - next + sum[0];
    sum[0] = next;
}

static void allow_at(void *expected, const void *actual, const lane *l, int64_t i,
                     long double exact, long double units) {
    allow(expected, actual, l->c->spec.op.dtype, l->first + i * l->stride, exact,
          isfinite(exact) ? units * l->unit + l->tiny : 0);
}

static void exact_softmax(void *expected, const void *actual, const lane *l) {
    long double peak = -INFINITY, sum[2] = {0};
    for (int64_t i = 0; i < l->n; i++)
        peak = fmaxl(peak, x_at(l, i));
    for (int64_t i = 0; i < l->n; i++)
        accumulate(sum, expl(x_at(l, i) - peak));
    const long double total = sum[0] + sum[1], log_total = logl(total), base = 8 + logl(l->n);
    for (int64_t i = 0; i < l->n; i++) {
        const long double gap = x_at(l, i) - peak;
        if (l->c->spec.op.id == IK_SOFTMAX_OP) {
            const long double p = expl(gap) / total;
            allow_at(expected, actual, l, i, p, p == 0 ? 0 : p * (base - gap));
        } else {
            allow_at(expected, actual, l, i, gap - log_total, base - 3 * (gap - log_total));
        }
    }
}

static void exact_norm(void *expected, const void *actual, const lane *l) {
    const ik_case *c = l->c;
    const ik_dtype dtype = c->spec.op.dtype;
    const bool centres = c->spec.op.id == IK_LAYER_NORM_OP;
    const long double origin = centres ? x_at(l, 0) : 0;
    long double sum[2] = {0}, squares[2] = {0};
    for (int64_t i = 0; centres && i < l->n; i++)
        accumulate(sum, x_at(l, i) - origin);
    const long double mean = (sum[0] + sum[1]) / l->n;
    for (int64_t i = 0; i < l->n; i++)
        accumulate(squares, (x_at(l, i) - origin - mean) * (x_at(l, i) - origin - mean));
    const long double root = sqrtl((squares[0] + squares[1]) / l->n + c->reals[0]);
    for (int64_t i = 0; i < l->n; i++) {
        const long double weight = c->flags & 1 ? ik_get_real(c->operands[2].values, dtype, i) : 1;
        const long double bias =
            c->flags & 2 ? ik_get_real(c->operands[c->count - 1].values, dtype, i) : 0;
        const long double normal = (x_at(l, i) - origin - mean) / root, y = normal * weight + bias;
        const long double units = (dtype == IK_F64 ? 16 : 2) * (fabsl(normal) + 1) * fabsl(weight);
        /* An infinite weight magnifies any error, and so has no bound. */
        if (isinf(weight) && fabsl(normal) <= 16 * l->unit)
            set_value(expected, dtype, l->first + i, get_value(actual, dtype, l->first + i));
        else
            allow_at(expected, actual, l, i, y, units + fabsl(y));
    }
}

static void exact_rows(void *expected, const ik_case *c, const void *actual) {
    const ik_shape *shape = &c->operands[1].shape;
    const int64_t axis = ((c->integer_count ? c->integers[0] : -1) + shape->ndim) % shape->ndim;
    const bool is_f64 = c->spec.op.dtype == IK_F64;
    lane l = {c,
              0,
              1,
              shape->extents[axis],
              is_f64 ? 0x1p-53L : 0x1p-24L,
              is_f64 ? 0x1p-1074L : 0x1p-149L};
    for (int64_t later = axis + 1; later < shape->ndim; later++)
        l.stride *= shape->extents[later];
    for (; l.first < ik_shape_count(shape); l.first++)
        if (l.first / l.stride % l.n == 0)
            (c->integer_count ? exact_softmax : exact_norm)(expected, actual, &l);
}

START_TEST(random_shapes_and_layouts) {
    static const char *const functions[] = {"ik_softmax", "ik_log_softmax", "ik_layer_norm",
                                            "ik_rms_norm"};
    for (int32_t k = 0; k < IK_COUNT(functions); k++)
        check_against_oracle(functions[k], exact_rows);
}
END_TEST

/* One row of offset + spread * u, for u uniform in [-1, 1]. */
static void check_row(const char *name, ik_dtype dtype, int64_t n, double offset, double spread,
                      double eps) {
    ik_case c = {.spec = {.op = ik_op_named(name, dtype)}, .reals = {eps}};
    if (strstr(name, "softmax"))
        ik_case_add_integer(&c, 0);
    const ik_shape shape = {1, {n}};
    ik_case_add(&c, IK_OUTPUT, dtype, &shape);
    ik_operand *x = ik_case_add(&c, IK_INPUT, dtype, &shape);
    x->values = ik_must_allocate(ik_operand_bytes(x));
    ik_rng rng = {n};
    for (int64_t i = 0; i < n; i++)
        ik_set_real(x->values, dtype, i, offset + spread * ik_rng_real(&rng, -1, 1));
    ik_outputs reference = ik_reference_outputs(&fixture, &c);
    ik_outputs expected = {.values = {ik_must_allocate(ik_operand_bytes(x))}};
    exact_rows(expected.values[0], &c, reference.values[0]);
    FOR_EACH_LEVEL(level) {
        for (int32_t turn = 0; turn < (n > 4096 ? 6 : 1); turn++) {
            const ik_run_config config = {.level = level,
                                          .threads = (int32_t[]){1, 2, 3}[turn / 2],
                                          .placement = turn % 2 ? IK_SCATTERED : IK_IN_PLACE,
                                          .seed = turn};
            ik_report report;
            EXPECT(ik_run_matches(&fixture, &c, &expected, config, NULL, &report), "%g + %g u: %s",
                   offset, spread, report.text);
        }
    }
    ik_outputs_free(&reference), ik_outputs_free(&expected);
    ik_case_free(&c);
}

static const char *const names[] = {"softmax", "log_softmax", "layer_norm", "rms_norm"};

START_TEST(large_offsets_and_magnitudes) {
    static const double f32_rows[][2] = {{0x1p24, 3}, {-1e6, 0.1}, {0, 3e38}, {3e38, 1e32},
                                         {3e38, 0},   {0, 1e-42},  {0, 60},   {1e-30, 1e-36}};
    static const double f64_rows[][2] = {{0x1p53, 3},      {-1e15, 0.3},    {0, 1.7e308},
                                         {1.7e308, 1e293}, {1.7e308, 0},    {0, 1e-320},
                                         {0, 400},         {1e-300, 1e-315}};
    for (int32_t op = 0; op < IK_COUNT(names); op++) {
        for (int32_t k = 0; k < 2 * IK_COUNT(f32_rows); k++) {
            const double eps = k % 2 ? 1e-5 : 0;
            check_row(names[op], IK_F32, 777, f32_rows[k / 2][0], f32_rows[k / 2][1], eps);
            check_row(names[op], IK_F64, 777, f64_rows[k / 2][0], f64_rows[k / 2][1], eps);
        }
    }
}
END_TEST

/* Longer than a tile, and long enough for threads to share each pass. */
START_TEST(long_rows) {
    for (int32_t op = 0; op < IK_COUNT(names); op++) {
        check_row(names[op], IK_F32, 70001, 1000, 9, 1e-5);
        check_row(names[op], IK_BF16, 66000, 0, 9, 1e-5);
        check_row(names[op], IK_F64, 50000, 1000, 9, 1e-5);
    }
}
END_TEST

void ADD_TESTS(TCase *tests) {
    tcase_add_test(tests, random_shapes_and_layouts);
    tcase_add_test(tests, large_offsets_and_magnitudes);
    tcase_add_test(tests, long_rows);
}
