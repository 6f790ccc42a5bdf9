/* The passes that the gradients of softmax and the norms add. */
#include "vector/normalize/row.h"
#include "vector/transpose.h"

/* The chains of g and of g * z. */
typedef struct chains {
    vec sum, dot;
} chains;

IK_INLINE chains extend(chains c, vec g, vec z) { return (chains){c.sum + g, fused(g, z, c.dot)}; }

IK_INLINE chains extend_along(chains c, const row *at, bool weighs, int64_t i, int64_t n) {
    const vec grad = load(at->grad + i, n);
    return extend(c, weighs ? grad * load_numbers(at->weight + i, n) : grad, normals(at, i, n));
}

IK_INLINE void prefetch_ahead(const ik_rows *rows, const row *at, int64_t i, int64_t n) {
    const int64_t bytes = n * (int64_t)sizeof(element);
    ik_prefetch_stream((uintptr_t)(at->x + i) + rows->rows_ahead * rows->x_step, bytes);
    ik_prefetch_stream((uintptr_t)(at->grad + i) + rows->rows_ahead * rows->grad_step, bytes);
}

IK_INLINE vec plus(vec a, vec b) { return a + b; }

/* The first half of the vectors takes the second, until one is left. */
IK_INLINE vec halve_vectors(vec *v, int32_t count) {
    IK_UNROLL
    for (int32_t level = __builtin_ctz(count) - 1; level >= 0; level--) {
        IK_UNROLL
        for (int32_t k = 0; k < 1 << level; k++)
            v[k] += v[k + (1 << level)];
    }
    return v[0];
}

/* A row's chains, halved down to one vector. */
IK_INLINE chains sum_grads(const ik_rows *rows, int64_t r, bool weighs, bool is_long) {
    enum { WAYS = IK_SUM_LANES / LANES };
    const row at = row_at(rows, r);
    chains lanes[WAYS];
    IK_UNROLL
    for (int32_t k = 0; k < WAYS; k++)
        lanes[k] = (chains){0};
    int64_t i = 0;
    for (; is_long && i + IK_SUM_LANES <= rows->n; i += IK_SUM_LANES) {
        IK_UNROLL
        for (int32_t k = 0; k < WAYS; k++)
            lanes[k] = extend_along(lanes[k], &at, weighs, i + k * LANES, LANES);
        prefetch_ahead(rows, &at, i, IK_SUM_LANES);
    }
    vec sums[WAYS], dots[WAYS];
    IK_UNROLL
    for (int32_t k = 0; k < WAYS; k++, i += LANES) {
        if (i < rows->n)
            prefetch_ahead(rows, &at, i, LANES);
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
    return (chains){halve_vectors(sums, WAYS), halve_vectors(dots, WAYS)};
}

IK_INLINE void sum_each_row(vec *sums, vec *dots, const ik_rows *rows, bool weighs, bool is_long) {
    for (int64_t r = 0; r < rows->count; r++) {
        const chains c = sum_grads(rows, r, weighs, is_long);
        sums[r] = c.sum;
        dots[r] = c.dot;
    }
}

/* Halves the lanes of each vector. A full group is transposed, to spare each row its shuffles. */
IK_INLINE void finish_sums(double *results, vec *vectors, int64_t count) {
    enum { SIZE = sizeof(number), PER_SEGMENT = SEGMENT_BYTES / SIZE };
    for (int64_t r = 0; count < IK_MOST_ROWS && r < count; r++)
        results[r] = halve_lanes((folder){.combine = plus, .ways = 1}, &vectors[r], 1)[0];
    for (int64_t r = 0; count == IK_MOST_ROWS && r < count; r += LANES) {
        vec lanes[LANES];
        IK_UNROLL
        for (int32_t k = 0; k < LANES; k += PER_SEGMENT)
            load_transposed((vu8 *)&lanes[k], (number *)&vectors[r] + k, VEC_BYTES, SIZE);
        const wide sums = widened(halve_vectors(lanes, LANES));
        IK_UNROLL
        for (int32_t h = 0; h < HALVES; h++)
            vec_store(results + r + h * LANES64, (vu8)sums.half[h], VEC_BYTES);
    }
}

static void grad_sums_pass(const ik_rows *shared) {
    const ik_rows rows = *shared;
    vec sums[IK_MOST_ROWS], dots[IK_MOST_ROWS];
    if (rows.n <= IK_SUM_LANES) /* setting up the main loop would be half of the work */
        sum_each_row(sums, dots, &rows, rows.weight, false);
    else if (rows.weight)
        sum_each_row(sums, dots, &rows, true, true);
    else
        sum_each_row(sums, dots, &rows, false, true);
    finish_sums(rows.results, sums, rows.count);
    finish_sums(rows.results + IK_MOST_ROWS, dots, rows.count);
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
        const row at = {.x = (const element *)(rows->x + r * rows->x_step),
                        .grad = (const element *)(rows->grad + r * rows->grad_step),
                        .factor = numbers[r][IK_FACTOR],
                        .shift = numbers[r][IK_SHIFT],
                        .correction = numbers[r][IK_CORRECTION],
                        .scale = numbers[r][IK_SCALE]};
        prefetch_ahead(rows, &at, i, vectors * LANES);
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

IK_INLINE vec normal_grads(const row *at, int64_t i, int64_t n) {
    return grads_with(at, at->weight ? load_numbers(at->weight + i, n) : splat(1), i, n);
}

static void softmax_grad_pass(const ik_rows *rows) { write_rows(rows, softmax_grads); }
static void log_softmax_grad_pass(const ik_rows *rows) { write_rows(rows, log_softmax_grads); }
static void normalize_grad_pass(const ik_rows *rows) { write_rows(rows, normal_grads); }

void INSTALL_KERNELS(ik_normalize_kernels *table) {
    table->pass[IK_PASS_GRAD_SUMS][DTYPE] = grad_sums_pass;
    table->pass[IK_PASS_COLUMN_SUMS][DTYPE] = column_sums_pass;
    table->pass[IK_PASS_SOFTMAX_GRAD][DTYPE] = softmax_grad_pass;
    table->pass[IK_PASS_LOG_SOFTMAX_GRAD][DTYPE] = log_softmax_grad_pass;
    table->pass[IK_PASS_NORMALIZE_GRAD][DTYPE] = normalize_grad_pass;
}
