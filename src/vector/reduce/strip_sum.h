/* Maxima and sums down columns, one in each lane. Each column gets the arithmetic that term_sum.h
 * gives a row, with a vector in memory for each lane of the sum's order. */
#ifndef IK_VECTOR_REDUCE_STRIP_SUM_H
#define IK_VECTOR_REDUCE_STRIP_SUM_H

#include "core/kernels/normalize.h"
#include "vector/reduce/term_sum.h"

/* A strip takes this much of each row, so that rows far apart still come in whole cache lines. */
enum { STRIP_BYTES = 256, STRIP_VECTORS = STRIP_BYTES / VEC_BYTES };

/* Some vectors of n columns each, and what is known of those columns. */
typedef struct strip {
    ik_rows rows;
    int64_t vectors, n;
    vec *shift, *scale;
} strip;

/* Takes in vector v of row r. */
typedef wide add_fn(const strip *s, wide sums, int64_t r, int64_t v);

IK_INLINE vec x_at(const strip *s, int64_t r, int64_t v) {
    return load((const element *)(s->rows.x + r * s->rows.x_step) + v * LANES, s->n);
}

/* It is the first to read x, so it also asks for the next strip. */
IK_INLINE void find_peaks(const strip *s) {
    for (int64_t r = 0; r < s->rows.count; r++) {
        ik_prefetch_stream((uintptr_t)(s->rows.x + r * s->rows.x_step) + STRIP_BYTES, STRIP_BYTES);
        for (int64_t v = 0; v < s->vectors; v++)
            s->shift[v] = r ? greater(s->shift[v], x_at(s, r, v)) : x_at(s, r, v);
    }
}

/* Leaves the sums in lanes[0]. It skips the lanes that no row reaches, which hold +0. */
IK_INLINE void sum_down(const strip *s, wide lanes[IK_SUM_LANES][STRIP_VECTORS], add_fn *add,
                        wide join(wide, wide)) {
    int64_t used = ik_min(s->rows.count, IK_SUM_LANES);
    for (int64_t r = 0; r < used; r++)
        for (int64_t v = 0; v < s->vectors; v++)
            lanes[r][v] = add(s, (wide){0}, r, v);
    for (int64_t r = used; r < s->rows.count; r++)
        for (int64_t v = 0; v < s->vectors; v++)
            lanes[r % IK_SUM_LANES][v] = add(s, lanes[r % IK_SUM_LANES][v], r, v);
    for (int64_t half = IK_SUM_LANES / 2; half > 0; used = ik_min(used, half), half /= 2)
        for (int64_t r = half; r < used; r++)
            for (int64_t v = 0; v < s->vectors; v++)
                lanes[r - half][v] = join(lanes[r - half][v], lanes[r][v]);
}

IK_INLINE wide add_exps(const strip *s, wide sums, int64_t r, int64_t v) {
    return add_wide(sums, widened(raised_exp(x_at(s, r, v), s->shift[v])));
}

/* Each column has `out_size` bytes in a row of out. */
IK_INLINE void for_each_strip(const ik_rows *shared, int64_t out_size, void run(const strip *)) {
    vec shift[STRIP_VECTORS], scale[STRIP_VECTORS];
    ik_rows rows = *shared;
    while (rows.n >= LANES) {
        const int64_t vectors = ik_min(rows.n / LANES, STRIP_VECTORS);
        const int64_t bytes = vectors * LANES * (int64_t)sizeof(element);
        run(&(strip){rows, vectors, LANES, shift, scale});
        rows.n -= vectors * LANES;
        rows.out += vectors * LANES * out_size;
        rows.x += bytes;
        rows.grad = rows.grad ? rows.grad + bytes : NULL;
    }
    if (rows.n > 0)
        run(&(strip){rows, 1, rows.n, shift, scale});
}

#endif
