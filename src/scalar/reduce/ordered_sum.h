/* The order of every float sum within a block, as core/kernels/reduce.h states it. */
#ifndef IK_SCALAR_REDUCE_ORDERED_SUM_H
#define IK_SCALAR_REDUCE_ORDERED_SUM_H

#include "core/kernels/reduce.h"

/* Returns `sum` plus term i. */
typedef double add_term_fn(double sum, const void *terms, int64_t i);

IK_INLINE double ordered_sum(add_term_fn *add_term, const void *terms, int64_t n) {
    double lanes[IK_SUM_LANES] = {0};
    for (int64_t i = 0; i < n; i++)
        lanes[i % IK_SUM_LANES] = add_term(lanes[i % IK_SUM_LANES], terms, i);
    for (int32_t half = IK_SUM_LANES / 2; half > 0; half /= 2)
        for (int32_t j = 0; j < half; j++)
            lanes[j] += lanes[j + half];
    return lanes[0];
}

#endif
