/* The microkernel of direct convolution: matmul's register tile, with each tap's operands found
 * through tables, which costs two scalar loads. */
#include "core/kernels/conv.h"
#include "vector/matmul/register_tile.h"

IK_INLINE void multiply_tile(const ik_tap_product *p, int64_t first, int32_t rows, int64_t offset,
                             int32_t vectors) {
    const tile_shape shape = {rows, vectors, LANES, ONE_STEP_A_LANE};
    register_tile chains;
    start_tile(chains, shape, NULL, 0);
    const char *a[MR], *b = p->b + offset;
    IK_UNROLL
    for (int32_t i = 0; i < rows; i++)
        a[i] = p->a + p->a_rows[first + i];
    const int64_t *a_taps = p->a_taps + p->taps, *b_taps = p->b_taps + p->taps;
    int64_t t = -p->taps;
    do
        extend_tile(chains, shape, a, a_taps[t], b + b_taps[t], NR * SIZE);
    while (++t < 0);
    deliver_tile(chains, shape, p->sums + first * p->sums_step + offset, p->sums_step, p->add);
}

/* The rows from `first` on, across all columns. */
IK_INLINE void multiply_strip(const ik_tap_product *p, int64_t first, int32_t rows) {
    const int32_t wide = widest_tile(rows);
    const int64_t vectors = ik_ceil_div(p->columns, LANES);
    int64_t v = 0;
    for (; wide > NR_VECTORS && v + wide <= vectors; v += wide)
        multiply_tile(p, first, rows, v * VEC_BYTES, wide);
    for (; v + NR_VECTORS <= vectors; v += NR_VECTORS)
        multiply_tile(p, first, rows, v * VEC_BYTES, NR_VECTORS);
    if (NR_VECTORS > 2 && v + 2 <= vectors) {
        multiply_tile(p, first, rows, v * VEC_BYTES, 2);
        v += 2;
    }
    if (v < vectors)
        multiply_tile(p, first, rows, v * VEC_BYTES, 1);
}

static void multiply(const ik_tap_product *p) {
    for (int64_t first = 0, rows; first < p->rows; first += rows) {
        rows = rows_of_next_strip(p->rows - first);
        switch (rows) {
        case 1: multiply_strip(p, first, 1); break;
        case 2: multiply_strip(p, first, 2); break;
        case 3: multiply_strip(p, first, 3); break;
        case 4: multiply_strip(p, first, 4); break;
        case 5: multiply_strip(p, first, 5); break;
        default: multiply_strip(p, first, MR);
        }
    }
}

#if IS_FLOAT
/* Nothing is broadcast, so loads bound this tile. */
enum { LANEWISE_ROWS = 3, LANEWISE_VECTORS = 4 };

IK_INLINE void multiply_lanes(const ik_tap_product *p, int64_t first, int32_t rows, int64_t offset,
                              int32_t vectors) {
    const tile_shape shape = {rows, vectors, LANES, ONE_STEP_A_LANE};
    register_tile chains;
    start_tile(chains, shape, NULL, 0);
    for (int64_t t = 0; t < p->taps; t++) {
        const char *a = p->a + p->a_taps[t] + offset, *b = p->b + p->b_taps[t] + offset;
        IK_UNROLL
        for (int32_t v = 0; v < vectors; v++) {
            const vec factor = load_sums(b + v * VEC_BYTES, LANES);
            IK_UNROLL
            for (int32_t i = 0; i < rows; i++)
                chains[i][v] =
                    multiply_add(load_sums(a + p->a_rows[first + i] + v * VEC_BYTES, LANES), factor,
                                 chains[i][v]);
        }
    }
    deliver_tile(chains, shape, p->sums + first * p->sums_step + offset, p->sums_step, p->add);
}

IK_INLINE void multiply_lanes_of_strip(const ik_tap_product *p, int64_t first, int32_t rows) {
    const int64_t vectors = ik_ceil_div(p->columns, LANES);
    int64_t v = 0;
    for (; v + LANEWISE_VECTORS <= vectors; v += LANEWISE_VECTORS)
        multiply_lanes(p, first, rows, v * VEC_BYTES, LANEWISE_VECTORS);
    for (; v + 2 <= vectors; v += 2)
        multiply_lanes(p, first, rows, v * VEC_BYTES, 2);
    if (v < vectors)
        multiply_lanes(p, first, rows, v * VEC_BYTES, 1);
}

static void multiply_lanewise(const ik_tap_product *p) {
    int64_t first = 0;
    for (; first + LANEWISE_ROWS <= p->rows; first += LANEWISE_ROWS)
        multiply_lanes_of_strip(p, first, LANEWISE_ROWS);
    for (; first < p->rows; first++)
        multiply_lanes_of_strip(p, first, 1);
}
#endif

void INSTALL_KERNELS(ik_conv_kernels *table) {
    table->direct[DTYPE] =
        (ik_direct_kernels){.multiply = multiply, .lanes = LANES, .mr = MR, .nr = NR};
#if IS_FLOAT
    table->direct[DTYPE].multiply_lanewise = multiply_lanewise;
#endif
}
