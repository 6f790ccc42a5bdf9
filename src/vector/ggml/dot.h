/* How a level sums the products of a group's codes: four steps of k in each lane.
 *
 * The instructions want the weights' codes unsigned, so those carry their format's bias, and each
 * accumulator starts at minus the bias times the sum of the activations.
 *
 * Without a dot instruction, a lane is two accumulators of 16 bits. They may wrap on the way, but
 * must end in range: with activations within 127, steps * |code| may reach 129. So codes of a whole
 * byte are split into two planes of four bits. */
#ifndef IK_VECTOR_GGML_DOT_H
#define IK_VECTOR_GGML_DOT_H

#include "vector/ggml/slice.h"

IK_INLINE bool has_byte_codes(const ik_ggml_traits *format) {
    return format->codes.bias == IK_GGML_SIGNED_BIAS;
}

/* Signed bytes i and j of each lane, as its two halves. */
IK_INLINE vi16 pair_of(vu8 bytes, int32_t i, int32_t j) {
    const vu32 order = LANE_STARTS * 0x01000100 + (uint32_t)(j << 24 | i << 8);
    return (vi16)vec_shuffle_segments(bytes, (vu8)order) >> 8;
}

#ifdef VEC_DOT_BYTES

enum { MOST_PLANES = 1 };
typedef vi32 accumulator;

IK_INLINE int32_t planes_of(const ik_ggml_traits *format) { return (void)format, 1; }
IK_INLINE int32_t steps_of(const ik_ggml_traits *format) { return format->group / 4; }
IK_INLINE int32_t bias_of(const ik_ggml_traits *format) {
    return has_byte_codes(format) && !VEC_DOT_MIXES_SIGNS ? 0 : format->codes.bias;
}

IK_INLINE accumulator accumulate(accumulator sum, vu8 weights, vi8 activations) {
    return vi8_dot_add(activations, weights, sum);
}

/* Byte i of each lane, as `scaled` takes it. */
IK_INLINE vi32 factor_of(vu8 bytes, int32_t i) { return (vi32)((vu32)bytes << (24 - 8 * i)) >> 24; }
IK_INLINE vi32 unit_factor(void) { return SPLAT(vi32, 1); }
IK_INLINE vi32 scaled(accumulator sum, vi32 factor) { return sum * factor; }

#else

enum { MOST_PLANES = 2 };
typedef vi16 accumulator;

IK_INLINE int32_t planes_of(const ik_ggml_traits *format) { return 1 + has_byte_codes(format); }

/* How many steps one accumulator takes. */
IK_INLINE int32_t steps_of(const ik_ggml_traits *format) {
    return format->codes.high.bits && !format->codes.bias ? 4 : format->group / 4;
}

/* Of the last plane. */
IK_INLINE int32_t bias_of(const ik_ggml_traits *format) {
    return format->codes.bias >> 4 * has_byte_codes(format);
}

IK_INLINE accumulator accumulate(accumulator sum, vu8 weights, vi8 activations) {
    return vu7_dot_add(weights, activations, sum);
}

IK_INLINE vi32 factor_of(vu8 bytes, int32_t i) { return (vi32)pair_of(bytes, i, i); }
IK_INLINE vi32 unit_factor(void) { return (vi32)SPLAT(vi16, 1); }
IK_INLINE vi32 scaled(accumulator sum, vi32 factor) { return vi16_dot(sum, (vi16)factor); }

#endif

#endif
