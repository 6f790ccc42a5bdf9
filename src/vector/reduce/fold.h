/* Loops that turn an operation on vectors into the kernels of a reduction. The including file first
 * defines `partial`, and `vpartial`, a vector of them. */
#ifndef IK_VECTOR_REDUCE_FOLD_H
#define IK_VECTOR_REDUCE_FOLD_H

#include "core/kernels/reduce.h"
#include "vector/reduce/lanes.h"
#include "vector/typed.h"

enum {
    WIDTH = VEC_BYTES / sizeof(partial),
    /* Rows that one pass down the columns reads at once: what prefetchers follow, and what an
     * 8-way cache holds when the rows are a power of two apart. */
    PASS_ROWS = 8,
    DISTANT_ROWS = 2, /* if each has its own page: the next ones are then fetched into L1 */
    PASS_VECTORS = 4,
    FOLDED_BYTES = 16384,
};

/* All but `flip` must be constants. */
typedef struct folder {
    vpartial (*read)(const element *x, int64_t n); /* the first n, at most WIDTH */
    vpartial (*combine)(vpartial earlier, vpartial later);
    vpartial identity;
    int32_t ways;  /* accumulators along a row: a power of two, at most 32 */
    vu8 flip;      /* bits that are inverted on the way to `combine`, and again on the way back */
    int64_t ahead; /* the bytes by which to prefetch along a row, or 0 */
} folder;

IK_INLINE vpartial flipped(folder f, vpartial v) { return (vpartial)((vu8)v ^ f.flip); }

IK_INLINE vpartial take(folder f, const element *x, int64_t n) { return flipped(f, f.read(x, n)); }

IK_INLINE vpartial load_partials(const partial *from, int64_t n) {
    return (vpartial)vec_load(from, n * (int64_t)sizeof(partial));
}

IK_INLINE void store_partials(partial *to, vpartial v, int64_t n) {
    vec_store(to, (vu8)v, n * (int64_t)sizeof(partial));
}

/* The first half of the lanes takes the second, until `kept` (1 or 2) are left. */
IK_INLINE vpartial halve_lanes(folder f, vpartial *lanes, int32_t kept) {
    IK_UNROLL
    for (int32_t level = __builtin_ctz(f.ways) - 1; level >= 0; level--) {
        IK_UNROLL
        for (int32_t k = 0; k < 1 << level; k++)
            lanes[k] = f.combine(lanes[k], lanes[k + (1 << level)]);
    }
    vpartial v = lanes[0];
    IK_UNROLL
    for (int32_t level = __builtin_ctz(WIDTH) - 1; level >= kept - 1; level--)
        v = f.combine(v, (vpartial)second_part((vu8)v, (int32_t)sizeof(partial) << level));
    return flipped(f, v);
}

/* Element i feeds lane i mod (ways * WIDTH). */
IK_INLINE vpartial fold_into_lanes(folder f, const element *x, int64_t n, int32_t kept) {
    vpartial lanes[32];
    IK_UNROLL
    for (int32_t k = 0; k < f.ways; k++)
        lanes[k] = f.identity;
    for (; n >= f.ways * WIDTH; n -= f.ways * WIDTH, x += f.ways * WIDTH) {
        if (f.ahead != 0)
            ik_prefetch_stream((uintptr_t)x + f.ahead, f.ways * WIDTH * (int64_t)sizeof(element));
        IK_UNROLL
        for (int32_t k = 0; k < f.ways; k++)
            lanes[k] = f.combine(lanes[k], take(f, x + k * WIDTH, WIDTH));
    }
    if (n > 0) {
        const int64_t whole = n / WIDTH, rest = n % WIDTH;
        vpartial last = f.identity;
        if (rest > 0)
            last = SELECT(leading_bytes(rest * (int64_t)sizeof(partial)),
                          take(f, x + whole * WIDTH, rest), last);
        IK_UNROLL
        for (int32_t k = 0; k < f.ways; k++)
            if (k <= whole)
                lanes[k] = f.combine(lanes[k], k < whole ? take(f, x + k * WIDTH, WIDTH) : last);
    }
    return halve_lanes(f, lanes, kept);
}

IK_INLINE partial fold_row(folder f, const element *x, int64_t n) {
    return fold_into_lanes(f, x, n, 1)[0];
}

IK_INLINE void fold_rows(folder f, const ik_fold *shared) {
    const ik_fold fold = *shared;
    partial *partials = fold.partials;
    for (int64_t j = 0; j < fold.outputs; j++)
        partials[j] = fold_row(f, (const element *)(fold.x + j * fold.output_step), fold.n);
}

/* `vectors` vectors of n columns each, down `rows` rows. The next strip down lies `ahead`. */
IK_INLINE void fold_strip(folder f, partial *partials, bool resume, const char *x, int64_t rows,
                          int64_t step, int64_t ahead, int32_t vectors, int64_t n) {
    vpartial strip[PASS_VECTORS];
    IK_UNROLL
    for (int32_t k = 0; k < vectors; k++)
        strip[k] = resume ? flipped(f, load_partials(partials + k * WIDTH, n)) : f.identity;
    for (int64_t i = 0; i < rows; i++) {
        if (ahead != 0)
            ik_prefetch_stream((uintptr_t)(x + i * step) + ahead,
                               vectors * WIDTH * (int64_t)sizeof(element));
        IK_UNROLL
        for (int32_t k = 0; k < vectors; k++)
            strip[k] = f.combine(strip[k], take(f, (const element *)(x + i * step) + k * WIDTH, n));
    }
    IK_UNROLL
    for (int32_t k = 0; k < vectors; k++)
        store_partials(partials + k * WIDTH, flipped(f, strip[k]), n);
}

/* Combines each column from top to bottom, onto its partial if `resume`. */
IK_INLINE void fold_in_order(folder f, const ik_fold *shared, bool resume) {
    const ik_fold fold = *shared;
    const bool distant = ik_abs(fold.step) >= IK_PAGE_BYTES;
    const bool long_rows = fold.outputs * sizeof(element) > IK_PAGE_BYTES / 2;
    const int64_t pass_rows = fold.outputs <= PASS_VECTORS * WIDTH ? 8 * PASS_ROWS
                              : distant && long_rows               ? DISTANT_ROWS
                                                                   : PASS_ROWS;
    partial *partials = fold.partials;
    for (int64_t i = 0; i < fold.n; i += pass_rows, resume = true) {
        const element *x = (const element *)(fold.x + i * fold.step);
        const int64_t rows = ik_min(pass_rows, fold.n - i);
        const bool jumps = i + rows < fold.n && distant;
        int64_t j = 0;
        for (; j + PASS_VECTORS * WIDTH <= fold.outputs; j += PASS_VECTORS * WIDTH)
            fold_strip(f, partials + j, resume, (const char *)(x + j), rows, fold.step,
                       jumps ? rows * fold.step : 0, PASS_VECTORS, WIDTH);
        for (; j + WIDTH <= fold.outputs; j += WIDTH)
            fold_strip(f, partials + j, resume, (const char *)(x + j), rows, fold.step, 0, 1,
                       WIDTH);
        if (j < fold.outputs)
            fold_strip(f, partials + j, resume, (const char *)(x + j), rows, fold.step, 0, 1,
                       fold.outputs - j);
    }
}

IK_INLINE void merge_vector(folder f, partial *partials, const partial *later, int64_t n) {
    const vpartial both =
        f.combine(flipped(f, load_partials(partials, n)), flipped(f, load_partials(later, n)));
    store_partials(partials, flipped(f, both), n);
}

IK_INLINE void fold_merge(folder f, const ik_fold *fold) {
    partial *partials = fold->partials;
    const partial *later = (const partial *)fold->x;
    const int64_t n = fold->outputs;
    int64_t j = 0;
    for (; j + WIDTH <= n; j += WIDTH)
        merge_vector(f, partials + j, later + j, WIDTH);
    if (j < n)
        merge_vector(f, partials + j, later + j, n - j);
}

/* fold_in_order with one folder. */
typedef void in_order_fn(const ik_fold *fold, bool resume);

/* A few columns with no gaps between the rows would leave vectors partly empty. But 32 such rows
 * make one wide row, whose columns are the lanes of the sum order. False for any other block. */
static inline bool fold_narrow_columns(const ik_fold *fold, in_order_fn *in_order,
                                       ik_fold_kernel *merge) {
    const int64_t columns = fold->outputs, wide_rows = fold->n / IK_SUM_LANES;
    if (fold->step != columns * (int64_t)sizeof(element) || wide_rows == 0 ||
        IK_SUM_LANES * columns * sizeof(partial) > FOLDED_BYTES)
        return false;
    _Alignas(IK_CACHE_LINE) partial lanes[FOLDED_BYTES / sizeof(partial)];
    ik_fold joined = *fold;
    joined.partials = lanes;
    joined.outputs = IK_SUM_LANES * columns;
    joined.n = wide_rows;
    joined.step = IK_SUM_LANES * fold->step;
    in_order(&joined, false);
    joined.x += wide_rows * joined.step;
    joined.outputs = fold->n % IK_SUM_LANES * columns;
    joined.n = 1;
    in_order(&joined, true);
    for (joined.outputs = IK_SUM_LANES / 2 * columns; joined.outputs >= columns;
         joined.outputs /= 2) {
        joined.x = (const char *)(lanes + joined.outputs);
        merge(&joined);
    }
    memcpy(fold->partials, lanes, columns * sizeof(partial));
    return true;
}

/* The `columns` kernel of a reduction whose order does not matter. */
static inline void fold_in_any_order(const ik_fold *fold, in_order_fn *in_order,
                                     ik_fold_kernel *merge) {
    if (!fold_narrow_columns(fold, in_order, merge))
        in_order(fold, false);
}

#endif
