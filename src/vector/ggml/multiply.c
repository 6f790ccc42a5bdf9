/* The product's microkernel: one body, which a format's traits specialise.
 *
 * For one row of x it unpacks the panel as it goes. For more, a stretch of the panel is unpacked
 * once, and MR rows at a time read that from L1.
 *
 * Widened codes then take half of the multiplications, by Winograd's identity: with even and odd
 * codes, w0 a0 + w1 a1 = (w0 + a1)(w1 + a0) - w0 w1 - a0 a1. The last two terms are summed once
 * for the panel and once for x, and start the accumulator. */
#include "vector/ggml/dot.h"
#include "vector/ggml/panel.h"
#include <string.h>

enum { MR = 4, SLICES = IK_GGML_STRETCH / IK_GGML_SHORT, MOST_PARTS = HAS_DOT ? 1 : 2 };

/* Has gcc finish a sum here. It would put off each chain of additions to its end, and spill. */
IK_INLINE vi32 settled(vi32 sum) {
#ifndef __clang__
    __asm__("" : : "X"(sum));
#endif
    return sum;
}

/* Of one long block, or of the short blocks of a stretch. */
typedef struct factors {
    vf32 d[SLICES][VECTORS], m[SLICES][VECTORS];
    vi32 scales[IK_GGML_MOST_GROUPS][VECTORS];
    vi16 minima[IK_GGML_MOST_GROUPS / 2][VECTORS]; /* in pairs */
} factors;

typedef struct unpacked {
    factors factors;
    vi32 starts[SLICES][VECTORS];                        /* for widened codes */
    vu8 codes[MOST_PARTS][IK_GGML_STRETCH / 4][VECTORS]; /* the parts are the even and the odd */
} unpacked;

/* Codes i to i + 3, with the level's bias. */
IK_INLINE vu8 load_codes(panel_block b, int32_t i) {
    const ik_ggml_integers *codes = &b.format->codes;
    const vu8 stored = load_stored(b, codes, i);
    const uint8_t bias = (uint8_t)bias_of(b.format);
    if (codes->table)
        return vec_shuffle_segments(vec_load_segments(codes->table, 0) + bias, stored);
    return has_byte_codes(b.format) ? stored + bias : stored;
}

IK_INLINE void unpack_factors(factors *to, int64_t slot, int32_t v, panel_block b) {
    const ik_ggml_traits *format = b.format;
    to->d[slot][v] = load_d(b);
    if (format->m_offset)
        to->m[slot][v] = load_f16(b, format->m_offset);
    if (!format->scales.first.low.bits)
        return;
    IK_UNROLL
    for (int32_t j = 0; j < format->length / format->group; j += 4) {
        const vu8 scales = load_groups(b, &format->scales, j);
        IK_UNROLL
        for (int32_t i = 0; i < 4; i++)
            to->scales[j + i][v] = factor_of(format, scales, i);
        if (format->m_offset) {
            const vu8 minima = load_groups(b, &format->minima, j);
            to->minima[j / 2][v] = pair_of(minima, 0, 1);
            to->minima[j / 2 + 1][v] = pair_of(minima, 2, 3);
        }
    }
}

/* Slice `slice` of the block becomes slice `place` of the stretch. */
IK_INLINE void unpack_slice(unpacked *restrict to, int64_t place, panel_block b, int32_t slice) {
    vi32 start = {0};
    IK_UNROLL
    for (int32_t step = 0; step < 8; step++) {
        const vu8 codes = load_codes(b, slice * IK_GGML_SHORT + 4 * step);
        if (is_widened(b.format)) {
            to->codes[0][8 * place + step][b.vector] = (vu8)even_bytes(codes);
            to->codes[MOST_PARTS - 1][8 * place + step][b.vector] = (vu8)odd_bytes(codes);
            start -= vi16_dot(even_bytes(codes), odd_bytes(codes));
        } else {
            to->codes[0][8 * place + step][b.vector] = codes;
        }
    }
    if (is_widened(b.format))
        to->starts[place][b.vector] = start;
}

/* A stretch of a panel and of some rows of x. */
typedef struct stretch {
    const uint8_t *panel;
    int64_t blocks;
    uintptr_t ahead;
    int32_t ahead_shift;
    const ik_ggml_activations *x;
    float *totals;
    int64_t totals_stride;
} stretch;

IK_INLINE int64_t blocks_of(const ik_ggml_traits *format, const stretch *s) {
    return format->length == IK_GGML_SHORT ? s->blocks : 1;
}

IK_INLINE void unpack(const ik_ggml_traits *format, unpacked *restrict to, const stretch *s) {
    const int32_t vectors = format->length == IK_GGML_SHORT ? VECTORS : vectors_at_run_time();
    for (int64_t block = 0; block < blocks_of(format, s); block++) {
        for (int32_t v = 0; v < vectors; v++) {
            const panel_block b = {format, s->panel + block * NR * format->bytes, v};
            unpack_factors(&to->factors, block, v, b);
            IK_UNROLL
            for (int32_t slice = 0; slice < format->length / IK_GGML_SHORT; slice++)
                unpack_slice(to, block + slice, b, slice);
        }
    }
}

/* One block of a register tile. The format, the rows and the vectors are constants. */
typedef struct tile {
    const ik_ggml_traits *format;
    int32_t rows, vectors;
    int32_t first_vector;
    const unpacked *weights; /* if there is more than one row */
    const uint8_t *data;     /* if not, the panel's block */
    const factors *factors;
    const ik_ggml_activations *x;
    int64_t block, slot; /* in the stretch, and in the factors */
} tile;

#define FOR_EACH_CELL(t, r, v)                 \
    IK_UNROLL                                  \
    for (int32_t r = 0; (r) < (t).rows; (r)++) \
        IK_UNROLL                              \
    for (int32_t v = 0; (v) < (t).vectors; (v)++)

IK_INLINE vi32 splat_word(const void *from) {
    int32_t word;
    memcpy(&word, from, sizeof word);
    return SPLAT(vi32, word);
}

IK_INLINE vi16 splat_widened(const ik_ggml_activations *x, int32_t part, int64_t step) {
    return (vi16)splat_word(&x->widened[part][2 * step]);
}

/* Steps count from the start of the stretch. */
IK_INLINE void add_unpacked_step(tile t, vi32 dots[MR][VECTORS], int64_t step) {
    const vu8 *codes = t.weights->codes[0][step], *odd = t.weights->codes[MOST_PARTS - 1][step];
    FOR_EACH_CELL(t, r, v) {
        if (is_widened(t.format))
            dots[r][v] =
                settled(dots[r][v] + vi16_dot((vi16)codes[v] + splat_widened(&t.x[r], 1, step),
                                              (vi16)odd[v] + splat_widened(&t.x[r], 0, step)));
        else
            dots[r][v] = accumulate(dots[r][v], codes[v], (vi8)splat_word(t.x[r].codes + 4 * step));
    }
}

/* Steps count from the start of the block. Widened codes stay in the upper bytes, which spares two
 * shifts, so their sums are 256 times too large. */
IK_INLINE void add_packed_step(tile t, vi32 dots[VECTORS], int32_t step) {
    const int64_t in_x = t.block * (t.format->length / 4) + step;
    IK_UNROLL
    for (int32_t v = 0; v < t.vectors; v++) {
        const vu8 codes = load_codes((panel_block){t.format, t.data, t.first_vector + v}, 4 * step);
        if (is_widened(t.format))
            dots[v] =
                settled(dots[v] + vi16_dot((vi16)((vu16)codes << 8), splat_widened(t.x, 0, in_x)) +
                        vi16_dot((vi16)((vu16)codes & 0xff00), splat_widened(t.x, 1, in_x)));
        else
            dots[v] = accumulate(dots[v], codes, (vi8)splat_word(t.x->codes + 4 * in_x));
    }
}

IK_INLINE vi32 start_of(tile t, int32_t r, int32_t v, int64_t group) {
    const vi32 start = splat_word(&t.x[r].starts[t.block + group]);
    if (is_widened(t.format) && t.rows > 1)
        return start + t.weights->starts[t.block + group][v];
    return bias_of(t.format) ? start : (vi32){0};
}

/* Adds the products of one accumulator's steps, from step `first` of the block. */
IK_INLINE void add_steps(tile t, vi32 sums[MR][VECTORS], int64_t group, int64_t first) {
    const ik_ggml_traits *format = t.format;
    const int64_t in_stretch = t.block * (format->length / 4) + first;
    vi32 dots[MR][VECTORS];
    FOR_EACH_CELL(t, r, v)
        dots[r][v] = start_of(t, r, v, group);
    IK_UNROLL
    for (int32_t step = 0; step < steps_of(format); step++) {
        if (t.rows > 1)
            add_unpacked_step(t, dots, in_stretch + step);
        else
            add_packed_step(t, dots[0], (int32_t)first + step);
    }
    FOR_EACH_CELL(t, r, v) {
        const vi32 dot = is_widened(format) && t.rows == 1 ? dots[r][v] >> 8 : dots[r][v];
        sums[r][v] += format->scales.first.low.bits
                          ? scaled(format, dot, t.factors->scales[group][v])
                          : summed(format, dot);
        if (t.rows == 1)
            sums[r][v] = settled(sums[r][v]);
    }
}

/* Prefetches are spread over the groups: a burst of them would stall. */
IK_INLINE void add_group(tile t, vi32 sums[MR][VECTORS], int64_t group, const stretch *s) {
    const int32_t steps = t.format->group / 4, groups = t.format->length / t.format->group;
    const int32_t share = (LANES32 * t.vectors * t.format->bytes + groups - 1) / groups;
    const int64_t done = (t.block * VECTORS + t.first_vector) * LANES32 * t.format->bytes;
    ik_prefetch_stream(s->ahead + ((done + group * share) >> s->ahead_shift), share);
    IK_UNROLL
    for (int32_t step = 0; step < steps; step += steps_of(t.format))
        add_steps(t, sums, group, group * steps + step);
}

IK_INLINE vf32 add_minima(tile t, int32_t r, int32_t v, vf32 total) {
    const vf32 m = t.factors->m[t.slot][v];
    if (t.format->length == IK_GGML_SHORT)
        return vf32_fma(m, SPLAT(vf32, t.x[r].block_sums[t.block]), total);
    vi32 sum = {0};
    __asm__("" ::: "memory"); /* or gcc keeps the minima for every row, and spills the sums */
    IK_UNROLL
    for (int32_t j = 0; j < t.format->length / t.format->group; j += 2)
        sum += vi16_dot(t.factors->minima[j / 2][v], (vi16)splat_word(&t.x[r].group_sums[j]));
    return vf32_fma(-(m * t.x[r].scales[0]), __builtin_convertvector(sum, vf32), total);
}

IK_INLINE void add_block(tile t, const stretch *s) {
    const int32_t groups = t.format->length / t.format->group;
    vi32 sums[MR][VECTORS];
    FOR_EACH_CELL(t, r, v)
        sums[r][v] = (vi32){0};
    if (t.rows == 1) { /* where each group lies must be a constant */
        IK_UNROLL
        for (int32_t group = 0; group < groups; group++)
            add_group(t, sums, group, s);
    } else {
        IK_UNROLL_BY(1)
        for (int64_t group = 0; group < groups; group++)
            add_group(t, sums, group, s);
    }
    FOR_EACH_CELL(t, r, v) {
        float *to = s->totals + r * s->totals_stride + (t.first_vector + v) * LANES32;
        const vf32 total = vf32_fma(t.factors->d[t.slot][v] * t.x[r].scales[t.block],
                                    __builtin_convertvector(sums[r][v], vf32), load_floats(to));
        vec_store(to, (vu8)(t.format->m_offset ? add_minima(t, r, v, total) : total), VEC_BYTES);
    }
}

IK_INLINE void multiply_tile(tile t, const stretch *s) {
    factors own;
    t.factors = t.rows > 1 ? &t.weights->factors : &own;
    t.x = s->x;
    for (; t.block < blocks_of(t.format, s); t.block++) {
        t.data = s->panel + t.block * NR * t.format->bytes;
        t.slot = t.rows > 1 ? t.block : 0;
        if (t.rows == 1) {
            IK_UNROLL
            for (int32_t v = 0; v < t.vectors; v++)
                unpack_factors(&own, 0, v, (panel_block){t.format, t.data, t.first_vector + v});
        }
        add_block(t, s);
    }
}

/* A long block takes a vector at a time, which halves its code. */
IK_INLINE void multiply_row(const ik_ggml_traits *format, const stretch *s) {
    if (format->length == IK_GGML_SHORT)
        multiply_tile((tile){format, 1, VECTORS}, s);
    else
        for (int32_t v = 0, end = vectors_at_run_time(); v < end; v++)
            multiply_tile((tile){format, 1, 1, .first_vector = v}, s);
}

IK_INLINE void multiply(const ik_ggml_traits *format, const ik_ggml_product *p) {
    const int64_t rows = p->rows, k = p->k;
    stretch s = {p->panel, .ahead = p->ahead, .ahead_shift = p->ahead_shift, .x = p->x,
                 .totals_stride = p->totals_stride};
    for (int64_t start = 0; start < k; start += IK_GGML_STRETCH) {
        unpacked weights;
        int64_t row = 0;
        s.blocks = ik_min(k - start, IK_GGML_STRETCH) / format->length;
        s.totals = p->totals;
        if (rows >= MR)
            unpack(format, &weights, &s);
        for (; row + MR <= rows; row += MR, s.x += MR, s.totals += MR * s.totals_stride)
            multiply_tile((tile){format, MR, VECTORS, .weights = &weights}, &s);
        for (; row < rows; row++, s.x++, s.totals += s.totals_stride)
            multiply_row(format, &s);
        s.panel += s.blocks * NR * format->bytes;
        s.ahead += s.blocks * NR * format->bytes >> s.ahead_shift;
    }
    for (int64_t row = 0; row < rows; row++) {
        float *totals = p->totals + row * s.totals_stride;
        for (int32_t i = 0; i < NR; i += LANES32)
            vec_store(totals + i, (vu8)vf32_canonical(load_floats(totals + i)), VEC_BYTES);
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
