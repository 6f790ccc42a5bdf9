/* Sums of products in `number`, with terms and results of any dtype that accumulates in it. */
#ifndef IK_SCALAR_MATMUL_SUMS_H
#define IK_SCALAR_MATMUL_SUMS_H

#include "core/kernels/matmul.h"
#include "scalar/typed.h"

#if IS_FLOAT
static inline number get(ik_dtype dtype, const void *from) {
    if (dtype == IK_F32)
        return *(const float *)from;
    if (dtype == IK_F64)
        return (number) * (const double *)from;
    const bool one_byte = ik_size_of(dtype) == 1;
    return narrow_to_f32(dtype, one_byte ? *(const uint8_t *)from : *(const uint16_t *)from);
}

static inline void put(ik_dtype dtype, void *to, number x) {
    if (dtype == DTYPE)
        *(number *)to = canonical(x);
    else if (ik_size_of(dtype) == 1)
        *(uint8_t *)to = (uint8_t)narrow_from_f64(dtype, x);
    else
        *(uint16_t *)to = (uint16_t)narrow_from_f64(dtype, x);
}

static inline number multiply_add(number a, number b, number sum) { return MATH(fma)(a, b, sum); }
#else
static inline number get(ik_dtype dtype, const void *from) {
    switch (dtype) {
    case IK_U8: return *(const uint8_t *)from;
    case IK_U16: return *(const uint16_t *)from;
    case IK_U32: return *(const uint32_t *)from;
    case IK_I8: return (number) * (const int8_t *)from;
    case IK_I16: return (number) * (const int16_t *)from;
    case IK_I32: return (number) * (const int32_t *)from;
    default: return (number) * (const uint64_t *)from;
    }
}

static inline void put(ik_dtype dtype, void *to, number x) {
    switch (ik_size_of(dtype)) {
    case 1: *(uint8_t *)to = (uint8_t)x; break;
    case 2: *(uint16_t *)to = (uint16_t)x; break;
    default: *(number *)to = x;
    }
}

static inline number multiply_add(number a, number b, number sum) { return a * b + sum; }
#endif

/* Row i of a times column j of b. */
static inline number dot(const ik_strided *a, const ik_strided *b, int64_t i, int64_t j,
                         int64_t k) {
    number total = 0;
    for (int64_t start = 0; start < k; start += IK_MATMUL_BLOCK) {
        number chain = 0;
        for (int64_t p = start; p < ik_min(start + IK_MATMUL_BLOCK, k); p++)
            chain = multiply_add(get(a->dtype, ik_address(*a, i, p)),
                                 get(b->dtype, ik_address(*b, p, j)), chain);
        total = start == 0 ? chain : total + chain;
    }
    return total;
}

static inline number activate(const ik_formula *formula, number x) {
    number y = x;
    if (formula->activation)
        formula->activation(&(ik_run){.n = 1, .out = &y, .in = {&x}});
    return y;
}

/* One real output, before it is rounded. `bias` and `c` start at its own elements. */
static inline number apply_formula(const ik_formula *formula, number sum, ik_strided bias,
                                   ik_strided c) {
    if (formula->alpha)
        sum *= get(DTYPE, formula->alpha);
    if (bias.data)
        sum += get(bias.dtype, bias.data);
    if (formula->activates_first)
        sum = activate(formula, sum);
    if (c.data)
        sum += (formula->beta ? get(DTYPE, formula->beta) : 1) * get(c.dtype, c.data);
    return formula->activates_first ? sum : activate(formula, sum);
}

#endif
