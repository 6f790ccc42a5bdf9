/* The definition of attention and of its gradients. Every sum over keys or rows is one ascending
 * chain, to which a factor of zero adds nothing, whatever it multiplies. */
#include "core/kernels/attention.h"
#include "scalar/exp_core.h"
#include "scalar/matmul/sums.h"
#include "scalar/sleef_calls.h"

enum { LEAST_SCORE = NUMBER_BITS == 32 ? IK_LEAST_SCORE_F32 : IK_LEAST_SCORE_F64 };

static ik_strided row_of(ik_strided stack, const ik_attention_row *row) {
    return ik_box_at(stack, 0, row->head, row->query, 0);
}

static number bias_of(const ik_head_group *g, const ik_attention_row *row, int64_t key) {
    const ik_span reach = ik_keys_in_reach(g, row->query);
    if (key < reach.first || key >= reach.end)
        return -INFINITY;
    if (!g->mask.data)
        return 0;
    const char *entry = ik_address(row_of(g->mask, row), 0, key);
    return g->mask.dtype != IK_BOOL ? get(g->mask.dtype, entry) : *entry ? 0 : -INFINITY;
}

/* The row of `left` times that of `right` for the key, in the order of matmul. */
static number dot_with_key(ik_strided left, const ik_attention_row *row, ik_strided right,
                           int64_t key, int64_t length) {
    left = row_of(left, row);
    right = ik_transposed(right);
    return dot(&left, &right, 0, key, length);
}

static number capped(const ik_head_group *g, const ik_attention_row *row, int64_t key) {
    number x = dot_with_key(g->q, row, g->k, key, g->depth) * (number)(g->scale / g->soft_cap);
    g->tanh(&(ik_run){.n = 1, .out = &x, .in = {&x}});
    return x;
}

static number score_of(const ik_head_group *g, const ik_attention_row *row, int64_t key) {
    const number bias = bias_of(g, row, key);
    if (bias == -INFINITY)
        return bias;
    return g->soft_cap != 0
               ? fused(capped(g, row, key), (number)g->soft_cap, bias)
               : fused(dot_with_key(g->q, row, g->k, key, g->depth), (number)g->scale, bias);
}

/* Fills row->weights, and returns their total. */
static number weigh(const ik_head_group *g, const ik_attention_row *row, number *peak) {
    number *weights = row->weights, total = 0;
    *peak = -INFINITY;
    for (int64_t j = 0; j < g->keys; j++) {
        weights[j] = score_of(g, row, j);
        *peak = weights[j] > *peak ? weights[j] : *peak;
    }
    for (int64_t j = 0; j < g->keys; j++) {
        const number below = weights[j] - (*peak == -INFINITY ? 0 : *peak);
        weights[j] = below < LEAST_SCORE ? 0 : exp_core(below);
        total += weights[j];
    }
    return total;
}

/* chains += factor * the first row of x. */
static void extend(number *chains, number factor, ik_strided x, int64_t length) {
    for (int64_t d = 0; factor != 0 && d < length; d++)
        chains[d] = canonical(fused(factor, get(x.dtype, ik_address(x, 0, d)), chains[d]) + 0);
}

static void attend(const ik_head_group *g, const ik_attention_row *row) {
    number peak, *out = row->result;
    const number total = weigh(g, row, &peak), *weights = row->weights;
    memset(out, 0, g->width * sizeof *out);
    for (int64_t j = 0; j < g->keys; j++)
        extend(out, weights[j], ik_at(g->v, j, 0), g->width);
    for (int64_t d = 0; total != 0 && d < g->width; d++)
        out[d] = canonical(out[d] / total);
    *(number *)row->logsumexp = canonical(peak + SLEEF(log, u10)(total));
}

static void differentiate(const ik_head_group *g, const ik_attention_row *row) {
    number peak, mean = 0, *q_grad = row->result, *weights = row->weights,
                 *grads = weights + g->keys;
    const number total = weigh(g, row, &peak);
    for (int64_t j = 0; j < g->keys; j++) {
        grads[j] = weights[j] != 0 ? dot_with_key(g->out_grad, row, g->v, j, g->width) : 0;
        mean = fused(weights[j], grads[j], mean);
    }
    memset(q_grad, 0, g->depth * sizeof *q_grad);
    for (int64_t j = 0; j < g->keys; j++) {
        if (weights[j] == 0)
            continue;
        const number probability = weights[j] * (1 / total);
        number grad = probability * (grads[j] - mean / total) * (number)g->scale;
        if (g->soft_cap != 0) {
            const number tanh = capped(g, row, j);
            grad *= fused(-tanh, tanh, 1);
        }
        extend(q_grad, grad, ik_at(g->k, j, 0), g->depth);
        extend((number *)row->k_grad + j * g->depth, grad, row_of(g->q, row), g->depth);
        extend((number *)row->v_grad + j * g->width, probability, row_of(g->out_grad, row),
               g->width);
    }
}

void INSTALL_KERNELS(ik_attention_kernels *table) {
    static const ik_softmax_steps steps = {.attend = attend, .differentiate = differentiate};
    table->steps[DTYPE] = &steps;
}
