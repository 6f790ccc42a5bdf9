/* Sums and means of floats, and of each part of complex numbers. */
#include "scalar/reduce/fold.h"
#include "scalar/reduce/ordered_sum.h"

enum { PARTS = 1 + IS_COMPLEX };

static double add_element(double sum, const void *fold, int64_t i) {
#if IS_COMPLEX
    return sum + *(const number *)element_at(fold, 0, i);
#else
    return sum + number_at(fold, 0, i);
#endif
}

static void sum_block(const ik_fold *fold) {
    double *sums = fold->partials;
    for (int64_t j = 0; j < fold->outputs * PARTS; j++) {
        const char *x = fold->x + j / PARTS * fold->output_step + j % PARTS * sizeof(number);
        sums[j] = ordered_sum(add_element, &(ik_fold){.x = x, .step = fold->step}, fold->n);
    }
}

static void merge(const ik_fold *fold) {
    double *sums = fold->partials;
    const double *later = (const double *)fold->x;
    for (int64_t j = 0; j < fold->outputs * PARTS; j++)
        sums[j] += later[j];
}

static void divide(const ik_fold *fold) {
    double *sums = fold->partials;
    for (int64_t j = 0; j < fold->outputs * PARTS; j++)
        sums[j] = canonical_f64(sums[j] / (double)fold->n);
}

void INSTALL_KERNELS(ik_reduce_kernels *table) {
    table->fold[IK_FOLD_SUM][DTYPE] = (ik_reducer){sum_block, sum_block, merge, divide};
}
