/* What all of the GGML kernels share. A slice is 32 consecutive elements of a block. */
#ifndef IK_VECTOR_GGML_SLICE_H
#define IK_VECTOR_GGML_SLICE_H

#include "core/ggml_formats.h"
#include "vector/simd.h"

enum { SLICE_VECTORS = IK_GGML_SHORT / LANES32 };

#define LANE_STARTS (LANE_NUMBERS(vu32) % 4 * 4) /* in their segments */

IK_INLINE vf32 load_floats(const float *x) { return (vf32)vec_load(x, VEC_BYTES); }
IK_INLINE vi32 add_lanes(vi32 a, vi32 b) { return (vi32)((vu32)a + (vu32)b); }

/* MXFP4's scales, 2^(exponent - 128). The lowest two are subnormal. */
IK_INLINE vf32 powers_of_two(vu32 exponents) {
    return (vf32)SELECT((vi32)exponents < 2, (exponents + 1) << 21, (exponents - 1) << 23);
}

/* Every lane becomes the fold of all of them. */
IK_INLINE vi32 fold_lanes(vi32 v, vi32 (*fold)(vi32, vi32)) {
    IK_UNROLL
    for (int32_t round = 0; round < __builtin_ctz(LANES32); round++)
        v = fold(v, (vi32)vec_slide((vu8)v, (vu8)v, 4 << round));
    return v;
}

/* In every lane. Magnitudes are ordered as their bits are, with NaNs last. */
IK_INLINE vf32 largest_magnitude(const float *x, int32_t length) {
    vi32 most = {0};
    for (int32_t start = 0; start < length; start += IK_GGML_SHORT) {
        IK_UNROLL
        for (int32_t i = 0; i < SLICE_VECTORS; i++)
            most = vi32_max(most, (vi32)vf32_abs(load_floats(x + start + i * LANES32)));
    }
    return (vf32)fold_lanes(most, vi32_max);
}

/* Stores the low byte of each of `count` lanes: 16 or 32. */
IK_INLINE void store_low_bytes(void *to, const vi32 *lanes, int32_t count) {
    const int32_t vectors = count / LANES32;
    IK_UNROLL
    for (int32_t i = 0; i < vectors; i += 4) {
        vu32 v[4];
        IK_UNROLL
        for (int32_t j = 0; j < 4; j++)
            v[j] = (vu32)lanes[(i + j) % vectors] & 0xff;
        vec_store((char *)to + i * LANES32, vu16_pack(vu32_pack(v[0], v[1]), vu32_pack(v[2], v[3])),
                  count < VEC_BYTES ? count : VEC_BYTES);
    }
}

#endif
