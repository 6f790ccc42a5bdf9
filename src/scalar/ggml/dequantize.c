#include "scalar/ggml/block.h"

static void dequantize_block(const ik_ggml_traits *format, float *out, const uint8_t *block) {
    const float d = read_d(format, block);
    const float m = format->m_offset ? read_f16(block + format->m_offset) : 0;
    for (int32_t group = 0; group * format->group < format->length; group++) {
        const float scale = d * (float)ik_ggml_group_integer(block, &format->scales, group);
        const float minimum = m * (float)ik_ggml_group_integer(block, &format->minima, group);
        for (int32_t i = group * format->group; i < (group + 1) * format->group; i++) {
            float value = scale * (float)ik_ggml_integer_at(block, &format->codes, i);
            if (format->m_offset)
                value = format->length == IK_GGML_SHORT ? value + minimum : value - minimum;
            out[i] = canonical_f32(value);
        }
    }
}

static void dequantize(const ik_ggml_traits *format, float *out, const uint8_t *blocks,
                       int64_t count) {
    for (int64_t i = 0; i < count; i++)
        dequantize_block(format, out + i * format->length, blocks + i * format->bytes);
}

void INSTALL_KERNELS(ik_ggml_kernels *table) {
    for (int32_t format = 0; format < IK_GGML_SLOTS; format++)
        table->dequantize[format] = dequantize;
}
