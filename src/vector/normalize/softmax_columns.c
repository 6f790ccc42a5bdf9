/* Softmax and its kin down columns, with the arithmetic of the passes over rows. */
#include "vector/reduce/strip_sum.h"
#include "vector/sleef_calls.h"

IK_INLINE vec grad_at(const strip *s, int64_t r, int64_t v) {
    return load((const number *)(s->rows.grad + r * s->rows.grad_step) + v * LANES, s->n);
}

IK_INLINE number *out_at(const strip *s, int64_t r, int64_t v) {
    return (number *)(s->rows.out + r * s->rows.out_step) + v * LANES;
}

IK_INLINE vec narrowed(wide w) {
    return NUMBER_BITS == 64 ? (vec)w.half[0] : (vec)vf64_pack(w.half[0], w.half[HALVES - 1]);
}

IK_INLINE void write_down(const strip *s, vec result(const strip *, int64_t r, int64_t v)) {
    for (int64_t r = 0; r < s->rows.count; r++)
        for (int64_t v = 0; v < s->vectors; v++)
            store(out_at(s, r, v), result(s, r, v), s->n);
}

IK_INLINE wide add_and_keep_exps(const strip *s, wide sums, int64_t r, int64_t v) {
    const vec exps = raised_exp(x_at(s, r, v), s->shift[v]);
    store_partials(out_at(s, r, v), exps, s->n);
    return add_wide(sums, widened(exps));
}

IK_INLINE vec scaled(const strip *s, int64_t r, int64_t v) {
    return load(out_at(s, r, v), s->n) * s->scale[v];
}

IK_INLINE vec shifted_twice(const strip *s, int64_t r, int64_t v) {
    return x_at(s, r, v) - s->shift[v] - s->scale[v];
}

IK_INLINE void find_softmax(const strip *s, bool is_log) {
    wide lanes[IK_SUM_LANES][STRIP_VECTORS];
    find_peaks(s);
    sum_down(s, lanes, is_log ? add_exps : add_and_keep_exps, add_wide);
    for (int64_t v = 0; v < s->vectors; v++) {
        wide w = lanes[0][v];
        IK_UNROLL
        for (int32_t h = 0; h < HALVES; h++)
            w.half[h] =
                is_log ? (vf64)SLEEF_FOR(f64, log, u10)(w.half[h] * EXP_LOWER) : 1 / w.half[h];
        s->scale[v] = narrowed(w);
    }
    write_down(s, is_log ? shifted_twice : scaled);
}

/* A gradient's sums have the kernel's dtype, and so take only the first half of a `wide`. */
IK_INLINE wide add_plain(wide a, wide b) {
    return (wide){{(vf64)((vec)a.half[0] + (vec)b.half[0])}};
}

IK_INLINE wide add_grads(const strip *s, wide sums, int64_t r, int64_t v) {
    return (wide){{(vf64)((vec)sums.half[0] + grad_at(s, r, v))}};
}

IK_INLINE wide add_products(const strip *s, wide sums, int64_t r, int64_t v) {
    return (wide){{(vf64)fused(grad_at(s, r, v), x_at(s, r, v), (vec)sums.half[0])}};
}

IK_INLINE vec softmax_grads(const strip *s, int64_t r, int64_t v) {
    return x_at(s, r, v) * (grad_at(s, r, v) - s->scale[v]);
}

IK_INLINE vec log_softmax_grads(const strip *s, int64_t r, int64_t v) {
    return fused(exp_core(TYPED(min)(splat(0), x_at(s, r, v))), -s->scale[v], grad_at(s, r, v));
}

IK_INLINE void find_gradient(const strip *s, bool is_log) {
    wide lanes[IK_SUM_LANES][STRIP_VECTORS];
    sum_down(s, lanes, is_log ? add_grads : add_products, add_plain);
    /* A product may underflow to -0, which a skipped lane would have turned into +0. */
    const number skipped = s->rows.count < IK_SUM_LANES ? 0.0F : -0.0F;
    for (int64_t v = 0; v < s->vectors; v++)
        s->scale[v] = (vec)lanes[0][v].half[0] + skipped;
    write_down(s, is_log ? log_softmax_grads : softmax_grads);
}

IK_INLINE void softmax_strip(const strip *s) { find_softmax(s, false); }
IK_INLINE void log_softmax_strip(const strip *s) { find_softmax(s, true); }
IK_INLINE void softmax_backward_strip(const strip *s) { find_gradient(s, false); }
IK_INLINE void log_softmax_backward_strip(const strip *s) { find_gradient(s, true); }

static void softmax(const ik_rows *rows) { for_each_strip(rows, sizeof(number), softmax_strip); }
static void log_softmax(const ik_rows *rows) {
    for_each_strip(rows, sizeof(number), log_softmax_strip);
}
static void softmax_backward(const ik_rows *rows) {
    for_each_strip(rows, sizeof(number), softmax_backward_strip);
}
static void log_softmax_backward(const ik_rows *rows) {
    for_each_strip(rows, sizeof(number), log_softmax_backward_strip);
}

void INSTALL_KERNELS(ik_normalize_kernels *table) {
    table->softmax_columns[IK_SOFTMAX_OP][DTYPE] = softmax;
    table->softmax_columns[IK_LOG_SOFTMAX_OP][DTYPE] = log_softmax;
    table->softmax_columns[IK_SOFTMAX_BACKWARD_OP][DTYPE] = softmax_backward;
    table->softmax_columns[IK_LOG_SOFTMAX_BACKWARD_OP][DTYPE] = log_softmax_backward;
}
