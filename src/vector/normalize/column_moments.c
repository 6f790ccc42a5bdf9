/* IK_PASS_SUM and IK_PASS_SQUARES down columns. */
#include "vector/reduce/strip_sum.h"
#include <string.h>

enum { ROWS_AHEAD = 16 };

IK_INLINE wide terms_at(const strip *s, int64_t r, int64_t v) {
    const element *x = (const element *)(s->rows.x + r * s->rows.x_step) + v * LANES;
    ik_prefetch_stream((uintptr_t)x + ROWS_AHEAD * s->rows.x_step, 1);
    return load_wide(x, s->n);
}

IK_INLINE wide add_terms(const strip *s, wide sums, int64_t r, int64_t v) {
    return add_wide(sums, terms_at(s, r, v));
}

/* Until the sums are written, out holds the means. */
IK_INLINE wide add_squares(const strip *s, wide sums, int64_t r, int64_t v) {
    const wide x = terms_at(s, r, v);
    IK_UNROLL
    for (int32_t h = 0; h < HALVES; h++) {
        const double *means = (const double *)s->rows.out + v * LANES + h * LANES64;
        const int64_t used = ik_max(ik_min(s->n - h * LANES64, LANES64), 0);
        const vf64 d = x.half[h] - (vf64)vec_load(means, 8 * used);
        sums.half[h] = vf64_fma(d, d, sums.half[h]);
    }
    return sums;
}

IK_INLINE void write_sums(const strip *s, add_fn *add) {
    wide lanes[IK_SUM_LANES][STRIP_VECTORS];
    sum_down(s, lanes, add, add_wide);
    memcpy(s->rows.out, lanes[0], s->vectors * s->n * sizeof(double));
}

IK_INLINE void sum_strip(const strip *s) { write_sums(s, add_terms); }
IK_INLINE void squares_strip(const strip *s) { write_sums(s, add_squares); }

static void column_sums(const ik_rows *rows) { for_each_strip(rows, sizeof(double), sum_strip); }
static void column_squares(const ik_rows *rows) {
    for_each_strip(rows, sizeof(double), squares_strip);
}

void INSTALL_KERNELS(ik_normalize_kernels *table) {
    table->column_sums[DTYPE] = column_sums;
    table->column_squares[DTYPE] = column_squares;
}
