/* Sums of integers, which wrap, and means, which are exact. A block is short enough that lanes of
 * 32 bits hold any sum of 8- or 16-bit elements, and lanes of 64 bits any sum of 32-bit ones. */
#include "vector/typed.h"

#if ELEMENT_BITS <= 16
typedef uint32_t partial;
typedef vu32 vpartial;
typedef int32_t signed_partial;
#else
typedef uint64_t partial;
typedef vu64 vpartial;
typedef int64_t signed_partial;
#endif
#include "vector/reduce/fold.h"

_Static_assert(IK_MOST_INTEGER_TERMS <= 1 << 15, "sums of u16 must stay below 2^31");

IK_INLINE vpartial load_widened(const element *x, int64_t n) {
    const vec v = load(x, n);
#if ELEMENT_BITS == 8
    return IS_SIGNED ? (vu32)vi16_widen(vi8_widen((vi8)v)) : vu16_widen(vu8_widen((vu8)v));
#elif ELEMENT_BITS == 64
    return (vu64)v;
#else
    return (vpartial)TYPED(widen)(v);
#endif
}

IK_INLINE vpartial add(vpartial a, vpartial b) { return a + b; }
IK_INLINE folder summing(void) { return (folder){load_widened, add, {0}, 4}; }

static void sum_in_order(const ik_fold *fold, bool resume) {
    fold_in_order(summing(), fold, resume);
}
static void merge_lanes(const ik_fold *fold) { fold_merge(summing(), fold); }
static void sum_rows(const ik_fold *fold) { fold_rows(summing(), fold); }
static void sum_columns(const ik_fold *fold) { fold_in_any_order(fold, sum_in_order, merge_lanes); }

static void run_into(partial *sums, ik_fold_kernel *kernel, ik_fold fold) {
    fold.partials = sums;
    kernel(&fold);
}

static void wrapping_sum(const ik_fold *fold, ik_fold_kernel *kernel) {
    partial sums[IK_MOST_OUTPUTS];
    run_into(sums, kernel, *fold);
    for (int64_t j = 0; j < fold->outputs; j++)
        ((int64_t *)fold->partials)[j] = (signed_partial)sums[j];
}

static void wrapping_rows(const ik_fold *fold) { wrapping_sum(fold, sum_rows); }
static void wrapping_columns(const ik_fold *fold) { wrapping_sum(fold, sum_columns); }

static void wrapping_merge(const ik_fold *fold) {
    for (int64_t j = 0; j < fold->outputs; j++)
        ((uint64_t *)fold->partials)[j] += ((const uint64_t *)fold->x)[j];
}

#if ELEMENT_BITS == 64
IK_INLINE vu64 load_upper_halves(const element *x, int64_t n) { return (vu64)(load(x, n) >> 32); }
IK_INLINE folder summing_upper(void) { return (folder){load_upper_halves, add, {0}, 4}; }

static void upper_rows(const ik_fold *fold) { fold_rows(summing_upper(), fold); }
static void upper_in_order(const ik_fold *fold, bool resume) {
    fold_in_order(summing_upper(), fold, resume);
}
static void upper_columns(const ik_fold *fold) {
    fold_in_any_order(fold, upper_in_order, merge_lanes);
}
#endif

static void exact_sum(const ik_fold *fold, bool by_rows) {
    ik_i128 *exact = fold->partials;
    partial sums[IK_MOST_OUTPUTS];
    run_into(sums, by_rows ? sum_rows : sum_columns, *fold);
#if ELEMENT_BITS == 64
    /* The upper halves sum exactly, and what the wrapped sum has beyond them is the lower ones. */
    partial upper[IK_MOST_OUTPUTS];
    run_into(upper, by_rows ? upper_rows : upper_columns, *fold);
    for (int64_t j = 0; j < fold->outputs; j++)
        exact[j] = (int64_t)upper[j] * ((ik_i128)1 << 32) + (sums[j] - (upper[j] << 32));
#else
    for (int64_t j = 0; j < fold->outputs; j++)
        exact[j] = (signed_partial)sums[j];
#endif
}

static void exact_rows(const ik_fold *fold) { exact_sum(fold, true); }
static void exact_columns(const ik_fold *fold) { exact_sum(fold, false); }

static void exact_merge(const ik_fold *fold) {
    for (int64_t j = 0; j < fold->outputs; j++)
        ((ik_i128 *)fold->partials)[j] += ((const ik_i128 *)fold->x)[j];
}

/* No ISA divides integers in vectors; but nearly every sum is spared the 128-bit division. */
static void divide(const ik_fold *shared) {
    const ik_fold fold = *shared;
    for (int64_t j = 0; j < fold.outputs; j++) {
        const ik_i128 sum = ((const ik_i128 *)fold.partials)[j];
        ((uint64_t *)fold.partials)[j] =
            sum == (int64_t)sum ? (uint64_t)((int64_t)sum / fold.n) : (uint64_t)(sum / fold.n);
    }
}

void INSTALL_KERNELS(ik_reduce_kernels *table) {
    table->fold[IK_FOLD_SUM][DTYPE] = (ik_reducer){wrapping_rows, wrapping_columns, wrapping_merge};
    table->fold[IK_FOLD_EXACT_SUM][DTYPE] =
        (ik_reducer){exact_rows, exact_columns, exact_merge, divide};
}
