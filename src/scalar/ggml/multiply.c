/* The definition of the product. A panel here is one row of blocks, as it is. */
#include "scalar/ggml/block.h"

static void interleave(const ik_ggml_traits *format, uint8_t *panel, const uint8_t *rows,
                       int64_t row_step, int64_t count, uintptr_t ahead) {
    (void)row_step, (void)ahead;
    memcpy(panel, rows, count * format->bytes);
}

static void deinterleave(const ik_ggml_traits *format, uint8_t *rows, int64_t row_step,
                         const uint8_t *panel, int64_t count) {
    (void)row_step;
    memcpy(rows, panel, count * format->bytes);
}

/* Returns the block's scale. */
static float quantize_block(int8_t *codes, const float *x, int32_t length) {
    const float peak = fabsf(peak_of(x, length));
    bool finite = true;
    for (int32_t i = 0; i < length; i++)
        finite = finite && isfinite(x[i]);
    const bool usable = finite && peak >= IK_GGML_LEAST_PEAK;
    for (int32_t i = 0; i < length; i++)
        codes[i] = (int8_t)(usable ? rintf(x[i] * (127 / peak)) : 0);
    return finite ? peak / 127 : NAN;
}

static void prepare(const ik_ggml_traits *format, ik_ggml_activations *to, const float *x,
                    int64_t length) {
    for (int32_t i = 0; i < length; i += format->length)
        to->scales[i / format->length] = quantize_block(to->codes + i, x + i, format->length);
}

typedef struct unpacked_block {
    float d, m;
    int32_t scaled_codes[IK_GGML_STRETCH], minima[IK_GGML_STRETCH]; /* s q and t, of each weight */
} unpacked_block;

static void unpack(const ik_ggml_traits *format, unpacked_block *w, const uint8_t *block) {
    w->d = read_d(format, block);
    w->m = format->m_offset ? read_f16(block + format->m_offset) : 0;
    for (int32_t group = 0; group * format->group < format->length; group++) {
        const int32_t scale = ik_ggml_group_integer(block, &format->scales, group);
        const int32_t minimum = ik_ggml_group_integer(block, &format->minima, group);
        for (int32_t i = group * format->group; i < (group + 1) * format->group; i++) {
            w->scaled_codes[i] = scale * ik_ggml_integer_at(block, &format->codes, i);
            w->minima[i] = minimum;
        }
    }
}

static float add_block(const ik_ggml_traits *format, float total, const unpacked_block *w,
                       const int8_t *codes, float scale) {
    int32_t products = 0, minima = 0;
    for (int32_t i = 0; i < format->length; i++) {
        products += w->scaled_codes[i] * codes[i];
        minima += w->minima[i] * codes[i];
    }
    total = fmaf(w->d * scale, (float)products, total);
    if (!format->m_offset)
        return total;
    return format->length == IK_GGML_SHORT ? fmaf(w->m, scale * (float)minima, total)
                                           : fmaf(-(w->m * scale), (float)minima, total);
}

static void multiply(const ik_ggml_product *p) {
    const ik_ggml_traits *format = p->format;
    for (int64_t start = 0; start < p->k; start += format->length) {
        unpacked_block w;
        unpack(format, &w, p->panel + start / format->length * format->bytes);
        const int64_t within = start % IK_GGML_STRETCH;
        for (int64_t row = 0; row < p->rows; row++) {
            const ik_ggml_activations *x = &p->x[start / IK_GGML_STRETCH * p->rows + row];
            float *total = &p->totals[row * p->totals_stride];
            *total = canonical_f32(add_block(format, *total, &w, x->codes + within,
                                             x->scales[within / format->length]));
        }
    }
}

void INSTALL_KERNELS(ik_ggml_kernels *table) {
    table->panel_rows = 1;
    table->deinterleave = deinterleave;
    table->prepare = prepare;
    for (int32_t format = 0; format < IK_GGML_SLOTS; format++) {
        table->interleave[format] = interleave;
        table->multiply[format] = multiply;
    }
}
