/* One row of a normalisation, and the loops that write rows. */
#ifndef IK_VECTOR_NORMALIZE_ROW_H
#define IK_VECTOR_NORMALIZE_ROW_H

#include "core/kernels/normalize.h"
#include "vector/reduce/term_sum.h"

typedef struct row {
    const element *x, *grad;
    const number *weight, *bias;
    element *out;
    int64_t x_ahead, out_ahead;
    double factor, shift, correction, scale, offset, slope;
    const char *coefficients;
    int64_t coefficient_step; /* from one of them to the next */
    number gain;              /* the weight among them, if they are constant */
} row;

IK_INLINE row row_at(const ik_rows *rows, int64_t r) {
    const ik_row_stats *stats = rows->stats;
    return (row){.x = (const element *)(rows->x + r * rows->x_step),
                 .weight = rows->weight,
                 .bias = rows->bias,
                 .grad = rows->grad ? (const element *)(rows->grad + r * rows->grad_step) : NULL,
                 .out = rows->out ? (element *)(rows->out + r * rows->out_step) : NULL,
                 .x_ahead = rows->rows_ahead * rows->x_step,
                 .out_ahead = rows->rows_ahead * rows->out_step,
                 .factor = stats->factor[r],
                 .shift = stats->shift[r],
                 .correction = stats->correction[r],
                 .scale = stats->scale[r],
                 .offset = stats->offset[r],
                 .slope = stats->slope[r]};
}

/* Weights and coefficients are never narrow. */
IK_INLINE vec load_numbers(const number *from, int64_t n) {
    return (vec)vec_load(from, n * (int64_t)sizeof(number));
}

IK_INLINE vec deviations(const row *at, int64_t i, int64_t n) {
    return fused(load(at->x + i, n), splat((number)at->factor), splat((number)-at->shift)) -
           (number)at->correction;
}

IK_INLINE vec normals(const row *at, int64_t i, int64_t n) {
    return deviations(at, i, n) * (number)at->scale;
}

IK_INLINE vec gradient(vec grad, vec z, vec weight, vec offset, vec slope, vec scale) {
    return fused(z, slope, fused(grad, weight, offset)) * scale;
}

IK_INLINE vec grads_with(const row *at, vec weight, int64_t i, int64_t n) {
    return gradient(load(at->grad + i, n), normals(at, i, n), weight, splat((number)at->offset),
                    splat((number)at->slope), splat((number)at->scale));
}

typedef vec compute_fn(const row *at, int64_t i, int64_t n);

IK_INLINE void write_range(const row *at, compute_fn *compute, int64_t i, int64_t end) {
    for (; i + LANES <= end; i += LANES)
        store(at->out + i, compute(at, i, LANES), LANES);
    if (i < end)
        store(at->out + i, compute(at, i, end - i), end - i);
}

/* Writes the whole cache lines of a row past the cache, and returns where they end. */
IK_INLINE int64_t put_lines_non_temporal(const row *at, compute_fn *compute, int64_t n) {
    enum { LINE = IK_CACHE_LINE / sizeof(number) };
    int64_t i = ik_min(n, (int64_t)(-(uintptr_t)at->out % IK_CACHE_LINE / sizeof(number)));
    write_range(at, compute, 0, i);
    for (const int64_t end = n - (n - i) % LINE; i < end; i += LANES)
        vec_store_non_temporal(at->out + i, (vu8)TYPED(canonical)(compute(at, i, LANES)));
    return i;
}

IK_INLINE void write_row(const ik_rows *rows, const row *at, compute_fn *compute) {
    const int64_t done =
        !IS_NARROW && rows->non_temporal ? put_lines_non_temporal(at, compute, rows->n) : 0;
    write_range(at, compute, done, rows->n);
}

IK_INLINE void write_rows(const ik_rows *shared, compute_fn *compute) {
    const ik_rows rows = *shared;
    for (int64_t r = 0; r < rows.count; r++) {
        const row at = row_at(&rows, r);
        write_row(&rows, &at, compute);
    }
}

#endif
