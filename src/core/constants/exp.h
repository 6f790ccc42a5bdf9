/* What the scalar and vector exp_core.h share, for the type being compiled. */
#ifndef IK_CORE_CONSTANTS_EXP_H
#define IK_CORE_CONSTANTS_EXP_H

#include "core/constants/polynomials.h"
#include "core/float_format.h"

static const number LOG2_E = (number)0x1.71547652b82fep0;

/* A result is first formed 2^EXP_HEADROOM too large, so that it is normal down to e^EXP_LEAST and
 * keeps its precision until EXP_LOWER brings it back. e^EXP_LEAST itself then rounds to zero. */
#if NUMBER_BITS == 32
enum { EXP_HEADROOM = 64 };
static const float EXP_LOWER = 0x1p-64F, EXP_LEAST = -120;
static const float LN2_HIGH = 0x1.62e43p-1F, LN2_LOW = -0x1.05c61p-29F;
#else
enum { EXP_HEADROOM = 128 };
static const double EXP_LOWER = 0x1p-128, EXP_LEAST = -780;
static const double LN2_HIGH = 0x1.62e42fefa39efp-1, LN2_LOW = 0x1.abc9e3b39803fp-56;
static const double NEAR_OVERFLOW = 709.782; /* a little below where SLEEF 3.5 gives up */
#endif

#endif
