/* Sums and means of floats. */
#include "scalar/reduce/fold.h"
#include "scalar/reduce/ordered_sum.h"

static double add_element(double sum, const void *fold, int64_t i) {
    return sum + number_at(fold, 0, i);
}

static void sum_block(const ik_fold *fold) {
    double *sums = fold->partials;
    for (int64_t j = 0; j < fold->outputs; j++) {
        const ik_fold one = {.x = fold->x + j * fold->output_step, .step = fold->step};
        sums[j] = ordered_sum(add_element, &one, fold->n);
    }
}

static void merge(const ik_fold *fold) {
    double *sums = fold->partials;
    const double *later = (const double *)fold->x;
    for (int64_t j = 0; j < fold->outputs; j++)
        sums[j] += later[j];
}

static void divide(const ik_fold *fold) {
    double *sums = fold->partials;
    for (int64_t j = 0; j < fold->outputs; j++)
        sums[j] = canonical_f64(sums[j] / (double)fold->n);
}

void INSTALL_KERNELS(ik_reduce_kernels *table) {
    table->fold[IK_FOLD_SUM][DTYPE] = (ik_reducer){sum_block, sum_block, merge, divide};
}
