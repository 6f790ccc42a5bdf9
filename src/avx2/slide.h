/* The primitive of vector/reduce/sweep.h for AVX2. */
#ifndef IK_AVX2_SLIDE_H
#define IK_AVX2_SLIDE_H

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

#endif
