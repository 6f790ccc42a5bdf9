/* Narrow floats in f32 lanes. X_load widens the first n (at most LANES32) elements exactly.
 * X_store rounds to nearest even, and writes any NaN as the canonical one. */
#ifndef IK_VECTOR_NARROW_H
#define IK_VECTOR_NARROW_H

#include "vector/simd.h"

IK_INLINE vf32 bf16_load(const void *from, int64_t n) {
    return (vf32)(vu16_widen((vu16)vec_load(from, n * 2)) << 16);
}

/* The bf16 code, in the lower half of each lane. */
IK_INLINE vu32 bf16_round(vf32 x) {
    const vu32 bits = (vu32)vf32_canonical(x);
    return (bits + 0x7fff + (bits >> 16 & 1)) >> 16;
}

IK_INLINE void bf16_store(void *to, vf32 x, int64_t n) {
    const vu32 codes = bf16_round(x);
    vec_store(to, (vu8)vu32_pack(codes, codes), n * 2);
}

IK_INLINE vf32 f16_load(const void *from, int64_t n) {
    return vf16_widen((vu16)vec_load(from, n * 2));
}

IK_INLINE void f16_store(void *to, vf32 x, int64_t n) {
    vec_store(to, (vu8)vf32_to_f16(vf32_canonical(x)), n * 2);
}

/* An f8e5m2 is the upper byte of an f16. */
IK_INLINE vf32 f8e5m2_load(const void *from, int64_t n) {
    return vf16_widen(vu8_widen(vec_load(from, n)) << 8);
}

/* Read as an f16 with one more exponent bit, an f8e4m3 is 2^8 too small, subnormals included. */
IK_INLINE vf32 f8e4m3_load(const void *from, int64_t n) {
    const vu16 code = vu8_widen(vec_load(from, n)), magnitude = code & 0x7f;
    return vf16_widen((code & 0x80) << 8 | magnitude << 7 | (vu16)(magnitude == 0x7f)) * 256.0F;
}

/* The f8 code in each lane. Anything too large gets the code `overflow`.
 *
 * The adder does the rounding: x is added to an anchor whose last place is the f8 spacing in x's
 * binade. The anchor's low bits count the codes below that binade, so the sum ends in x's code. */
IK_INLINE vu32 f8_round(vf32 x, int32_t mantissa_bits, int32_t bias, int32_t overflow,
                        int32_t nan) {
    const int32_t dropped = 23 - mantissa_bits, least_normal = (127 + 1 - bias) << 23;
    const int32_t limit = (overflow << dropped) + ((127 - bias) << 23);
    const vi32 magnitude = vi32_min((vi32)vf32_abs(x), SPLAT(vi32, limit));
    const vi32 binade = vi32_max(magnitude & 0x7f800000, SPLAT(vi32, least_normal));
    const vi32 anchor =
        binade + (binade >> dropped) + ((dropped << 23) - (least_normal >> dropped));
    const vu32 code = (vu32)((vf32)magnitude + (vf32)anchor) & 0x7f;
    return SELECT(vf32_is_nan(x), SPLAT(vu32, (uint32_t)nan), code | ((vu32)x >> 24 & 0x80));
}

IK_INLINE vu32 f8e4m3_round(vf32 x) { return f8_round(x, 3, 7, 0x7e, 0x7f); }
IK_INLINE vu32 f8e5m2_round(vf32 x) { return f8_round(x, 2, 15, 0x7c, 0x7e); }

/* Stores each lane, which must be below 256, as a byte. */
IK_INLINE void store_as_bytes(void *to, vu32 lanes, int64_t n) {
    const vu16 halves = vu32_pack(lanes, lanes);
    vec_store(to, vu16_pack(halves, halves), n);
}

IK_INLINE void f8e4m3_store(void *to, vf32 x, int64_t n) { store_as_bytes(to, f8e4m3_round(x), n); }
IK_INLINE void f8e5m2_store(void *to, vf32 x, int64_t n) { store_as_bytes(to, f8e5m2_round(x), n); }

#endif
