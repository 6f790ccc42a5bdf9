/* Sums and means of floats, and of complex numbers with such parts, in f64 lanes. */
#include "vector/f64_lanes.h"

typedef double partial;
typedef vf64 vpartial;
#include "vector/reduce/fold.h"

enum { AHEAD_BYTES = IK_PAGE_BYTES / 2 }; /* so that a row's next page is under way in time */
enum { FEW_ROWS = 4 };                    /* two for each of two chains */

enum { LANE_LEVELS = 5 };
_Static_assert(1 << LANE_LEVELS == IK_SUM_LANES, "the depth of the tree over the lanes");

/* Conversions keep the adders busy, so their sums go to the FMA units. */
IK_INLINE vf64 add(vf64 sum, vf64 x) {
    return NUMBER_BITS == 64 ? sum + x : vf64_fma(x, SPLAT(vf64, 1.0), sum);
}

IK_INLINE folder summing(void) {
    return (folder){load_as_f64, add, {0}, IK_SUM_LANES / WIDTH, .ahead = AHEAD_BYTES};
}

static void sum_rows(const ik_fold *fold) { fold_rows(summing(), fold); }
static void sum_in_order(const ik_fold *fold, bool resume) {
    fold_in_order(summing(), fold, resume);
}
static void merge(const ik_fold *fold) { fold_merge(summing(), fold); }

IK_INLINE void sum_few_vector(const ik_fold *fold, int64_t j, int64_t n) {
    vf64 sums[2] = {0};
    IK_UNROLL
    for (int32_t i = 0; i < FEW_ROWS; i++)
        if (i + 1 < FEW_ROWS || fold->n == FEW_ROWS)
            sums[i % 2] =
                add(sums[i % 2], load_as_f64((const element *)(fold->x + i * fold->step) + j, n));
    store_partials((double *)fold->partials + j, sums[0] + sums[1], n);
}

/* The last split of three or four rows, in registers. */
static void sum_few_rows(ik_fold fold) {
    int64_t j = 0;
    for (; j + WIDTH <= fold.outputs; j += WIDTH)
        sum_few_vector(&fold, j, WIDTH);
    if (j < fold.outputs)
        sum_few_vector(&fold, j, fold.outputs - j);
}

/* Halving the lanes ends by adding the even ones to the odd ones, and each of those sets splits
 * the same way. So a block's sum is that of its even rows plus that of its odd rows, five levels
 * deep, and only one row of sums per level is alive. Two rows have one order, at any level. */
static void sum_alternate_rows(ik_fold fold, int32_t levels, double *spare) {
    if (levels == 0 || fold.n <= 2) {
        sum_in_order(&fold, false);
        return;
    }
    if (fold.n <= FEW_ROWS) {
        sum_few_rows(fold);
        return;
    }
    ik_fold even = fold, odd = fold;
    even.step = odd.step = 2 * fold.step;
    odd.n = fold.n / 2;
    even.n = fold.n - odd.n;
    odd.x += fold.step;
    odd.partials = spare;
    sum_alternate_rows(even, levels - 1, spare);
    sum_alternate_rows(odd, levels - 1, spare + ik_round_up(fold.outputs, WIDTH));
    fold.x = (const char *)spare;
    merge(&fold);
}

/* Not inlined, so that its stack and that of fold_narrow_columns do not add up. */
__attribute__((noinline)) static void sum_wide_columns(const ik_fold *fold) {
    _Alignas(IK_CACHE_LINE) double spare[LANE_LEVELS * IK_MOST_OUTPUTS];
    sum_alternate_rows(*fold, LANE_LEVELS, spare);
}

static void sum_columns(const ik_fold *fold) {
    if (!fold_narrow_columns(fold, sum_in_order, merge))
        sum_wide_columns(fold);
}

IK_INLINE void divide_vector(double *sums, int64_t divisor, int64_t n) {
    const vf64 sum = load_partials(sums, n);
    store_partials(sums, vf64_canonical(divisor == 1 ? sum : sum / (double)divisor), n);
}

static void divide(const ik_fold *shared) {
    const ik_fold fold = *shared;
    double *sums = fold.partials;
    int64_t j = 0;
    for (; j + WIDTH <= fold.outputs; j += WIDTH)
        divide_vector(sums + j, fold.n, WIDTH);
    if (j < fold.outputs)
        divide_vector(sums + j, fold.n, fold.outputs - j);
}

/* The parts take alternate lanes, of twice as many. A short row would leave those empty. */
static void sum_complex_rows(const ik_fold *shared) {
    const ik_fold fold = *shared;
    const int64_t n = 2 * fold.n;
    folder doubled = summing();
    doubled.ways *= 2;
    for (int64_t j = 0; j < fold.outputs; j++) {
        const element *x = (const element *)(fold.x + j * fold.output_step);
        store_partials((double *)fold.partials + 2 * j,
                       n > IK_SUM_LANES ? fold_into_lanes(doubled, x, n, 2)
                                        : fold_into_lanes(summing(), x, n, 2),
                       2);
    }
}

IK_INLINE void by_parts(ik_fold fold, ik_fold_kernel *kernel) {
    fold.outputs *= 2;
    kernel(&fold);
}

static void sum_complex_columns(const ik_fold *fold) { by_parts(*fold, sum_columns); }
static void merge_complex(const ik_fold *fold) { by_parts(*fold, merge); }
static void divide_complex(const ik_fold *fold) { by_parts(*fold, divide); }

void INSTALL_KERNELS(ik_reduce_kernels *table) {
    table->fold[IK_FOLD_SUM][DTYPE] = (ik_reducer){sum_rows, sum_columns, merge, divide};
    if (!IS_NARROW)
        table->fold[IK_FOLD_SUM][NUMBER_BITS == 32 ? IK_C64 : IK_C128] =
            (ik_reducer){sum_complex_rows, sum_complex_columns, merge_complex, divide_complex};
}
