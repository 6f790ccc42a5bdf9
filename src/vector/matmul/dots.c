/* Dot products, one in each lane. */
#include "vector/matmul/lanes.h"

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
    table->gemm[DTYPE].dots = dots;
    table->gemm[DTYPE].add_in_order = add_in_order;
}
