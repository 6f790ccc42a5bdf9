/* What the reference reductions share. They take any steps, so one kernel serves as both `rows`
 * and `columns`. */
#ifndef IK_SCALAR_REDUCE_FOLD_H
#define IK_SCALAR_REDUCE_FOLD_H

#include "core/kernels/reduce.h"
#include "scalar/typed.h"

static inline const element *element_at(const ik_fold *fold, int64_t output, int64_t i) {
    return (const element *)(fold->x + output * fold->output_step + i * fold->step);
}

static inline double canonical_f64(double x) { return isnan(x) ? (double)NAN : x; }

#if IS_COMPLEX
static inline element complex_product(element a, element b) {
    return (element){a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
}
#else
static inline number number_at(const ik_fold *fold, int64_t output, int64_t i) {
    return widen(*element_at(fold, output, i));
}

/* Whether a is strictly better than b. Zeros tie, and so do NaNs. */
static inline bool beats(number a, number b, ik_ranking ranking) {
#if IS_FLOAT
    if (isnan(a) || isnan(b))
        return ranking.skip_nan ? !isnan(a) : !isnan(b);
#endif
    return ranking.greatest ? a > b : a < b;
}

static inline number extreme(number a, number b, ik_ranking ranking) {
#if IS_FLOAT
    if (a == 0 && b == 0)
        return (signbit(a) != 0) == ranking.greatest ? b : a;
#endif
    return beats(b, a, ranking) ? b : a;
}
#endif

#endif
