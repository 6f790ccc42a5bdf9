#ifndef IK_CORE_KERNELS_REDUCE_H
#define IK_CORE_KERNELS_REDUCE_H

#include "core/dtype.h"
#include "core/kernels/install.h"

/* The order of a float sum. Within a block, element i is added to lane i mod 32, and then lane j
 * takes lane j + 16, j + 8, and so on. The sums of more than one block are split after the largest
 * power of two below their number, and the two parts are added. */
enum { IK_SUM_LANES = 32, IK_SUM_BLOCK = 4096 };

/* Limits on one call of a kernel. A complex output counts twice. A search down columns counts in
 * lanes as small as a byte. */
enum { IK_MOST_OUTPUTS = 1024, IK_MOST_INTEGER_TERMS = 1 << 15, IK_MOST_SEARCH_ROWS = 256 };

/* Each kind of reduction, and the partial result that it keeps for an output. */
typedef enum ik_fold_kind {
    IK_FOLD_SUM,       /* f64; for complex numbers, c128; for integers, u64 */
    IK_FOLD_EXACT_SUM, /* ik_i128 */
    IK_FOLD_PRODUCT,   /* the element: u64, c128, or for both f32 and f64, f64 */
    IK_FOLD_EXTREME,   /* the element; for narrow floats, f32 */
    IK_FOLD_SEARCH,    /* ik_found */
    IK_FOLD_LOGSUMEXP, /* ik_exp_sum */
    IK_FOLD_KINDS
} ik_fold_kind;

__extension__ typedef __int128 ik_i128;

typedef struct ik_found {
    int64_t index;
    uint64_t key; /* the element's rank, in a form that is the kernel's own business */
} ik_found;

/* Stands for exp(shift) * sum. */
typedef struct ik_exp_sum {
    double shift, sum;
} ik_exp_sum;

/* Which element an extreme, a search or a running extreme prefers. */
typedef struct ik_ranking {
    bool greatest, skip_nan, is_unsigned;
} ik_ranking;

/* One block of n >= 1 elements for each of some outputs. Steps are in bytes. */
typedef struct ik_fold {
    void *partials;
    const char *x;
    int64_t outputs, output_step;
    int64_t n, step;
    int64_t first; /* how many elements of each output come before this block */
    ik_ranking ranking;
} ik_fold;

typedef void ik_fold_kernel(const ik_fold *fold);

typedef struct ik_reducer {
    /* Two ways to write a block's partials, with the same result. `rows` needs each output's
     * elements side by side, and `columns` the outputs. One of them may be NULL. */
    ik_fold_kernel *rows, *columns;
    /* Adds the partials at x, which are of later elements. If NULL, the order is sequential: a
     * block other than the first continues from the partials. */
    ik_fold_kernel *merge;
    /* Turns the partials, in place, into a dense run of results; or NULL if they are that already.
     * Sums are divided by n. */
    ik_fold_kernel *finish;
} ik_reducer;

typedef enum ik_scan_kind {
    IK_RUNNING_SUM,
    IK_RUNNING_PRODUCT,
    IK_RUNNING_EXTREME,
    IK_RUNNING_LOGADDEXP,
    IK_SCAN_KINDS
} ik_scan_kind;

/* The next n elements of some lanes that lie side by side. `out` may be exactly x. */
typedef struct ik_scan_tile {
    char *out;
    const char *x;
    void *carries; /* whole cache lines, for an element per lane; for f32, for an f64 */
    int64_t lanes, n, out_step, x_step;
    int64_t out_lane_step, x_lane_step; /* read by `cumsum_rows` alone */
    bool starts; /* these are the first elements, and `carries` holds nothing yet */
    bool exclusive;
    ik_ranking ranking;
} ik_scan_tile;

typedef void ik_scan_kernel(const ik_scan_tile *tile);

typedef struct ik_reduce_kernels {
    ik_reducer fold[IK_FOLD_KINDS][IK_DTYPE_SLOTS];
    ik_scan_kernel *scan[IK_SCAN_KINDS][IK_DTYPE_SLOTS];
    /* Whole running sums of lanes that are each dense, and lie anywhere; or NULL. */
    ik_scan_kernel *cumsum_rows[IK_DTYPE_SLOTS];
} ik_reduce_kernels;

#endif
