/* Maxima of one row of floats, and sums of terms computed from it, in the order of
 * core/kernels/reduce.h. */
#ifndef IK_VECTOR_REDUCE_TERM_SUM_H
#define IK_VECTOR_REDUCE_TERM_SUM_H

#include "vector/exp_core.h"
#include "vector/f64_lanes.h"

typedef number partial;
typedef vec vpartial;
#include "vector/reduce/fold.h"

enum { SUM_VECTORS = IK_SUM_LANES / LANES64 };

/* Each sum plus its term, for terms [i, i + n). Lanes beyond n may hold anything. */
typedef wide add_terms_fn(wide sums, const void *terms, int64_t i, int64_t n);

/* Turning the lanes round brings the next sums to the front with no indexing. It changes no result:
 * halving still pairs each lane with the one opposite. */
IK_INLINE void replace_and_turn(wide sums[SUM_VECTORS / HALVES], wide first) {
    IK_UNROLL
    for (int32_t k = 1; k < SUM_VECTORS / HALVES; k++)
        sums[k - 1] = sums[k];
    sums[SUM_VECTORS / HALVES - 1] = first;
}

IK_INLINE double halve_sums(const wide *sums) {
    vf64 lanes[SUM_VECTORS];
    IK_UNROLL
    for (int32_t k = 0; k < SUM_VECTORS; k++)
        lanes[k] = sums[k / HALVES].half[k % HALVES];
    IK_UNROLL
    for (int32_t level = __builtin_ctz(SUM_VECTORS) - 1; level >= 0; level--) {
        IK_UNROLL
        for (int32_t k = 0; k < 1 << level; k++)
            lanes[k] += lanes[k + (1 << level)];
    }
    IK_UNROLL
    for (int32_t level = __builtin_ctz(LANES64) - 1; level >= 0; level--)
        lanes[0] += (vf64)second_part((vu8)lanes[0], 8 << level);
    return lanes[0][0];
}

IK_INLINE double term_sum(add_terms_fn *add_terms, const void *terms, int64_t n) {
    wide sums[SUM_VECTORS / HALVES];
    IK_UNROLL
    for (int32_t k = 0; k < SUM_VECTORS / HALVES; k++)
        sums[k] = (wide){0};
    int64_t i = 0;
    for (; i + IK_SUM_LANES <= n; i += IK_SUM_LANES) {
        IK_UNROLL
        for (int32_t k = 0; k < SUM_VECTORS / HALVES; k++)
            sums[k] = add_terms(sums[k], terms, i + k * LANES, LANES);
    }
    for (; i + LANES <= n; i += LANES)
        replace_and_turn(sums, add_terms(sums[0], terms, i, LANES));
    if (i < n) {
        const wide more = add_terms(sums[0], terms, i, n - i);
        IK_UNROLL
        for (int32_t h = 0; h < HALVES; h++) {
            const int64_t used = ik_max(ik_min(n - i - h * LANES64, LANES64), 0);
            sums[0].half[h] = SELECT(leading_bytes(8 * used), more.half[h], sums[0].half[h]);
        }
    }
    return halve_sums(sums);
}

IK_INLINE vec greater(vec a, vec b) { return TYPED(max)(a, b); }

/* Unspecified if there is a NaN. */
IK_INLINE number peak_of(vec read(const element *, int64_t), const element *x, int64_t n) {
    return fold_row((folder){read, greater, splat(-__builtin_inff()), 4}, x, n);
}

typedef struct shifted_row {
    const element *x;
    vec shift;
} shifted_row;

/* 2^EXP_HEADROOM exp(x - shift), which stays a normal number. */
IK_INLINE vec raised_exp(vec x, vec shift) {
    return exp_raised(TYPED(max)(splat(EXP_LEAST), x - shift), NULL);
}

IK_INLINE wide add_raised_exps(wide sums, const void *terms, int64_t i, int64_t n) {
    const shifted_row *row = terms;
    return add_wide(sums, widened(raised_exp(load(row->x + i, n), row->shift)));
}

IK_INLINE double exp_sum(const element *x, int64_t n, number shift) {
    return term_sum(add_raised_exps, &(shifted_row){x, splat(shift)}, n) * EXP_LOWER;
}

#endif
