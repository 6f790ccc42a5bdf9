/* The passes over rows that normalisations are made of. */
#include "core/kernels/normalize.h"
#include "scalar/reduce/exp_sum.h"
#include "scalar/sleef_calls.h"

typedef struct row {
    const number *x;
    number *out;
    double factor, shift, correction, scale;
    const number *grad, *weight;
    double offset, slope;
} row;

static row row_at(const ik_rows *rows, int64_t r) {
    const ik_row_stats *stats = rows->stats;
    return (row){(const number *)(rows->x + r * rows->x_step),
                 rows->out ? (number *)(rows->out + r * rows->out_step) : NULL,
                 stats->factor[r],
                 stats->shift[r],
                 stats->correction[r],
                 stats->scale[r],
                 rows->grad ? (const number *)(rows->grad + r * rows->grad_step) : NULL,
                 rows->weight,
                 stats->offset[r],
                 stats->slope[r]};
}

static double deviation(const row *at, int64_t i) {
    if (NUMBER_BITS == 32)
        return at->x[i] - at->shift;
    return fma(at->x[i], at->factor, -at->shift) - at->correction;
}

static void find_peaks(const ik_rows *rows, number measure(number)) {
    for (int64_t r = 0; r < rows->count; r++) {
        const row at = row_at(rows, r);
        number peak = -INFINITY;
        for (int64_t i = 0; i < rows->n; i++) {
            const number x = measure(at.x[i]);
            peak = x > peak ? x : peak;
        }
        rows->results[r] = peak;
    }
}

static number itself(number x) { return x; }
static number smallness(number x) { return -MATH(fabs)(x); }

static void peak_pass(const ik_rows *rows) { find_peaks(rows, itself); }
static void magnitude_pass(const ik_rows *rows) { find_peaks(rows, MATH(fabs)); }
static void least_pass(const ik_rows *rows) { find_peaks(rows, smallness); }

static void sum_rows(const ik_rows *rows, add_term_fn *add_term) {
    for (int64_t r = 0; r < rows->count; r++) {
        const row at = row_at(rows, r);
        rows->results[r] = ordered_sum(add_term, &at, rows->n);
    }
}

static double add_deviation(double sum, const void *at, int64_t i) {
    return sum + deviation(at, i);
}

static double add_square(double sum, const void *at, int64_t i) {
    return fma(deviation(at, i), deviation(at, i), sum);
}

static double add_and_keep_exp(double sum, const void *terms, int64_t i) {
    const row *at = terms;
    at->out[i] = raised_exp(at->x[i], (number)at->shift);
    return sum + at->out[i];
}

static double add_magnitude(double sum, const void *terms, int64_t i) {
    return sum + MATH(fabs)(((const row *)terms)->x[i]);
}

static double add_nonzero(double sum, const void *terms, int64_t i) {
    return sum + (((const row *)terms)->x[i] != 0);
}

static double add_power(double sum, const void *terms, int64_t i) {
    const row *at = terms;
    return sum + SLEEF_FOR(f64, pow, u10)(MATH(fabs)(at->x[i]) / at->shift, at->scale);
}

static void abs_sum_pass(const ik_rows *rows) { sum_rows(rows, add_magnitude); }
static void nonzero_pass(const ik_rows *rows) { sum_rows(rows, add_nonzero); }
static void power_sum_pass(const ik_rows *rows) { sum_rows(rows, add_power); }
static void sum_pass(const ik_rows *rows) { sum_rows(rows, add_deviation); }
static void squares_pass(const ik_rows *rows) { sum_rows(rows, add_square); }
static void exp_pass(const ik_rows *rows) { sum_rows(rows, add_and_keep_exp); }

static void exp_sum_pass(const ik_rows *rows) {
    for (int64_t r = 0; r < rows->count; r++) {
        const row at = row_at(rows, r);
        rows->results[r] = exp_sum(at.x, rows->n, (number)at.shift);
    }
}

static void scale_pass(const ik_rows *rows) {
    for (int64_t r = 0; r < rows->count; r++) {
        const row at = row_at(rows, r);
        for (int64_t i = 0; i < rows->n; i++)
            at.out[i] = canonical(at.x[i] * (number)at.scale);
    }
}

static void log_shift_pass(const ik_rows *rows) {
    for (int64_t r = 0; r < rows->count; r++) {
        const row at = row_at(rows, r);
        const number logarithm = (number)SLEEF_FOR(f64, log, u10)(at.scale);
        for (int64_t i = 0; i < rows->n; i++)
            at.out[i] = canonical(at.x[i] - (number)at.shift - logarithm);
    }
}

static number normal(const row *at, int64_t i) {
    const number shifted = fused(at->x[i], (number)at->factor, (number)-at->shift);
    return (shifted - (number)at->correction) * (number)at->scale;
}

static void normalize_pass(const ik_rows *rows) {
    const number *weight = rows->weight, *bias = rows->bias;
    for (int64_t r = 0; r < rows->count; r++) {
        const row at = row_at(rows, r);
        for (int64_t i = 0; i < rows->n; i++) {
            /* Adding -0 changes nothing, not even the sign of a zero. */
            at.out[i] =
                canonical(fused(normal(&at, i), weight ? weight[i] : 1, bias ? bias[i] : -0.0F));
        }
    }
}

static number halve_chains(number lanes[IK_SUM_LANES]) {
    for (int32_t half = IK_SUM_LANES / 2; half > 0; half /= 2)
        for (int32_t j = 0; j < half; j++)
            lanes[j] += lanes[j + half];
    return lanes[0];
}

static void grad_sums_pass(const ik_rows *rows) {
    for (int64_t r = 0; r < rows->count; r++) {
        const row at = row_at(rows, r);
        number sums[IK_SUM_LANES] = {0}, dots[IK_SUM_LANES] = {0};
        for (int64_t i = 0; i < rows->n; i++) {
            const number g = at.weight ? at.grad[i] * at.weight[i] : at.grad[i];
            sums[i % IK_SUM_LANES] += g;
            dots[i % IK_SUM_LANES] = fused(g, normal(&at, i), dots[i % IK_SUM_LANES]);
        }
        rows->results[r] = halve_chains(sums);
        rows->results[IK_MOST_ROWS + r] = halve_chains(dots);
    }
}

static void column_sums_pass(const ik_rows *rows) {
    for (int64_t i = 0; i < rows->n; i++) {
        number sum = 0, dot = 0;
        for (int64_t r = 0; r < rows->count; r++) {
            const row at = row_at(rows, r);
            sum += at.grad[i];
            dot = fused(at.grad[i], normal(&at, i), dot);
        }
        rows->results[i] += sum;
        rows->results[rows->n + i] += dot;
    }
}

typedef number compute_fn(const row *at, int64_t i, number weight);

static void write_rows(const ik_rows *rows, compute_fn *compute) {
    for (int64_t r = 0; r < rows->count; r++) {
        const row at = row_at(rows, r);
        for (int64_t i = 0; i < rows->n; i++)
            at.out[i] = canonical(compute(&at, i, at.weight ? at.weight[i] : 1));
    }
}

static number coefficient(const ik_rows *rows, int32_t which, int64_t r, int64_t i) {
    return *(const number *)ik_box_at(*rows->coefficients, 0, which, r, i).data;
}

static void write_by_coefficients(const ik_rows *rows, compute_fn *compute) {
    for (int64_t r = 0; r < rows->count; r++) {
        row at = row_at(rows, r);
        for (int64_t i = 0; i < rows->n; i++) {
            at.factor = coefficient(rows, IK_FACTOR, r, i);
            at.shift = coefficient(rows, IK_SHIFT, r, i);
            at.correction = coefficient(rows, IK_CORRECTION, r, i);
            at.scale = coefficient(rows, IK_SCALE, r, i);
            at.offset = coefficient(rows, IK_OFFSET, r, i);
            at.slope = coefficient(rows, IK_SLOPE, r, i);
            at.out[i] = canonical(compute(&at, i, coefficient(rows, IK_WEIGHT, r, i)));
        }
    }
}

static number softmax_grad(const row *at, int64_t i, number weight) {
    (void)weight;
    return at->x[i] * (at->grad[i] - (number)at->scale);
}

static number log_softmax_grad(const row *at, int64_t i, number weight) {
    (void)weight;
    return fused(exp_core(at->x[i] > 0 ? 0 : at->x[i]), (number)-at->scale, at->grad[i]);
}

static number applied(const row *at, int64_t i, number weight) {
    return fused(normal(at, i), weight, (number)at->offset);
}

static number normal_grad(const row *at, int64_t i, number weight) {
    const number centred = fused(at->grad[i], weight, (number)at->offset);
    return fused(normal(at, i), (number)at->slope, centred) * (number)at->scale;
}

static void softmax_grad_pass(const ik_rows *rows) { write_rows(rows, softmax_grad); }
static void log_softmax_grad_pass(const ik_rows *rows) { write_rows(rows, log_softmax_grad); }
static void normalize_grad_pass(const ik_rows *rows) { write_rows(rows, normal_grad); }
static void apply_pass(const ik_rows *rows) { write_by_coefficients(rows, applied); }
static void apply_grad_pass(const ik_rows *rows) { write_by_coefficients(rows, normal_grad); }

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
