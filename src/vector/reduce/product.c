/* Products. Floats multiply in index order, so their vectors span outputs; integers wrap, and
 * multiply in any order. */
#include "vector/typed.h"

#if IS_COMPLEX
#include "core/kernels/reduce.h"
#include "vector/pairs.h"

IK_INLINE void multiply_strip(const ik_fold *fold, int64_t j, int64_t n) {
    element *products = (element *)fold->partials + j;
    const char *x = fold->x + j * (int64_t)sizeof(element);
    /* Starting from 1 would turn an infinite first element's other part into NaN. */
    const bool starts = fold->first == 0;
    vec product = load(starts ? (const element *)x : products, n);
    for (int64_t i = starts; i < fold->n; i++)
        product = complex_product(product, load((const element *)(x + i * fold->step), n));
    store(products, product, n);
}

static void multiply_columns(const ik_fold *fold) {
    int64_t j = 0;
    for (; j + LANES <= fold->outputs; j += LANES)
        multiply_strip(fold, j, LANES);
    if (j < fold->outputs)
        multiply_strip(fold, j, fold->outputs - j);
}

static const ik_reducer reducer = {.columns = multiply_columns};

#elif IS_FLOAT
#include "vector/f64_lanes.h"

typedef double partial;
typedef vf64 vpartial;
#include "vector/reduce/fold.h"

IK_INLINE vf64 multiply(vf64 a, vf64 b) { return a * b; }

static void multiply_columns(const ik_fold *fold) {
    fold_in_order((folder){load_as_f64, multiply, SPLAT(vf64, 1.0)}, fold, fold->first > 0);
}

static void make_canonical(const ik_fold *fold) {
    double *products = fold->partials;
    for (int64_t j = 0; j < fold->outputs; j += WIDTH) {
        const int64_t n = ik_min(WIDTH, fold->outputs - j);
        store_partials(products + j, vf64_canonical(load_partials(products + j, n)), n);
    }
}

static const ik_reducer reducer = {.columns = multiply_columns, .finish = make_canonical};

#else
typedef element partial;
typedef vec vpartial;
#include "vector/reduce/fold.h"

IK_INLINE vec multiply(vec a, vec b) { return a * b; }
IK_INLINE folder multiplying(void) { return (folder){load, multiply, splat(1), 4}; }

static void multiply_rows(const ik_fold *fold) { fold_rows(multiplying(), fold); }
static void merge(const ik_fold *fold) { fold_merge(multiplying(), fold); }
static void in_order(const ik_fold *fold, bool resume) {
    fold_in_order(multiplying(), fold, resume);
}
static void multiply_columns(const ik_fold *fold) { fold_in_any_order(fold, in_order, merge); }

static const ik_reducer reducer = {multiply_rows, multiply_columns, merge};
#endif

void INSTALL_KERNELS(ik_reduce_kernels *table) { table->fold[IK_FOLD_PRODUCT][DTYPE] = reducer; }
