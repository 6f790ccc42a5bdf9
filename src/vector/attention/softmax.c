/* The steps of attention that lie between its products. */
#include "core/kernels/attention.h"
#include "vector/exp_core.h"
#include "vector/matmul/lanes.h"
#include "vector/sleef_calls.h"
#include <math.h>

enum { LEAST_SCORE = NUMBER_BITS == 32 ? IK_LEAST_SCORE_F32 : IK_LEAST_SCORE_F64 };

#define HIDDEN splat(-INFINITY)

IK_INLINE vec get(const void *from) { return (vec)vec_load(from, VEC_BYTES); }
IK_INLINE void set(void *to, vec v) { vec_store(to, (vu8)v, VEC_BYTES); }

static ik_span read_mask(const ik_mask_block *shared, bool *is_clear) {
    const ik_mask_block block = *shared;
    ik_span seen = {block.keys, 0};
    int64_t clear_keys = 0;
    for (int64_t j = 0; j < block.keys; j += LANES) {
        const vec keys = LANE_NUMBERS(vec) + (number)j;
        vmask any_sees = {0}, all_zeros = ~any_sees;
        char *at = block.data + j * SIZE;
        for (int64_t i = 0; i < block.rows; i++, at += block.row_step) {
            /* A bound that is not exact lies far outside the block. */
            const vmask in_reach =
                (keys >= (number)(block.reach[i].first - block.first_key)) &
                (keys < (number)ik_min(block.reach[i].end - block.first_key, block.keys));
            const vec given = block.holds == IK_NO_MASK         ? splat(0)
                              : block.holds == IK_ADDITIVE_MASK ? get(at)
                                                                : only_where(get(at) == 0, HIDDEN);
            const vec bias = SELECT(in_reach, given, HIDDEN);
            set(at, bias);
            any_sees |= bias != HIDDEN;
            all_zeros &= bias == 0;
        }
        if (!ANY(any_sees))
            continue;
        const bool is_whole = !ANY(~all_zeros);
        for (int32_t lane = 0; lane < LANES; lane += is_whole ? LANES - 1 : 1) {
            seen.first = any_sees[lane] ? ik_min(seen.first, j + lane) : seen.first;
            seen.end = any_sees[lane] ? j + lane + 1 : seen.end;
            clear_keys += is_whole ? LANES / 2 : all_zeros[lane] != 0;
        }
    }
    *is_clear = clear_keys == seen.end - seen.first;
    return (ik_span){block.first_key + seen.first, block.first_key + seen.end};
}

IK_INLINE vec scaled(char *scores, vec factor, const char *bias, bool has_bias, int64_t lanes) {
    const vec added = has_bias ? get(bias) : splat(0);
    const vec score = has_bias ? SELECT(added == HIDDEN, added, fused(get(scores), factor, added))
                               : get(scores) * factor;
    vec_store(scores, (vu8)score, lanes * SIZE);
    return score;
}

/* A maximum passes over a NaN. */
IK_INLINE void scale_across_rows(ik_scores s, vec factor, const char *bias, int64_t bias_step,
                                 bool has_bias) {
    for (int64_t at = 0; at < s.rows * SIZE; at += VEC_BYTES) {
        vec peak = get((char *)s.peaks + at);
        for (int64_t j = 0; j < s.keys; j++)
            peak = TYPED(max)(scaled(s.data + j * s.step + at, factor, bias + j * bias_step + at,
                                     has_bias, LANES),
                              peak);
        set((char *)s.peaks + at, peak);
    }
}

IK_INLINE void scale_along_rows(ik_scores s, vec factor, const char *bias, int64_t bias_step,
                                bool has_bias) {
    for (int64_t i = 0; i < s.rows; i++) {
        number *peak = (number *)s.peaks + i;
        vec peaks = splat(*peak);
        char *row = s.data + i * s.step;
        const char *added = bias + i * bias_step;
        int64_t j = 0;
        for (; j + LANES <= s.keys; j += LANES)
            peaks = TYPED(max)(scaled(row + j * SIZE, factor, added + j * SIZE, has_bias, LANES),
                               peaks);
        const vec last = scaled(row + j * SIZE, factor, added + j * SIZE, has_bias, s.keys - j);
        peaks = TYPED(max)(SELECT(LANE_NUMBERS(vec) < (number)(s.keys - j), last, HIDDEN), peaks);
        for (int32_t lane = 0; lane < LANES; lane++)
            *peak = peaks[lane] > *peak ? peaks[lane] : *peak;
    }
}

static void scale(const ik_scores *s, double factor, const char *bias, int64_t bias_step) {
    const vec by = splat((number)factor);
    if (s->keys_in_lanes)
        bias ? scale_along_rows(*s, by, bias, bias_step, true)
             : scale_along_rows(*s, by, s->data, 0, false);
    else
        bias ? scale_across_rows(*s, by, bias, bias_step, true)
             : scale_across_rows(*s, by, s->data, 0, false);
}

/* What is subtracted from the scores. A row that sees nothing must not get -inf less -inf. */
IK_INLINE vec shift_for(vec peak) { return only_where(peak != HIDDEN, peak); }

/* exp_core, where its result is normal. Elsewhere the parts are garbage, which the mask drops. */
IK_INLINE vec weighed(char *scores, vec shift, int64_t lanes) {
    const vec below = get(scores) - shift;
    const exp_parts e = exp_split(below, NULL, 0);
    const vec weight = only_where(~(below < LEAST_SCORE), fused(e.power, e.excess, e.power));
    vec_store(scores, (vu8)weight, lanes * SIZE);
    return weight;
}

static void weigh_across_rows(ik_scores s) {
    for (int64_t at = 0; at < s.rows * SIZE; at += VEC_BYTES) {
        const vec shift = shift_for(get((char *)s.peaks + at));
        vec total = get((char *)s.totals + at);
        char *scores = s.data + at;
        IK_UNROLL_BY(4)
        for (int64_t j = 0; j < s.keys; j++, scores += s.step)
            total += weighed(scores, shift, LANES);
        set((char *)s.totals + at, total);
    }
}

/* A total is a chain, so its lanes cannot be keys. A few rows hide each other's latency. */
static void weigh_along_rows(ik_scores s) {
    number *totals = s.totals;
    for (int64_t i = 0; i < s.rows; i++) {
        const vec shift = shift_for(splat(((const number *)s.peaks)[i]));
        int64_t j = 0;
        for (; j + LANES <= s.keys; j += LANES)
            weighed(s.data + i * s.step + j * SIZE, shift, LANES);
        if (j < s.keys)
            weighed(s.data + i * s.step + j * SIZE, shift, s.keys - j);
    }
    for (int64_t first = 0; first < s.rows; first += IK_FEW_ROWS) {
        const number *rows[IK_FEW_ROWS];
        number sums[IK_FEW_ROWS];
        IK_UNROLL
        for (int32_t i = 0; i < IK_FEW_ROWS; i++) {
            rows[i] = (const number *)(s.data + ik_min(first + i, s.rows - 1) * s.step);
            sums[i] = totals[first + i];
        }
        for (int64_t j = 0; j < s.keys; j++) {
            IK_UNROLL
            for (int32_t i = 0; i < IK_FEW_ROWS; i++)
                sums[i] += rows[i][j];
        }
        IK_UNROLL
        for (int32_t i = 0; i < IK_FEW_ROWS; i++)
            totals[first + i] = sums[i];
    }
}

static void weigh(const ik_scores *s) {
    (s->keys_in_lanes ? weigh_along_rows : weigh_across_rows)(*s);
}

static void finish(const ik_scores *s, const ik_strided *sums, int64_t width) {
    number *totals = s->totals, *peaks = s->peaks;
    for (int64_t i = 0; i < s->rows; i++) {
        number *row = (number *)ik_address(*sums, i, 0);
        for (int64_t d = 0; totals[i] != 0 && d < width; d += LANES)
            store(row + d, load(row + d, ik_min(width - d, LANES)) / totals[i],
                  ik_min(width - d, LANES));
    }
    for (int64_t i = 0; i < s->rows; i += LANES)
        store(peaks + i, get(peaks + i) + SLEEF(log, u10)(get(totals + i)), LANES);
}

static void extend_means(const ik_scores *shared, const ik_score_grads *grads) {
    const ik_scores s = *shared;
    for (int64_t at = 0; at < s.rows * SIZE; at += VEC_BYTES) {
        vec mean = get((char *)grads->means + at);
        for (int64_t j = 0; j < s.keys; j++) {
            const vec weight = get(s.data + j * s.step + at);
            mean = fused(weight, only_where(weight != 0, get(grads->data + j * s.step + at)), mean);
        }
        set((char *)grads->means + at, mean);
    }
}

static void find_grads(const ik_scores *shared, const ik_score_grads *shared_grads) {
    const ik_scores s = *shared;
    const ik_score_grads grads = *shared_grads;
    for (int64_t first = 0; first < s.rows * SIZE; first += VEC_BYTES) {
        const vec total = get((char *)s.totals + first), reciprocal = 1 / total;
        const vec mean = get((char *)grads.means + first) / total;
        for (int64_t j = 0, at = first; j < s.keys; j++, at += s.step) {
            const vec weight = get(s.data + at), probability = weight * reciprocal;
            vec grad = probability * (get(grads.data + at) - mean) * (number)grads.scale;
            if (grads.tanh)
                grad *= fused(-get(grads.tanh + at), get(grads.tanh + at), splat(1));
            set(s.data + at, only_where(weight != 0, probability));
            set(grads.data + at, only_where(weight != 0, grad));
        }
    }
}

static void multiply_sparse(const ik_product *p) {
    for (int64_t i = 0; i < p->m; i++) {
        char *sums = ik_address(p->sums, i, 0);
        for (int64_t t = 0; t < p->k; t++) {
            const number factor = *(const number *)ik_address(p->a, i, t);
            const char *b = ik_address(p->b, t, 0);
            for (int64_t j = 0; factor != 0 && j < p->n; j += LANES) {
                const int64_t lanes = ik_min(p->n - j, LANES);
                deliver(sums + j * SIZE,
                        fused(splat(factor), load_sums(b + j * SIZE, lanes),
                              load_sums(sums + j * SIZE, lanes)),
                        lanes, false);
            }
        }
    }
}

static bool settle(void *sums, int64_t count) {
    vmask has_nan = {0};
    for (int64_t i = 0; i < count; i += LANES) {
        const int64_t lanes = ik_min(count - i, LANES);
        const vec sum = load((number *)sums + i, lanes);
        has_nan |= TYPED(is_nan)(sum);
        store((number *)sums + i, sum + 0, lanes);
    }
    return ANY(has_nan);
}

void INSTALL_KERNELS(ik_attention_kernels *table) {
    static const ik_softmax_steps steps = {.read_mask = read_mask,
                                           .scale = scale,
                                           .weigh = weigh,
                                           .finish = finish,
                                           .extend_means = extend_means,
                                           .find_grads = find_grads,
                                           .multiply_sparse = multiply_sparse,
                                           .settle = settle};
    table->steps[DTYPE] = &steps;
}
