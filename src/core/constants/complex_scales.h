/* Powers of two that keep the steps of complex division and modulus in range. */
#ifndef IK_CORE_CONSTANTS_COMPLEX_SCALES_H
#define IK_CORE_CONSTANTS_COMPLEX_SCALES_H

#include "core/float_format.h"

/* A number is multiplied by `shrink` if a part exceeds `large`, and by `grow` if both parts are
 * below `small`. */
typedef struct scale_rule {
    number large, shrink, small, grow;
} scale_rule;

/* Division only adds parts, so it needs little room; the modulus squares them. */
#if NUMBER_BITS == 32
static const scale_rule FOR_DIVISION = {0x1p126F, 0.25F, 0x1p-100F, 0x1p50F};
static const scale_rule FOR_MODULUS = {0x1p50F, 0x1p-90F, 0x1p-50F, 0x1p90F};
#else
static const scale_rule FOR_DIVISION = {0x1p1022, 0.25, 0x1p-960, 0x1p115};
static const scale_rule FOR_MODULUS = {0x1p480, 0x1p-600, 0x1p-480, 0x1p600};
#endif

#endif
