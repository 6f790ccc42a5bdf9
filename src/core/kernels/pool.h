#ifndef IK_CORE_KERNELS_POOL_H
#define IK_CORE_KERNELS_POOL_H

#include "core/kernels/install.h"
#include "core/strided.h"

/* The ops that compute each output pixel from a window of the input come first. */
enum { IK_OP_AVG_POOL, IK_OP_MAX_POOL, IK_OP_BILINEAR, IK_OP_NEAREST_1D, IK_OP_NEAREST_2D };
enum { IK_WINDOW_OPS = IK_OP_BILINEAR + 1 };

/* The input rows that an output row reads, or the same for columns. Padding is left out. */
typedef struct ik_reach {
    int64_t first, count; /* the count is at least 1 */
    double weights[2];    /* for a bilinear blend, if the count is 2; else zeros */
} ik_reach;

typedef struct ik_window_tile {
    int64_t rows, columns, channels; /* of out */
    ik_strided out, x;               /* their items are channels, and dense */
    const ik_reach *down, *across;   /* one for each row of out, and one for each column */
    double area;                     /* of a pooling window, with its padding */
} ik_window_tile;

typedef void ik_window_kernel(const ik_window_tile *tile);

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
 * the other arrays the type that it computes in. Where a right weight is 0, the result is `left`.
 */
typedef void ik_blend_across_kernel(void *row, const void *left, const void *right,
                                    const void *left_weights, const void *right_weights, int64_t n);
typedef void ik_blend_down_kernel(void *out, const void *top, const void *bottom,
                                  const ik_reach *down, int64_t n);

typedef struct ik_pool_kernels {
    ik_window_kernel *window[IK_WINDOW_OPS][IK_DTYPE_SLOTS];
    ik_blend_across_kernel *blend_across[IK_DTYPE_SLOTS];
    ik_blend_down_kernel *blend_down[IK_DTYPE_SLOTS];
    ik_pick_kernel *pick;
    /* A faster way to pick small pixels that lie close together. NULL on the scalar ISA. */
    ik_shuffle_kernel *shuffle;
} ik_pool_kernels;

#endif
