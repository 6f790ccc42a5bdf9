/* The microkernel of direct convolution. As in matmul, a tile of sums stays in registers for a
 * whole block of taps; here each tap's operands are found through tables, which costs two scalar
 * loads. */
#include "core/kernels/conv.h"
#include "vector/matmul/lanes.h"

/* The tile takes three quarters of the registers. One or two rows need a wider tile, to have the
 * eight chains in flight that hide the latency of an FMA. */
enum { TILE_VECTORS = VEC_REGISTERS / 8, MOST_VECTORS = 8 };

IK_INLINE void multiply_tile(const ik_tap_product *p, int64_t first, int32_t rows, int64_t offset,
                             int32_t vectors) {
    vec chains[IK_TILE_ROWS][MOST_VECTORS];
    const char *a[IK_TILE_ROWS], *b = p->b + offset;
    IK_UNROLL
    for (int32_t i = 0; i < rows; i++) {
        a[i] = p->a + p->a_rows[first + i];
        IK_UNROLL
        for (int32_t v = 0; v < vectors; v++)
            chains[i][v] = (vec){0};
    }
    const int64_t *a_taps = p->a_taps + p->taps, *b_taps = p->b_taps + p->taps;
    int64_t t = -p->taps;
    do {
        vec row[MOST_VECTORS];
        IK_UNROLL
        for (int32_t v = 0; v < vectors; v++)
            row[v] = load((const element *)(b + b_taps[t]) + v * LANES, LANES);
        IK_UNROLL
        for (int32_t i = 0; i < rows; i++) {
            const vec factor = splat_at(a[i] + a_taps[t]);
            IK_UNROLL
            for (int32_t v = 0; v < vectors; v++)
                chains[i][v] = multiply_add(factor, row[v], chains[i][v]);
        }
    } while (++t < 0);

    const int64_t step = p->sums_step;
    const bool add = p->add;
    char *sums = p->sums + first * step + offset;
    IK_UNROLL
    for (int32_t i = 0; i < rows; i++) {
        IK_UNROLL
        for (int32_t v = 0; v < vectors; v++)
            deliver(sums + i * step + v * VEC_BYTES, chains[i][v], LANES, add);
    }
}

/* The rows from `first` on, across all columns. */
IK_INLINE void multiply_strip(const ik_tap_product *p, int64_t first, int32_t rows) {
    const int32_t wide = MOST_VECTORS / rows;
    const int64_t vectors = ik_ceil_div(p->columns, LANES);
    int64_t v = 0;
    for (; wide > TILE_VECTORS && v + wide <= vectors; v += wide)
        multiply_tile(p, first, rows, v * VEC_BYTES, wide);
    for (; v + TILE_VECTORS <= vectors; v += TILE_VECTORS)
        multiply_tile(p, first, rows, v * VEC_BYTES, TILE_VECTORS);
    if (TILE_VECTORS > 2 && v + 2 <= vectors) {
        multiply_tile(p, first, rows, v * VEC_BYTES, 2);
        v += 2;
    }
    if (v < vectors)
        multiply_tile(p, first, rows, v * VEC_BYTES, 1);
}

static void multiply(const ik_tap_product *p) {
    for (int64_t first = 0, rows; first < p->rows; first += rows) {
        /* The last two strips share their rows evenly: a thin strip has too few chains. */
        const int64_t left = p->rows - first;
        rows = left <= IK_TILE_ROWS ? left : ik_min((left + 1) / 2, IK_TILE_ROWS);
        switch (rows) {
        case 1: multiply_strip(p, first, 1); break;
        case 2: multiply_strip(p, first, 2); break;
        case 3: multiply_strip(p, first, 3); break;
        case 4: multiply_strip(p, first, 4); break;
        case 5: multiply_strip(p, first, 5); break;
        default: multiply_strip(p, first, IK_TILE_ROWS);
        }
    }
}

void INSTALL_KERNELS(ik_conv_kernels *table) {
    table->direct[DTYPE] = (ik_direct_kernels){LANES, TILE_VECTORS * LANES, multiply};
}
