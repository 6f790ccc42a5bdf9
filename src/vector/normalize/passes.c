/* The passes over rows that normalisations are made of. */
#include "core/kernels/normalize.h"
#include "vector/reduce/term_sum.h"
#include "vector/sleef_calls.h"

typedef struct row {
    const number *x, *weight, *bias;
    number *out;
    int64_t x_ahead, out_ahead;
    double factor, shift, correction, scale;
} row;

IK_INLINE row row_at(const ik_rows *rows, int64_t r) {
    const ik_row_stats *stats = rows->stats;
    return (row){.x = (const number *)(rows->x + r * rows->x_step),
                 .weight = rows->weight,
                 .bias = rows->bias,
                 .out = (number *)(rows->out + r * rows->out_step),
                 .x_ahead = rows->rows_ahead * rows->x_step,
                 .out_ahead = rows->rows_ahead * rows->out_step,
                 .factor = stats->factor[r],
                 .shift = stats->shift[r],
                 .correction = stats->correction[r],
                 .scale = stats->scale[r]};
}

IK_INLINE vec deviations(const row *at, int64_t i, int64_t n) {
    return fused(load(at->x + i, n), splat((number)at->factor), splat((number)-at->shift)) -
           (number)at->correction;
}

IK_INLINE wide wide_deviations(const row *at, int64_t i, int64_t n) {
    if (NUMBER_BITS == 64)
        return widened(deviations(at, i, n));
    wide w = load_wide(at->x + i, n);
    IK_UNROLL
    for (int32_t h = 0; h < HALVES; h++)
        w.half[h] -= at->shift;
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
    return add_wide(sums, NUMBER_BITS == 32 ? load_wide(at->x + i, n) : wide_deviations(at, i, n));
}

IK_INLINE wide add_squares(wide sums, const void *terms, int64_t i, int64_t n) {
    const row *at = terms;
    const wide d = wide_deviations(at, i, n);
    prefetch(at->x + i, at->x_ahead, VEC_BYTES);
    IK_UNROLL
    for (int32_t h = 0; h < HALVES; h++)
        sums.half[h] = vf64_fma(d.half[h], d.half[h], sums.half[h]);
    return sums;
}

IK_INLINE wide add_and_keep_exps(wide sums, const void *terms, int64_t i, int64_t n) {
    const row *at = terms;
    const vec exps = raised_exp(load(at->x + i, n), splat((number)at->shift));
    prefetch(at->x + i, at->x_ahead, VEC_BYTES);
    prefetch(at->out + i, at->out_ahead, VEC_BYTES);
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

IK_INLINE void write_rows(const ik_rows *shared, compute_fn *compute) {
    const ik_rows rows = *shared;
    for (int64_t r = 0; r < rows.count; r++) {
        const row at = row_at(&rows, r);
        const int64_t done = rows.non_temporal ? put_lines_non_temporal(&at, compute, rows.n) : 0;
        write_range(&at, compute, done, rows.n);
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
    const vec weight = at->weight ? load(at->weight + i, n) : splat(1);
    return fused(deviations(at, i, n) * (number)at->scale, weight,
                 at->bias ? load(at->bias + i, n) : splat(-0.0F));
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
