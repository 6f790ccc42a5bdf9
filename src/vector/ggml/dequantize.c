/* Sixteen weights at a time: their codes are put together as bytes, and then widened. */
#include "vector/ggml/slice.h"
#include <string.h>

enum { PIECE = 16 };

/* Elements i to i + 15 of a field. */
IK_INLINE vu8 load_field(const uint8_t *block, const ik_ggml_field *field, int32_t i) {
    const ik_ggml_place place = ik_ggml_locate(field, i);
    if (field->span >= PIECE)
        return (vu8)((vu32)vec_load(block + place.byte, PIECE) >> place.shift) &
               (uint8_t)((1 << field->bits) - 1);
    /* Consecutive bits. */
    static const uint8_t sources[PIECE] = {0, 0, 0, 0, 0, 0, 0, 0, 1, 1, 1, 1, 1, 1, 1, 1};
    const vu8 bits = (vu8)SPLAT(vu64, 0x8040201008040201U);
    uint16_t word;
    memcpy(&word, block + place.byte, sizeof word);
    const vu8 spread = vec_shuffle_segments((vu8)SPLAT(vu16, word), vec_load(sources, PIECE));
    return (vu8)((spread & bits) == bits) & 1;
}

IK_INLINE vi8 load_codes(const uint8_t *block, const ik_ggml_integers *codes, int32_t i) {
    vu8 stored = load_field(block, &codes->low, i);
    if (codes->high.bits)
        stored |= (vu8)((vu32)load_field(block, &codes->high, i) << codes->low.bits);
    if (codes->table)
        return (vi8)vec_shuffle_segments(vec_load(codes->table, PIECE), stored);
    return (vi8)(codes->low.bits == 8 ? stored : stored - (uint8_t)codes->bias);
}

IK_INLINE void widen_codes(vi32 wide[PIECE / LANES32], vi8 codes) {
    IK_UNROLL
    for (int32_t i = 0; i < PIECE / LANES32; i++) {
        const vi16 halves = vi8_widen(i < 2 ? codes : (vi8)vec_upper_half((vu8)codes));
        wide[i] = vi16_widen(i % 2 ? (vi16)vec_upper_half((vu8)halves) : halves);
    }
}

IK_INLINE vf32 splat_scale(const uint8_t *at, int32_t bytes) {
    uint32_t bits = 0;
    memcpy(&bits, at, bytes);
    return bytes == 1   ? powers_of_two(SPLAT(vu32, bits))
           : bytes == 2 ? vf16_widen(SPLAT(vu16, (uint16_t)bits))
                        : (vf32)SPLAT(vu32, bits);
}

IK_INLINE vf32 times_group(vf32 v, const uint8_t *block, const ik_ggml_group_integers *integers,
                           int32_t group) {
    return integers->first.low.bits ? v * (float)ik_ggml_group_integer(block, integers, group) : v;
}

IK_INLINE void dequantize_block(const ik_ggml_traits *format, float *restrict out,
                                const uint8_t *block) {
    const vf32 d = splat_scale(block + format->d_offset, format->d_bytes);
    const vf32 m = splat_scale(block + format->m_offset, 2);
    IK_UNROLL
    for (int32_t i = 0; i < format->length; i += PIECE) {
        const vf32 scale = times_group(d, block, &format->scales, i / format->group);
        const vf32 minimum = times_group(m, block, &format->minima, i / format->group);
        vi32 codes[PIECE / LANES32];
        widen_codes(codes, load_codes(block, &format->codes, i));
        IK_UNROLL
        for (int32_t j = 0; j < PIECE / LANES32; j++) {
            vf32 values = scale * __builtin_convertvector(codes[j], vf32);
            if (format->m_offset)
                values = format->length == IK_GGML_SHORT ? values + minimum : values - minimum;
            vec_store(out + i + j * LANES32, (vu8)vf32_canonical(values), VEC_BYTES);
        }
    }
}

#define DEFINE(name)                                                                               \
    static void dequantize_##name(const ik_ggml_traits *format, float *out, const uint8_t *blocks, \
                                  int64_t count) {                                                 \
        format = &ik_ggml_formats[IK_GGML_##name];                                                 \
        for (int64_t i = 0; i < count; i++)                                                        \
            dequantize_block(format, out + i * format->length, blocks + i * format->bytes);        \
    }
IK_GGML_FORMATS(DEFINE)

void INSTALL_KERNELS(ik_ggml_kernels *table) {
#define INSTALL(name) table->dequantize[IK_GGML_##name] = dequantize_##name;
    IK_GGML_FORMATS(INSTALL)
}
