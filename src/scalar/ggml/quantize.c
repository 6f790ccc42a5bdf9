/* The quantizers whose scales follow from a block's extremes. Codes come from the scales as they
 * are before they are rounded to f16. */
#include "scalar/ggml/block.h"

static int32_t truncate_at_most(float value, int32_t most) {
    return value < (float)most ? (int32_t)value : most;
}

/* Q4_0 and Q5_0: the peak gets the least code. */
static void by_peak(const ik_ggml_traits *format, uint8_t *block, const float *x) {
    const ik_ggml_integers *codes = &format->codes;
    const float bias = (float)codes->bias, d = peak_of(x, format->length) / -bias;
    const float r = ratio_or_zero(1, d);
    write_f16(block, d);
    for (int32_t i = 0; i < format->length; i++)
        write_integer(block, codes, i,
                      truncate_at_most(x[i] * r + (bias + 0.5F), 2 * codes->bias - 1) -
                          codes->bias);
}

/* Q4_1 and Q5_1. */
static void by_range(const ik_ggml_traits *format, uint8_t *block, const float *x) {
    float least = x[0], greatest = x[0];
    for (int32_t i = 1; i < format->length; i++) {
        least = x[i] < least ? x[i] : least;
        greatest = x[i] > greatest ? x[i] : greatest;
    }
    const int32_t most = most_integer(&format->codes);
    const float d = (greatest - least) / (float)most, r = ratio_or_zero(1, d);
    write_f16(block, d);
    write_f16(block + format->m_offset, least);
    for (int32_t i = 0; i < format->length; i++)
        write_integer(block, &format->codes, i, truncate_at_most((x[i] - least) * r + 0.5F, most));
}

/* Q8_0 and Q8_1. */
static void by_magnitude(const ik_ggml_traits *format, uint8_t *block, const float *x) {
    const float d = fabsf(peak_of(x, format->length)) / 127, r = ratio_or_zero(1, d);
    int32_t sum = 0;
    write_f16(block, d);
    for (int32_t i = 0; i < format->length; i++) {
        const int32_t code = (int32_t)roundf(x[i] * r);
        write_integer(block, &format->codes, i, code);
        sum += code;
    }
    if (format->sums_offset)
        write_f16(block + format->sums_offset, (float)sum * d);
}

static void to_q8_k(const ik_ggml_traits *format, uint8_t *block, const float *x) {
    const float g = ratio_or_zero(-127, peak_of(x, format->length)), d = ratio_or_zero(1, g);
    int16_t sums[IK_GGML_MOST_GROUPS] = {0};
    for (int32_t i = 0; i < format->length; i++) {
        const int32_t code = (int32_t)rintf(g * x[i]);
        write_integer(block, &format->codes, i, code);
        sums[i / 16] = (int16_t)(sums[i / 16] + code);
    }
    memcpy(block, &d, sizeof d);
    memcpy(block + format->sums_offset, sums, sizeof sums);
}

static void to_mxfp4(const ik_ggml_traits *format, uint8_t *block, const float *x) {
    block[0] = ik_ggml_mxfp4_exponent(fabsf(peak_of(x, format->length)));
    const float d = read_d(format, block);
    const int8_t *table = format->codes.table;
    for (int32_t i = 0; i < format->length; i++) {
        int32_t best = 0;
        for (int32_t code = 1; code < 16; code++)
            if (fabsf((float)table[code] * d - x[i]) < fabsf((float)table[best] * d - x[i]))
                best = code;
        write_integer(block, &format->codes, i, best);
    }
}

static void quantize(const ik_ggml_traits *format, uint8_t *blocks, const float *x, int64_t count,
                     const float *importance) {
    (void)importance;
    void (*const rule)(const ik_ggml_traits *, uint8_t *, const float *) =
        format->d_bytes == 1          ? to_mxfp4
        : format->d_bytes == 4        ? to_q8_k
        : format->codes.low.bits == 8 ? by_magnitude
        : format->m_offset            ? by_range
                                      : by_peak;
    memset(blocks, 0, count * format->bytes);
    for (int64_t i = 0; i < count; i++)
        rule(format, blocks + i * format->bytes, x + i * format->length);
}

void INSTALL_KERNELS(ik_ggml_kernels *table) {
    for (int32_t format = 0; format < IK_GGML_SLOTS; format++)
        if (!ik_ggml_formats[format].searches)
            table->quantize[format] = quantize;
}
