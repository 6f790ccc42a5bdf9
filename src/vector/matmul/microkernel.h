/* The microkernel, which walks the register tile over a product. a may have any strides. */
#ifndef IK_VECTOR_MATMUL_MICROKERNEL_H
#define IK_VECTOR_MATMUL_MICROKERNEL_H

#include "vector/matmul/register_tile.h"

/* Where the next tile's operands start. */
typedef struct corner {
    const char *a, *b, *chains;
    char *sums;
} corner;

/* Computes one tile, and moves on past it. */
IK_INLINE void multiply_tile(const ik_product *p, corner *at, int32_t rows, int32_t vectors,
                             int64_t lanes) {
    const tile_shape shape = {rows, vectors, lanes};
    register_tile chains;
    start_tile(chains, shape, at->chains, p->chains.row_step);
    const int64_t a_row_step = p->a.row_step, a_step = p->a.column_step, b_step = p->b.row_step;
    const char *a = at->a, *b = at->b;
    _Pragma("GCC unroll 2") for (int64_t left = p->k; left > 0; left--, a += a_step, b += b_step) {
        const char *column[MR];
        IK_UNROLL
        for (int32_t i = 0; i < rows; i++)
            column[i] = a + i * a_row_step;
        extend_tile(chains, shape, column, 0, b);
    }
    if (p->add)
        deliver_tile(chains, shape, at->sums, p->sums.row_step, true);
    else
        deliver_tile(chains, shape, at->sums, p->sums.row_step, false);
    const int64_t bytes = vectors * lanes * SIZE;
    at->b += vectors == NR_VECTORS && p->panel_step ? p->panel_step : vectors * lanes * B_SIZE;
    at->sums += bytes;
    if (at->chains)
        at->chains += bytes;
}

/* Asks for this tile's totals, and for one more line of each row of a in the strip below. */
IK_INLINE void prefetch(const ik_product *p, const corner *at, int32_t rows, int64_t column) {
    const char *below = at->a + rows * p->a.row_step + column / NR * IK_CACHE_LINE;
    IK_UNROLL
    for (int32_t i = 0; i < rows; i++) {
        __builtin_prefetch(below + i * p->a.row_step, 0, 2);
        IK_UNROLL
        for (int32_t byte = NR * SIZE - 1; byte > 0; byte -= IK_CACHE_LINE)
            __builtin_prefetch(at->sums + i * p->sums.row_step + byte, 1);
    }
}

/* Strips hop from one small product to the next, which no hardware prefetcher follows. This asks
 * for the start of this strip's rows, and of as many rows of b, one stack of products further on.
 */
IK_INLINE void prefetch_next_stack(const ik_product *p, const corner *at, int64_t first,
                                   int32_t rows) {
    const uintptr_t a = (uintptr_t)at->a + p->items * p->a.item_step;
    const uintptr_t b = (uintptr_t)at->b + p->items * p->b.item_step + first * p->b.row_step;
    const uintptr_t sums = (uintptr_t)at->sums + p->items * p->sums.item_step;
    IK_UNROLL
    for (int32_t i = 0; i < rows; i++) {
        ik_prefetch(a + i * p->a.row_step);
        ik_prefetch(b + i * p->b.row_step);
        ik_prefetch(sums + i * p->sums.row_step);
    }
}

/* The rows from `first` on, across all columns and items. */
IK_INLINE void multiply_strip(const ik_product *p, int64_t first, int32_t rows) {
    const int32_t wide = MOST_VECTORS / rows;
    const int64_t n = p->n;
    for (int64_t item = 0; item < p->items; item++) {
        corner at = {p->a.data + item * p->a.item_step + first * p->a.row_step,
                     p->b.data + item * p->b.item_step, NULL,
                     p->sums.data + item * p->sums.item_step + first * p->sums.row_step};
        if (p->chains.data)
            at.chains = p->chains.data + item * p->chains.item_step + first * p->chains.row_step;
        if (p->items > 1)
            prefetch_next_stack(p, &at, first, rows);
        int64_t j = 0;
        if (wide > NR_VECTORS && !p->panel_step)
            for (; j + wide * LANES <= n; j += wide * LANES)
                multiply_tile(p, &at, rows, wide, LANES);
        for (; j + NR <= n; j += NR) {
            if (p->panel_step)
                prefetch(p, &at, rows, j);
            multiply_tile(p, &at, rows, NR_VECTORS, LANES);
        }
        if (NR_VECTORS > 2 && j + 2 * LANES <= n) {
            multiply_tile(p, &at, rows, 2, LANES);
            j += 2 * LANES;
        }
        if (j + LANES <= n) {
            multiply_tile(p, &at, rows, 1, LANES);
            j += LANES;
        }
        if (j < n)
            multiply_tile(p, &at, rows, 1, n - j);
    }
}

static void strip_of_1(const ik_product *p, int64_t first) { multiply_strip(p, first, 1); }
static void strip_of_2(const ik_product *p, int64_t first) { multiply_strip(p, first, 2); }
static void strip_of_3(const ik_product *p, int64_t first) { multiply_strip(p, first, 3); }
static void strip_of_4(const ik_product *p, int64_t first) { multiply_strip(p, first, 4); }
static void strip_of_5(const ik_product *p, int64_t first) { multiply_strip(p, first, 5); }
static void strip_of_6(const ik_product *p, int64_t first) { multiply_strip(p, first, 6); }

static void multiply(const ik_product *p) {
    static void (*const strips[MR])(const ik_product *, int64_t) = {
        strip_of_1, strip_of_2, strip_of_3, strip_of_4, strip_of_5, strip_of_6};
    for (int64_t first = 0, rows; first < p->m; first += rows) {
        rows = rows_of_next_strip(p->m - first);
        strips[rows - 1](p, first);
    }
}

static ik_microkernel microkernel_for(ik_dtype input) {
    return (ik_microkernel){.multiply = multiply,
                            .k_per_lane = K_PER_LANE,
                            .input = input,
                            .mr = MR,
                            .nr = NR,
                            .kc = IK_MATMUL_BLOCK,
                            .mc = 8 * MR, /* a packed MC x KC of f32 is about the size of L1 */
                            .b_bytes = 512 << 10 /* half of a recent L2 */};
}

#endif
