/* Attention and its gradients against long double, within the bounds of docs/ops/attention.md. */
#include "cases/generators/attention.h"
#include "core/kernels/attention.h"
#include "support/estimate.h"

typedef long double real;

typedef struct problem {
    const ik_case *c;
    const ik_operand *q, *k, *v, *mask, *out_grad;
    int64_t heads, group, queries, keys, depth, width;
    real scale, soft_cap, unit;
    real worst_row; /* the largest relative bound of any row */
    estimate *results[3];
} problem;

static int64_t extent(const ik_operand *x, int32_t back) {
    return x->shape.extents[x->shape.ndim - back];
}

static real bias_of(const problem *p, int64_t row, int64_t key) {
    const int64_t query = row % p->queries, window = p->c->integers[0];
    const int64_t position =
        p->c->flags & IK_ATTENTION_BOTTOM_RIGHT ? query + p->keys - p->queries : query;
    if ((p->c->flags & IK_ATTENTION_CAUSAL && key > position) ||
        (window && llabs(key - position) >= window))
        return -INFINITY;
    if (!p->mask)
        return 0;
    ik_shape scores = p->q->shape;
    scores.extents[scores.ndim - 1] = p->keys;
    const real entry =
        element_of(p->mask, broadcast_element(&p->mask->shape, &scores, row * p->keys + key));
    return p->mask->dtype != IK_BOOL ? entry : entry != 0 ? 0 : -INFINITY;
}

static estimate dot(const ik_operand *a, int64_t i, const ik_operand *b, int64_t j,
                    int64_t length) {
    estimate sum = {0};
    for (int64_t d = 0; d < length; d++)
        add_term(&sum, element_of(a, i * length + d) * element_of(b, j * length + d));
    return sum;
}

static void add_row(estimate *to, estimate factor, const ik_operand *x, int64_t row,
                    int64_t length) {
    for (int64_t d = 0; d < length; d++) {
        to[d].value += factor.value * element_of(x, row * length + d);
        to[d].size += factor.size * fabsl(element_of(x, row * length + d));
    }
}

static void differentiate(problem *p, int64_t row, int64_t first, const real *weights,
                          const real *slopes) {
    real mean = 0, largest = 0;
    for (int64_t j = 0; j < p->keys; j++) {
        const estimate grad = dot(p->out_grad, row, p->v, first + j, p->width);
        mean += weights[j] * grad.value;
        largest = weights[j] > 0 ? fmaxl(largest, grad.size) : largest;
    }
    for (int64_t j = 0; j < p->keys; j++) {
        const real change = dot(p->out_grad, row, p->v, first + j, p->width).value - mean;
        const estimate grad = {weights[j] * change * p->scale * slopes[j],
                               2 * weights[j] * largest * fabsl(p->scale)};
        add_row(p->results[0] + row * p->depth, grad, p->k, first + j, p->depth);
        add_row(p->results[1] + (first + j) * p->depth, grad, p->q, row, p->depth);
        add_row(p->results[2] + (first + j) * p->width, (estimate){weights[j], weights[j]},
                p->out_grad, row, p->width);
    }
}

static void solve_row(problem *p, int64_t row, real *weights, real *slopes) {
    const int64_t first = row / p->queries / p->group * p->keys;
    real peak = -INFINITY, total = 0, largest = 0, seen = 0;
    for (int64_t j = 0; j < p->keys; j++) {
        const estimate product = dot(p->q, row, p->k, first + j, p->depth);
        const real bias = bias_of(p, row, j),
                   tanh = p->soft_cap != 0 ? tanhl(p->scale * product.value / p->soft_cap) : 0;
        weights[j] = (p->soft_cap != 0 ? p->soft_cap * tanh : p->scale * product.value) + bias;
        slopes[j] = 1 - tanh * tanh;
        peak = fmaxl(peak, weights[j]);
        seen += isfinite(bias) != 0;
        largest =
            isfinite(bias) ? fmaxl(largest, fabsl(p->scale) * product.size + fabsl(bias)) : largest;
    }
    for (int64_t j = 0; j < p->keys; j++)
        total += weights[j] = isinf(weights[j]) ? 0 : expl(weights[j] - peak);
    for (int64_t j = 0; seen > 0 && j < p->keys; j++)
        weights[j] /= total;
    p->worst_row =
        fmaxl(p->worst_row, p->unit * (2 * seen + 4 * (real)(p->depth + 8) * largest + 16));
    if (p->out_grad) {
        differentiate(p, row, first, weights, slopes);
        return;
    }
    for (int64_t j = 0; j < p->keys; j++)
        add_row(p->results[0] + row * p->width, (estimate){weights[j], weights[j]}, p->v, first + j,
                p->width);
    if (p->results[1])
        p->results[1][row] = (estimate){peak + logl(total), 1};
}

static void solve(problem *p, const ik_case *c) {
    const ik_operand *q = &c->operands[ik_case_q(c)];
    *p = (problem){c,
                   q,
                   q + 1,
                   q + 2,
                   q + 3 < c->operands + c->count ? q + 3 : NULL,
                   c->spec.op.id == IK_OP_ATTENTION_BACKWARD ? q - 1 : NULL,
                   .heads = extent(q, 3),
                   .group = extent(q, 3) / ik_max(extent(q + 1, 3), 1),
                   .queries = extent(q, 2),
                   .keys = extent(q + 1, 2),
                   .depth = extent(q, 1),
                   .width = extent(q + 2, 1),
                   .soft_cap = c->reals[1],
                   .unit = q->dtype == IK_F64 ? 0x1p-53L : 0x1p-24L};
    p->scale = c->reals[0] != 0 ? c->reals[0] : 1 / sqrtl((real)ik_max(p->depth, 1));
    for (int32_t r = 0; r < 3 && c->operands[r].role == IK_OUTPUT; r++)
        p->results[r] = new_estimates(ik_shape_count(&c->operands[r].shape));
    ik_shape rows = q->shape;
    rows.ndim--;
    real *weights = ik_must_allocate(2 * p->keys * (int64_t)sizeof *weights);
    for (int64_t row = 0; row < ik_shape_count(&rows); row++)
        solve_row(p, row, weights, weights + p->keys);
    free(weights);
}

/* `most`, if not 0, is a bound that is tighter than the worst case. */
static void check(const ik_case *c, real most) {
    problem p;
    solve(&p, c);
    real bound = p.out_grad ? 4 * p.worst_row + p.unit * (real)(p.group * p.queries + 4 * p.width)
                            : p.worst_row;
    bound = most != 0 ? fminl(bound, most) : bound;
    ik_outputs actual = ik_fixture_run(&fixture, context_for(IK_NO_LEVEL, 2), c, IK_SCATTERED,
                                       c->spec.seed),
               expected = {0};
    EXPECT_OK(actual.status);
    for (int32_t r = 0; r < 3 && p.results[r]; r++) {
        const ik_operand *result = &c->operands[r];
        expected.values[r] = ik_must_allocate(ik_operand_bytes(result));
        for (int64_t i = 0; i < ik_shape_count(&result->shape); i++)
            allow(expected.values[r], actual.values[r], result->dtype, i, p.results[r][i].value,
                  bound * p.results[r][i].size + 1e-28L);
        free(p.results[r]);
    }
    expect_same_outputs(c, &expected, &actual, "against the oracle");
    expect_on_every_level(c, &expected, c->spec.seed);
    ik_outputs_free(&expected);
}

START_TEST(random_cases) {
    static const int64_t sizes[] = {5, 40, 300, 70, 1500, 20, 150, 900, 9000};
    uint64_t seed = 0;
    FOR_EACH_OP(op) {
        for (int64_t i = 0; op.family == &ik_attention_family && i < repeats(36); i++) {
            ik_case c;
            ik_case_make(&c, &(ik_case_spec){.op = op,
                                             .irregular = i > 0,
                                             .size = sizes[i % IK_COUNT(sizes)],
                                             .seed = seed++});
            check(&c, 0);
            ik_case_free(&c);
        }
    }
}
END_TEST

/* Values of one sign, so that the sums grow and no error cancels. */
START_TEST(a_long_chain) {
    enum { KEYS = 131072, SIZE = 4 };
    ik_case c = {.spec = {.op = ik_op_named("attention", IK_F32)}, .integer_count = 1};
    ik_rng rng = {1};
    ik_case_add(&c, IK_OUTPUT, IK_F32, &(ik_shape){3, {1, 2, SIZE}});
    for (int32_t i = 0; i < 3; i++) {
        ik_operand *x = ik_case_add(&c, IK_INPUT, IK_F32, &(ik_shape){3, {1, i ? KEYS : 2, SIZE}});
        x->low = i < 2 ? -1 : 0;
        x->high = 1;
        ik_fill_operand(x, &c.spec, i, &rng);
    }
    check(&c, 5e-5L);
    ik_case_free(&c);
}
END_TEST

void ADD_TESTS(TCase *tests) {
    tcase_add_test(tests, random_cases);
    tcase_add_test(tests, a_long_chain);
}
