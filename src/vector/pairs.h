/* Pairs of lanes, as the parts of complex numbers. */
#ifndef IK_VECTOR_PAIRS_H
#define IK_VECTOR_PAIRS_H

#include "vector/typed.h"

/* Each byte takes the one of its segment whose index is its own, with these bits cleared and then
 * those flipped. */
IK_INLINE vec shuffle_parts(vec z, uint8_t cleared, uint8_t flipped) {
    static const uint8_t indices[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    const vu8 order = (vec_load_segments(indices, 0) & (uint8_t)~cleared) ^ flipped;
    return (vec)vec_shuffle_segments((vu8)z, order);
}

IK_INLINE vec real_part(vec z) { return shuffle_parts(z, sizeof(number), 0); }
IK_INLINE vec imaginary_part(vec z) { return shuffle_parts(z, sizeof(number), sizeof(number)); }
IK_INLINE vec swap_parts(vec z) { return shuffle_parts(z, 0, sizeof(number)); }

IK_INLINE vec conjugate(vec z) {
    static const number signs[] = {0, -(number)0, 0, -(number)0};
    return (vec)((vu8)z ^ vec_load_segments(signs, 0));
}

IK_INLINE vec complex_product(vec a, vec b) {
    return real_part(a) * b + imaginary_part(a) * swap_parts(conjugate(b));
}

#endif
