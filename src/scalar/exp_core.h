/* The exponential for kernels that are built on one, in the float type being compiled.
 * vector/exp_core.h gives the same bits. */
#ifndef IK_SCALAR_EXP_CORE_H
#define IK_SCALAR_EXP_CORE_H

#include "core/constants/exp.h"
#include "scalar/typed.h"

static inline number fused(number a, number b, number c) { return MATH(fma)(a, b, c); }

static inline number_bits bits_of(number x) {
    number_bits bits;
    memcpy(&bits, &x, sizeof bits);
    return bits;
}

static inline number from_bits(number_bits bits) {
    number x;
    memcpy(&x, &bits, sizeof x);
    return x;
}

/* c[0] + c[2] z + c[4] z^2 + ..., from the first `terms` of c. */
IK_INLINE number every_other_term(const number *c, int32_t terms, number z) {
    const int32_t last = (terms - 1) / 2 * 2;
    number sum = c[last];
    IK_UNROLL
    for (int32_t k = last - 2; k >= 0; k -= 2)
        sum = fused(sum, z, c[k]);
    return sum;
}

IK_INLINE number polynomial(const number *c, int32_t terms, number x) {
    const number odd = every_other_term(c + 1, terms - 1, x * x);
    const number even = every_other_term(c + 2, terms - 2, x * x);
    return fused(fused(even, x, odd), x, c[0]);
}

#define POLYNOMIAL(table, x) polynomial((table), IK_COUNT(table), (x))

/* The number power * (1 + excess), where `power` is a power of two. */
typedef struct exp_parts {
    number power, excess;
} exp_parts;

/* 2^headroom e^(x + *tail), which must be a normal number. `tail` is a small correction, or NULL.
 * With k the integer nearest to x / ln 2, what is left is e^r for r = x - k ln 2. */
IK_INLINE exp_parts exp_split(number x, const number *tail, int32_t headroom) {
    const number anchor = INTEGER_ANCHOR + (number)(EXPONENT_BIAS + headroom);
    const number anchored = fused(x, LOG2_E, anchor), k = anchored - anchor;
    const number high = fused(k, -LN2_HIGH, x);
    const number r = tail ? high + fused(k, -LN2_LOW, *tail) : fused(k, -LN2_LOW, high);
    return (exp_parts){from_bits(bits_of(anchored) << MANTISSA_BITS),
                       fused(POLYNOMIAL(EXP_REST, r), r * r, r)};
}

/* 2^EXP_HEADROOM e^(x + *tail), for x from EXP_LEAST to 40. */
IK_INLINE number exp_raised(number x, const number *tail) {
    const exp_parts e = exp_split(x, tail, EXP_HEADROOM);
    return fused(e.power, e.excess, e.power);
}

/* e^x to about 1 ULP, for x from -infinity to 40. e^0 is exactly 1, subnormal results are kept,
 * and a NaN gives some NaN. */
static inline number exp_core(number x) {
    return exp_raised(x < EXP_LEAST ? EXP_LEAST : x, NULL) * EXP_LOWER;
}

/* e^(x + *tail), for results around the largest finite number. */
static inline number exp_near_overflow(number x, const number *tail) {
    const exp_parts e = exp_split(x, tail, -2);
    return fused(e.power, e.excess, e.power) * 4;
}

#endif
