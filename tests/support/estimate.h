/* Sums that an oracle adds up in long double. */
#ifndef IK_TESTS_ESTIMATE_H
#define IK_TESTS_ESTIMATE_H

#include "support/naive.h"

/* An exact result, and the size of what went into it, to which its error is in proportion. */
typedef struct estimate {
    long double value, size;
} estimate;

static inline void add_term(estimate *sum, long double term) {
    sum->value += term;
    sum->size += fabsl(term);
}

static inline estimate *new_estimates(int64_t count) {
    return memset(ik_must_allocate(count * (int64_t)sizeof(estimate)), 0, count * sizeof(estimate));
}

static inline long double element_of(const ik_operand *operand, int64_t i) {
    return ik_get_real(operand->values, operand->dtype, i);
}

#endif
