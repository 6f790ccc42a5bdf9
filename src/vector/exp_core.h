/* An inline exponential for kernels that are built on one, in the float type being compiled.
 * scalar/exp_core.h gives the same bits. */
#ifndef IK_VECTOR_EXP_CORE_H
#define IK_VECTOR_EXP_CORE_H

#include "core/constants/exp.h"
#include "vector/typed.h"

IK_INLINE vec fused(vec a, vec b, vec c) { return TYPED(fma)(a, b, c); }

/* Horner's rule in x^2 on the even and the odd terms, which halves the chain of dependent FMAs.
 * The constant term comes last, so that only one rounding is of the result's own size. */
IK_INLINE vec polynomial(const number *coefficients, int32_t terms, vec x) {
    const vec square = x * x;
    vec sums[2];
    IK_UNROLL
    for (int32_t k = terms - 1; k > 0; k--)
        sums[k % 2] = k + 2 >= terms ? splat(coefficients[k])
                                     : fused(sums[k % 2], square, splat(coefficients[k]));
    return fused(fused(sums[0], x, sums[1]), x, splat(coefficients[0]));
}

#define POLYNOMIAL(table, x) polynomial((table), IK_COUNT(table), (x))

/* The number power * (1 + excess), where `power` is a power of two. */
typedef struct exp_parts {
    vec power, excess;
} exp_parts;

/* 2^headroom e^(x + *tail), which must be a normal number. `tail` is a small correction, or NULL.
 * With k the integer nearest to x / ln 2, what is left is e^r for r = x - k ln 2. */
IK_INLINE exp_parts exp_split(vec x, const vec *tail, int32_t headroom) {
    const vec anchor = splat(INTEGER_ANCHOR + (number)(EXPONENT_BIAS + headroom));
    const vec anchored = fused(x, splat(LOG2_E), anchor), k = anchored - anchor;
    const vec high = fused(k, splat(-LN2_HIGH), x);
    const vec r = tail ? high + fused(k, splat(-LN2_LOW), *tail) : fused(k, splat(-LN2_LOW), high);
    return (exp_parts){(vec)((vbits)anchored << MANTISSA_BITS),
                       fused(POLYNOMIAL(EXP_REST, r), r * r, r)};
}

/* 2^EXP_HEADROOM e^(x + *tail), for x from EXP_LEAST to 40. */
IK_INLINE vec exp_raised(vec x, const vec *tail) {
    const exp_parts e = exp_split(x, tail, EXP_HEADROOM);
    return fused(e.power, e.excess, e.power);
}

/* e^x to about 1 ULP, for x from -infinity to 40. e^0 is exactly 1, subnormal results are kept,
 * and a NaN gives some NaN. */
IK_INLINE vec exp_core(vec x) {
    return exp_raised(TYPED(max)(splat(EXP_LEAST), x), NULL) * EXP_LOWER;
}

/* e^(x + *tail), for results around the largest finite number. */
IK_INLINE vec exp_near_overflow(vec x, const vec *tail) {
    const exp_parts e = exp_split(x, tail, -2);
    return fused(e.power, e.excess, e.power) * 4;
}

#endif
