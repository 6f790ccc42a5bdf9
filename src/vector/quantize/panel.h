/* FMA chains over weights [n, k]. A chain runs along k, so the lanes must hold different rows. They
 * were transposed while still packed, when one shuffle moves many codes. */
#ifndef IK_VECTOR_QUANTIZE_PANEL_H
#define IK_VECTOR_QUANTIZE_PANEL_H

#include "core/kernels/quantize.h"
#include "vector/matmul/register_tile.h"
#include "vector/quantize/weight.h"

/* Independent chains in a panel, to cover the latency of an FMA. */
enum { PANEL_VECTORS = 4, PANEL_ROWS = PANEL_VECTORS * LANES };

/* One word of every row. */
typedef vu8 panel_word[PANEL_VECTORS];

typedef float block_of_x[IK_FEW_ROWS][IK_MATMUL_BLOCK];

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
            ik_prefetch((uintptr_t)from + i * bytes + line);
}

/* What one walk along k covers. All but `first_vector` are constants. */
typedef struct walk {
    int32_t rows;                  /* of x; with none, the weights are stored */
    int32_t first_vector, vectors; /* of the panel */
    int32_t batch;                 /* codes per step: one, or exactly a word of them */
} walk;

/* `out` takes the chains, or else is the panels of the weights, which lie `panel_step` apart. */
IK_INLINE void walk_panel(char *out, int64_t panel_step, const ik_code_panel *shared, block_of_x x,
                          int32_t bits, walk w) {
    const ik_code_panel panel = *shared; /* a copy, which stores cannot alias */
    vf32 chains[IK_FEW_ROWS][PANEL_VECTORS] = {0};
    const int64_t group_size = panel.packing.group_size;
    for (int64_t g = 0, k = 0, place = 0; g < panel.groups; g++) {
        prefetch_rows(panel.ahead[IK_SCALES], g, sizeof(element), 0, 1);
        prefetch_rows(panel.ahead[IK_BIASES], g, sizeof(element), 0, 1);
        vf32 scales[PANEL_VECTORS], biases[PANEL_VECTORS];
        IK_UNROLL
        for (int32_t v = 0; v < w.vectors; v++) {
            const int64_t at = g * PANEL_ROWS + (w.first_vector + v) * LANES;
            scales[v] = load((const element *)panel.scales + at, LANES);
            biases[v] = load((const element *)panel.biases + at, LANES);
        }
        for (; k < (g + 1) * group_size; k += w.batch, place += w.batch * bits) {
            const int64_t word = place >> 5;
            const uint32_t first = w.batch > 1 ? 0 : place & 31;
            const vu8 *words = ((const panel_word *)panel.words)[word] + w.first_vector;
            IK_UNROLL
            for (int32_t i = 0; i < w.batch; i++) {
                prefetch_rows(panel.ahead[IK_CODES], word, 4, i, w.batch);
                IK_UNROLL
                for (int32_t v = 0; v < w.vectors; v++) {
                    const vu32 code = code_at(words + v, first + i * bits, bits);
                    const vf32 weights = round_to_dtype(weights_of(code, scales[v], biases[v]));
                    if (w.rows == 0)
                        vec_store(out + v / NR_VECTORS * panel_step +
                                      ((k + i) * NR_VECTORS + v % NR_VECTORS) * VEC_BYTES,
                                  (vu8)weights, VEC_BYTES);
                    IK_UNROLL
                    for (int32_t row = 0; row < w.rows; row++)
                        chains[row][v] = vf32_fma(splat(x[row][k + i]), weights, chains[row][v]);
                }
            }
        }
    }
    IK_UNROLL
    for (int32_t i = 0; i < w.rows * w.vectors; i++)
        vec_store(out +
                      (i / w.vectors * PANEL_VECTORS + w.first_vector + i % w.vectors) * VEC_BYTES,
                  (vu8)chains[i / w.vectors][i % w.vectors], VEC_BYTES);
}

/* Unpacking is much of the work, so the common widths get constant shifts. */
IK_INLINE void walk_at_width(char *out, int64_t panel_step, const ik_code_panel *panel,
                             block_of_x x, walk w) {
    const int32_t bits = panel->packing.bits;
    if (bits == 4)
        walk_panel(out, panel_step, panel, x, 4, (walk){w.rows, w.first_vector, w.vectors, 8});
    else if (bits == 8)
        walk_panel(out, panel_step, panel, x, 8, (walk){w.rows, w.first_vector, w.vectors, 4});
    else
        walk_panel(out, panel_step, panel, x, bits, (walk){w.rows, w.first_vector, w.vectors, 1});
}

/* Several rows share the unpacking, and give up to half of the registers to their chains. */
static void run_chains(float *chains, const ik_code_panel *panel, const ik_strided *x,
                       int64_t x_rows) {
    enum { SHARED_VECTORS = VEC_REGISTERS / 2 / IK_FEW_ROWS };
    block_of_x block;
    for (int64_t row = 0; row < (x_rows > 2 ? IK_FEW_ROWS : x_rows); row++)
        stage_activations(block[row], x->data + ik_min(row, x_rows - 1) * x->row_step,
                          x->column_step, panel->groups * panel->packing.group_size);
    if (x_rows == 1)
        walk_at_width((char *)chains, 0, panel, block, (walk){1, 0, PANEL_VECTORS});
    else if (x_rows == 2)
        walk_at_width((char *)chains, 0, panel, block, (walk){2, 0, PANEL_VECTORS});
    else
        for (int32_t v = 0; v < PANEL_VECTORS; v += SHARED_VECTORS)
            walk_at_width((char *)chains, 0, panel, block, (walk){IK_FEW_ROWS, v, SHARED_VECTORS});
}

static void unpack_panel(const ik_panels *to, const ik_code_panel *panel) {
    walk_at_width(to->data, to->step, panel, NULL, (walk){0, 0, PANEL_VECTORS});
}

#endif
