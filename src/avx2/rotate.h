/* The primitive of vector/random/threefry.c for AVX2. */
#ifndef IK_AVX2_ROTATE_H
#define IK_AVX2_ROTATE_H

/* By whole bytes it is one shuffle, whose indices are those of the bytes, rotated. */
IK_INLINE vu32 vu32_rotate(vu32 v, int32_t bits) {
    if (bits % 8)
        return v << bits | v >> (32 - bits);
    const vu32 bytes = 0x03020100 + (vu32){0, 1, 2, 3, 0, 1, 2, 3} * 0x04040404;
    return (vu32)_mm256_shuffle_epi8((__m256i)v, (__m256i)(bytes << bits | bytes >> (32 - bits)));
}

#endif
