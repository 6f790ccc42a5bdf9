/* Sums of integers, which wrap, and means, which are exact. */
#include "scalar/reduce/fold.h"

static ik_i128 total(const ik_fold *fold, int64_t output) {
    ik_i128 sum = 0;
    for (int64_t i = 0; i < fold->n; i++)
        sum += number_at(fold, output, i);
    return sum;
}

static void wrapping_sum(const ik_fold *fold) {
    uint64_t *sums = fold->partials;
    for (int64_t j = 0; j < fold->outputs; j++)
        sums[j] = (uint64_t)total(fold, j);
}

static void wrapping_merge(const ik_fold *fold) {
    uint64_t *sums = fold->partials;
    for (int64_t j = 0; j < fold->outputs; j++)
        sums[j] += ((const uint64_t *)fold->x)[j];
}

static void exact_sum(const ik_fold *fold) {
    ik_i128 *sums = fold->partials;
    for (int64_t j = 0; j < fold->outputs; j++)
        sums[j] = total(fold, j);
}

static void exact_merge(const ik_fold *fold) {
    ik_i128 *sums = fold->partials;
    for (int64_t j = 0; j < fold->outputs; j++)
        sums[j] += ((const ik_i128 *)fold->x)[j];
}

static void divide(const ik_fold *fold) {
    const ik_i128 *sums = fold->partials;
    uint64_t *means = fold->partials;
    for (int64_t j = 0; j < fold->outputs; j++)
        means[j] = (uint64_t)(sums[j] / fold->n);
}

void INSTALL_KERNELS(ik_reduce_kernels *table) {
    table->fold[IK_FOLD_SUM][DTYPE] = (ik_reducer){wrapping_sum, wrapping_sum, wrapping_merge};
    table->fold[IK_FOLD_EXACT_SUM][DTYPE] = (ik_reducer){exact_sum, exact_sum, exact_merge, divide};
}
