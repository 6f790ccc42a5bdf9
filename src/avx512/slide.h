/* The primitive of vector/reduce/sweep.h for AVX-512. */
#ifndef IK_AVX512_SLIDE_H
#define IK_AVX512_SLIDE_H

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

#endif
