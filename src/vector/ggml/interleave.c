/* Between rows of blocks and panels: transposes of four words at a time. Where the words or the
 * spare bytes do not fill one, it overlaps its neighbour. */
#include "vector/ggml/panel.h"
#include "vector/transpose.h"

IK_INLINE void interleave_spares(const ik_ggml_traits *format, uint8_t *to, const uint8_t *rows,
                                 int64_t row_step) {
    const bool first = words_offset(format) > 0, single = spare_bytes(format) == 1;
    vu8 columns[4];
    load_transposed(columns, rows + (first ? 0 : format->bytes - 16), row_step, 4);
    const vu32 spares =
        first ? (vu32)columns[0] & (single ? 0xffU : 0xffffU) : (vu32)columns[3] >> 16;
    const vu16 halves = vu32_pack(spares, spares);
    vec_store(to, single ? vu16_pack(halves, halves) : (vu8)halves, LANES32 * spare_bytes(format));
}

/* The rows of one vector. */
IK_INLINE void interleave_block(const ik_ggml_traits *format, uint8_t *panel, int64_t v,
                                const uint8_t *rows, int64_t row_step, uintptr_t ahead) {
    const int32_t words = format->bytes / 4;
    IK_UNROLL
    for (int32_t next = 0; next < words; next += 4) {
        const int32_t word = next + 4 <= words ? next : words - 4;
        vu8 columns[4];
        ik_prefetch_stream(ahead + next * VEC_BYTES / 2, 2 * VEC_BYTES);
        load_transposed(columns, rows + words_offset(format) + 4 * word, row_step, 4);
        IK_UNROLL
        for (int32_t i = next - word; i < 4; i++)
            vec_store(panel + word_at(format, word + i, v), columns[i], VEC_BYTES);
    }
    if (words % 4 == 0 && spare_bytes(format))
        ik_prefetch_stream(ahead + words * VEC_BYTES / 2, 1);
    if (spare_bytes(format))
        interleave_spares(format, panel + spares_at(format) + v * LANES32 * spare_bytes(format),
                          rows, row_step);
}

IK_INLINE void interleave(const ik_ggml_traits *format, uint8_t *panel, const uint8_t *rows,
                          int64_t row_step, int64_t count, uintptr_t ahead) {
    for (int64_t v = 0, end = vectors_at_run_time(); v < end; v++, rows += LANES32 * row_step)
        for (int64_t i = 0; i < count; i++, ahead += LANES32 * format->bytes / 2)
            interleave_block(format, panel + i * NR * format->bytes, v, rows + i * format->bytes,
                             row_step, ahead);
}

#define DEFINE(name)                                                                       \
    static void interleave_##name(const ik_ggml_traits *format, uint8_t *panel,            \
                                  const uint8_t *rows, int64_t row_step, int64_t count,    \
                                  uintptr_t ahead) {                                       \
        (void)format;                                                                      \
        interleave(&ik_ggml_formats[IK_GGML_##name], panel, rows, row_step, count, ahead); \
    }
IK_GGML_FORMATS(DEFINE)

/* Writes junk beside the spare bytes, which the words then replace. */
IK_INLINE void deinterleave_spares(const ik_ggml_traits *format, uint8_t *rows, int64_t row_step,
                                   const uint8_t *panel, int32_t v) {
    const bool first = words_offset(format) > 0;
    const uint8_t *from = panel + spares_at(format) + v * LANES32 * spare_bytes(format);
    const vu32 spares = vu16_widen(spare_bytes(format) == 1 ? vu8_widen(vec_load(from, LANES32))
                                                            : (vu16)vec_load(from, 2 * LANES32));
    store_transposed(rows + (first ? 0 : format->bytes - 16), row_step,
                     (vu8[4]){(vu8)spares, [3] = (vu8)(spares << 16)}, 4);
}

static void deinterleave(const ik_ggml_traits *format, uint8_t *rows, int64_t row_step,
                         const uint8_t *panel, int64_t count) {
    const int32_t words = format->bytes / 4;
    for (int64_t i = 0; i < count; i++, rows += format->bytes, panel += NR * format->bytes) {
        for (int32_t v = 0; v < VECTORS; v++) {
            uint8_t *to = rows + v * LANES32 * row_step;
            if (spare_bytes(format))
                deinterleave_spares(format, to, row_step, panel, v);
            for (int32_t next = 0; next < words; next += 4) {
                const int32_t word = (int32_t)ik_min(next, words - 4);
                vu8 columns[4];
                IK_UNROLL
                for (int32_t j = 0; j < 4; j++)
                    columns[j] = vec_load(panel + word_at(format, word + j, v), VEC_BYTES);
                store_transposed(to + words_offset(format) + 4 * word, row_step, columns, 4);
            }
        }
    }
}

void INSTALL_KERNELS(ik_ggml_kernels *table) {
    table->panel_rows = NR;
#define INSTALL(name) table->interleave[IK_GGML_##name] = interleave_##name;
    IK_GGML_FORMATS(INSTALL)
    table->deinterleave = deinterleave;
}
