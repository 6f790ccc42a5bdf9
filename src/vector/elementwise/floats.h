/* Signs and special values of the f32 or f64 lanes being compiled. */
#ifndef IK_VECTOR_ELEMENTWISE_FLOATS_H
#define IK_VECTOR_ELEMENTWISE_FLOATS_H

#include "core/float_format.h"
#include "core/kernels/elementwise.h"
#include "vector/map.h"
#include <math.h>

IK_INLINE vec absolute(vec x) { return TYPED(abs)(x); }

IK_INLINE vec with_sign_of(vec magnitude, vec x) {
    return (vec)(((vbits)magnitude & ~SIGN_BIT) | ((vbits)x & SIGN_BIT));
}

/* These keep a NaN. */
IK_INLINE vec at_most(vec x, number most) { return TYPED(min)(splat(most), x); }
IK_INLINE vec at_least(vec x, number least) { return TYPED(max)(splat(least), x); }

#endif
