/* Float elements in the f64 lanes that sums and products run in. */
#ifndef IK_VECTOR_F64_LANES_H
#define IK_VECTOR_F64_LANES_H

#include "vector/typed.h"

enum { HALVES = LANES / LANES64 };

/* The lanes of a `vec`, as f64. */
typedef struct wide {
    vf64 half[HALVES];
} wide;

/* The first n elements, at most LANES64; the other lanes are zero. */
IK_INLINE vf64 load_as_f64(const element *from, int64_t n) {
#if NUMBER_BITS == 64
    return load(from, n);
#else
    if (!IS_NARROW && __builtin_constant_p(n) && n == LANES64)
        return vf32_load_widened((const float *)from);
    if (DTYPE == IK_BF16 && SEGMENTS <= 2) /* they fill one segment, so one shuffle does */
        return vf32_widen((vf32)vec_zip_lower((vu8){0}, vec_load(from, 2 * n), 2));
    return vf32_widen(load(from, n));
#endif
}

IK_INLINE wide widened(vec v) {
#if NUMBER_BITS == 64
    return (wide){{v}};
#else
    return (wide){{vf32_widen(v), vf32_widen((vf32)vec_upper_half((vu8)v))}};
#endif
}

IK_INLINE wide load_wide(const element *x, int64_t n) {
#if NUMBER_BITS == 32
    const bool by_halves = ELEMENT_BITS == 32 || (ELEMENT_BITS == 16 && SEGMENTS == 2);
    if (by_halves && __builtin_constant_p(n) && n == LANES) /* two loads spare a shuffle */
        return (wide){{load_as_f64(x, LANES64), load_as_f64(x + LANES64, LANES64)}};
#endif
    return widened(load(x, n));
}

IK_INLINE wide add_wide(wide sums, wide terms) {
    IK_UNROLL
    for (int32_t h = 0; h < HALVES; h++)
        sums.half[h] += terms.half[h];
    return sums;
}

#endif
