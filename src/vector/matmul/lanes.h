/* What the matmul kernels share. Each lane holds the FMA chain of one output, since a chain cannot
 * be split; operands that are dense along k are therefore transposed as they are loaded.
 *
 * The type being compiled is b's. If it is a narrow float, b is widened as it is loaded, and a and
 * the sums are f32. */
#ifndef IK_VECTOR_MATMUL_LANES_H
#define IK_VECTOR_MATMUL_LANES_H

#include "core/kernels/matmul.h"
#include "vector/transpose.h"
#include "vector/typed.h"

enum { SIZE = sizeof(number), B_SIZE = sizeof(element), B_VECTOR_BYTES = LANES * B_SIZE };

IK_INLINE vec multiply_add(vec a, vec b, vec sum) {
#if IS_FLOAT
    return TYPED(fma)(a, b, sum);
#else
    return a * b + sum;
#endif
}

IK_INLINE vec splat_at(const char *from) { return splat(*(const number *)from); }
IK_INLINE vec load_sums(const char *from, int64_t lanes) {
    return (vec)vec_load(from, lanes * SIZE);
}

/* Stores finished chains, or adds them to the totals that are there. */
IK_INLINE void deliver(char *to, vec chains, int64_t lanes, bool add) {
    vec_store(to, (vu8)as_stored(add ? load_sums(to, lanes) + chains : chains), lanes * SIZE);
}

/* Lane j of rows[i] becomes element i of the dense column at from + j * step. Only `depth` elements
 * of `lanes` columns are read; the rest are zero. */
IK_INLINE void load_square(vu8 rows[LANES], const char *from, int64_t step, int64_t lanes,
                           int64_t depth) {
    IK_UNROLL
    for (int32_t j = 0; j < LANES; j++)
        rows[j] = j < lanes ? (vu8)load((const element *)(from + j * step), depth) : (vu8){0};
    transpose_square(rows, SIZE);
}

/* The same, compiled once for every square that is not whole. */
__attribute__((noinline, unused)) static void
load_partial_square(vu8 rows[LANES], const char *from, int64_t step, int64_t lanes, int64_t depth) {
    vu8 square[LANES];
    if (depth == LANES)
        load_square(square, from, step, lanes, LANES);
    else
        load_square(square, from, step, lanes, depth);
    IK_UNROLL
    for (int32_t i = 0; i < LANES; i++)
        rows[i] = square[i];
}

#endif
