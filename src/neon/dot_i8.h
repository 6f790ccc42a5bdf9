/* For the neon_dotprod level. */
#ifndef IK_NEON_DOT_I8_H
#define IK_NEON_DOT_I8_H

#include "vector/simd.h"

/* Adds the products of lanes 4i to 4i + 3 to lane i of `sum`, with wrapping. */
IK_INLINE vi32 vi8_dot_add(vi8 a, vi8 b, vi32 sum) { return vdotq_s32(sum, a, b); }

#endif
