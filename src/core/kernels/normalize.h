#ifndef IK_CORE_KERNELS_NORMALIZE_H
#define IK_CORE_KERNELS_NORMALIZE_H

#include "core/kernels/install.h"
#include "core/strided.h"

/* Rows go through each pass together, so that the work on one hides the latency of another. */
enum { IK_MOST_ROWS = 16, IK_MOST_RESULTS = 2 * IK_MOST_ROWS };

/* What the passes so far have found for each row. An element's deviation is
 * fma(x, factor, -shift) - correction. Sums take it in f64, where f32 needs only x - shift. */
typedef struct ik_row_stats {
    double factor[IK_MOST_ROWS], shift[IK_MOST_ROWS], correction[IK_MOST_ROWS], scale[IK_MOST_ROWS];
    double offset[IK_MOST_ROWS], slope[IK_MOST_ROWS]; /* of a gradient */
} ik_row_stats;

/* The same numbers and a weight, in f32 or f64, for rows that have them in memory. */
enum {
    IK_FACTOR,
    IK_SHIFT,
    IK_CORRECTION,
    IK_SCALE,
    IK_OFFSET,
    IK_SLOPE,
    IK_WEIGHT,
    IK_COEFFICIENTS
};

typedef enum ik_row_pass {
    /* These give one result for each row. If a row holds a NaN, a maximum is unspecified. */
    IK_PASS_PEAK,      /* the maximum of x */
    IK_PASS_MAGNITUDE, /* the maximum of |x| */
    IK_PASS_LEAST,     /* the maximum of -|x| */
    IK_PASS_SUM,       /* the sum of the deviations; in f32, of x */
    IK_PASS_SQUARES,   /* the sum of their squares */
    IK_PASS_EXP_SUM,   /* the sum of exp(x - shift) */
    IK_PASS_EXP,       /* out = exp(x - shift) times a constant power of two; and the sum of that */
    IK_PASS_ABS_SUM,   /* the sum of |x| */
    IK_PASS_NONZERO,   /* how many are not zero */
    IK_PASS_POWER_SUM, /* the sum of (|x| / shift)^scale, in f64 */
    /* With z = deviation * scale and g = grad * weight, this gives the sums of g, and from
     * results[IK_MOST_ROWS] on those of g * z. They are taken in f32, or f64 for f64. */
    IK_PASS_GRAD_SUMS,
    /* This adds the chain of grad down each column to results[0, n), and that of grad * z to
     * results[n, 2 n). */
    IK_PASS_COLUMN_SUMS,
    /* These only write. */
    IK_PASS_SCALE,            /* out = x * scale */
    IK_PASS_LOG_SHIFT,        /* out = x - shift - log(scale) */
    IK_PASS_NORMALIZE,        /* out = deviation * scale * weight + bias */
    IK_PASS_SOFTMAX_GRAD,     /* out = x * (grad - scale) */
    IK_PASS_LOG_SOFTMAX_GRAD, /* out = grad - exp(min(x, 0)) * scale */
    IK_PASS_NORMALIZE_GRAD,   /* out = (grad * weight + offset + z * slope) * scale */
    /* These take all their numbers from the coefficients. */
    IK_PASS_APPLY,      /* out = z * weight + offset */
    IK_PASS_APPLY_GRAD, /* as IK_PASS_NORMALIZE_GRAD */
    IK_ROW_PASSES
} ik_row_pass;

/* 1 to IK_SUM_BLOCK consecutive elements of each row. Steps are in bytes; `out` may be exactly
 * x or grad. */
typedef struct ik_rows {
    char *out;
    const char *x, *grad;
    int64_t count, n, out_step, x_step, grad_step;
    int64_t rows_ahead; /* of each row lies one that is worth prefetching; or 0 */
    bool non_temporal;  /* a pass that only writes may bypass the cache; the caller fences */
    const ik_row_stats *stats;
    double *results;
    const void *weight, *bias; /* n of f32 or f64, or NULL */
    /* A stack of IK_COEFFICIENTS matrices, whose rows are dense or have a column step of 0. */
    const ik_strided *coefficients;
} ik_rows;

typedef void ik_rows_kernel(const ik_rows *rows);

enum {
    IK_SOFTMAX_OP = 1,
    IK_LOG_SOFTMAX_OP,
    IK_LAYER_NORM_OP,
    IK_RMS_NORM_OP,
    IK_SOFTMAX_BACKWARD_OP,
    IK_LOG_SOFTMAX_BACKWARD_OP,
    IK_NORMALIZE_OP,
    IK_NORMALIZE_BACKWARD_OP,
    IK_NORMALIZE_OP_SLOTS
};

typedef struct ik_normalize_kernels {
    /* By the rows' dtype. The vector levels also take f16 and bf16, and compute them in f32, in all
     * but IK_PASS_EXP and IK_PASS_SCALE. */
    ik_rows_kernel *pass[IK_ROW_PASSES][IK_DTYPE_SLOTS];
    /* A whole op of the softmax kind down each column; or NULL. It takes 1 to IK_SUM_BLOCK rows of
     * any length, and no stats. */
    ik_rows_kernel *softmax_columns[IK_NORMALIZE_OP_SLOTS][IK_DTYPE_SLOTS];
    /* For such rows of f32 or narrower, or NULL. Out is an f64 for each column: its sum, or that of
     * its squared deviations from what out held. */
    ik_rows_kernel *column_sums[IK_DTYPE_SLOTS], *column_squares[IK_DTYPE_SLOTS];
} ik_normalize_kernels;

#endif
