/* The quantizers whose scales follow from a block's extremes, a block at a time. Scales are kept in
 * every lane. */
#include "vector/ggml/slice.h"
#include <string.h>

IK_INLINE void store_f16(uint8_t *to, vf32 value) {
    const uint16_t code = vf32_to_f16(value)[0];
    memcpy(to, &code, sizeof code);
}

/* 0 where the quotient would be infinite. */
IK_INLINE vf32 ratio_or_zero(float a, vf32 b) {
    const vf32 quotient = a / b;
    return (vf32)((vi32)quotient & (vf32_abs(quotient) < INFINITY));
}

IK_INLINE vi32 float_min(vi32 a, vi32 b) { return (vi32)vf32_min((vf32)a, (vf32)b); }
IK_INLINE vi32 float_max(vi32 a, vi32 b) { return (vi32)vf32_max((vf32)a, (vf32)b); }

IK_INLINE vf32 extreme(const float *x, int32_t length, vi32 (*fold)(vi32, vi32)) {
    vi32 v = (vi32)load_floats(x);
    IK_UNROLL
    for (int32_t i = LANES32; i < length; i += LANES32)
        v = fold(v, (vi32)load_floats(x + i));
    return (vf32)fold_lanes(v, fold);
}

/* Settles a tie between two signs. */
static vf32 first_of_magnitude(const float *x, float magnitude) {
    while (fabsf(*x) != magnitude)
        x++;
    return SPLAT(vf32, *x);
}

IK_INLINE vf32 signed_peak(const float *x, int32_t length) {
    const vf32 least = extreme(x, length, float_min), most = extreme(x, length, float_max);
    if (most[0] == -least[0])
        return most[0] == 0 ? (vf32){0} : first_of_magnitude(x, most[0]);
    return SELECT(most > -least, most, least);
}

/* Codes of four or five bits. */
IK_INLINE void store_codes(const ik_ggml_traits *format, uint8_t *block,
                           const vi32 codes[SLICE_VECTORS]) {
    vi32 pairs[SLICE_VECTORS / 2];
    IK_UNROLL
    for (int32_t i = 0; i < SLICE_VECTORS / 2; i++)
        pairs[i] = (codes[i] & 15) | codes[SLICE_VECTORS / 2 + i] << 4;
    store_low_bytes(block + format->codes.low.offset, pairs, IK_GGML_SHORT / 2);
    if (!format->codes.high.bits)
        return;
    vu32 bits = {0};
    IK_UNROLL
    for (int32_t i = 0; i < SLICE_VECTORS; i++)
        bits |= (vu32)codes[i] >> 4 << (i * LANES32);
    const int32_t word = fold_lanes((vi32)(bits << LANE_NUMBERS(vu32)), add_lanes)[0];
    memcpy(block + format->codes.high.offset, &word, sizeof word);
}

/* Q4_0, Q4_1, Q5_0 and Q5_1. */
IK_INLINE void to_few_bits(const ik_ggml_traits *format, uint8_t *block, const float *x) {
    const float bias = (float)format->codes.bias, most = format->codes.high.bits ? 31 : 15;
    vf32 least = {0}, d;
    if (format->m_offset) {
        least = extreme(x, IK_GGML_SHORT, float_min);
        least = least[0] == 0 ? first_of_magnitude(x, 0) : least;
        d = vf32_abs(extreme(x, IK_GGML_SHORT, float_max) - least) / most;
        store_f16(block + format->m_offset, least);
    } else {
        d = signed_peak(x, IK_GGML_SHORT) / -bias;
    }
    store_f16(block, d);
    const vf32 r = ratio_or_zero(1, d);
    vi32 codes[SLICE_VECTORS];
    IK_UNROLL
    for (int32_t i = 0; i < SLICE_VECTORS; i++)
        codes[i] = vf32_to_i32(vf32_min((load_floats(x + i * LANES32) - least) * r + (bias + 0.5F),
                                        SPLAT(vf32, most)));
    store_codes(format, block, codes);
}

/* Ties away from zero. The addend is just under a half, or the float below 0.5 would round up. */
IK_INLINE vi32 round_away(vf32 v) {
    return vf32_to_i32(v + (vf32)(((vi32)v & INT32_MIN) | (vi32)SPLAT(vf32, 0x1.fffffep-2F)));
}

/* Q8_0 and Q8_1. */
IK_INLINE void to_bytes(const ik_ggml_traits *format, uint8_t *block, const float *x) {
    const vf32 d = largest_magnitude(x, IK_GGML_SHORT) / 127, r = ratio_or_zero(1, d);
    vi32 codes[SLICE_VECTORS], sums = {0};
    IK_UNROLL
    for (int32_t i = 0; i < SLICE_VECTORS; i++) {
        codes[i] = round_away(load_floats(x + i * LANES32) * r);
        sums += codes[i];
    }
    store_f16(block, d);
    store_low_bytes(block + format->codes.low.offset, codes, IK_GGML_SHORT);
    if (format->sums_offset)
        store_f16(block + format->sums_offset,
                  __builtin_convertvector(fold_lanes(sums, add_lanes), vf32) * d);
}

IK_INLINE void to_q8_k(const ik_ggml_traits *format, uint8_t *block, const float *x) {
    const vf32 g = ratio_or_zero(-127, signed_peak(x, IK_GGML_STRETCH));
    const float d = ratio_or_zero(1, g)[0];
    memcpy(block, &d, sizeof d);
    for (int32_t start = 0; start < IK_GGML_STRETCH; start += 16) {
        vi32 codes[16 / LANES32], sums = {0};
        IK_UNROLL
        for (int32_t i = 0; i < 16 / LANES32; i++) {
            codes[i] = vf32_to_i32(vf32_rint(load_floats(x + start + i * LANES32) * g));
            sums += codes[i];
        }
        store_low_bytes(block + format->codes.low.offset + start, codes, 16);
        const int16_t sum = (int16_t)fold_lanes(sums, add_lanes)[0];
        memcpy(block + format->sums_offset + start / 16 * sizeof sum, &sum, sizeof sum);
    }
}

/* The table is symmetric, so magnitudes choose among its first half. */
IK_INLINE void to_mxfp4(const ik_ggml_traits *format, uint8_t *block, const float *x) {
    block[0] = ik_ggml_mxfp4_exponent(largest_magnitude(x, IK_GGML_SHORT)[0]);
    const vf32 d = powers_of_two(SPLAT(vu32, (uint32_t)block[0]));
    vi32 codes[SLICE_VECTORS];
    IK_UNROLL
    for (int32_t i = 0; i < SLICE_VECTORS; i++) {
        const vf32 v = load_floats(x + i * LANES32), magnitude = vf32_abs(v);
        vf32 least_error = magnitude;
        vi32 best = {0};
        IK_UNROLL
        for (int32_t code = 1; code < 8; code++) {
            const vf32 error = vf32_abs((float)format->codes.table[code] * d - magnitude);
            best = vi32_max(best, (error < least_error) & code);
            least_error = vf32_min(error, least_error);
        }
        codes[i] = best | ((v < 0) & (best > 0) & 8);
    }
    store_codes(format, block, codes);
}

/* clang-format off */
#define DIRECT_FORMATS(X)                                                               \
    X(Q4_0, to_few_bits) X(Q4_1, to_few_bits) X(Q5_0, to_few_bits) X(Q5_1, to_few_bits) \
    X(Q8_0, to_bytes) X(Q8_1, to_bytes) X(Q8_K, to_q8_k) X(MXFP4, to_mxfp4)
/* clang-format on */

#define DEFINE(name, rule)                                                                     \
    static void quantize_##name(const ik_ggml_traits *format, uint8_t *blocks, const float *x, \
                                int64_t count, const float *importance) {                      \
        (void)importance;                                                                      \
        format = &ik_ggml_formats[IK_GGML_##name];                                             \
        for (int64_t i = 0; i < count; i++)                                                    \
            rule(format, blocks + i * format->bytes, x + i * format->length);                  \
    }
DIRECT_FORMATS(DEFINE)

void INSTALL_KERNELS(ik_ggml_kernels *table) {
#define INSTALL(name, rule) table->quantize[IK_GGML_##name] = quantize_##name;
    DIRECT_FORMATS(INSTALL)
}
