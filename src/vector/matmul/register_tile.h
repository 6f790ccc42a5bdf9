/* The register tile of matmul and of direct convolution. Its accumulators stay in registers for a
 * whole block of k; each step loads a row of b and broadcasts a column of a. */
#ifndef IK_VECTOR_MATMUL_REGISTER_TILE_H
#define IK_VECTOR_MATMUL_REGISTER_TILE_H

#include "vector/matmul/lanes.h"

/* The tile takes three quarters of the registers. One or two rows need a wider tile. */
enum {
    MR = 6,
    NR_VECTORS = VEC_REGISTERS / 8,
    NR = NR_VECTORS * LANES,
    MOST_VECTORS = IK_LEAST_CHAINS
};

typedef vec register_tile[MR][MOST_VECTORS];

/* How a tile reads b and extends its chains. */
typedef struct arithmetic {
    int32_t b_size; /* of a lane of b in memory */
    vec (*load_b)(const char *from, int64_t lanes);
    vec (*multiply_add)(vec a, vec b, vec sum);
} arithmetic;

IK_INLINE vec load_elements(const char *from, int64_t lanes) {
    return load((const element *)from, lanes);
}

#define ONE_STEP_A_LANE ((arithmetic){B_SIZE, load_elements, multiply_add})

/* The part of a tile in use, with `lanes` columns in each vector. All else is constant. */
typedef struct tile_shape {
    int32_t rows, vectors;
    int64_t lanes;
    arithmetic how;
} tile_shape;

/* From the matrix at `from`, or from zero if that is NULL. */
IK_INLINE void start_tile(register_tile chains, tile_shape shape, const char *from,
                          int64_t row_step) {
    IK_UNROLL
    for (int32_t i = 0; i < shape.rows; i++) {
        IK_UNROLL
        for (int32_t v = 0; v < shape.vectors; v++)
            chains[i][v] =
                from ? load_sums(from + i * row_step + v * VEC_BYTES, shape.lanes) : (vec){0};
    }
}

/* One step of k. The element for row i is at a[i] + a_offset. A wide tile finds each further NR
 * columns of b `panel_step` on. */
IK_INLINE void extend_tile(register_tile chains, tile_shape shape, const char *const a[MR],
                           int64_t a_offset, const char *b, int64_t panel_step) {
    vec row[MOST_VECTORS];
    IK_UNROLL
    for (int32_t v = 0; v < shape.vectors; v++)
        row[v] = shape.how.load_b(b + v / NR_VECTORS * panel_step +
                                      v % NR_VECTORS * LANES * shape.how.b_size,
                                  shape.lanes);
    IK_UNROLL
    for (int32_t i = 0; i < shape.rows; i++) {
        const vec factor = splat_at(a[i] + a_offset);
        IK_UNROLL
        for (int32_t v = 0; v < shape.vectors; v++)
            chains[i][v] = shape.how.multiply_add(factor, row[v], chains[i][v]);
    }
}

IK_INLINE void deliver_tile(register_tile chains, tile_shape shape, char *sums, int64_t row_step,
                            bool add) {
    IK_UNROLL
    for (int32_t i = 0; i < shape.rows; i++) {
        IK_UNROLL
        for (int32_t v = 0; v < shape.vectors; v++)
            deliver(sums + i * row_step + v * VEC_BYTES, chains[i][v], shape.lanes, add);
    }
}

/* The vectors of the widest tile of so many rows, in whole panels. */
IK_INLINE int32_t widest_tile(int32_t rows) {
    return MOST_VECTORS / rows / NR_VECTORS * NR_VECTORS;
}

/* The last two strips share their rows evenly: a thin strip has too few chains. */
IK_INLINE int64_t rows_of_next_strip(int64_t left) {
    return left <= MR ? left : ik_min((left + 1) / 2, MR);
}

#endif
