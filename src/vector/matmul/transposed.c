/* The kernel for a b whose columns are dense, and which is used too few times to be packed. */
#include "vector/matmul/lanes.h"

/* Columns a multiple of this apart fall in at most four sets of L1. */
enum { CROWDED_STEP = 1024 };
/* Longer columns come faster if left to the hardware's prefetcher. Narrow ones take more work for
 * each byte, which hides more fetching, and CPUs with the widest vectors have the L2 for more. */
enum { SHORT_COLUMN_BYTES = VEC_BYTES == 64 ? 16 << 10 : IS_NARROW ? 8 << 10 : 4 << 10 };

enum { LEAST_LOOKAHEAD_BYTES = 4 << 10 }; /* what memory delivers while one request waits */

/* The steps of k in one transposed square. A bf16 is widened by a shift or a mask, so two can share
 * a lane until then, which halves the shuffles. */
enum { IN_PAIRS = DTYPE == IK_BF16, SQUARE_DEPTH = LANES << IN_PAIRS };

IK_INLINE void extend_chains(vec *chains, int32_t rows, const char *a, int64_t a_row_step,
                             vu8 b_row) {
    IK_UNROLL
    for (int32_t i = 0; i < rows; i++)
        chains[i] = multiply_add(splat_at(a + i * a_row_step), (vec)b_row, chains[i]);
}

/* What the kernel has fetched of the next columns. Short columns end before the hardware's
 * prefetcher has found them, so if they follow each other they are fetched as one run. */
typedef struct lookahead {
    uintptr_t next, step;
} lookahead;

static lookahead look_past(const ik_product *p, const char *columns) {
    const int64_t step = p->b.column_step;
    if (step != p->k * B_SIZE || step > SHORT_COLUMN_BYTES)
        return (lookahead){(uintptr_t)p->a.data, 0};
    return (lookahead){(uintptr_t)columns + ik_max(LANES * step, LEAST_LOOKAHEAD_BYTES),
                       IK_CACHE_LINE};
}

IK_INLINE void extend_by_square(vec *chains, int32_t rows, const ik_product *p, const char *a,
                                const char *b, lookahead *ahead) {
    IK_UNROLL
    for (int32_t byte = 0; byte < LANES * SQUARE_DEPTH * B_SIZE; byte += IK_CACHE_LINE) {
        ik_prefetch(ahead->next);
        ahead->next += ahead->step;
    }
    vu8 square[LANES];
    if (IN_PAIRS) {
        IK_UNROLL
        for (int32_t j = 0; j < LANES; j++)
            square[j] = vec_load(b + j * p->b.column_step, VEC_BYTES);
        transpose_square(square, SIZE);
    } else {
        load_square(square, b, p->b.column_step, LANES, LANES);
    }
    IK_UNROLL
    for (int32_t q = 0; q < SQUARE_DEPTH; q++) {
        const vu32 lanes = (vu32)square[q >> IN_PAIRS];
        extend_chains(chains, rows, a + q * SIZE, p->a.row_step,
                      (vu8)(!IN_PAIRS ? lanes
                            : q % 2   ? lanes & 0xffff0000
                                      : lanes << 16));
    }
}

/* A block of k, for the `lanes` columns at b. */
IK_INLINE void multiply_block(vec *chains, const ik_product *p, const char *a, const char *b,
                              int64_t depth, int32_t rows, int64_t lanes, lookahead *ahead) {
    for (; lanes == LANES && depth >= SQUARE_DEPTH;
         depth -= SQUARE_DEPTH, a += SQUARE_DEPTH * SIZE, b += SQUARE_DEPTH * B_SIZE)
        extend_by_square(chains, rows, p, a, b, ahead);
    for (; depth > 0; depth -= LANES, a += VEC_BYTES, b += B_VECTOR_BYTES) {
        vu8 square[LANES];
        load_partial_square(square, b, p->b.column_step, lanes, ik_min(depth, LANES));
        for (int64_t q = 0; q < ik_min(depth, LANES); q++)
            extend_chains(chains, rows, a + q * SIZE, p->a.row_step, square[q]);
    }
}

/* Two whole blocks of one row, whose chains hide each other's latency. */
IK_INLINE void multiply_two_blocks(const ik_product *p, const char *a, const char *b, char *sums,
                                   bool add, lookahead *ahead) {
    vec chains[2] = {0};
    for (int32_t k = 0; k < IK_MATMUL_BLOCK;
         k += SQUARE_DEPTH, a += SQUARE_DEPTH * SIZE, b += SQUARE_DEPTH * B_SIZE) {
        extend_by_square(&chains[0], 1, p, a, b, ahead);
        extend_by_square(&chains[1], 1, p, a + IK_MATMUL_BLOCK * SIZE, b + IK_MATMUL_BLOCK * B_SIZE,
                         ahead);
    }
    deliver(sums, chains[0], LANES, add);
    deliver(sums, chains[1], LANES, true);
}

/* One or two rows by two vectors of short columns, whose chains hide each other's latency. */
IK_INLINE void multiply_two_vectors(const ik_product *p, const char *a, const char *b, char *sums,
                                    int32_t rows) {
    const char *const columns[] = {b, b + LANES * p->b.column_step};
    lookahead ahead = look_past(p, columns[1]);
    vec chains[2][IK_FEW_ROWS] = {0};
    for (int64_t k = 0; k < p->k; k += SQUARE_DEPTH) {
        extend_by_square(chains[0], rows, p, a + k * SIZE, columns[0] + k * B_SIZE, &ahead);
        extend_by_square(chains[1], rows, p, a + k * SIZE, columns[1] + k * B_SIZE, &ahead);
    }
    IK_UNROLL
    for (int32_t i = 0; i < 2 * rows; i++)
        deliver(sums + i / 2 * p->sums.row_step + i % 2 * VEC_BYTES, chains[i % 2][i / 2], LANES,
                p->add);
}

/* One row by two vectors of columns, whose chains hide each other's latency. Loading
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

/* Returns how many columns it has done: none if they would evict each other between visits. */
static int64_t multiply_by_pairs(const ik_product *p, const char *a, const char *b, char *sums) {
    if (IS_NARROW || p->k * SIZE % SEGMENT_BYTES != 0 || p->b.column_step % CROWDED_STEP == 0)
        return 0;
    const int64_t b_step = p->b.column_step;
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
    int64_t j = 0;
    if (rows <= 2 && p->k <= IK_MATMUL_BLOCK && p->k % SQUARE_DEPTH == 0)
        for (; j + 2 * LANES <= p->n; j += 2 * LANES)
            multiply_two_vectors(p, a, b + j * p->b.column_step, sums + j * SIZE, rows);
    else if (rows == 1)
        j = multiply_by_pairs(p, a, b, sums);
    for (; j < p->n; j += LANES) {
        const int64_t lanes = ik_min(p->n - j, LANES);
        const char *columns = b + j * p->b.column_step;
        lookahead ahead = look_past(p, columns);
        int64_t start = 0;
        /* Wider elements, and columns left to the hardware, come slower when read in two places. */
        if (IS_NARROW && rows == 1 && lanes == LANES && ahead.step)
            for (; start + 2 * IK_MATMUL_BLOCK <= p->k; start += 2 * IK_MATMUL_BLOCK)
                multiply_two_blocks(p, a + start * SIZE, columns + start * B_SIZE, sums + j * SIZE,
                                    p->add || start > 0, &ahead);
        for (; start < p->k; start += IK_MATMUL_BLOCK) {
            vec chains[IK_FEW_ROWS] = {0};
            multiply_block(chains, p, a + start * SIZE, columns + start * B_SIZE,
                           ik_min(p->k - start, IK_MATMUL_BLOCK), rows, lanes, &ahead);
            IK_UNROLL
            for (int32_t i = 0; i < rows; i++)
                deliver(sums + i * p->sums.row_step + j * SIZE, chains[i], lanes,
                        p->add || start > 0);
        }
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

void INSTALL_KERNELS(ik_matmul_kernels *table) {
    table->gemm[DTYPE].multiply_transposed = multiply_transposed;
}
