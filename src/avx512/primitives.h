/* The primitives of vector/simd.h for AVX-512. */
#ifndef IK_AVX512_PRIMITIVES_H
#define IK_AVX512_PRIMITIVES_H

#define LOWER_HALF(v) _mm512_castsi512_si256((__m512i)(v))

IK_INLINE __mmask64 first_bytes(int64_t bytes) {
    return bytes < 64 ? ((__mmask64)1 << bytes) - 1 : UINT64_MAX;
}

IK_INLINE vu8 vec_load(const void *from, int64_t bytes) {
    if (__builtin_constant_p(bytes)) {
        if (bytes == 64)
            return (vu8)_mm512_loadu_si512(from);
        if (bytes == 32)
            return (vu8)_mm512_zextsi256_si512(_mm256_loadu_si256(from));
        if (bytes == 16)
            return (vu8)_mm512_zextsi128_si512(_mm_loadu_si128(from));
    }
    return (vu8)_mm512_maskz_loadu_epi8(first_bytes(bytes), from);
}

IK_INLINE void vec_store(void *to, vu8 v, int64_t bytes) {
    if (__builtin_constant_p(bytes) && bytes == 64)
        _mm512_storeu_si512(to, (__m512i)v);
    else if (__builtin_constant_p(bytes) && bytes == 32)
        _mm256_storeu_si256(to, LOWER_HALF(v));
    else if (__builtin_constant_p(bytes) && bytes == 16)
        _mm_storeu_si128(to, _mm512_castsi512_si128((__m512i)v));
    else
        _mm512_mask_storeu_epi8(to, first_bytes(bytes), (__m512i)v);
}

IK_INLINE void vec_store_non_temporal(void *to, vu8 v) { _mm512_stream_si512(to, (__m512i)v); }
IK_INLINE void vec_fence(void) { _mm_sfence(); }

/* In the mask's own type, which lets the compiler keep it in a mask register. */
#define SELECT(mask, yes, no) \
    ((__typeof__(yes))(((__typeof__(mask))(yes) & (mask)) | ((__typeof__(mask))(no) & ~(mask))))

/* VFIXUPIMM's table: both kinds of NaN take the first operand, and all else the second. */
enum { REPLACE_NANS = 0x11111100 };

IK_INLINE vf32 vf32_canonical(vf32 x) {
    return _mm512_fixupimm_ps(SPLAT(vf32, __builtin_nanf("")), x, _mm512_set1_epi32(REPLACE_NANS),
                              0);
}

IK_INLINE vf64 vf64_canonical(vf64 x) {
    return _mm512_fixupimm_pd(SPLAT(vf64, __builtin_nan("")), x, _mm512_set1_epi64(REPLACE_NANS),
                              0);
}

IK_INLINE bool vec_any(vu8 mask) { return _mm512_movepi8_mask((__m512i)mask) != 0; }

IK_INLINE vf32 vf32_fma(vf32 a, vf32 b, vf32 c) { return _mm512_fmadd_ps(a, b, c); }
IK_INLINE vf64 vf64_fma(vf64 a, vf64 b, vf64 c) { return _mm512_fmadd_pd(a, b, c); }
IK_INLINE vi32 vi16_dot(vi16 a, vi16 b) { return (vi32)_mm512_madd_epi16((__m512i)a, (__m512i)b); }
IK_INLINE vf32 vf32_sqrt(vf32 x) { return _mm512_sqrt_ps(x); }
IK_INLINE vf64 vf64_sqrt(vf64 x) { return _mm512_sqrt_pd(x); }
IK_INLINE vf32 vf32_rint(vf32 x) { return _mm512_roundscale_ps(x, _MM_FROUND_NINT); }
IK_INLINE vf64 vf64_rint(vf64 x) { return _mm512_roundscale_pd(x, _MM_FROUND_NINT); }

/* The empty statement keeps a chain of these in order. Regrouped, its products would spill. */
IK_INLINE vi16 vu7_dot_add(vu8 a, vi8 b, vi16 sum) {
    __m512i total = _mm512_add_epi16((__m512i)sum, _mm512_maddubs_epi16((__m512i)a, (__m512i)b));
    __asm__("" : "+v"(total));
    return (vi16)total;
}

#ifdef VEC_DOT_BYTES
IK_INLINE vi32 vu8_dot_add(vu8 a, vu8 b, vi32 sum) {
    return (vi32)_mm512_dpbusd_epi32((__m512i)sum, (__m512i)a, (__m512i)b);
}
IK_INLINE vi32 vi8_dot_add(vi8 a, vu8 b, vi32 sum) { return vu8_dot_add(b, (vu8)a, sum); }
#endif

#ifdef VEC_DOT_BF16
IK_INLINE vf32 vbf16_dot_add(vu16 a, vu16 b, vf32 sum) {
    return _mm512_dpbf16_ps(sum, (__m512bh)a, (__m512bh)b);
}
#endif

IK_INLINE vf32 vf32_min(vf32 a, vf32 b) { return _mm512_min_ps(a, b); }
IK_INLINE vf64 vf64_min(vf64 a, vf64 b) { return _mm512_min_pd(a, b); }
IK_INLINE vf32 vf32_max(vf32 a, vf32 b) { return _mm512_max_ps(a, b); }
IK_INLINE vf64 vf64_max(vf64 a, vf64 b) { return _mm512_max_pd(a, b); }
IK_INLINE vi32 vi32_min(vi32 a, vi32 b) { return (vi32)_mm512_min_epi32((__m512i)a, (__m512i)b); }
IK_INLINE vi32 vi32_max(vi32 a, vi32 b) { return (vi32)_mm512_max_epi32((__m512i)a, (__m512i)b); }

IK_INLINE vu8 vec_upper_half(vu8 v) {
    return (vu8)_mm512_castsi256_si512(_mm512_extracti64x4_epi64((__m512i)v, 1));
}

IK_INLINE vu16 vu8_widen(vu8 v) { return (vu16)_mm512_cvtepu8_epi16(LOWER_HALF(v)); }
IK_INLINE vu32 vu16_widen(vu16 v) { return (vu32)_mm512_cvtepu16_epi32(LOWER_HALF(v)); }
IK_INLINE vu64 vu32_widen(vu32 v) { return (vu64)_mm512_cvtepu32_epi64(LOWER_HALF(v)); }
IK_INLINE vi16 vi8_widen(vi8 v) { return (vi16)_mm512_cvtepi8_epi16(LOWER_HALF(v)); }
IK_INLINE vi32 vi16_widen(vi16 v) { return (vi32)_mm512_cvtepi16_epi32(LOWER_HALF(v)); }
IK_INLINE vi64 vi32_widen(vi32 v) { return (vi64)_mm512_cvtepi32_epi64(LOWER_HALF(v)); }
IK_INLINE vf32 vf16_widen(vu16 v) { return _mm512_cvtph_ps(LOWER_HALF(v)); }
IK_INLINE vf64 vf32_widen(vf32 v) { return _mm512_cvtps_pd(_mm512_castps512_ps256(v)); }
IK_INLINE vf64 vf32_load_widened(const float *from) {
    return _mm512_cvtps_pd(_mm256_loadu_ps(from));
}

/* The pack instructions work within each 128-bit quarter, which leaves the eighths interleaved. */
IK_INLINE __m512i order_eighths(__m512i v) {
    return _mm512_permutexvar_epi64((__m512i)(vi64){0, 2, 4, 6, 1, 3, 5, 7}, v);
}

IK_INLINE vu8 vu16_pack(vu16 low, vu16 high) {
    return (vu8)order_eighths(_mm512_packus_epi16((__m512i)low, (__m512i)high));
}

IK_INLINE vu16 vu32_pack(vu32 low, vu32 high) {
    return (vu16)order_eighths(_mm512_packus_epi32((__m512i)low, (__m512i)high));
}

IK_INLINE vu32 vu64_pack(vu64 low, vu64 high) {
    const vi32 even = {0, 2, 4, 6, 8, 10, 12, 14, 16, 18, 20, 22, 24, 26, 28, 30};
    return (vu32)_mm512_permutex2var_epi32((__m512i)low, (__m512i)even, (__m512i)high);
}

IK_INLINE vf32 vf64_pack(vf64 low, vf64 high) {
    const __m512 lower = _mm512_castps256_ps512(_mm512_cvtpd_ps(low));
    return _mm512_insertf32x8(lower, _mm512_cvtpd_ps(high), 1);
}

IK_INLINE vu16 vf32_to_f16(vf32 v) {
    return (vu16)_mm512_castsi256_si512(_mm512_cvtps_ph(v, _MM_FROUND_TO_NEAREST_INT));
}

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

IK_INLINE vu32 vu32_rotate(vu32 v, int32_t bits) {
    return (vu32)_mm512_rolv_epi32((__m512i)v, _mm512_set1_epi32(bits));
}

IK_INLINE vu8 vec_slide(vu8 earlier, vu8 later, int32_t bytes) {
    const __m512i a = (__m512i)earlier, b = (__m512i)later;
    const __m512i by_segment = _mm512_alignr_epi64(b, a, 6);
    switch (bytes) {
    case 1: return (vu8)_mm512_alignr_epi8(b, by_segment, 15);
    case 2: return (vu8)_mm512_alignr_epi8(b, by_segment, 14);
    case 4: return (vu8)_mm512_alignr_epi32(b, a, 15);
    case 8: return (vu8)_mm512_alignr_epi64(b, a, 7);
    case 16: return (vu8)by_segment;
    default: return (vu8)_mm512_alignr_epi64(b, a, 4);
    }
}

IK_INLINE vu8 vec_load_segments(const void *from, int64_t step) {
    if (__builtin_constant_p(step) && step == 0)
        return (vu8)_mm512_broadcast_i32x4(_mm_loadu_si128(from));
    const char *first = from;
    __m512i v = _mm512_castsi128_si512(_mm_loadu_si128(from));
    v = _mm512_inserti32x4(v, _mm_loadu_si128((const void *)(first + step)), 1);
    v = _mm512_inserti32x4(v, _mm_loadu_si128((const void *)(first + 2 * step)), 2);
    return (vu8)_mm512_inserti32x4(v, _mm_loadu_si128((const void *)(first + 3 * step)), 3);
}

IK_INLINE void vec_store_segment(void *to, vu8 v, int32_t segment) {
    switch (segment) {
    case 0: _mm_storeu_si128(to, _mm512_castsi512_si128((__m512i)v)); break;
    case 1: _mm_storeu_si128(to, _mm512_extracti32x4_epi32((__m512i)v, 1)); break;
    case 2: _mm_storeu_si128(to, _mm512_extracti32x4_epi32((__m512i)v, 2)); break;
    default: _mm_storeu_si128(to, _mm512_extracti32x4_epi32((__m512i)v, 3)); break;
    }
}

IK_INLINE vu8 vec_zip_lower(vu8 a, vu8 b, int32_t size) {
    switch (size) {
    case 1: return (vu8)_mm512_unpacklo_epi8((__m512i)a, (__m512i)b);
    case 2: return (vu8)_mm512_unpacklo_epi16((__m512i)a, (__m512i)b);
    case 4: return (vu8)_mm512_unpacklo_epi32((__m512i)a, (__m512i)b);
    default: return (vu8)_mm512_unpacklo_epi64((__m512i)a, (__m512i)b);
    }
}

IK_INLINE vu8 vec_zip_upper(vu8 a, vu8 b, int32_t size) {
    switch (size) {
    case 1: return (vu8)_mm512_unpackhi_epi8((__m512i)a, (__m512i)b);
    case 2: return (vu8)_mm512_unpackhi_epi16((__m512i)a, (__m512i)b);
    case 4: return (vu8)_mm512_unpackhi_epi32((__m512i)a, (__m512i)b);
    default: return (vu8)_mm512_unpackhi_epi64((__m512i)a, (__m512i)b);
    }
}

IK_INLINE vu8 vec_shuffle_segments(vu8 v, vu8 order) {
    return (vu8)_mm512_shuffle_epi8((__m512i)v, (__m512i)order);
}

IK_INLINE vu8 vec_reverse_segments(vu8 v) {
    return (vu8)_mm512_shuffle_i32x4((__m512i)v, (__m512i)v, 0x1b);
}

IK_INLINE void vec_transpose_segments(vu8 v[SEGMENTS]) {
    enum { EVEN = 0x88, ODD = 0xdd }; /* two segments of the first operand, two of the second */
    const __m512i even01 = _mm512_shuffle_i32x4((__m512i)v[0], (__m512i)v[1], EVEN);
    const __m512i odd01 = _mm512_shuffle_i32x4((__m512i)v[0], (__m512i)v[1], ODD);
    const __m512i even23 = _mm512_shuffle_i32x4((__m512i)v[2], (__m512i)v[3], EVEN);
    const __m512i odd23 = _mm512_shuffle_i32x4((__m512i)v[2], (__m512i)v[3], ODD);
    v[0] = (vu8)_mm512_shuffle_i32x4(even01, even23, EVEN);
    v[1] = (vu8)_mm512_shuffle_i32x4(odd01, odd23, EVEN);
    v[2] = (vu8)_mm512_shuffle_i32x4(even01, even23, ODD);
    v[3] = (vu8)_mm512_shuffle_i32x4(odd01, odd23, ODD);
}

#endif
