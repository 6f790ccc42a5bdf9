/* Float elements in the f64 lanes that sums and products run in. */
#ifndef IK_VECTOR_REDUCE_F64_LANES_H
#define IK_VECTOR_REDUCE_F64_LANES_H

#include "vector/typed.h"

/* Whether LANES64 elements become f32 by one cheap shuffle. */
enum { WIDENS_IN_A_SEGMENT = DTYPE == IK_BF16 && SEGMENTS <= 2 };

/* The first n elements, at most LANES64; the other lanes are zero. */
IK_INLINE vf64 load_as_f64(const element *from, int64_t n) {
#if NUMBER_BITS == 64
    return load(from, n);
#else
    if (!IS_NARROW && __builtin_constant_p(n) && n == LANES64)
        return vf32_load_widened((const float *)from);
    if (WIDENS_IN_A_SEGMENT)
        return vf32_widen((vf32)vec_zip_lower((vu8){0}, vec_load(from, 2 * n), 2));
    return vf32_widen(load(from, n));
#endif
}

#endif
