/* From a code to its weight, with the two roundings that the format prescribes. */
#ifndef IK_VECTOR_QUANTIZE_WEIGHT_H
#define IK_VECTOR_QUANTIZE_WEIGHT_H

#include "vector/typed.h"

/* Whether a narrow dtype is f16. The other is bf16. */
static const bool is_f16 = DTYPE == IK_F16;

/* To the nearest value of the dtype. A NaN here has no bits below a bf16's, so it stays a NaN. */
IK_INLINE vf32 round_to_dtype(vf32 x) {
    if (!IS_NARROW)
        return x;
    if (is_f16)
        return vf16_widen(vf32_to_f16(x));
    return (vf32)(((vu32)x + 0x7fff + ((vu32)x >> 16 & 1)) & 0xffff0000);
}

/* Before its last rounding. */
IK_INLINE vf32 weights_of(vu32 codes, vf32 scale, vf32 bias) {
    return round_to_dtype(__builtin_convertvector((vi32)codes, vf32) * scale) + bias;
}

#endif
