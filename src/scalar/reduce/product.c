/* Products. Floats multiply in index order; integers, which wrap, in any. */
#include "scalar/reduce/fold.h"

#if IS_COMPLEX
static void multiply_block(const ik_fold *fold) {
    element *products = fold->partials;
    for (int64_t j = 0; j < fold->outputs; j++) {
        element product = products[j];
        for (int64_t i = 0; i < fold->n; i++) {
            const element x = *element_at(fold, j, i);
            product = fold->first + i == 0 ? x : complex_product(product, x);
        }
        products[j] = (element){canonical(product.re), canonical(product.im)};
    }
}
#elif IS_FLOAT
static void multiply_block(const ik_fold *fold) {
    double *products = fold->partials;
    for (int64_t j = 0; j < fold->outputs; j++) {
        double product = fold->first == 0 ? 1 : products[j];
        for (int64_t i = 0; i < fold->n; i++)
            product *= number_at(fold, j, i);
        products[j] = canonical_f64(product);
    }
}
#else
static void multiply_block(const ik_fold *fold) {
    element *products = fold->partials;
    for (int64_t j = 0; j < fold->outputs; j++) {
        products[j] = 1;
        for (int64_t i = 0; i < fold->n; i++)
            products[j] *= number_at(fold, j, i);
    }
}

static void merge(const ik_fold *fold) {
    element *products = fold->partials;
    for (int64_t j = 0; j < fold->outputs; j++)
        products[j] *= ((const element *)fold->x)[j];
}
#endif

void INSTALL_KERNELS(ik_reduce_kernels *table) {
#if IS_FLOAT || IS_COMPLEX
    table->fold[IK_FOLD_PRODUCT][DTYPE] = (ik_reducer){.columns = multiply_block};
#else
    table->fold[IK_FOLD_PRODUCT][DTYPE] = (ik_reducer){multiply_block, multiply_block, merge};
#endif
}
