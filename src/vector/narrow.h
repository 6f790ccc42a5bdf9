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

/* The f8 code in each lane. Anything too large gets the code `overflow`. */
IK_INLINE vu32 f8_round(vf32 x, int32_t mantissa_bits, int32_t bias, int32_t overflow,
                        int32_t nan) {
    const int32_t dropped = 23 - mantissa_bits;
    const vu32 magnitude = (vu32)vf32_abs(x);
    const vu32 half = (magnitude >> dropped & 1) + ((1U << (dropped - 1)) - 1);
    const vi32 normal = (vi32)((magnitude + half) >> dropped) - ((127 - bias) << mantissa_bits);
    /* Adding a float whose last place is the subnormal spacing makes the adder do the rounding. */
    const vi32 anchor = SPLAT(vi32, (127 + 1 - bias + dropped) << 23);
    const vi32 subnormal = (vi32)((vf32)magnitude + (vf32)anchor) - anchor;
    const vi32 code = SELECT((vi32)magnitude < ((127 + 1 - bias) << 23), subnormal,
                             vi32_min(normal, SPLAT(vi32, overflow)));
    return (vu32)SELECT(vf32_is_nan(x), SPLAT(vi32, nan), code | ((vi32)x >> 24 & 0x80));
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
