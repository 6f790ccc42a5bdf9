/* The primitives of vector/cast/block.h for AVX2, which cannot convert 64-bit integers itself. */
#ifndef IK_AVX2_CONVERSIONS_H
#define IK_AVX2_CONVERSIONS_H

IK_INLINE vf64 vi32_to_f64(vi32 v) { return _mm256_cvtepi32_pd(LOWER_HALF(v)); }

/* v - offset. Each half of v becomes the mantissa of a power of two, exactly; only the sum rounds.
 */
IK_INLINE vf64 join_halves(vu64 v, double offset) {
    const vf64 high = (vf64)(v >> 32 | (vu64)_mm256_set1_pd(0x1p84));
    const vf64 low = (vf64)_mm256_blend_epi32((__m256i)v, (__m256i)_mm256_set1_pd(0x1p52), 0xaa);
    return (high - (0x1p84 + 0x1p52 + offset)) + low;
}

IK_INLINE vf64 vi64_to_f64(vi64 v) { return join_halves((vu64)(v ^ INT64_MIN), 0x1p63); }
IK_INLINE vf64 vu64_to_f64(vu64 v) { return join_halves(v, 0); }

IK_INLINE vi32 vf32_to_i32(vf32 v) { return (vi32)_mm256_cvttps_epi32(v); }

IK_INLINE vi32 vf64_to_i32(vf64 low, vf64 high) {
    return (vi32)_mm256_set_m128i(_mm256_cvttpd_epi32(high), _mm256_cvttpd_epi32(low));
}

/* Shifts the significand down by its exponent. A shift past 63 gives 0. */
IK_INLINE vi64 vf64_to_i64(vf64 v) {
    const vi64 significand = (vi64)((vu64)v << 11) | INT64_MIN;
    const vu64 shift = 1023 + 63 - ((vu64)v << 1 >> 53);
    const vu64 magnitude = (vu64)_mm256_srlv_epi64((__m256i)significand, (__m256i)shift);
    const vu64 negative = (vu64)(v < 0);
    return (vi64)((magnitude ^ negative) - negative);
}

IK_INLINE vf64 vf64_even_lanes(vf64 low, vf64 high) {
    return (vf64)order_quarters((__m256i)_mm256_unpacklo_pd(low, high));
}

IK_INLINE vf64 vf64_spread(vf64 v) {
    return _mm256_unpacklo_pd((vf64)order_quarters((__m256i)v), _mm256_setzero_pd());
}

#endif
