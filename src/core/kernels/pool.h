#ifndef IK_CORE_KERNELS_POOL_H
#define IK_CORE_KERNELS_POOL_H

#include "core/kernels/install.h"
#include "core/strided.h"

/* The ops that compute each output pixel from a window of the input come first. */
enum {
    IK_OP_AVG_POOL,
    IK_OP_MAX_POOL,
    IK_OP_BILINEAR,
    IK_OP_NEAREST_1D,
    IK_OP_NEAREST_2D,
    IK_OP_MAX_POOL_WITH_INDICES,
    IK_OP_MAX_POOL_BACKWARD,
    IK_OP_AVG_POOL_BACKWARD,
    IK_OP_BILINEAR_BACKWARD
};
enum { IK_WINDOW_OPS = IK_OP_BILINEAR + 1 };

/* The input rows that an output row reads, or the same for columns. Padding is left out. */
typedef struct ik_reach {
    int64_t first, count; /* the count is at least 1, except in a gradient */
    union {
        double weights[2];     /* for a bilinear blend, if the count is 2; else zeros */
        double divisor;        /* an average divides by its row's times its column's */
        const double *factors; /* of a gradient: one for each input, and 0 for one to leave out */
    };
} ik_reach;

typedef struct ik_window_tile {
    int64_t rows, columns, channels; /* of out */
    ik_strided out, x;               /* their items are channels, and dense */
    const ik_reach *down, *across;   /* one for each row of out, and one for each column */
    int64_t dilation[2];

    /* For a maximum with indices. They are laid out like out, in i32 or i64, and fit i32. */
    ik_strided indices;
    int64_t first_index, width; /* of x's first pixel, and of its whole image */
} ik_window_tile;

typedef void ik_window_kernel(const ik_window_tile *tile);

/* Adds each gradient, in row-major order, to the pixel of its channel that its index names. The
 * sums' columns are those pixels. Both are f32, or both f64. */
typedef struct ik_unpooling {
    int64_t channels, rows, columns;
    ik_strided sums, grad, indices; /* the indices are i32 or i64 */
} ik_unpooling;

typedef void ik_unpool_kernel(const ik_unpooling *unpooling);

/* Pixel j, of `bytes` bytes, goes from `from + offsets[j]` to `to + j * to_step`. */
typedef struct ik_pick {
    int64_t count, bytes, to_step;
    const int64_t *offsets;
} ik_pick;

enum { IK_SHUFFLE_BYTES = 16 };

/* Byte `to + i` of an output row is byte `from + order[i]` of the input row. */
typedef struct ik_shuffle {
    uint8_t order[IK_SHUFFLE_BYTES];
    int64_t to, from;
} ik_shuffle;

typedef void ik_pick_kernel(char *to, const char *from, const ik_pick *pick);
typedef void ik_shuffle_kernel(char *to, const char *from, const ik_shuffle *shuffles,
                               int64_t count);

/* The two halves of bilinear resizing, on n elements. `left`, `right` and `out` have the dtype, and
 * the other arrays the type that it computes in. A right weight of 0 gives `left`. */
typedef void ik_blend_across_kernel(void *row, const void *left, const void *right,
                                    const void *left_weights, const void *right_weights, int64_t n);
typedef void ik_blend_down_kernel(void *out, const void *top, const void *bottom,
                                  const ik_reach *down, int64_t n);

typedef struct ik_pool_kernels {
    ik_window_kernel *window[IK_WINDOW_OPS][IK_DTYPE_SLOTS];
    ik_window_kernel *max_with_indices[IK_DTYPE_SLOTS]; /* for all but narrow integers */
    ik_window_kernel *gradient[IK_DTYPE_SLOTS]; /* the sum of each window by its factors, in f64 */
    ik_unpool_kernel *unpool[IK_DTYPE_SLOTS];
    ik_blend_across_kernel *blend_across[IK_DTYPE_SLOTS];
    ik_blend_down_kernel *blend_down[IK_DTYPE_SLOTS];
    ik_pick_kernel *pick;
    /* A faster way to pick small pixels that lie close together. NULL on the scalar ISA. */
    ik_shuffle_kernel *shuffle;
} ik_pool_kernels;

#endif
