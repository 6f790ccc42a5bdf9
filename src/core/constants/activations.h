/* What the scalar and vector activations share, for the type being compiled. */
#ifndef IK_CORE_CONSTANTS_ACTIVATIONS_H
#define IK_CORE_CONSTANTS_ACTIVATIONS_H

#include "core/float_format.h"

static const number INVERSE_ROOT_2PI = (number)0x1.9884533d43651p-2;

/* Past its LIMIT, a gelu is x or -0. gelu_tanh(x) is x sigmoid(x (LINEAR + CUBIC x^2)), each
 * constant being HIGH + LOW. LINEAR_HIGH is short, so that subtracting it from the sum is exact. */
#if NUMBER_BITS == 32
static const float GELU_LIMIT = 15, GELU_TANH_LIMIT = 11;
static const float LINEAR_HIGH = 0x1.98846p+0F, LINEAR_LOW = -0x1.985794p-21F;
static const float CUBIC_HIGH = 0x1.2444f2p-4F, CUBIC_LOW = 0x1.49b16ap-29F;
#else
static const double GELU_LIMIT = 39, GELU_TANH_LIMIT = 21.7;
static const double LINEAR_HIGH = 0x1.9884533d4368p+0, LINEAR_LOW = -0x1.7b9781a61d7fap-47;
static const double CUBIC_HIGH = 0x1.2444f2a4d8b4bp-4, CUBIC_LOW = -0x1.6c843a29d1c7p-61;
#endif

#endif
