/* The primitives of vector/transpose.h for AVX2. */
#ifndef IK_AVX2_TRANSPOSE_TILE_H
#define IK_AVX2_TRANSPOSE_TILE_H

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
