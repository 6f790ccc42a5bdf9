/* The primitives of vector/cast/block.h for AVX-512. */
#ifndef IK_AVX512_CONVERSIONS_H
#define IK_AVX512_CONVERSIONS_H

IK_INLINE vf64 vi32_to_f64(vi32 v) { return _mm512_cvtepi32_pd(LOWER_HALF(v)); }
IK_INLINE vf64 vi64_to_f64(vi64 v) { return _mm512_cvtepi64_pd((__m512i)v); }
IK_INLINE vf64 vu64_to_f64(vu64 v) { return _mm512_cvtepu64_pd((__m512i)v); }

IK_INLINE vi32 vf32_to_i32(vf32 v) { return (vi32)_mm512_cvttps_epi32(v); }

IK_INLINE vi32 vf64_to_i32(vf64 low, vf64 high) {
    const __m512i lower = _mm512_castsi256_si512(_mm512_cvttpd_epi32(low));
    return (vi32)_mm512_inserti64x4(lower, _mm512_cvttpd_epi32(high), 1);
}

IK_INLINE vi64 vf64_to_i64(vf64 v) { return (vi64)_mm512_cvttpd_epi64(v); }

IK_INLINE vf64 vf64_even_lanes(vf64 low, vf64 high) {
    return _mm512_permutex2var_pd(low, (__m512i)(vi64){0, 2, 4, 6, 8, 10, 12, 14}, high);
}

IK_INLINE vf64 vf64_spread(vf64 v) {
    return _mm512_permutex2var_pd(v, (__m512i)(vi64){0, 8, 1, 8, 2, 8, 3, 8}, _mm512_setzero_pd());
}

#endif
