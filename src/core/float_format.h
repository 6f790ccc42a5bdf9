/* The format of `number`, where the type being compiled computes in f32 or f64. */
#ifndef IK_CORE_FLOAT_FORMAT_H
#define IK_CORE_FLOAT_FORMAT_H

#include "core/kernels/element.h"
#include <float.h>

typedef IK_JOIN(ik_u, NUMBER_BITS) number_bits;

#if NUMBER_BITS == 32
enum { MANTISSA_BITS = 23, EXPONENT_BIAS = 127 };
#define LEAST_NORMAL FLT_MIN
#define LARGEST_FINITE FLT_MAX
#else
enum { MANTISSA_BITS = 52, EXPONENT_BIAS = 1023 };
#define LEAST_NORMAL DBL_MIN
#define LARGEST_FINITE DBL_MAX
#endif

#define SIGN_BIT ((number_bits)1 << (NUMBER_BITS - 1))
#define MANTISSA_MASK (((number_bits)1 << MANTISSA_BITS) - 1)

/* The bits of 1, and of the number nearest to the root of a half. */
#define ONE_BITS ((number_bits)EXPONENT_BIAS << MANTISSA_BITS)
#define ROOT_HALF_BITS ((number_bits)(NUMBER_BITS == 32 ? 0x3f3504f3 : 0x3fe6a09e667f3bcd))

/* Adding this rounds a small number to an integer, and leaves it in the sum's lowest bits. */
#define INTEGER_ANCHOR ((number)((number_bits)3 << (MANTISSA_BITS - 1)))

#endif
