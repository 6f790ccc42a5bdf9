/* logsumexp. Each block is summed below its own maximum, and rescaled when blocks merge. */
#include "vector/reduce/strip_sum.h"
#include "vector/sleef_calls.h"

static bool has_nan(const number *x, int64_t n) {
    vmask found = {0};
    for (int64_t i = 0; i < n; i += LANES)
        found |= TYPED(is_nan)(load(x + i, ik_min(LANES, n - i)));
    return ANY(found);
}

/* All the maxima come first, so that short rows do not each wait for their own. */
static void sum_rows(const ik_fold *shared) {
    const ik_fold fold = *shared;
    ik_exp_sum *sums = fold.partials;
    for (int64_t j = 0; j < fold.outputs; j++)
        sums[j].shift = peak_of(load, (const number *)(fold.x + j * fold.output_step), fold.n);
    for (int64_t j = 0; j < fold.outputs; j++) {
        const number *x = (const number *)(fold.x + j * fold.output_step);
        if (__builtin_isfinite(sums[j].shift))
            sums[j].sum = exp_sum(x, fold.n, (number)sums[j].shift);
        else
            sums[j].sum = has_nan(x, fold.n) ? __builtin_nan("") : 1;
    }
}

IK_INLINE void sum_strip(const strip *s) {
    wide lanes[IK_SUM_LANES][STRIP_VECTORS];
    find_peaks(s);
    sum_down(s, lanes, add_exps, add_wide);
    for (int64_t v = 0; v < s->vectors; v++) {
        const vmask finite = TYPED(abs)(s->shift[v]) < __builtin_inff();
        vmask nans = {0};
        for (int64_t r = 0; ANY(~finite) && r < s->rows.count; r++)
            nans |= TYPED(is_nan)(x_at(s, r, v));
        const double *sums = (const double *)&lanes[0][v];
        for (int64_t k = 0; k < s->n; k++)
            ((ik_exp_sum *)s->rows.out)[v * LANES + k] =
                (ik_exp_sum){s->shift[v][k], finite[k] ? sums[k] * EXP_LOWER
                                             : nans[k] ? __builtin_nan("")
                                                       : 1};
    }
}

static void sum_columns(const ik_fold *fold) {
    for_each_strip(&(ik_rows){.out = fold->partials,
                              .x = fold->x,
                              .count = fold->n,
                              .n = fold->outputs,
                              .x_step = fold->step},
                   sizeof(ik_exp_sum), sum_strip);
}

typedef struct exp_sums {
    vf64 shift, sum;
} exp_sums;

static exp_sums load_sums(const ik_exp_sum *from, int64_t n) {
    exp_sums v = {{0}, {0}};
    for (int64_t k = 0; k < n; k++) {
        v.shift[k] = from[k].shift;
        v.sum[k] = from[k].sum;
    }
    return v;
}

static vf64 rescaled(exp_sums part, vf64 shift) {
    return SELECT(part.shift == shift, part.sum,
                  part.sum * SLEEF_FOR(f64, exp, u10)(part.shift - shift));
}

static void merge(const ik_fold *fold) {
    ik_exp_sum *sums = fold->partials;
    for (int64_t j = 0; j < fold->outputs; j += LANES64) {
        const int64_t n = ik_min(LANES64, fold->outputs - j);
        const exp_sums a = load_sums(sums + j, n),
                       b = load_sums((const ik_exp_sum *)fold->x + j, n);
        const vf64 shift = vf64_max(a.shift, b.shift),
                   sum = rescaled(a, shift) + rescaled(b, shift);
        for (int64_t k = 0; k < n; k++)
            sums[j + k] = (ik_exp_sum){shift[k], sum[k]};
    }
}

static void take_logarithms(const ik_fold *fold) {
    for (int64_t j = 0; j < fold->outputs; j += LANES64) {
        const int64_t n = ik_min(LANES64, fold->outputs - j);
        const exp_sums v = load_sums((const ik_exp_sum *)fold->partials + j, n);
        const vf64 results = vf64_canonical(v.shift + SLEEF_FOR(f64, log, u10)(v.sum));
        vec_store((double *)fold->partials + j, (vu8)results, 8 * n);
    }
}

void INSTALL_KERNELS(ik_reduce_kernels *table) {
    table->fold[IK_FOLD_LOGSUMEXP][DTYPE] =
        (ik_reducer){sum_rows, sum_columns, merge, take_logarithms};
}
