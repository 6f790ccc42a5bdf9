/* The primitives of vector/transpose.h for AVX-512. */
#ifndef IK_AVX512_TRANSPOSE_TILE_H
#define IK_AVX512_TRANSPOSE_TILE_H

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
