/* The primitive of vector/random/threefry.c for AVX-512. */
#ifndef IK_AVX512_ROTATE_H
#define IK_AVX512_ROTATE_H

IK_INLINE vu32 vu32_rotate(vu32 v, int32_t bits) {
    return (vu32)_mm512_rolv_epi32((__m512i)v, _mm512_set1_epi32(bits));
}

#endif
