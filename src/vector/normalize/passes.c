/* The passes over rows that normalisations are made of. */
#include "vector/normalize/row.h"
#include "vector/sleef_calls.h"

IK_INLINE wide wide_deviations(const row *at, int64_t i, int64_t n) {
    if (NUMBER_BITS == 64)
        return widened(deviations(at, i, n));
    wide w = load_wide(at->x + i, n);
    IK_UNROLL
    for (int32_t h = 0; h < HALVES; h++)
        w.half[h] -= at->shift;
    return w;
}

IK_INLINE void find_peaks(const ik_rows *shared, vec read(const element *, int64_t)) {
    const ik_rows rows = *shared;
    for (int64_t r = 0; r < rows.count; r++)
        rows.results[r] = peak_of(read, row_at(&rows, r).x, rows.n);
}

IK_INLINE vec load_magnitudes(const element *x, int64_t n) { return TYPED(abs)(load(x, n)); }
IK_INLINE vec load_smallness(const element *x, int64_t n) { return -load_magnitudes(x, n); }

static void least_pass(const ik_rows *rows) { find_peaks(rows, load_smallness); }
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
    ik_prefetch_stream((uintptr_t)(at->x + i) + at->x_ahead, LANES * sizeof(element));
    IK_UNROLL
    for (int32_t h = 0; h < HALVES; h++)
        sums.half[h] = vf64_fma(d.half[h], d.half[h], sums.half[h]);
    return sums;
}

IK_INLINE wide add_magnitudes(wide sums, const void *terms, int64_t i, int64_t n) {
    return add_wide(sums, widened(load_magnitudes(((const row *)terms)->x + i, n)));
}

IK_INLINE wide add_nonzeros(wide sums, const void *terms, int64_t i, int64_t n) {
    const vmask nonzero = load(((const row *)terms)->x + i, n) != 0;
    return add_wide(sums, widened((vec)(nonzero & (vmask)splat(1))));
}

IK_INLINE wide add_powers(wide sums, const void *terms, int64_t i, int64_t n) {
    const row *at = terms;
    const wide x = widened(load_magnitudes(at->x + i, n));
    IK_UNROLL
    for (int32_t h = 0; h < HALVES; h++)
        sums.half[h] += SLEEF_FOR(f64, pow, u10)(x.half[h] / at->shift, SPLAT(vf64, at->scale));
    return sums;
}

static void abs_sum_pass(const ik_rows *rows) { sum_rows(rows, add_magnitudes); }
static void nonzero_pass(const ik_rows *rows) { sum_rows(rows, add_nonzeros); }
static void power_sum_pass(const ik_rows *rows) { sum_rows(rows, add_powers); }
static void sum_pass(const ik_rows *rows) { sum_rows(rows, add_deviations); }
static void squares_pass(const ik_rows *rows) { sum_rows(rows, add_squares); }

static void exp_sum_pass(const ik_rows *shared) {
    const ik_rows rows = *shared;
    for (int64_t r = 0; r < rows.count; r++) {
        const row at = row_at(&rows, r);
        rows.results[r] = exp_sum(at.x, rows.n, (number)at.shift);
    }
}

#if !IS_NARROW
IK_INLINE wide add_outputs(wide sums, const void *terms, int64_t i, int64_t n) {
    return add_wide(sums, load_wide(((const row *)terms)->out + i, n));
}

/* `count` vectors of n elements, all loaded before the first is stored. */
IK_INLINE void keep_exps(const row *at, int64_t i, int32_t count, int64_t n) {
    vec exps[BATCH];
    IK_UNROLL
    for (int32_t k = 0; k < count; k++)
        exps[k] = raised_exp(load(at->x + i + k * LANES, n), splat((number)at->shift));
    ik_prefetch_stream((uintptr_t)(at->x + i) + at->x_ahead, count * VEC_BYTES);
    ik_prefetch_stream((uintptr_t)(at->out + i) + at->out_ahead, count * VEC_BYTES);
    IK_UNROLL
    for (int32_t k = 0; k < count; k++)
        store_partials(at->out + i + k * LANES, exps[k], n);
}

/* The sums have a loop of their own: beside the exponential they would not fit the registers. */
static void exp_pass(const ik_rows *shared) {
    const ik_rows rows = *shared;
    for (int64_t r = 0; r < rows.count; r++) {
        const row at = row_at(&rows, r);
        int64_t i = 0;
        for (; i + BATCH * LANES <= rows.n; i += BATCH * LANES)
            keep_exps(&at, i, BATCH, LANES);
        for (; i + LANES <= rows.n; i += LANES)
            keep_exps(&at, i, 1, LANES);
        if (i < rows.n)
            keep_exps(&at, i, 1, rows.n - i);
    }
    sum_rows(shared, add_outputs);
}

IK_INLINE vec scaled(const row *at, int64_t i, int64_t n) {
    return load(at->x + i, n) * (number)at->scale;
}

/* A NaN among the exponentials is in their sum too, so most rows have none to make canonical. */
static void scale_pass(const ik_rows *shared) {
    const ik_rows rows = *shared;
    for (int64_t r = 0; r < rows.count; r++) {
        const row at = row_at(&rows, r);
        int64_t i = rows.non_temporal ? put_lines_non_temporal(&at, scaled, rows.n) : 0;
        for (; !__builtin_isnan(at.scale) && i + BATCH * LANES <= rows.n; i += BATCH * LANES) {
            IK_UNROLL
            for (int32_t k = 0; k < BATCH; k++)
                store_partials(at.out + i + k * LANES, scaled(&at, i + k * LANES, LANES), LANES);
        }
        write_range(&at, scaled, i, rows.n);
    }
}
#endif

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
    const vec weight = at->weight ? load_numbers(at->weight + i, n) : splat(1);
    return fused(deviations(at, i, n) * (number)at->scale, weight,
                 at->bias ? load_numbers(at->bias + i, n) : splat(-0.0F));
}

static void normalize_pass(const ik_rows *rows) { write_rows(rows, normalized); }

void INSTALL_KERNELS(ik_normalize_kernels *table) {
    table->pass[IK_PASS_PEAK][DTYPE] = peak_pass;
    table->pass[IK_PASS_MAGNITUDE][DTYPE] = magnitude_pass;
    table->pass[IK_PASS_SUM][DTYPE] = sum_pass;
    table->pass[IK_PASS_SQUARES][DTYPE] = squares_pass;
    table->pass[IK_PASS_EXP_SUM][DTYPE] = exp_sum_pass;
    table->pass[IK_PASS_LOG_SHIFT][DTYPE] = log_shift_pass;
    table->pass[IK_PASS_NORMALIZE][DTYPE] = normalize_pass;
    table->pass[IK_PASS_LEAST][DTYPE] = least_pass;
    table->pass[IK_PASS_ABS_SUM][DTYPE] = abs_sum_pass;
    table->pass[IK_PASS_NONZERO][DTYPE] = nonzero_pass;
    table->pass[IK_PASS_POWER_SUM][DTYPE] = power_sum_pass;
#if !IS_NARROW
    table->pass[IK_PASS_EXP][DTYPE] = exp_pass;
    table->pass[IK_PASS_SCALE][DTYPE] = scale_pass;
#endif
}
