/* The product's microkernel: one body, which a format's traits specialise.
 *
 * For one row of x it unpacks the panel as it goes. For more, a stretch of the panel is unpacked
 * once, and MR rows at a time read that from L1. */
#include "vector/ggml/dot.h"
#include "vector/ggml/panel.h"
#include <string.h>

enum { MR = 4, STRETCH_WORDS = IK_GGML_STRETCH / 4 };

/* Of one long block, or of the short blocks of a stretch. */
typedef struct factors {
    vf32 d[IK_GGML_STRETCH / IK_GGML_SHORT][VECTORS], m[IK_GGML_STRETCH / IK_GGML_SHORT][VECTORS];
    vi32 scales[IK_GGML_MOST_GROUPS][VECTORS];
    vi16 minima[IK_GGML_MOST_GROUPS / 2][VECTORS]; /* in pairs */
} factors;

typedef struct unpacked {
    factors factors;
    vu8 codes[MOST_PLANES][STRETCH_WORDS][VECTORS];
} unpacked;

/* Codes i to i + 3, as `accumulate` takes them. */
IK_INLINE vu8 load_codes(panel_block b, int32_t i, int32_t plane) {
    const ik_ggml_integers *codes = &b.format->codes;
    const vu8 stored = load_stored(b, codes, i);
    if (!codes->table && !has_byte_codes(b.format))
        return stored;
    const bool splits = planes_of(b.format) > 1;
    vu8 v = codes->table ? vec_load_segments(codes->table, 0) : stored;
    if (splits)
        v = plane ? ((vu8)((vu32)v >> 4) & 15) ^ 8 : v & 15;
    else
        v += (uint8_t)bias_of(b.format);
    return codes->table ? vec_shuffle_segments(v, stored) : v;
}

IK_INLINE void unpack_factors(factors *to, int32_t slot, panel_block b) {
    const ik_ggml_traits *format = b.format;
    const int32_t v = b.vector, groups = format->length / format->group;
    to->d[slot][v] = load_d(b);
    if (format->m_offset)
        to->m[slot][v] = load_f16(b, format->m_offset);
    if (!format->scales.first.low.bits)
        return;
    IK_UNROLL
    for (int32_t j = 0; j < groups; j += 4) {
        const vu8 scales = load_groups(b, &format->scales, j);
        IK_UNROLL
        for (int32_t i = 0; i < 4; i++)
            to->scales[j + i][v] = factor_of(scales, i);
        if (format->m_offset) {
            const vu8 minima = load_groups(b, &format->minima, j);
            to->minima[j / 2][v] = pair_of(minima, 0, 1);
            to->minima[j / 2 + 1][v] = pair_of(minima, 2, 3);
        }
    }
}

IK_INLINE void prefetch_block(const ik_ggml_traits *format, uintptr_t ahead) {
    IK_UNROLL
    for (int32_t i = 0; i < NR * format->bytes; i += IK_CACHE_LINE)
        ik_prefetch(ahead + i);
}

/* A stretch of a panel and of some rows of x. */
typedef struct stretch {
    const uint8_t *panel;
    uintptr_t ahead;
    int32_t blocks;
    const ik_ggml_activations *x;
    float *totals;
    int64_t totals_stride;
} stretch;

IK_INLINE void unpack(const ik_ggml_traits *format, unpacked *restrict to, stretch s) {
    for (int32_t block = 0; block < (format->length == IK_GGML_SHORT ? s.blocks : 1); block++) {
        IK_UNROLL
        for (int32_t v = 0; v < VECTORS; v++) {
            const panel_block b = {format, s.panel + block * NR * format->bytes, v};
            unpack_factors(&to->factors, block, b);
            _Pragma("GCC unroll 64") for (int32_t word = 0; word < format->length / 4; word++) {
                IK_UNROLL
                for (int32_t plane = 0; plane < planes_of(format); plane++)
                    to->codes[plane][block * format->length / 4 + word][v] =
                        load_codes(b, 4 * word, plane);
            }
        }
    }
}

/* One block of a register tile. The format, the rows and whether it is unpacked are constants. */
typedef struct tile {
    const ik_ggml_traits *format;
    int32_t rows;
    const unpacked *weights; /* if there is more than one row */
    const uint8_t *data;     /* if not, the panel's block */
    const factors *factors;
    const ik_ggml_activations *x;
    int64_t block, slot; /* in the stretch, and in the factors */
} tile;

#define FOR_EACH_CELL(t, r, v)             \
    IK_UNROLL                              \
    for (int32_t r = 0; r < (t).rows; r++) \
        IK_UNROLL                          \
    for (int32_t v = 0; v < VECTORS; v++)

IK_INLINE vi32 splat_word(const void *from) {
    int32_t word;
    memcpy(&word, from, sizeof word);
    return SPLAT(vi32, word);
}

/* Adds the products of one accumulator's steps, from word `first` of the block. */
IK_INLINE void add_steps(tile t, vi32 sums[MR][VECTORS], int64_t group, int64_t first,
                         int32_t plane) {
    const ik_ggml_traits *format = t.format;
    const bool is_biased = bias_of(format) && plane == planes_of(format) - 1;
    const int64_t base = t.block * (format->length / 4);
    accumulator dots[MR][VECTORS];
    FOR_EACH_CELL(t, r, v)
        dots[r][v] =
            is_biased ? (accumulator)splat_word(&t.x[r].starts[t.block + group]) : (accumulator){0};
    IK_UNROLL
    for (int32_t step = 0; step < steps_of(format); step++) {
        const int64_t word = first + step;
        vu8 codes[VECTORS];
        IK_UNROLL
        for (int32_t v = 0; v < VECTORS; v++)
            codes[v] = t.rows > 1
                           ? t.weights->codes[plane][base + word][v]
                           : load_codes((panel_block){format, t.data, v}, 4 * (int32_t)word, plane);
        FOR_EACH_CELL(t, r, v)
            dots[r][v] =
                accumulate(dots[r][v], codes[v], (vi8)splat_word(t.x[r].codes + 4 * (base + word)));
    }
    FOR_EACH_CELL(t, r, v) {
        const vi32 factor =
            format->scales.first.low.bits ? t.factors->scales[group][v] : unit_factor();
        sums[r][v] += scaled(dots[r][v], (vi32)((vu16)factor << 4 * plane));
    }
}

IK_INLINE void add_group(tile t, vi32 sums[MR][VECTORS], int64_t group) {
    const int32_t words = t.format->group / 4;
    IK_UNROLL
    for (int32_t plane = 0; plane < planes_of(t.format); plane++) {
        IK_UNROLL
        for (int32_t word = 0; word < words; word += steps_of(t.format))
            add_steps(t, sums, group, group * words + word, plane);
    }
}

/* The term of the minima. */
IK_INLINE vf32 add_minima(tile t, int32_t r, int32_t v, vf32 total) {
    const vf32 m = t.factors->m[t.slot][v];
    if (t.format->length == IK_GGML_SHORT)
        return vf32_fma(m, SPLAT(vf32, t.x[r].block_sums[t.block]), total);
    vi32 sum = {0};
    IK_UNROLL
    for (int32_t j = 0; j < t.format->length / t.format->group; j += 2)
        sum += vi16_dot(t.factors->minima[j / 2][v], (vi16)splat_word(&t.x[r].group_sums[j]));
    return vf32_fma(-(m * t.x[r].scales[0]), __builtin_convertvector(sum, vf32), total);
}

IK_INLINE void add_block(tile t, vf32 totals[MR][VECTORS]) {
    const int32_t groups = t.format->length / t.format->group;
    vi32 sums[MR][VECTORS];
    FOR_EACH_CELL(t, r, v)
        sums[r][v] = (vi32){0};
    if (t.rows == 1) { /* where each group lies must be a constant */
        IK_UNROLL
        for (int32_t group = 0; group < groups; group++)
            add_group(t, sums, group);
    } else {
        _Pragma("GCC unroll 1") for (int64_t group = 0; group < groups; group++)
            add_group(t, sums, group);
    }
    FOR_EACH_CELL(t, r, v) {
        totals[r][v] = vf32_fma(t.factors->d[t.slot][v] * t.x[r].scales[t.block],
                                __builtin_convertvector(sums[r][v], vf32), totals[r][v]);
        if (t.format->m_offset)
            totals[r][v] = add_minima(t, r, v, totals[r][v]);
    }
}

IK_INLINE void multiply_tile(const ik_ggml_traits *format, int32_t rows, const unpacked *weights,
                             stretch s) {
    factors own;
    tile t = {format, rows, weights, .factors = rows > 1 ? &weights->factors : &own, .x = s.x};
    vf32 totals[MR][VECTORS];
    FOR_EACH_CELL(t, r, v)
        totals[r][v] = load_floats(s.totals + r * s.totals_stride + v * LANES32);
    for (; t.block < (format->length == IK_GGML_SHORT ? s.blocks : 1); t.block++) {
        const int64_t offset = t.block * NR * format->bytes;
        t.data = s.panel + offset;
        t.slot = rows > 1 ? t.block : 0;
        prefetch_block(format, s.ahead + offset);
        IK_UNROLL
        for (int32_t v = 0; rows == 1 && v < VECTORS; v++)
            unpack_factors(&own, 0, (panel_block){format, t.data, v});
        add_block(t, totals);
    }
    FOR_EACH_CELL(t, r, v)
        vec_store(s.totals + r * s.totals_stride + v * LANES32, (vu8)vf32_canonical(totals[r][v]),
                  VEC_BYTES);
}

IK_INLINE void multiply(const ik_ggml_traits *format, const ik_ggml_product *p) {
    const int64_t rows = p->rows, k = p->k;
    stretch s = {p->panel, p->ahead, .x = p->x, .totals_stride = p->totals_stride};
    for (int64_t start = 0; start < k; start += IK_GGML_STRETCH) {
        unpacked weights;
        int64_t row = 0;
        s.blocks = (int32_t)ik_min(k - start, IK_GGML_STRETCH) / format->length;
        s.totals = p->totals;
        if (rows >= MR)
            unpack(format, &weights, s);
        for (; row + MR <= rows; row += MR, s.x += MR, s.totals += MR * s.totals_stride)
            multiply_tile(format, MR, &weights, s);
        for (; row < rows; row++, s.x++, s.totals += s.totals_stride)
            multiply_tile(format, 1, NULL, s);
        s.panel += s.blocks * NR * format->bytes;
        s.ahead += s.blocks * NR * format->bytes;
    }
}

#define DEFINE(name)                                        \
    static void multiply_##name(const ik_ggml_product *p) { \
        multiply(&ik_ggml_formats[IK_GGML_##name], p);      \
    }
IK_GGML_FORMATS(DEFINE)

void INSTALL_KERNELS(ik_ggml_kernels *table) {
#define INSTALL(name) table->multiply[IK_GGML_##name] = multiply_##name;
    IK_GGML_FORMATS(INSTALL)
}
