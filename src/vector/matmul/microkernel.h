/* The microkernel, which walks the register tile over a product. a may have any strides. */
#ifndef IK_VECTOR_MATMUL_MICROKERNEL_H
#define IK_VECTOR_MATMUL_MICROKERNEL_H

#include "vector/matmul/register_tile.h"

enum { BURSTS = 16 }; /* of prefetches, in the course of a tile */

/* Where the next tile's operands start. */
typedef struct corner {
    const char *a, *b, *chains;
    char *sums;
    uintptr_t ahead;    /* the bytes from b */
    bool fetches_below; /* the next tile asks for the rows of a in the strip below */
} corner;

/* Takes the chains `steps` further along k. */
IK_INLINE void extend_by(register_tile chains, tile_shape shape, const ik_product *p,
                         const char **a, const char **b, int64_t steps) {
    const int64_t a_row_step = p->a.row_step, a_step = p->a.column_step, b_step = p->b.row_step;
    const int64_t panel_step = p->panel_step ? p->panel_step : NR * shape.how.b_size;
    IK_UNROLL_BY(2)
    for (; steps > 0; steps--, *a += a_step, *b += b_step) {
        const char *column[MR];
        IK_UNROLL
        for (int32_t i = 0; i < shape.rows; i++)
            column[i] = *a + i * a_row_step;
        extend_tile(chains, shape, column, 0, *b, panel_step);
    }
}

/* Computes one tile, and moves on past it. */
IK_INLINE void multiply_tile(const ik_product *p, corner *at, tile_shape shape) {
    register_tile chains;
    start_tile(chains, shape, at->chains, p->chains.row_step);
    const char *a = at->a, *b = at->b;
    /* The lookahead comes in a few lines at a time, so that no request has to wait for another. */
    const int64_t columns = shape.vectors * shape.lanes;
    const int64_t burst =
        (shape.rows * p->ahead.row_bytes + columns * p->ahead.column_bytes + BURSTS - 1) / BURSTS;
    uintptr_t next = (uintptr_t)b + at->ahead, due = next;
    const bool fetches_below = shape.rows == MR && at->fetches_below;
    const int64_t stretch = fetches_below ? IK_CACHE_LINE / SIZE
                            : burst       ? ik_ceil_div(p->k, BURSTS)
                                          : p->k;
    for (int64_t left = p->k; left > 0; left -= stretch) {
        for (due += burst; next < due; next += IK_CACHE_LINE)
            ik_prefetch(next);
        if (fetches_below) {
            IK_UNROLL
            for (int32_t i = 0; i < MR; i++)
                ik_prefetch((uintptr_t)a + (MR + i) * p->a.row_step);
        }
        extend_by(chains, shape, p, &a, &b, ik_min(left, stretch));
    }
    if (p->add)
        deliver_tile(chains, shape, at->sums, p->sums.row_step, true);
    else
        deliver_tile(chains, shape, at->sums, p->sums.row_step, false);
    at->fetches_below = false;
    at->ahead += columns * (p->ahead.column_bytes + p->ahead.drift);
    at->b += shape.vectors >= NR_VECTORS && p->panel_step
                 ? shape.vectors / NR_VECTORS * p->panel_step
                 : columns * shape.how.b_size;
    at->sums += columns * SIZE;
    if (at->chains)
        at->chains += columns * SIZE;
}

/* Asks for this tile's totals, and for one more line of each row of a in the strip below. */
IK_INLINE void prefetch(const ik_product *p, const corner *at, int32_t rows, int64_t column) {
    const char *below = at->a + rows * p->a.row_step + column / NR * IK_CACHE_LINE;
    IK_UNROLL
    for (int32_t i = 0; i < rows; i++) {
        ik_prefetch((uintptr_t)below + i * p->a.row_step);
        IK_UNROLL
        for (int32_t byte = NR * SIZE - 1; byte > 0; byte -= IK_CACHE_LINE)
            __builtin_prefetch(at->sums + i * p->sums.row_step + byte, 1);
    }
}

/* Strips hop from one small product to the next, which no hardware prefetcher follows. This asks
 * for the start of this strip's rows, and of as many rows of b, in the next stack of products. */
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
IK_INLINE void multiply_strip(const ik_product *p, int64_t first, int32_t rows, arithmetic how) {
    const int32_t wide = widest_tile(rows);
    const int64_t n = p->n;
    for (int64_t item = 0; item < p->items; item++) {
        corner at = {p->a.data + item * p->a.item_step + first * p->a.row_step,
                     p->b.data + item * p->b.item_step,
                     NULL,
                     p->sums.data + item * p->sums.item_step + first * p->sums.row_step,
                     p->ahead.offset + first * p->ahead.row_bytes,
                     p->ahead.rows_of_a};
        if (p->chains.data)
            at.chains = p->chains.data + item * p->chains.item_step + first * p->chains.row_step;
        if (p->items > 1)
            prefetch_next_stack(p, &at, first, rows);
        int64_t j = 0;
        if (wide > NR_VECTORS)
            for (; j + wide * LANES <= n; j += wide * LANES)
                multiply_tile(p, &at, (tile_shape){rows, wide, LANES, how});
        for (; j + NR <= n; j += NR) {
            if (p->panel_step)
                prefetch(p, &at, rows, j);
            multiply_tile(p, &at, (tile_shape){rows, NR_VECTORS, LANES, how});
        }
        if (NR_VECTORS > 2 && j + 2 * LANES <= n) {
            multiply_tile(p, &at, (tile_shape){rows, 2, LANES, how});
            j += 2 * LANES;
        }
        if (j + LANES <= n) {
            multiply_tile(p, &at, (tile_shape){rows, 1, LANES, how});
            j += LANES;
        }
        if (j < n)
            multiply_tile(p, &at, (tile_shape){rows, 1, n - j, how});
    }
}

IK_INLINE void multiply_with(const ik_product *p, arithmetic how) {
    for (int64_t first = 0, rows; first < p->m; first += rows) {
        rows = rows_of_next_strip(p->m - first);
        switch (rows) {
        case 1: multiply_strip(p, first, 1, how); break;
        case 2: multiply_strip(p, first, 2, how); break;
        case 3: multiply_strip(p, first, 3, how); break;
        case 4: multiply_strip(p, first, 4, how); break;
        case 5: multiply_strip(p, first, 5, how); break;
        default: multiply_strip(p, first, MR, how);
        }
    }
}

static ik_microkernel microkernel_of(ik_product_kernel *multiply, int32_t k_per_lane, ik_dtype a,
                                     ik_dtype b) {
    return (ik_microkernel){.multiply = multiply,
                            .k_per_lane = k_per_lane,
                            .a_dtype = a,
                            .b_dtype = b,
                            .lanes = LANES,
                            .mr = MR,
                            .nr = NR,
                            .kc = IK_MATMUL_BLOCK * (IS_FLOAT ? 1 : k_per_lane),
                            .mc = 8 * MR, /* a packed MC x KC of f32 is about the size of L1 */
                            .b_bytes = 512 << 10 /* half of a recent L2 */};
}

#endif
