/* How a level sums the products of a group's codes: a step is four of them, in each lane.
 *
 * The byte instructions want the weights' codes unsigned. So those carry their format's bias, and
 * an accumulator starts at minus the bias times the sum of the activations.
 *
 * Without a dot instruction, a lane is two accumulators of 16 bits. They may wrap on the way but
 * must end in range, which they do while steps * |code| is at most 129. Codes of a whole byte are
 * widened instead, into a vector of the even ones and one of the odd. */
#ifndef IK_VECTOR_GGML_DOT_H
#define IK_VECTOR_GGML_DOT_H

#include "vector/ggml/slice.h"

IK_INLINE bool has_byte_codes(const ik_ggml_traits *format) {
    return format->codes.bias == IK_GGML_SIGNED_BIAS;
}

#ifdef VEC_DOT_BYTES
enum { HAS_DOT = 1, SIGNED_DOT = !VEC_DOT_MIXES_SIGNS };
IK_INLINE vi32 accumulate(vi32 sum, vu8 weights, vi8 activations) {
    return vi8_dot_add(activations, weights, sum);
}
#else
enum { HAS_DOT = 0, SIGNED_DOT = 0 };
IK_INLINE vi32 accumulate(vi32 sum, vu8 weights, vi8 activations) {
    return (vi32)vu7_dot_add(weights, activations, (vi16)sum);
}
#endif

IK_INLINE bool is_widened(const ik_ggml_traits *format) {
    return !HAS_DOT && has_byte_codes(format);
}
IK_INLINE bool sums_in_halves(const ik_ggml_traits *format) {
    return !HAS_DOT && !has_byte_codes(format);
}

IK_INLINE int32_t bias_of(const ik_ggml_traits *format) {
    return has_byte_codes(format) && (SIGNED_DOT || !HAS_DOT) ? 0 : format->codes.bias;
}

/* How many steps one accumulator takes. Five bits with no bias would overflow in eight. */
IK_INLINE int32_t steps_of(const ik_ggml_traits *format) {
    return !HAS_DOT && format->codes.high.bits && !format->codes.bias ? 4 : format->group / 4;
}

IK_INLINE vi16 even_bytes(vu8 v) { return (vi16)((vu16)v << 8) >> 8; }
IK_INLINE vi16 odd_bytes(vu8 v) { return (vi16)v >> 8; }

/* Signed bytes i and j of each lane, as its two halves. */
IK_INLINE vi16 pair_of(vu8 bytes, int32_t i, int32_t j) {
    const vu32 order = LANE_STARTS * 0x01000100 + (uint32_t)(j << 24 | i << 8);
    return odd_bytes(vec_shuffle_segments(bytes, (vu8)order));
}

/* Signed byte i of each lane, as `scaled` takes it. */
IK_INLINE vi32 factor_of(const ik_ggml_traits *format, vu8 bytes, int32_t i) {
    return sums_in_halves(format) ? (vi32)pair_of(bytes, i, i)
                                  : (vi32)((vu32)bytes << (24 - 8 * i)) >> 24;
}

/* An accumulator as one integer in each lane, alone or times a factor. */
IK_INLINE vi32 summed(const ik_ggml_traits *format, vi32 sum) {
    return sums_in_halves(format) ? vi16_dot((vi16)sum, SPLAT(vi16, 1)) : sum;
}
IK_INLINE vi32 scaled(const ik_ggml_traits *format, vi32 sum, vi32 factor) {
    return sums_in_halves(format) ? vi16_dot((vi16)sum, (vi16)factor) : sum * factor;
}

#endif
