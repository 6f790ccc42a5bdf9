/* The first step of a logarithm. */
#ifndef IK_SCALAR_ELEMENTWISE_LOG_SPLIT_H
#define IK_SCALAR_ELEMENTWISE_LOG_SPLIT_H

#include "scalar/exp_core.h"

/* The number 2^exponent * mantissa, with the mantissa between the roots of a half and of two. */
typedef struct log_parts {
    number exponent, mantissa;
} log_parts;

/* For a positive finite x. */
static inline log_parts log_split(number x) {
    int exponent;
    const number mantissa = MATH(frexp)(x, &exponent);
    if (mantissa < from_bits(ROOT_HALF_BITS))
        return (log_parts){(number)(exponent - 1), 2 * mantissa};
    return (log_parts){(number)exponent, mantissa};
}

#endif
