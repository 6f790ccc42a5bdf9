/* The primitives of vector/simd.h for AVX2. */
#ifndef IK_AVX2_PRIMITIVES_H
#define IK_AVX2_PRIMITIVES_H

#define LOWER_HALF(v) _mm256_castsi256_si128((__m256i)(v))

/* AVX2 masks whole words only, so up to three last bytes come one by one. */
static inline vu8 load_part(const uint8_t *from, int64_t bytes) {
    const vi32 word = {0, 1, 2, 3, 4, 5, 6, 7};
    const int32_t words = (int32_t)(bytes >> 2);
    vi32 v = (vi32)_mm256_maskload_epi32((const int *)from, (__m256i)(word < words));
    if (bytes & 3) {
        int32_t last = 0;
        for (int64_t i = bytes - 1; i >= (bytes & ~3); i--)
            last = last << 8 | from[i];
        v |= (word == words) & last;
    }
    return (vu8)v;
}

/* In falling powers of two: a masked store is microcoded on AMD. */
static inline void store_part(uint8_t *to, vu8 v, int64_t bytes) {
    __m128i rest = LOWER_HALF(v);
    if (bytes & 16) {
        _mm_storeu_si128((__m128i *)to, rest);
        rest = _mm256_extracti128_si256((__m256i)v, 1);
    }
    if (bytes & 8) {
        _mm_storeu_si64(to + (bytes & 16), rest);
        rest = _mm_srli_si128(rest, 8);
    }
    if (bytes & 4) {
        _mm_storeu_si32(to + (bytes & 24), rest);
        rest = _mm_srli_si128(rest, 4);
    }
    if (bytes & 2) {
        _mm_storeu_si16(to + (bytes & 28), rest);
        rest = _mm_srli_si128(rest, 2);
    }
    if (bytes & 1)
        to[bytes - 1] = (uint8_t)_mm_cvtsi128_si32(rest);
}

IK_INLINE vu8 vec_load(const void *from, int64_t bytes) {
    if (__builtin_constant_p(bytes)) {
        if (bytes == 32)
            return (vu8)_mm256_loadu_si256(from);
        if (bytes == 16)
            return (vu8)_mm256_zextsi128_si256(_mm_loadu_si128(from));
        if (bytes == 8)
            return (vu8)_mm256_zextsi128_si256(_mm_loadu_si64(from));
    }
    return load_part(from, bytes);
}

IK_INLINE void vec_store(void *to, vu8 v, int64_t bytes) {
    if (bytes == 32)
        _mm256_storeu_si256(to, (__m256i)v);
    else if (__builtin_constant_p(bytes) && bytes == 16)
        _mm_storeu_si128(to, LOWER_HALF(v));
    else if (__builtin_constant_p(bytes) && bytes == 8)
        _mm_storeu_si64(to, LOWER_HALF(v));
    else
        store_part(to, v, bytes);
}

IK_INLINE void vec_store_non_temporal(void *to, vu8 v) { _mm256_stream_si256(to, (__m256i)v); }
IK_INLINE void vec_fence(void) { _mm_sfence(); }

/* In assembly, because gcc 12 compares the mask with zero again in front of the intrinsic. Zen 2
 * blends words at twice the rate of bytes. */
IK_INLINE vu8 select_lanes(vu8 mask, size_t size, vu8 yes, vu8 no) {
    vu8 chosen;
    if (size < 4)
        __asm__("vpblendvb %3, %2, %1, %0" : "=x"(chosen) : "x"(no), "x"(yes), "x"(mask));
    else
        __asm__("vblendvps %3, %2, %1, %0" : "=x"(chosen) : "x"(no), "x"(yes), "x"(mask));
    return chosen;
}

#define SELECT(mask, yes, no) \
    ((__typeof__(yes))select_lanes((vu8)(mask), sizeof((mask)[0]), (vu8)(yes), (vu8)(no)))

IK_INLINE vf32 vf32_canonical(vf32 x) { return SELECT(x != x, SPLAT(vf32, __builtin_nanf("")), x); }
IK_INLINE vf64 vf64_canonical(vf64 x) { return SELECT(x != x, SPLAT(vf64, __builtin_nan("")), x); }

IK_INLINE bool vec_any(vu8 mask) { return _mm256_movemask_epi8((__m256i)mask) != 0; }

IK_INLINE vf32 vf32_fma(vf32 a, vf32 b, vf32 c) { return _mm256_fmadd_ps(a, b, c); }
IK_INLINE vf64 vf64_fma(vf64 a, vf64 b, vf64 c) { return _mm256_fmadd_pd(a, b, c); }
IK_INLINE vi32 vi16_dot(vi16 a, vi16 b) { return (vi32)_mm256_madd_epi16((__m256i)a, (__m256i)b); }
IK_INLINE vf32 vf32_sqrt(vf32 x) { return _mm256_sqrt_ps(x); }
IK_INLINE vf64 vf64_sqrt(vf64 x) { return _mm256_sqrt_pd(x); }
IK_INLINE vf32 vf32_rint(vf32 x) { return _mm256_round_ps(x, _MM_FROUND_NINT); }
IK_INLINE vf64 vf64_rint(vf64 x) { return _mm256_round_pd(x, _MM_FROUND_NINT); }

/* The empty statement keeps a chain of these in order. Regrouped, its products would spill. */
IK_INLINE vi16 vu7_dot_add(vu8 a, vi8 b, vi16 sum) {
    __m256i total = _mm256_add_epi16((__m256i)sum, _mm256_maddubs_epi16((__m256i)a, (__m256i)b));
    __asm__("" : "+x"(total));
    return (vi16)total;
}

#ifdef VEC_DOT_BYTES
IK_INLINE vi32 vu8_dot_add(vu8 a, vu8 b, vi32 sum) {
    return (vi32)_mm256_dpbusd_avx_epi32((__m256i)sum, (__m256i)a, (__m256i)b);
}
IK_INLINE vi32 vi8_dot_add(vi8 a, vu8 b, vi32 sum) { return vu8_dot_add(b, (vu8)a, sum); }
#endif

IK_INLINE vf32 vf32_min(vf32 a, vf32 b) { return _mm256_min_ps(a, b); }
IK_INLINE vf64 vf64_min(vf64 a, vf64 b) { return _mm256_min_pd(a, b); }
IK_INLINE vf32 vf32_max(vf32 a, vf32 b) { return _mm256_max_ps(a, b); }
IK_INLINE vf64 vf64_max(vf64 a, vf64 b) { return _mm256_max_pd(a, b); }
IK_INLINE vi32 vi32_min(vi32 a, vi32 b) { return (vi32)_mm256_min_epi32((__m256i)a, (__m256i)b); }
IK_INLINE vi32 vi32_max(vi32 a, vi32 b) { return (vi32)_mm256_max_epi32((__m256i)a, (__m256i)b); }

IK_INLINE vu8 vec_upper_half(vu8 v) {
    return (vu8)_mm256_castsi128_si256(_mm256_extracti128_si256((__m256i)v, 1));
}

IK_INLINE vu16 vu8_widen(vu8 v) { return (vu16)_mm256_cvtepu8_epi16(LOWER_HALF(v)); }
IK_INLINE vu32 vu16_widen(vu16 v) { return (vu32)_mm256_cvtepu16_epi32(LOWER_HALF(v)); }
IK_INLINE vu64 vu32_widen(vu32 v) { return (vu64)_mm256_cvtepu32_epi64(LOWER_HALF(v)); }
IK_INLINE vi16 vi8_widen(vi8 v) { return (vi16)_mm256_cvtepi8_epi16(LOWER_HALF(v)); }
IK_INLINE vi32 vi16_widen(vi16 v) { return (vi32)_mm256_cvtepi16_epi32(LOWER_HALF(v)); }
IK_INLINE vi64 vi32_widen(vi32 v) { return (vi64)_mm256_cvtepi32_epi64(LOWER_HALF(v)); }
IK_INLINE vf32 vf16_widen(vu16 v) { return _mm256_cvtph_ps(LOWER_HALF(v)); }
IK_INLINE vf64 vf32_widen(vf32 v) { return _mm256_cvtps_pd(_mm256_castps256_ps128(v)); }
IK_INLINE vf64 vf32_load_widened(const float *from) { return _mm256_cvtps_pd(_mm_loadu_ps(from)); }

/* The pack instructions work within each 128-bit half, which leaves the quarters interleaved. */
IK_INLINE __m256i order_quarters(__m256i v) { return _mm256_permute4x64_epi64(v, 0xd8); }

IK_INLINE vu8 vu16_pack(vu16 low, vu16 high) {
    return (vu8)order_quarters(_mm256_packus_epi16((__m256i)low, (__m256i)high));
}

IK_INLINE vu16 vu32_pack(vu32 low, vu32 high) {
    return (vu16)order_quarters(_mm256_packus_epi32((__m256i)low, (__m256i)high));
}

IK_INLINE vu32 vu64_pack(vu64 low, vu64 high) {
    return (vu32)order_quarters((__m256i)_mm256_shuffle_ps((__m256)low, (__m256)high, 0x88));
}

IK_INLINE vf32 vf64_pack(vf64 low, vf64 high) {
    return _mm256_set_m128(_mm256_cvtpd_ps(high), _mm256_cvtpd_ps(low));
}

IK_INLINE vu16 vf32_to_f16(vf32 v) {
    return (vu16)_mm256_castsi128_si256(_mm256_cvtps_ph(v, _MM_FROUND_TO_NEAREST_INT));
}

IK_INLINE vf64 vi32_to_f64(vi32 v) { return _mm256_cvtepi32_pd(LOWER_HALF(v)); }

/* v - offset, since AVX2 cannot convert 64-bit integers itself. Each half of v becomes the mantissa
 * of a power of two, exactly; only the sum rounds. */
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

/* By whole bytes it is one shuffle, whose indices are those of the bytes, rotated. */
IK_INLINE vu32 vu32_rotate(vu32 v, int32_t bits) {
    if (bits % 8)
        return v << bits | v >> (32 - bits);
    const vu32 bytes = 0x03020100 + (vu32){0, 1, 2, 3, 0, 1, 2, 3} * 0x04040404;
    return (vu32)_mm256_shuffle_epi8((__m256i)v, (__m256i)(bytes << bits | bytes >> (32 - bits)));
}

IK_INLINE vu8 vec_slide(vu8 earlier, vu8 later, int32_t bytes) {
    const __m256i b = (__m256i)later;
    const __m256i by_segment = _mm256_permute2x128_si256((__m256i)earlier, b, 0x21);
    switch (bytes) {
    case 1: return (vu8)_mm256_alignr_epi8(b, by_segment, 15);
    case 2: return (vu8)_mm256_alignr_epi8(b, by_segment, 14);
    case 4: return (vu8)_mm256_alignr_epi8(b, by_segment, 12);
    case 8: return (vu8)_mm256_alignr_epi8(b, by_segment, 8);
    default: return (vu8)by_segment;
    }
}

IK_INLINE vu8 vec_load_segments(const void *from, int64_t step) {
    return (vu8)_mm256_loadu2_m128i((const void *)((const char *)from + step), from);
}

IK_INLINE void vec_store_segment(void *to, vu8 v, int32_t segment) {
    _mm_storeu_si128(to, segment == 0 ? LOWER_HALF(v) : _mm256_extracti128_si256((__m256i)v, 1));
}

IK_INLINE vu8 vec_zip_lower(vu8 a, vu8 b, int32_t size) {
    switch (size) {
    case 1: return (vu8)_mm256_unpacklo_epi8((__m256i)a, (__m256i)b);
    case 2: return (vu8)_mm256_unpacklo_epi16((__m256i)a, (__m256i)b);
    case 4: return (vu8)_mm256_unpacklo_epi32((__m256i)a, (__m256i)b);
    default: return (vu8)_mm256_unpacklo_epi64((__m256i)a, (__m256i)b);
    }
}

IK_INLINE vu8 vec_zip_upper(vu8 a, vu8 b, int32_t size) {
    switch (size) {
    case 1: return (vu8)_mm256_unpackhi_epi8((__m256i)a, (__m256i)b);
    case 2: return (vu8)_mm256_unpackhi_epi16((__m256i)a, (__m256i)b);
    case 4: return (vu8)_mm256_unpackhi_epi32((__m256i)a, (__m256i)b);
    default: return (vu8)_mm256_unpackhi_epi64((__m256i)a, (__m256i)b);
    }
}

IK_INLINE vu8 vec_shuffle_segments(vu8 v, vu8 order) {
    return (vu8)_mm256_shuffle_epi8((__m256i)v, (__m256i)order);
}

IK_INLINE vu8 vec_reverse_segments(vu8 v) {
    return (vu8)_mm256_permute2x128_si256((__m256i)v, (__m256i)v, 0x01);
}

IK_INLINE void vec_transpose_segments(vu8 v[SEGMENTS]) {
    const __m256i a = (__m256i)v[0], b = (__m256i)v[1];
    v[0] = (vu8)_mm256_inserti128_si256(a, LOWER_HALF(b), 1);
    v[1] = (vu8)_mm256_permute2x128_si256(a, b, 0x31);
}

#endif
