/* Scans. */
#include "scalar/reduce/fold.h"
#include "scalar/sleef_calls.h"

/* A running sum or product. Integers wrap, so the low bits of an unsigned one are right. */
#if IS_COMPLEX
typedef element total;
static const total ZERO = {0, 0}, ONE = {1, 0};
static total add(total a, total b) { return (total){a.re + b.re, a.im + b.im}; }
static total multiply(total a, total b) { return complex_product(a, b); }
static element rounded(total t) { return (element){canonical(t.re), canonical(t.im)}; }
#else
#if IS_FLOAT
typedef double total;
#else
typedef uint64_t total;
#endif
static const total ZERO = 0, ONE = 1;
static total add(total a, total b) { return a + b; }
static total multiply(total a, total b) { return a * b; }
static element rounded(total t) { return finish((number)t); }
#endif

#if IS_FLOAT
typedef double carry;
#else
typedef element carry;
#endif

static const element *input_at(const ik_scan_tile *tile, int64_t lane, int64_t i) {
    return (const element *)(tile->x + i * tile->x_step) + lane;
}

static element *output_at(const ik_scan_tile *tile, int64_t lane, int64_t i) {
    return (element *)(tile->out + i * tile->out_step) + lane;
}

static void accumulate(const ik_scan_tile *tile, total op(total, total), total identity) {
    carry *carries = tile->carries;
    for (int64_t lane = 0; lane < tile->lanes; lane++) {
        for (int64_t i = 0; i < tile->n; i++) {
            const bool first = tile->starts && i == 0;
            const total x = *input_at(tile, lane, i);
            total before = identity;
            if (!first)
                before = carries[lane];
            const total after = first ? x : op(before, x);
            *output_at(tile, lane, i) = rounded(tile->exclusive ? before : after);
#if IS_FLOAT
            carries[lane] = after;
#else
            carries[lane] = rounded(after);
#endif
        }
    }
}

static void running_sum(const ik_scan_tile *tile) { accumulate(tile, add, ZERO); }
static void running_product(const ik_scan_tile *tile) { accumulate(tile, multiply, ONE); }

#if !IS_COMPLEX
static number worst(ik_ranking ranking) {
#if IS_FLOAT
    return ranking.greatest ? -INFINITY : INFINITY;
#else
    const number largest = (number)(UINT64_MAX >> (64 - NUMBER_BITS + IS_SIGNED));
    return ranking.greatest ? (number)~largest : largest;
#endif
}

static void running_extreme(const ik_scan_tile *tile) {
    number *carries = tile->carries;
    for (int64_t lane = 0; lane < tile->lanes; lane++) {
        number best = tile->starts ? worst(tile->ranking) : carries[lane];
        for (int64_t i = 0; i < tile->n; i++) {
            const number before = best;
            best = extreme(best, *input_at(tile, lane, i), tile->ranking);
            *output_at(tile, lane, i) = finish(tile->exclusive ? before : best);
        }
        carries[lane] = best;
    }
}
#endif

#if IS_FLOAT && NUMBER_BITS == 64
static double logaddexp(double a, double b) {
    const double gap = a == b ? 0 : -fabs(a - b); /* equal infinities have no gap either */
    return (a > b ? a : b) + SLEEF(log1p, u10)(SLEEF(exp, u10)(gap));
}

static void running_logaddexp(const ik_scan_tile *tile) { accumulate(tile, logaddexp, -INFINITY); }
#endif

void INSTALL_KERNELS(ik_reduce_kernels *table) {
    table->scan[IK_RUNNING_SUM][DTYPE] = running_sum;
    table->scan[IK_RUNNING_PRODUCT][DTYPE] = running_product;
#if !IS_COMPLEX
    table->scan[IK_RUNNING_EXTREME][DTYPE] = running_extreme;
#endif
#if IS_FLOAT && NUMBER_BITS == 64
    table->scan[IK_RUNNING_LOGADDEXP][DTYPE] = running_logaddexp;
#endif
}
