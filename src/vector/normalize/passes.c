/* The passes over rows that normalisations are made of. */
#include "core/kernels/normalize.h"
#include "vector/reduce/term_sum.h"
#include "vector/sleef_calls.h"

typedef struct row {
    const number *x, *weight, *bias;
    number *out;
    double factor, shift, correction, scale;
} row;

IK_INLINE row row_at(const ik_rows *rows, int64_t r) {
    const ik_row_stats *stats = rows->stats;
    return (row){.x = (const number *)(rows->x + r * rows->x_step),
                 .weight = rows->weight,
                 .bias = rows->bias,
                 .out = (number *)(rows->out + r * rows->out_step),
                 .factor = stats->factor[r],
                 .shift = stats->shift[r],
                 .correction = stats->correction[r],
                 .scale = stats->scale[r]};
}

IK_INLINE wide deviations(const row *at, int64_t i, int64_t n) {
    wide w = load_wide(at->x + i, n);
    IK_UNROLL
    for (int32_t h = 0; h < HALVES; h++)
        w.half[h] = NUMBER_BITS == 32 ? w.half[h] - at->shift
                                      : w.half[h] * at->factor - at->shift - at->correction;
    return w;
}

IK_INLINE void find_peaks(const ik_rows *shared, vec read(const number *, int64_t)) {
    const ik_rows rows = *shared;
    for (int64_t r = 0; r < rows.count; r++)
        rows.results[r] = peak_of(read, row_at(&rows, r).x, rows.n);
}

IK_INLINE vec load_magnitudes(const number *x, int64_t n) { return TYPED(abs)(load(x, n)); }

static void peak_pass(const ik_rows *rows) { find_peaks(rows, load); }
static void magnitude_pass(const ik_rows *rows) { find_peaks(rows, load_magnitudes); }

IK_INLINE void sum_rows(const ik_rows *shared, add_terms_fn *add_terms) {
    const ik_rows rows = *shared;
    for (int64_t r = 0; r < rows.count; r++) {
        const row at = row_at(&rows, r);
        rows.results[r] = term_sum(add_terms, &at, rows.n);
    }
}

IK_INLINE wide add_deviations(wide sums, const void *terms, int64_t i, int64_t n) {
    const row *at = terms;
    return add_wide(sums, NUMBER_BITS == 32 ? load_wide(at->x + i, n) : deviations(at, i, n));
}

IK_INLINE wide add_squares(wide sums, const void *at, int64_t i, int64_t n) {
    const wide d = deviations(at, i, n);
    IK_UNROLL
    for (int32_t h = 0; h < HALVES; h++)
        sums.half[h] = vf64_fma(d.half[h], d.half[h], sums.half[h]);
    return sums;
}

IK_INLINE wide add_and_keep_exps(wide sums, const void *terms, int64_t i, int64_t n) {
    const row *at = terms;
    const vec exps = raised_exp(load(at->x + i, n), splat((number)at->shift));
    store_partials(at->out + i, exps, n);
    return add_wide(sums, widened(exps));
}

static void sum_pass(const ik_rows *rows) { sum_rows(rows, add_deviations); }
static void squares_pass(const ik_rows *rows) { sum_rows(rows, add_squares); }
static void exp_pass(const ik_rows *rows) { sum_rows(rows, add_and_keep_exps); }

static void exp_sum_pass(const ik_rows *shared) {
    const ik_rows rows = *shared;
    for (int64_t r = 0; r < rows.count; r++) {
        const row at = row_at(&rows, r);
        rows.results[r] = exp_sum(at.x, rows.n, (number)at.shift);
    }
}

IK_INLINE void write_rows(const ik_rows *shared, vec compute(const row *, int64_t, int64_t)) {
    const ik_rows rows = *shared;
    for (int64_t r = 0; r < rows.count; r++) {
        const row at = row_at(&rows, r);
        int64_t i = 0;
        for (; i + LANES <= rows.n; i += LANES)
            store(at.out + i, compute(&at, i, LANES), LANES);
        if (i < rows.n)
            store(at.out + i, compute(&at, i, rows.n - i), rows.n - i);
    }
}

IK_INLINE vec scaled(const row *at, int64_t i, int64_t n) {
    return load(at->x + i, n) * (number)at->scale;
}

static void scale_pass(const ik_rows *rows) { write_rows(rows, scaled); }

IK_INLINE vec shifted_twice(const row *at, int64_t i, int64_t n) {
    return load(at->x + i, n) - (number)at->shift - (number)at->scale;
}

static void log_shift_pass(const ik_rows *shared) {
    ik_row_stats stats = *shared->stats;
    for (int64_t r = 0; r < shared->count; r += LANES64) {
        const vf64 sums = (vf64)vec_load(stats.scale + r, VEC_BYTES);
        vec_store(stats.scale + r, (vu8)SLEEF_FOR(f64, log, u10)(sums), VEC_BYTES);
    }
    ik_rows rows = *shared;
    rows.stats = &stats;
    write_rows(&rows, shifted_twice);
}

IK_INLINE vec normalized(const row *at, int64_t i, int64_t n) {
    wide w = deviations(at, i, n);
    IK_UNROLL
    for (int32_t h = 0; h < HALVES; h++)
        w.half[h] *= at->scale;
    const vec weight = at->weight ? load(at->weight + i, n) : splat(1);
    return fused(narrowed(w), weight, at->bias ? load(at->bias + i, n) : splat(-0.0F));
}

static void normalize_pass(const ik_rows *rows) { write_rows(rows, normalized); }

void INSTALL_KERNELS(ik_normalize_kernels *table) {
    table->pass[IK_PASS_PEAK][DTYPE] = peak_pass;
    table->pass[IK_PASS_MAGNITUDE][DTYPE] = magnitude_pass;
    table->pass[IK_PASS_SUM][DTYPE] = sum_pass;
    table->pass[IK_PASS_SQUARES][DTYPE] = squares_pass;
    table->pass[IK_PASS_EXP_SUM][DTYPE] = exp_sum_pass;
    table->pass[IK_PASS_EXP][DTYPE] = exp_pass;
    table->pass[IK_PASS_SCALE][DTYPE] = scale_pass;
    table->pass[IK_PASS_LOG_SHIFT][DTYPE] = log_shift_pass;
    table->pass[IK_PASS_NORMALIZE][DTYPE] = normalize_pass;
}
