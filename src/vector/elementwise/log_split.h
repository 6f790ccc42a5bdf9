/* The first step of a logarithm. */
#ifndef IK_VECTOR_ELEMENTWISE_LOG_SPLIT_H
#define IK_VECTOR_ELEMENTWISE_LOG_SPLIT_H

#include "vector/elementwise/floats.h"

/* The number 2^exponent * mantissa, with the mantissa between the roots of a half and of two. */
typedef struct log_parts {
    vec exponent, mantissa;
} log_parts;

/* For a positive normal x. */
IK_INLINE log_parts log_split(vec x) {
    const vbits shifted = (vbits)x + (ONE_BITS - ROOT_HALF_BITS);
    const vec anchored = (vec)(shifted >> MANTISSA_BITS | (vbits)splat(INTEGER_ANCHOR));
    return (log_parts){anchored - (INTEGER_ANCHOR + EXPONENT_BIAS),
                       (vec)((shifted & MANTISSA_MASK) + ROOT_HALF_BITS)};
}

#endif
