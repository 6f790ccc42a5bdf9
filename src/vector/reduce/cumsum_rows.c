/* Running sums of many dense rows. Each square of elements is transposed in registers, so that a
 * lane follows a row, and no cache line is visited twice whatever the distance between rows. */
#include "core/kernels/reduce.h"
#include "vector/reduce/lanes.h"
#include "vector/typed.h"

enum { PREFETCH_BYTES = 256 };

#if IS_FLOAT
typedef vf64 vtotal;
#else
typedef vec vtotal;
#endif

/* The running sums of LANES rows, and their last results. */
typedef struct totals {
    vtotal lower, upper;
    vu8 results;
} totals;

IK_INLINE void add_column(totals *t, vu8 column) {
#if IS_FLOAT && NUMBER_BITS == 32
    t->lower += vf32_widen((vf32)column);
    t->upper += vf32_widen((vf32)vec_upper_half(column));
    t->results = (vu8)vf64_pack(t->lower, t->upper);
#else
    t->lower += (vtotal)column;
    t->results = (vu8)t->lower;
#endif
}

/* A NaN persists, so the last results tell whether any before them was one. */
IK_INLINE void make_canonical(vu8 square[LANES], vu8 last) {
#if IS_FLOAT
    if (__builtin_expect(ANY(TYPED(is_nan)((vec)last)), false)) {
        IK_UNROLL
        for (int32_t k = 0; k < LANES; k++)
            square[k] = (vu8)TYPED(canonical)((vec)square[k]);
    }
#else
    (void)square, (void)last;
#endif
}

/* n elements from each of `rows` rows. */
IK_INLINE void sum_square(const ik_scan_tile *tile, totals *t, char *out, const char *x,
                          int64_t rows, int64_t n) {
    const int64_t bytes = n * (int64_t)sizeof(element);
    vu8 square[LANES];
    IK_UNROLL
    for (int32_t k = 0; k < LANES; k++, x += k < rows ? tile->x_lane_step : 0) {
        square[k] = vec_load(x, bytes);
        ik_prefetch_stream((uintptr_t)x + PREFETCH_BYTES, 1);
    }
    transpose_square(square, sizeof(element));
    const vu8 first = t->results;
    IK_UNROLL
    for (int32_t k = 0; k < LANES; k++) {
        add_column(t, square[k]);
        square[k] = t->results;
    }
    if (tile->exclusive) {
        IK_UNROLL
        for (int32_t k = LANES - 1; k >= 0; k--)
            square[k] = k > 0 ? square[k - 1] : first;
    }
    make_canonical(square, t->results);
    transpose_square(square, sizeof(element));
    IK_UNROLL
    for (int32_t k = 0; k < LANES; k++, out += k < rows ? tile->out_lane_step : 0) {
        vec_store(out, square[k], bytes);
        ik_prefetch_stream((uintptr_t)out + PREFETCH_BYTES, 1);
    }
}

static void sum_rows(const ik_scan_tile *shared) {
    const ik_scan_tile tile = *shared;
    for (int64_t row = 0; row < tile.lanes; row += LANES) {
        const int64_t rows = ik_min(LANES, tile.lanes - row);
        const char *x = tile.x + row * tile.x_lane_step;
        char *out = tile.out + row * tile.out_lane_step;
        totals t = {-(vtotal){0}, -(vtotal){0}, {0}}; /* adding to -0 changes nothing */
        int64_t left = tile.n;
        for (; left >= LANES && rows == LANES; left -= LANES, x += VEC_BYTES, out += VEC_BYTES)
            sum_square(&tile, &t, out, x, LANES, LANES);
        for (; left > 0; left -= LANES, x += VEC_BYTES, out += VEC_BYTES)
            sum_square(&tile, &t, out, x, rows, ik_min(LANES, left));
    }
}

void INSTALL_KERNELS(ik_reduce_kernels *table) {
    table->cumsum_rows[DTYPE] = sum_rows;
    table->cumsum_rows[IS_FLOAT ? DTYPE : DTYPE - IK_U8 + IK_I8] = sum_rows;
}
