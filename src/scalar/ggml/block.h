/* Reading and writing the parts of a block. */
#ifndef IK_SCALAR_GGML_BLOCK_H
#define IK_SCALAR_GGML_BLOCK_H

#include "core/ggml_formats.h"
#include "scalar/narrow.h"

static inline float read_f16(const uint8_t *at) {
    return narrow_to_f32(IK_F16, at[0] | (uint32_t)at[1] << 8);
}

/* Returns the value as it is stored. */
static inline float write_f16(uint8_t *at, float value) {
    const uint32_t code = narrow_from_f64(IK_F16, value);
    at[0] = (uint8_t)code;
    at[1] = (uint8_t)(code >> 8);
    return read_f16(at);
}

static inline float read_d(const ik_ggml_traits *format, const uint8_t *block) {
    const uint8_t *at = block + format->d_offset;
    if (format->d_bytes < 4)
        return format->d_bytes == 1 ? (float)power_of_two(*at - 128) : read_f16(at);
    float d;
    memcpy(&d, at, sizeof d);
    return d;
}

/* The writers expect a block that started as zeros. */
static inline void write_bits(uint8_t *block, const ik_ggml_field *field, int32_t i, int32_t bits) {
    if (field->bits) {
        const ik_ggml_place place = ik_ggml_locate(field, i);
        block[place.byte] |= (uint8_t)((bits & ((1 << field->bits) - 1)) << place.shift);
    }
}

/* Where there is a table, the value is an index into it. */
static inline void write_integer(uint8_t *block, const ik_ggml_integers *integers, int32_t i,
                                 int32_t value) {
    const int32_t stored =
        value + (integers->table || integers->low.bits == 8 ? 0 : integers->bias);
    write_bits(block, &integers->low, i, stored);
    write_bits(block, &integers->high, i, stored >> integers->low.bits);
}

static inline int32_t most_integer(const ik_ggml_integers *integers) {
    return (1 << (integers->low.bits + integers->high.bits)) - 1 - integers->bias;
}

/* The first element of greatest magnitude, or +0. */
static inline float peak_of(const float *x, int32_t n) {
    float peak = 0;
    for (int32_t i = 0; i < n; i++)
        peak = fabsf(x[i]) > fabsf(peak) ? x[i] : peak;
    return peak;
}

/* 0 where the quotient would be infinite. */
static inline float ratio_or_zero(float a, float b) { return isinf(a / b) ? 0 : a / b; }

static inline float canonical_f32(float x) { return isnan(x) ? NAN : x; }

#endif
