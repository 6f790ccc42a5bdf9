/* From logits to the whole-number weights of a categorical draw. */
#include "core/kernels/random.h"
#include "vector/reduce/term_sum.h"

static double peak(const void *logits, int64_t n) { return peak_of(load, logits, n); }

typedef struct tally {
    vu64 sum;
    vmask nans;
} tally;

/* The last place of a double in [1, 2] is 2^-52, so adding 1 rounds a ratio to its weight. */
IK_INLINE void weigh_vector(tally *t, uint64_t *weights, const number *logits, int64_t n,
                            vec most) {
    const vec x = load(logits, n);
    const vec ratios = SELECT(x == most, splat(1 / EXP_LOWER), raised_exp(x, most));
    const wide raised = widened(
        n < LANES ? (vec)((vu8)ratios & leading_bytes(n * (int64_t)sizeof(number))) : ratios);
    const vf64 one = SPLAT(vf64, 1.0);
    t->nans |= TYPED(is_nan)(x);
    IK_UNROLL
    for (int32_t h = 0; h < HALVES; h++) {
        const vu64 w =
            (vu64)vf64_fma(raised.half[h], SPLAT(vf64, (double)EXP_LOWER), one) - (vu64)one;
        vec_store(weights + h * LANES64, (vu8)w, VEC_BYTES);
        t->sum += w;
    }
}

static uint64_t weigh(uint64_t *weights, const void *logits, int64_t n, double most) {
    const number *x = logits;
    tally t = {{0}, {0}};
    int64_t i = 0;
    for (; i + LANES <= n; i += LANES)
        weigh_vector(&t, weights + i, x + i, LANES, splat((number)most));
    if (i < n)
        weigh_vector(&t, weights + i, x + i, n - i, splat((number)most));
    uint64_t sum = 0;
    for (int32_t lane = 0; lane < LANES64; lane++)
        sum += t.sum[lane];
    return ANY(t.nans) ? IK_NAN_WEIGHT : sum;
}

void INSTALL_KERNELS(ik_random_kernels *table) {
    table->peak[DTYPE] = peak;
    table->weigh[DTYPE] = weigh;
}
