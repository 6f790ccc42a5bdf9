/* logsumexp. Each block is summed below its own maximum, and rescaled when blocks merge. */
#include "scalar/reduce/exp_sum.h"
#include "scalar/reduce/fold.h"
#include "scalar/sleef_calls.h"

static void sum_block(const ik_fold *fold) {
    ik_exp_sum *sums = fold->partials;
    for (int64_t j = 0; j < fold->outputs; j++) {
        const number *x = element_at(fold, j, 0);
        number peak = x[0];
        for (int64_t i = 1; i < fold->n; i++)
            peak = extreme(peak, x[i], (ik_ranking){.greatest = true});
        sums[j] = (ik_exp_sum){peak, isfinite(peak) ? exp_sum(x, fold->n, peak) : 1};
    }
}

static double rescaled(ik_exp_sum part, double shift) {
    return part.shift == shift ? part.sum : part.sum * SLEEF_FOR(f64, exp, u10)(part.shift - shift);
}

static void merge(const ik_fold *fold) {
    ik_exp_sum *sums = fold->partials;
    const ik_exp_sum *later = (const ik_exp_sum *)fold->x;
    for (int64_t j = 0; j < fold->outputs; j++) {
        const double shift = sums[j].shift > later[j].shift ? sums[j].shift : later[j].shift;
        sums[j] = (ik_exp_sum){shift, rescaled(sums[j], shift) + rescaled(later[j], shift)};
    }
}

static void take_logarithms(const ik_fold *fold) {
    const ik_exp_sum *sums = fold->partials;
    double *results = fold->partials;
    for (int64_t j = 0; j < fold->outputs; j++)
        results[j] = canonical_f64(sums[j].shift + SLEEF_FOR(f64, log, u10)(sums[j].sum));
}

void INSTALL_KERNELS(ik_reduce_kernels *table) {
    table->fold[IK_FOLD_LOGSUMEXP][DTYPE] = (ik_reducer){sum_block, NULL, merge, take_logarithms};
}
