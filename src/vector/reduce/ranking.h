/* Every ranking as a search for the least. Inverting a float's sign, or all of an integer's bits,
 * reverses the order; inverting the top bit makes unsigned integers compare as signed ones. So a
 * file compiled for a signed type serves the unsigned one too. */
#ifndef IK_VECTOR_REDUCE_RANKING_H
#define IK_VECTOR_REDUCE_RANKING_H

#include "core/kernels/reduce.h"
#include "vector/typed.h"

#if IS_FLOAT
enum { TWIN_DTYPE = DTYPE };

IK_INLINE vu8 flip_for(ik_ranking ranking) { return (vu8)splat(ranking.greatest ? -0.0F : 0.0F); }
IK_INLINE vec worst(void) { return splat(__builtin_inff()); }

/* The two minima differ only on zeros and NaNs, where "or" gives -0 and a NaN. */
IK_INLINE vec least(vec a, vec b) {
    return (vec)((vbits)TYPED(min)(a, b) | (vbits)TYPED(min)(b, a));
}

IK_INLINE vec least_number(vec a, vec b) {
    const vec b_or_a = SELECT(TYPED(is_nan)(b), a, b);
    return least(SELECT(TYPED(is_nan)(a), b, a), b_or_a);
}
#else
enum { TWIN_DTYPE = DTYPE - IK_I8 + IK_U8 };

IK_INLINE vec worst(void) { return (vec)(~(vbits){0} >> 1); }

IK_INLINE vu8 flip_for(ik_ranking ranking) {
    const vec top = ranking.is_unsigned ? ~worst() : splat(0);
    return (vu8)(ranking.greatest ? ~top : top);
}

IK_INLINE vec least(vec a, vec b) {
#if NUMBER_BITS == 32
    return vi32_min(a, b);
#else
    return SELECT(a < b, a, b);
#endif
}
#endif

#endif
