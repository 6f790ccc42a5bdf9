/* The microkernel. A tile of outputs stays in registers for a whole block of k; each step loads a
 * row of b and broadcasts a column of a, so a may have any strides. */
#include "vector/matmul/lanes.h"

/* The tile takes three quarters of the registers. One or two rows need a wider tile, to have the
 * eight chains in flight that hide the latency of an FMA. */
enum { TILE_VECTORS = VEC_REGISTERS / 8, TILE_COLUMNS = TILE_VECTORS * LANES, MOST_VECTORS = 8 };

/* Where the next tile's operands start. */
typedef struct corner {
    const char *a, *b, *chains;
    char *sums;
} corner;

typedef vec tile[IK_TILE_ROWS][MOST_VECTORS];

IK_INLINE void start_chains(tile chains, const ik_product *p, const corner *at, int32_t rows,
                            int32_t vectors, int64_t lanes) {
    IK_UNROLL
    for (int32_t i = 0; i < rows; i++) {
        IK_UNROLL
        for (int32_t v = 0; v < vectors; v++)
            chains[i][v] =
                at->chains
                    ? load((const element *)(at->chains + i * p->chains.row_step) + v * LANES,
                           lanes)
                    : (vec){0};
    }
}

IK_INLINE void extend_chains(tile chains, const ik_product *p, const corner *at, int32_t rows,
                             int32_t vectors, int64_t lanes) {
    const int64_t a_row_step = p->a.row_step, a_step = p->a.column_step, b_step = p->b.row_step;
    const char *a = at->a, *b = at->b;
    _Pragma("GCC unroll 2") for (int64_t left = p->k; left > 0; left--, a += a_step, b += b_step) {
        vec row[MOST_VECTORS];
        IK_UNROLL
        for (int32_t v = 0; v < vectors; v++)
            row[v] = load((const element *)b + v * LANES, lanes);
        IK_UNROLL
        for (int32_t i = 0; i < rows; i++) {
            const vec factor = splat_at(a + i * a_row_step);
            IK_UNROLL
            for (int32_t v = 0; v < vectors; v++)
                chains[i][v] = multiply_add(factor, row[v], chains[i][v]);
        }
    }
}

IK_INLINE void deliver_chains(tile chains, const ik_product *p, const corner *at, int32_t rows,
                              int32_t vectors, int64_t lanes, bool add) {
    const int64_t row_step = p->sums.row_step;
    IK_UNROLL
    for (int32_t i = 0; i < rows; i++) {
        IK_UNROLL
        for (int32_t v = 0; v < vectors; v++)
            deliver(at->sums + i * row_step + v * VEC_BYTES, chains[i][v], lanes, add);
    }
}

/* Computes rows x vectors, with `lanes` columns in each vector, and moves on past them. */
IK_INLINE void multiply_tile(const ik_product *p, corner *at, int32_t rows, int32_t vectors,
                             int64_t lanes) {
    tile chains;
    start_chains(chains, p, at, rows, vectors, lanes);
    extend_chains(chains, p, at, rows, vectors, lanes);
    if (p->add)
        deliver_chains(chains, p, at, rows, vectors, lanes, true);
    else
        deliver_chains(chains, p, at, rows, vectors, lanes, false);
    const int64_t bytes = vectors * lanes * SIZE;
    at->b += vectors == TILE_VECTORS && p->panel_step ? p->panel_step : bytes;
    at->sums += bytes;
    if (at->chains)
        at->chains += bytes;
}

/* Asks for this tile's totals, and for one more line of each row of a in the strip below. */
IK_INLINE void prefetch(const ik_product *p, const corner *at, int32_t rows, int64_t column) {
    const char *below = at->a + rows * p->a.row_step + column / TILE_COLUMNS * IK_CACHE_LINE;
    IK_UNROLL
    for (int32_t i = 0; i < rows; i++) {
        __builtin_prefetch(below + i * p->a.row_step, 0, 2);
        IK_UNROLL
        for (int32_t byte = TILE_COLUMNS * SIZE - 1; byte > 0; byte -= IK_CACHE_LINE)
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
        if (wide > TILE_VECTORS && !p->panel_step)
            for (; j + wide * LANES <= n; j += wide * LANES)
                multiply_tile(p, &at, rows, wide, LANES);
        for (; j + TILE_COLUMNS <= n; j += TILE_COLUMNS) {
            if (p->panel_step)
                prefetch(p, &at, rows, j);
            multiply_tile(p, &at, rows, TILE_VECTORS, LANES);
        }
        if (TILE_VECTORS > 2 && j + 2 * LANES <= n) {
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
    static void (*const strips[IK_TILE_ROWS])(const ik_product *, int64_t) = {
        strip_of_1, strip_of_2, strip_of_3, strip_of_4, strip_of_5, strip_of_6};
    for (int64_t first = 0, rows; first < p->m; first += rows) {
        /* The last two strips share their rows evenly: a thin strip has too few chains. */
        const int64_t left = p->m - first;
        rows = left <= IK_TILE_ROWS ? left : ik_min((left + 1) / 2, IK_TILE_ROWS);
        strips[rows - 1](p, first);
    }
}

void INSTALL_KERNELS(ik_matmul_kernels *table) {
#if IS_SIGNED
    table->gemm[IK_U32].multiply_pairs = multiply;
#else
    table->gemm[DTYPE].tile_columns = TILE_COLUMNS;
    table->gemm[DTYPE].multiply = multiply;
#endif
}
