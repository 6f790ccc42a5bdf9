/* The passes over rows that normalisations are made of. */
#include "core/kernels/normalize.h"
#include "scalar/reduce/exp_sum.h"
#include "scalar/sleef_calls.h"

typedef struct row {
    const number *x;
    number *out;
    double factor, shift, correction, scale;
} row;

static row row_at(const ik_rows *rows, int64_t r) {
    const ik_row_stats *stats = rows->stats;
    return (row){(const number *)(rows->x + r * rows->x_step),
                 (number *)(rows->out + r * rows->out_step),
                 stats->factor[r],
                 stats->shift[r],
                 stats->correction[r],
                 stats->scale[r]};
}

static double deviation(const row *at, int64_t i) {
    if (NUMBER_BITS == 32)
        return at->x[i] - at->shift;
    return fma(at->x[i], at->factor, -at->shift) - at->correction;
}

static void find_peaks(const ik_rows *rows, bool of_magnitudes) {
    for (int64_t r = 0; r < rows->count; r++) {
        const row at = row_at(rows, r);
        number peak = -INFINITY;
        for (int64_t i = 0; i < rows->n; i++) {
            const number x = of_magnitudes ? MATH(fabs)(at.x[i]) : at.x[i];
            peak = x > peak ? x : peak;
        }
        rows->results[r] = peak;
    }
}

static void peak_pass(const ik_rows *rows) { find_peaks(rows, false); }
static void magnitude_pass(const ik_rows *rows) { find_peaks(rows, true); }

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

static void normalize_pass(const ik_rows *rows) {
    const number *weight = rows->weight, *bias = rows->bias;
    for (int64_t r = 0; r < rows->count; r++) {
        const row at = row_at(rows, r);
        for (int64_t i = 0; i < rows->n; i++) {
            const number shifted = fused(at.x[i], (number)at.factor, (number)-at.shift);
            const number normal = (shifted - (number)at.correction) * (number)at.scale;
            /* Adding -0 changes nothing, not even the sign of a zero. */
            at.out[i] = canonical(fused(normal, weight ? weight[i] : 1, bias ? bias[i] : -0.0F));
        }
    }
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
}
