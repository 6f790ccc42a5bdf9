/* The powers 2, 3, -1 and 1/2, which take a few exact steps. Each lane goes by its own exponent, so
 * a scalar and a tensor full of it agree. The including file defines BASE_BITS, as 32 or 64. */
#ifndef IK_VECTOR_ELEMENTWISE_SIMPLE_POWERS_H
#define IK_VECTOR_ELEMENTWISE_SIMPLE_POWERS_H

#include "vector/elementwise/floats.h"

typedef IK_JOIN(vf, BASE_BITS) vbase;
typedef IK_JOIN(vu, BASE_BITS) vbase_bits;
#define BASE(name) IK_JOIN(IK_JOIN(vf, BASE_BITS), _##name)

/* With the square in two words, unless the result is infinite. */
IK_INLINE vbase cube(vbase x) {
    const vbase square = x * x, rough = square * x;
    const vbase fine = BASE(fma)(square, x, BASE(fma)(x, x, -square) * x);
    return SELECT(BASE(abs)(rough) == INFINITY, rough, fine);
}

/* Unlike a root, it takes -0 to +0, and -infinity to +infinity. */
IK_INLINE vbase half_power(vbase x) { return SELECT(x == -INFINITY, -x, BASE(sqrt)(x + 0)); }

/* Whether no lane's exponent has a significand as short as those of the four. */
IK_INLINE bool none_is_simple(vbase y) {
    enum { SIGN_AND_EXPONENT_BITS = BASE_BITS == 32 ? 9 : 12 };
    return !ANY((vbase_bits)y << (SIGN_AND_EXPONENT_BITS + 1) == 0);
}

IK_INLINE vbase power_by(vbase general(vbase, vbase), vbase x, vbase y) {
    const bool may_be_simple = !none_is_simple(y);
    if (may_be_simple) {
        if (!ANY(y != 2))
            return x * x;
        if (!ANY(y != 3))
            return cube(x);
        if (!ANY(y != -1))
            return 1 / x;
        if (!ANY(y != 0.5F))
            return half_power(x);
    }
    const vbase p = general(x, y);
    if (!may_be_simple || !ANY((y == 2) | (y == 3) | (y == -1) | (y == 0.5F)))
        return p;
    return SELECT(
        y == 2, x * x,
        SELECT(y == 3, cube(x), SELECT(y == -1, 1 / x, SELECT(y == 0.5F, half_power(x), p))));
}

#endif
