/* The passes over rows that normalisations are made of. */
#include "core/kernels/normalize.h"
#include "vector/reduce/term_sum.h"
#include "vector/sleef_calls.h"

typedef struct row {
    const number *x, *grad, *weight, *bias;
    number *out;
    int64_t x_ahead, out_ahead;
    double factor, shift, correction, scale, offset, slope;
    const char *coefficients;
    int64_t coefficient_step; /* from one of them to the next */
    number gain;              /* the weight among them, if they are constant */
} row;

IK_INLINE row row_at(const ik_rows *rows, int64_t r) {
    const ik_row_stats *stats = rows->stats;
    return (row){.x = (const number *)(rows->x + r * rows->x_step),
                 .weight = rows->weight,
                 .bias = rows->bias,
                 .grad = rows->grad ? (const number *)(rows->grad + r * rows->grad_step) : NULL,
                 .out = rows->out ? (number *)(rows->out + r * rows->out_step) : NULL,
                 .x_ahead = rows->rows_ahead * rows->x_step,
                 .out_ahead = rows->rows_ahead * rows->out_step,
                 .factor = stats->factor[r],
                 .shift = stats->shift[r],
                 .correction = stats->correction[r],
                 .scale = stats->scale[r],
                 .offset = stats->offset[r],
                 .slope = stats->slope[r]};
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
IK_INLINE vec load_smallness(const number *x, int64_t n) { return -load_magnitudes(x, n); }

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
    prefetch(at->x + i, at->x_ahead, VEC_BYTES);
    IK_UNROLL
    for (int32_t h = 0; h < HALVES; h++)
        sums.half[h] = vf64_fma(d.half[h], d.half[h], sums.half[h]);
    return sums;
}

IK_INLINE wide add_outputs(wide sums, const void *terms, int64_t i, int64_t n) {
    return add_wide(sums, load_wide(((const row *)terms)->out + i, n));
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

/* `count` vectors of n elements, all loaded before the first is stored. */
IK_INLINE void keep_exps(const row *at, int64_t i, int32_t count, int64_t n) {
    vec exps[BATCH];
    IK_UNROLL
    for (int32_t k = 0; k < count; k++)
        exps[k] = raised_exp(load(at->x + i + k * LANES, n), splat((number)at->shift));
    prefetch(at->x + i, at->x_ahead, count * VEC_BYTES);
    prefetch(at->out + i, at->out_ahead, count * VEC_BYTES);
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

IK_INLINE void write_row(const ik_rows *rows, const row *at, compute_fn *compute) {
    const int64_t done = rows->non_temporal ? put_lines_non_temporal(at, compute, rows->n) : 0;
    write_range(at, compute, done, rows->n);
}

IK_INLINE void write_rows(const ik_rows *shared, compute_fn *compute) {
    const ik_rows rows = *shared;
    for (int64_t r = 0; r < rows.count; r++) {
        const row at = row_at(&rows, r);
        write_row(&rows, &at, compute);
    }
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

IK_INLINE vec normals(const row *at, int64_t i, int64_t n) {
    return deviations(at, i, n) * (number)at->scale;
}

/* The chains of g and of g * z. */
typedef struct chains {
    vec sum, dot;
} chains;

IK_INLINE chains extend(chains c, vec g, vec z) { return (chains){c.sum + g, fused(g, z, c.dot)}; }

IK_INLINE chains extend_along(chains c, const row *at, bool weighs, int64_t i, int64_t n) {
    const vec grad = load(at->grad + i, n);
    return extend(c, weighs ? grad * load(at->weight + i, n) : grad, normals(at, i, n));
}

IK_INLINE vec plus(vec a, vec b) { return a + b; }

IK_INLINE void sum_grads(const ik_rows *rows, int64_t r, bool weighs) {
    enum { WAYS = IK_SUM_LANES / LANES };
    const row at = row_at(rows, r);
    chains lanes[WAYS];
    IK_UNROLL
    for (int32_t k = 0; k < WAYS; k++)
        lanes[k] = (chains){0};
    int64_t i = 0;
    for (; i + IK_SUM_LANES <= rows->n; i += IK_SUM_LANES) {
        IK_UNROLL
        for (int32_t k = 0; k < WAYS; k++)
            lanes[k] = extend_along(lanes[k], &at, weighs, i + k * LANES, LANES);
        prefetch(at.x + i, at.x_ahead, IK_SUM_LANES * sizeof(number));
        prefetch(at.grad + i, rows->rows_ahead * rows->grad_step, IK_SUM_LANES * sizeof(number));
    }
    vec sums[WAYS], dots[WAYS];
    IK_UNROLL
    for (int32_t k = 0; k < WAYS; k++, i += LANES) {
        if (i + LANES <= rows->n) {
            lanes[k] = extend_along(lanes[k], &at, weighs, i, LANES);
        } else if (i < rows->n) {
            const chains more = extend_along(lanes[k], &at, weighs, i, rows->n - i);
            const vu8 used = leading_bytes((rows->n - i) * (int64_t)sizeof(number));
            lanes[k] = (chains){SELECT(used, more.sum, lanes[k].sum),
                                SELECT(used, more.dot, lanes[k].dot)};
        }
        sums[k] = lanes[k].sum;
        dots[k] = lanes[k].dot;
    }
    const folder adding = {.combine = plus, .ways = WAYS};
    rows->results[r] = halve_lanes(adding, sums);
    rows->results[IK_MOST_ROWS + r] = halve_lanes(adding, dots);
}

static void grad_sums_pass(const ik_rows *shared) {
    const ik_rows rows = *shared;
    for (int64_t r = 0; r < rows.count; r++) {
        if (rows.weight)
            sum_grads(&rows, r, true);
        else
            sum_grads(&rows, r, false);
    }
}

/* Adds to the n totals at `to`, which need not fill a vector. */
IK_INLINE void add_to_totals(double *to, vec terms, int64_t n) {
    const wide w = widened(terms);
    IK_UNROLL
    for (int32_t h = 0; h < HALVES; h++) {
        const int64_t bytes = 8 * ik_min(n - h * LANES64, LANES64);
        if (bytes > 0)
            vec_store(to + h * LANES64, (vu8)((vf64)vec_load(to + h * LANES64, bytes) + w.half[h]),
                      bytes);
    }
}

enum { COLUMN_VECTORS = 4 };

/* Each row's numbers, ready to be broadcast. */
typedef number row_numbers[IK_SCALE + 1];

IK_INLINE void sum_columns(const ik_rows *rows, row_numbers *numbers, int64_t i, int32_t vectors,
                           int64_t n) {
    chains columns[COLUMN_VECTORS] = {0};
    for (int64_t r = 0; r < rows->count; r++) {
        const row at = {.x = (const number *)(rows->x + r * rows->x_step),
                        .grad = (const number *)(rows->grad + r * rows->grad_step),
                        .factor = numbers[r][IK_FACTOR],
                        .shift = numbers[r][IK_SHIFT],
                        .correction = numbers[r][IK_CORRECTION],
                        .scale = numbers[r][IK_SCALE]};
        prefetch(at.x + i, rows->rows_ahead * rows->x_step, vectors * VEC_BYTES);
        prefetch(at.grad + i, rows->rows_ahead * rows->grad_step, vectors * VEC_BYTES);
        IK_UNROLL
        for (int32_t v = 0; v < vectors; v++)
            columns[v] = extend_along(columns[v], &at, false, i + v * LANES, n);
    }
    IK_UNROLL
    for (int32_t v = 0; v < vectors; v++) {
        add_to_totals(rows->results + i + v * LANES, columns[v].sum, n);
        add_to_totals(rows->results + rows->n + i + v * LANES, columns[v].dot, n);
    }
}

static void column_sums_pass(const ik_rows *shared) {
    const ik_rows rows = *shared;
    row_numbers numbers[IK_MOST_ROWS];
    for (int64_t r = 0; r < rows.count; r++) {
        numbers[r][IK_FACTOR] = (number)rows.stats->factor[r];
        numbers[r][IK_SHIFT] = (number)rows.stats->shift[r];
        numbers[r][IK_CORRECTION] = (number)rows.stats->correction[r];
        numbers[r][IK_SCALE] = (number)rows.stats->scale[r];
    }
    int64_t i = 0;
    for (; i + COLUMN_VECTORS * LANES <= rows.n; i += COLUMN_VECTORS * LANES)
        sum_columns(&rows, numbers, i, COLUMN_VECTORS, LANES);
    for (; i < rows.n; i += LANES)
        sum_columns(&rows, numbers, i, 1, ik_min(rows.n - i, LANES));
}

IK_INLINE vec softmax_grads(const row *at, int64_t i, int64_t n) {
    return load(at->x + i, n) * (load(at->grad + i, n) - (number)at->scale);
}

IK_INLINE vec log_softmax_grads(const row *at, int64_t i, int64_t n) {
    return fused(exp_core(TYPED(min)(splat(0), load(at->x + i, n))), splat((number)-at->scale),
                 load(at->grad + i, n));
}

IK_INLINE vec gradient(vec grad, vec z, vec weight, vec offset, vec slope, vec scale) {
    return fused(z, slope, fused(grad, weight, offset)) * scale;
}

IK_INLINE vec grads_with(const row *at, vec weight, int64_t i, int64_t n) {
    return gradient(load(at->grad + i, n), normals(at, i, n), weight, splat((number)at->offset),
                    splat((number)at->slope), splat((number)at->scale));
}

IK_INLINE vec normal_grads(const row *at, int64_t i, int64_t n) {
    return grads_with(at, at->weight ? load(at->weight + i, n) : splat(1), i, n);
}

static void softmax_grad_pass(const ik_rows *rows) { write_rows(rows, softmax_grads); }
static void log_softmax_grad_pass(const ik_rows *rows) { write_rows(rows, log_softmax_grads); }
static void normalize_grad_pass(const ik_rows *rows) { write_rows(rows, normal_grads); }

IK_INLINE const number *coefficient(const row *at, int32_t which) {
    return (const number *)(at->coefficients + which * at->coefficient_step);
}

/* Coefficients that are constant along a row stay in registers. Dense ones are loaded with x. */
IK_INLINE void write_by_coefficients(const ik_rows *shared, compute_fn *constant,
                                     compute_fn *dense) {
    const ik_rows rows = *shared;
    const ik_strided coefficients = *rows.coefficients;
    for (int64_t r = 0; r < rows.count; r++) {
        row at = row_at(&rows, r);
        at.coefficients = ik_address(coefficients, r, 0);
        at.coefficient_step = coefficients.item_step;
        if (coefficients.column_step != 0) {
            write_row(&rows, &at, dense);
            continue;
        }
        at.factor = *coefficient(&at, IK_FACTOR);
        at.shift = *coefficient(&at, IK_SHIFT);
        at.correction = *coefficient(&at, IK_CORRECTION);
        at.scale = *coefficient(&at, IK_SCALE);
        at.offset = *coefficient(&at, IK_OFFSET);
        at.slope = *coefficient(&at, IK_SLOPE);
        at.gain = *coefficient(&at, IK_WEIGHT);
        write_row(&rows, &at, constant);
    }
}

IK_INLINE vec each(const row *at, int32_t which, int64_t i, int64_t n) {
    return load(coefficient(at, which) + i, n);
}

IK_INLINE vec normals_each(const row *at, int64_t i, int64_t n) {
    const vec shifted =
        fused(load(at->x + i, n), each(at, IK_FACTOR, i, n), -each(at, IK_SHIFT, i, n));
    return (shifted - each(at, IK_CORRECTION, i, n)) * each(at, IK_SCALE, i, n);
}

IK_INLINE vec applied(const row *at, int64_t i, int64_t n) {
    return fused(normals(at, i, n), splat(at->gain), splat((number)at->offset));
}

IK_INLINE vec applied_each(const row *at, int64_t i, int64_t n) {
    return fused(normals_each(at, i, n), each(at, IK_WEIGHT, i, n), each(at, IK_OFFSET, i, n));
}

IK_INLINE vec applied_grads(const row *at, int64_t i, int64_t n) {
    return grads_with(at, splat(at->gain), i, n);
}

IK_INLINE vec applied_grads_each(const row *at, int64_t i, int64_t n) {
    return gradient(load(at->grad + i, n), normals_each(at, i, n), each(at, IK_WEIGHT, i, n),
                    each(at, IK_OFFSET, i, n), each(at, IK_SLOPE, i, n), each(at, IK_SCALE, i, n));
}

static void apply_pass(const ik_rows *rows) { write_by_coefficients(rows, applied, applied_each); }

static void apply_grad_pass(const ik_rows *rows) {
    write_by_coefficients(rows, applied_grads, applied_grads_each);
}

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
    table->pass[IK_PASS_LEAST][DTYPE] = least_pass;
    table->pass[IK_PASS_ABS_SUM][DTYPE] = abs_sum_pass;
    table->pass[IK_PASS_NONZERO][DTYPE] = nonzero_pass;
    table->pass[IK_PASS_POWER_SUM][DTYPE] = power_sum_pass;
    table->pass[IK_PASS_GRAD_SUMS][DTYPE] = grad_sums_pass;
    table->pass[IK_PASS_COLUMN_SUMS][DTYPE] = column_sums_pass;
    table->pass[IK_PASS_SOFTMAX_GRAD][DTYPE] = softmax_grad_pass;
    table->pass[IK_PASS_LOG_SOFTMAX_GRAD][DTYPE] = log_softmax_grad_pass;
    table->pass[IK_PASS_NORMALIZE_GRAD][DTYPE] = normalize_grad_pass;
    table->pass[IK_PASS_APPLY][DTYPE] = apply_pass;
    table->pass[IK_PASS_APPLY_GRAD][DTYPE] = apply_grad_pass;
}
