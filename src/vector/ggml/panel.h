/* The vector levels' panels, and how to read them.
 *
 * A panel has one row of weights in each lane of two vectors, so a product needs no horizontal sum.
 * A block is cut into 32-bit words, and each word of a vector's rows is stored together: first all
 * of one vector's words, then the other's. Every format keeps four consecutive codes in one word. A
 * block whose size is no multiple of four has d left over, at one end; all the rows' d then follow
 * the words. */
#ifndef IK_VECTOR_GGML_PANEL_H
#define IK_VECTOR_GGML_PANEL_H

#include "vector/ggml/slice.h"

enum { VECTORS = 2, NR = VECTORS * LANES32 };

IK_INLINE int32_t spare_bytes(const ik_ggml_traits *format) { return format->bytes % 4; }

/* Where the words start, in a row's block. */
IK_INLINE int32_t words_offset(const ik_ggml_traits *format) {
    return format->d_offset ? 0 : spare_bytes(format);
}

/* Offsets in a panel's block. */
IK_INLINE int64_t word_at(const ik_ggml_traits *format, int32_t word, int64_t vector) {
    return (vector * (format->bytes / 4) + word) * VEC_BYTES;
}
IK_INLINE int64_t spares_at(const ik_ggml_traits *format) { return word_at(format, 0, VECTORS); }

/* VECTORS, hidden from compilers, which would unroll a loop of two whatever its size. */
IK_INLINE int32_t vectors_at_run_time(void) {
    int32_t count = VECTORS;
    __asm__("" : "+r"(count));
    return count;
}

/* The lanes of one vector, in one block of a panel. */
typedef struct panel_block {
    const ik_ggml_traits *format;
    const uint8_t *data;
    int32_t vector;
} panel_block;

/* Each lane's word, moved so that the bit at `place` becomes bit `to`. */
IK_INLINE vu32 load_moved(panel_block b, ik_ggml_place place, int32_t to) {
    const int32_t byte = place.byte - words_offset(b.format), from = byte % 4 * 8 + place.shift;
    const vu32 words = (vu32)vec_load(b.data + word_at(b.format, byte / 4, b.vector), VEC_BYTES);
    return from >= to ? words >> (from - to) : words << (to - from);
}

/* Elements i to i + 3 of a field, from bit `to` of each lane's four bytes. */
IK_INLINE vu32 load_field(panel_block b, const ik_ggml_field *field, int32_t i, int32_t to) {
    const uint32_t mask = ((1U << field->bits) - 1) << to;
    const ik_ggml_place place = ik_ggml_locate(field, i);
    if (field->span >= 4)
        return load_moved(b, place, to) & mask * 0x01010101;
    /* Consecutive bits: each byte gets a copy of them all, and tests its own. */
    if (field->bits == 1) {
        const vu8 bits = (vu8)SPLAT(vu32, 0x08040201U << place.shift);
        const vu32 order = (LANE_STARTS + (uint32_t)i / 8) * 0x01010101;
        const vu32 word = load_moved(b, (ik_ggml_place){field->offset}, 0);
        const vu8 copies = vec_shuffle_segments((vu8)word, (vu8)order);
        return (vu32)((copies & bits) == bits) & mask * 0x01010101;
    }
    vu32 bytes = {0};
    IK_UNROLL
    for (int32_t j = 0; j < 4; j++)
        bytes |= load_moved(b, ik_ggml_locate(field, i + j), 8 * j + to) & mask << 8 * j;
    return bytes;
}

/* Elements i to i + 3 of an array, as they are stored. */
IK_INLINE vu8 load_stored(panel_block b, const ik_ggml_integers *integers, int32_t i) {
    const vu32 low = load_field(b, &integers->low, i, 0);
    return (vu8)(integers->high.bits ? low | load_field(b, &integers->high, i, integers->low.bits)
                                     : low);
}

/* The integers of groups j to j + 3, as signed bytes. */
IK_INLINE vu8 load_groups(panel_block b, const ik_ggml_group_integers *integers, int32_t j) {
    const ik_ggml_integers *array = ik_ggml_array_of(integers, &j);
    return load_stored(b, array, j) - (uint8_t)(array->low.bits == 8 ? 0 : array->bias);
}

IK_INLINE vf32 load_f16(panel_block b, int32_t offset) {
    const vu32 codes = load_moved(b, (ik_ggml_place){offset}, 0) & 0xffff;
    return vf16_widen(vu32_pack(codes, codes));
}

IK_INLINE vf32 load_d(panel_block b) {
    const ik_ggml_traits *format = b.format;
    const uint8_t *spares = b.data + spares_at(format) + b.vector * LANES32 * spare_bytes(format);
    if (spare_bytes(format) == 1)
        return powers_of_two(vu16_widen(vu8_widen(vec_load(spares, LANES32))));
    if (spare_bytes(format) == 2)
        return vf16_widen((vu16)vec_load(spares, 2 * LANES32));
    return format->d_bytes == 2 ? load_f16(b, format->d_offset)
                                : (vf32)load_moved(b, (ik_ggml_place){format->d_offset}, 0);
}

#endif
