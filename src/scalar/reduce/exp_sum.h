/* Sums of exponentials, which are taken below the largest element so that none overflows. */
#ifndef IK_SCALAR_REDUCE_EXP_SUM_H
#define IK_SCALAR_REDUCE_EXP_SUM_H

#include "scalar/exp_core.h"
#include "scalar/reduce/ordered_sum.h"

/* 2^EXP_HEADROOM exp(x - shift), which stays a normal number. */
static inline number raised_exp(number x, number shift) {
    return exp_raised(x - shift < EXP_LEAST ? EXP_LEAST : x - shift, NULL);
}

typedef struct shifted_row {
    const number *x;
    number shift;
} shifted_row;

static inline double add_raised_exp(double sum, const void *terms, int64_t i) {
    const shifted_row *row = terms;
    return sum + raised_exp(row->x[i], row->shift);
}

static inline double exp_sum(const number *x, int64_t n, number shift) {
    return ordered_sum(add_raised_exp, &(shifted_row){x, shift}, n) * EXP_LOWER;
}

#endif
