/* Dot products, one in each lane. */
#include "vector/matmul/lanes.h"

enum { MOST_CHAINS = 4 };

/* Takes in `depth` numbers of each operand. Each part of a has a chain with each part of b. */
IK_INLINE void extend(vec *chains, const vu8 *a, const vu8 *b, int64_t depth, int32_t parts) {
    IK_UNROLL
    for (int32_t q = 0; q < LANES; q += parts) {
        IK_UNROLL
        for (int32_t c = 0; c < parts * parts; c++)
            if (q < depth)
                chains[c] = multiply_add((vec)a[q + c / parts], (vec)b[q + c % parts], chains[c]);
    }
}

/* The rows of a share the transposing of b, which is most of the work. */
IK_INLINE void dot_vector(const ik_product *p, int64_t first, int64_t lanes, int32_t rows,
                          int32_t parts) {
    const int64_t a_step = p->a.item_step, b_step = p->b.item_step, row_step = p->a.row_step;
    const char *a = p->a.data + first * a_step, *b = p->b.data + first * b_step;
    vec chains[MOST_CHAINS] = {0};
    int64_t depth = p->k * parts;
    for (; lanes == LANES && depth >= LANES; depth -= LANES, a += VEC_BYTES, b += VEC_BYTES) {
        vu8 a_square[LANES], b_square[LANES];
        load_square(b_square, b, b_step, LANES, LANES);
        IK_UNROLL
        for (int32_t i = 0; i < rows; i++) {
            load_square(a_square, a + i * row_step, a_step, LANES, LANES);
            extend(chains + i, a_square, b_square, LANES, parts);
        }
    }
    for (; depth > 0; depth -= LANES, a += VEC_BYTES, b += VEC_BYTES) {
        vu8 a_square[LANES], b_square[LANES];
        load_partial_square(b_square, b, b_step, lanes, ik_min(depth, LANES));
        IK_UNROLL
        for (int32_t i = 0; i < rows; i++) {
            load_partial_square(a_square, a + i * row_step, a_step, lanes, ik_min(depth, LANES));
            extend(chains + i, a_square, b_square, depth, parts);
        }
    }
    IK_UNROLL
    for (int32_t c = 0; c < rows * parts * parts; c++)
        deliver(p->sums.data + c * p->sums.batch_step + first * SIZE, chains[c], lanes, p->add);
}

static void dots(const ik_product *p) {
    const bool is_complex = IS_FLOAT && ik_dtype_in(p->a.dtype, IK_COMPLEX);
    for (int64_t first = 0; first < p->items; first += LANES) {
        const int64_t lanes = ik_min(p->items - first, LANES);
        if (is_complex)
            dot_vector(p, first, lanes, 1, 2);
        else if (p->m == 1)
            dot_vector(p, first, lanes, 1, 1);
        else if (p->m == 2)
            dot_vector(p, first, lanes, 2, 1);
        else if (p->m == 3)
            dot_vector(p, first, lanes, 3, 1);
        else
            dot_vector(p, first, lanes, MOST_CHAINS, 1);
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
    table->gemm[DTYPE].dots = dots;
    table->gemm[DTYPE].add_in_order = add_in_order;
}
