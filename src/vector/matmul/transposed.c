/* Kernels for operands whose columns are dense, and which are used too few times to be packed. */
#include "vector/matmul/lanes.h"

/* Columns a multiple of this apart fall in at most four sets of L1. */
enum { CROWDED_STEP = 1024 };

IK_INLINE void extend_chains(vec *chains, int32_t rows, const char *a, int64_t a_row_step,
                             vu8 b_row) {
    IK_UNROLL
    for (int32_t i = 0; i < rows; i++)
        chains[i] = multiply_add(splat_at(a + i * a_row_step), (vec)b_row, chains[i]);
}

/* A block of k, for the `lanes` columns at b. */
IK_INLINE void multiply_block(vec *chains, const ik_product *p, const char *a, const char *b,
                              int64_t depth, int32_t rows, int64_t lanes) {
    const int64_t a_row_step = p->a.row_step, b_step = p->b.column_step;
    for (; lanes == LANES && depth >= LANES; depth -= LANES, a += VEC_BYTES, b += VEC_BYTES) {
        vu8 square[LANES];
        load_square(square, b, b_step, LANES, LANES);
        IK_UNROLL
        for (int32_t q = 0; q < LANES; q++)
            extend_chains(chains, rows, a + q * SIZE, a_row_step, square[q]);
    }
    for (; depth > 0; depth -= LANES, a += VEC_BYTES, b += VEC_BYTES) {
        vu8 square[LANES];
        load_partial_square(square, b, b_step, lanes, ik_min(depth, LANES));
        for (int64_t q = 0; q < ik_min(depth, LANES); q++)
            extend_chains(chains, rows, a + q * SIZE, a_row_step, square[q]);
    }
}

/* The same for one row and two vectors of columns, whose chains hide each other's latency. Loading
 * by segments saves half of the shuffles, but visits each cache line several times. */
IK_INLINE void multiply_pair(vec chains[2], const char *a, const char *b, int64_t b_step,
                             int64_t depth) {
    enum { DEPTH = SEGMENT_BYTES / SIZE };
    for (; depth > 0; depth -= DEPTH, a += SEGMENT_BYTES, b += SEGMENT_BYTES) {
        IK_UNROLL
        for (int32_t v = 0; v < 2; v++) {
            vu8 b_rows[DEPTH];
            load_transposed(b_rows, b + v * LANES * b_step, b_step, SIZE);
            IK_UNROLL
            for (int32_t q = 0; q < DEPTH; q++)
                extend_chains(chains + v, 1, a + q * SIZE, 0, b_rows[q]);
        }
    }
}

/* Returns how many columns it has done: none if they would evict each other between those visits.
 */
static int64_t multiply_by_pairs(const ik_product *p, const char *a, const char *b, char *sums) {
    const int64_t b_step = p->b.column_step;
    if (p->k * SIZE % SEGMENT_BYTES != 0 || b_step % CROWDED_STEP == 0)
        return 0;
    int64_t j = 0;
    for (; j + 2 * LANES <= p->n; j += 2 * LANES)
        for (int64_t start = 0; start < p->k; start += IK_MATMUL_BLOCK) {
            vec chains[2] = {0};
            multiply_pair(chains, a + start * SIZE, b + j * b_step + start * SIZE, b_step,
                          ik_min(p->k - start, IK_MATMUL_BLOCK));
            deliver(sums + j * SIZE, chains[0], LANES, p->add || start > 0);
            deliver(sums + j * SIZE + VEC_BYTES, chains[1], LANES, p->add || start > 0);
        }
    return j;
}

IK_INLINE void multiply_rows(const ik_product *p, int64_t item, int32_t rows) {
    const char *a = p->a.data + item * p->a.item_step, *b = p->b.data + item * p->b.item_step;
    char *sums = p->sums.data + item * p->sums.item_step;
    for (int64_t j = rows == 1 ? multiply_by_pairs(p, a, b, sums) : 0; j < p->n; j += LANES)
        for (int64_t start = 0; start < p->k; start += IK_MATMUL_BLOCK) {
            const int64_t lanes = ik_min(p->n - j, LANES);
            vec chains[IK_FEW_ROWS] = {0};
            multiply_block(chains, p, a + start * SIZE, b + j * p->b.column_step + start * SIZE,
                           ik_min(p->k - start, IK_MATMUL_BLOCK), rows, lanes);
            IK_UNROLL
            for (int32_t i = 0; i < rows; i++)
                deliver(sums + i * p->sums.row_step + j * SIZE, chains[i], lanes,
                        p->add || start > 0);
        }
}

static void multiply_transposed(const ik_product *p) {
    for (int64_t item = 0; item < p->items; item++)
        switch (p->m) {
        case 1: multiply_rows(p, item, 1); break;
        case 2: multiply_rows(p, item, 2); break;
        case 3: multiply_rows(p, item, 3); break;
        default: multiply_rows(p, item, IK_FEW_ROWS);
        }
}

static vec dot_vector(const ik_product *p, int64_t first, int64_t lanes) {
    const int64_t a_step = p->a.item_step, b_step = p->b.item_step;
    const char *a = p->a.data + first * a_step, *b = p->b.data + first * b_step;
    vec chains = {0};
    int64_t depth = p->k;
    for (; lanes == LANES && depth >= LANES; depth -= LANES, a += VEC_BYTES, b += VEC_BYTES) {
        vu8 a_rows[LANES], b_rows[LANES];
        load_square(a_rows, a, a_step, LANES, LANES);
        load_square(b_rows, b, b_step, LANES, LANES);
        IK_UNROLL
        for (int32_t q = 0; q < LANES; q++)
            chains = multiply_add((vec)a_rows[q], (vec)b_rows[q], chains);
    }
    for (; depth > 0; depth -= LANES, a += VEC_BYTES, b += VEC_BYTES) {
        vu8 a_rows[LANES], b_rows[LANES];
        load_partial_square(a_rows, a, a_step, lanes, ik_min(depth, LANES));
        load_partial_square(b_rows, b, b_step, lanes, ik_min(depth, LANES));
        for (int64_t q = 0; q < ik_min(depth, LANES); q++)
            chains = multiply_add((vec)a_rows[q], (vec)b_rows[q], chains);
    }
    return chains;
}

static void dots(const ik_product *p) {
    for (int64_t first = 0; first < p->items; first += LANES) {
        const int64_t lanes = ik_min(p->items - first, LANES);
        deliver(p->sums.data + first * SIZE, dot_vector(p, first, lanes), lanes, p->add);
    }
}

static void add_in_order(void *total, const void *terms, int64_t count, bool add) {
    const element *term = terms;
    element sum = add ? *(const element *)total + term[0] : term[0];
    for (int64_t i = 1; i < count; i++)
        sum += term[i];
    store(total, splat(sum), 1);
}

void INSTALL_KERNELS(ik_matmul_kernels *table) {
    table->gemm[DTYPE].multiply_transposed = multiply_transposed;
    table->gemm[DTYPE].dots = dots;
    table->gemm[DTYPE].add_in_order = add_in_order;
}
