/* FMA chains over weights [n, k]. A chain runs along k, so the lanes must hold different rows. They
 * are transposed while still packed, when one shuffle moves many codes. */
#ifndef IK_VECTOR_QUANTIZE_PANEL_H
#define IK_VECTOR_QUANTIZE_PANEL_H

#include "core/kernels/matmul.h"
#include "core/kernels/quantize.h"
#include "vector/quantize/weight.h"
#include "vector/transpose.h"

/* Independent chains in a panel, to cover the latency of an FMA. */
enum { PANEL_VECTORS = 4, PANEL_ROWS = PANEL_VECTORS * LANES };

/* One word of every row. */
typedef vu8 panel_word[PANEL_VECTORS];

typedef struct staged_block {
    panel_word words[IK_BLOCK_WORDS + 1]; /* the last is for reads that start mid-lane */
    float x[IK_FEW_ROWS][IK_MATMUL_BLOCK];
} staged_block;

/* Whole vectors of each row, because rows a power of two apart evict each other from L1. */
IK_INLINE void stage_square(panel_word *to, int32_t v, const char *from, int64_t step,
                            int64_t words) {
    vu8 square[LANES];
    IK_UNROLL
    for (int32_t row = 0; row < LANES; row++, from += step)
        square[row] = vec_load(from, words * 4);
    transpose_square(square, 4);
    IK_UNROLL
    for (int32_t w = 0; w < LANES; w++)
        to[w][v] = square[w];
}

static void stage_codes(panel_word *to, const ik_code_panel *panel) {
    const int64_t words = panel->groups * ik_group_words(panel->packing), step = panel->row_step;
    for (int32_t v = 0; v < PANEL_VECTORS; v++) {
        const char *rows = panel->codes + v * LANES * step;
        int64_t w = 0;
        for (; w + LANES <= words; w += LANES)
            stage_square(to + w, v, rows + w * 4, step, LANES);
        if (w < words)
            stage_square(to + w, v, rows + w * 4, step, words % LANES);
    }
}

static void stage_activations(float *to, const char *x, int64_t step, int64_t n) {
    element dense[IK_MATMUL_BLOCK];
    for (int64_t i = 0; step != sizeof(element) && i < n; i++)
        dense[i] = *(const element *)(x + i * step);
    const element *from = step == sizeof(element) ? (const element *)x : dense;
    for (int64_t i = 0; i < n; i += LANES)
        vec_store(to + i, (vu8)load(from + i, LANES), VEC_BYTES);
}

/* Each lane's code at `bit` of its stream. Starting the load at the code's byte saves a shift. */
IK_INLINE vu32 code_at(const vu8 *word, uint32_t bit, uint32_t bits) {
    const uint32_t mask = (1U << bits) - 1;
    if (bit + bits > 32)
        return ((vu32)word[0] >> bit | (vu32)word[PANEL_VECTORS] << (32 - bit)) & mask;
    return (vu32)vec_load((const char *)word + bit / 8, VEC_BYTES) >> bit % 8 & mask;
}

/* Part `share` of `shares` of the bytes that item i of every row takes. */
IK_INLINE void prefetch_rows(const char *from, int64_t i, int32_t size, int32_t share,
                             int32_t shares) {
    const int32_t bytes = size * PANEL_ROWS;
    IK_UNROLL
    for (int32_t line = 0; line < bytes; line += IK_CACHE_LINE)
        if (line * shares / bytes == share)
            __builtin_prefetch(from + i * bytes + line, 0, 2);
}

/* What one walk along k covers. All but `first_vector` are constants. */
typedef struct walk {
    int32_t rows;                  /* of x */
    int32_t first_vector, vectors; /* of the panel */
    int32_t batch;                 /* codes per step: one, or exactly a word of them */
} walk;

IK_INLINE void walk_panel(float *out, const ik_code_panel *panel, const staged_block *block,
                          int32_t bits, walk w) {
    vf32 chains[IK_FEW_ROWS][PANEL_VECTORS] = {0};
    const char *ahead = panel->ahead[IK_CODES];
    const int64_t group_size = panel->packing.group_size;
    for (int64_t g = 0, k = 0, place = 0; g < panel->groups; g++) {
        prefetch_rows(panel->ahead[IK_SCALES], g, sizeof(element), 0, 1);
        prefetch_rows(panel->ahead[IK_BIASES], g, sizeof(element), 0, 1);
        vf32 scales[PANEL_VECTORS], biases[PANEL_VECTORS];
        IK_UNROLL
        for (int32_t v = 0; v < w.vectors; v++) {
            const int64_t at = g * PANEL_ROWS + (w.first_vector + v) * LANES;
            scales[v] = load((const element *)panel->scales + at, LANES);
            biases[v] = load((const element *)panel->biases + at, LANES);
        }
        for (; k < (g + 1) * group_size; k += w.batch, place += w.batch * bits) {
            const int64_t word = place >> 5;
            const uint32_t first = w.batch > 1 ? 0 : place & 31;
            const vu8 *words = block->words[word] + w.first_vector;
            IK_UNROLL
            for (int32_t i = 0; i < w.batch; i++) {
                prefetch_rows(ahead, word, 4, i, w.batch);
                IK_UNROLL
                for (int32_t v = 0; v < w.vectors; v++) {
                    const vu32 code = code_at(words + v, first + i * bits, bits);
                    const vf32 weights = round_to_dtype(weights_of(code, scales[v], biases[v]));
                    IK_UNROLL
                    for (int32_t row = 0; row < w.rows; row++)
                        chains[row][v] =
                            vf32_fma(splat(block->x[row][k + i]), weights, chains[row][v]);
                }
            }
        }
    }
    IK_UNROLL
    for (int32_t i = 0; i < w.rows * w.vectors; i++)
        vec_store(out + i / w.vectors * PANEL_ROWS + (w.first_vector + i % w.vectors) * LANES,
                  (vu8)chains[i / w.vectors][i % w.vectors], VEC_BYTES);
}

/* One row is bound by unpacking, so the common widths get constant shifts. Several share the
 * unpacking, and give half of the registers to its chains. */
static void run_chains(float *chains, const ik_code_panel *panel, const ik_strided *x,
                       int64_t x_rows) {
    enum { SHARED_VECTORS = VEC_REGISTERS / 2 / IK_FEW_ROWS };
    const int32_t bits = panel->packing.bits;
    staged_block block;
    stage_codes(block.words, panel);
    for (int64_t row = 0; row < (x_rows > 1 ? IK_FEW_ROWS : 1); row++)
        stage_activations(block.x[row], x->data + ik_min(row, x_rows - 1) * x->row_step,
                          x->column_step, panel->groups * panel->packing.group_size);
    if (x_rows > 1) {
        for (int32_t v = 0; v < PANEL_VECTORS; v += SHARED_VECTORS)
            walk_panel(chains, panel, &block, bits, (walk){IK_FEW_ROWS, v, SHARED_VECTORS, 1});
    } else if (bits == 4) {
        walk_panel(chains, panel, &block, 4, (walk){1, 0, PANEL_VECTORS, 8});
    } else if (bits == 8) {
        walk_panel(chains, panel, &block, 8, (walk){1, 0, PANEL_VECTORS, 4});
    } else {
        walk_panel(chains, panel, &block, bits, (walk){1, 0, PANEL_VECTORS, 1});
    }
}

#endif
