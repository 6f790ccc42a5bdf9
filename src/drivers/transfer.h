/* Staging: moving part of an operand to or from the dense tile that a kernel takes, and converting
 * it on the way as ik_cast does. A transfer runs on the calling thread, between memory that does
 * not overlap, and takes up to 24 KB of stack. */
#ifndef IK_DRIVERS_TRANSFER_H
#define IK_DRIVERS_TRANSFER_H

#include "core/kernels/table.h"
#include "drivers/loop.h"

enum {
    IK_TILE_BYTES = IK_L1_BYTES / 4, /* one for each operand of a loop */
    IK_LEAST_DIRECT_ROW = 32, /* elements; shorter rows cost less to stage than a call each */
    IK_LEAST_MATRIX = 64,     /* elements; fewer do not repay a call of a kernel */
    IK_LEAST_TILE_WIDTH = 64  /* elements; whole cache lines, for any dtype */
};

/* The width at which to cut a matrix into tiles of `elements`. */
static inline int64_t ik_tile_width(int64_t rows, int64_t columns, int64_t elements) {
    return ik_min(columns, ik_max(elements / rows, IK_LEAST_TILE_WIDTH));
}

/* The two halves of ik_transfer. */
static inline void ik_copy_matrix(const ik_context *ctx, int64_t rows, int64_t columns,
                                  const ik_strided *to, const ik_strided *from) {
    IK_KERNEL(ctx, layout.copy[ik_size_slot(ik_size_of(to->dtype))])(rows, columns, to, from);
}
void ik_convert_matrix(const ik_context *ctx, int64_t rows, int64_t columns, const ik_strided *to,
                       const ik_strided *from);

/* The matrix must not be empty. */
static inline void ik_transfer(const ik_context *ctx, int64_t rows, int64_t columns, ik_strided to,
                               ik_strided from) {
    if (ik_same_bits(to.dtype, from.dtype))
        ik_copy_matrix(ctx, rows, columns, &to, &from);
    else
        ik_convert_matrix(ctx, rows, columns, &to, &from);
}

/* The first n elements of a row, as a run of a dtype: where they lie, or else in the buffer. */
static inline const void *ik_fetch_run(const ik_context *ctx, ik_strided row, int64_t n,
                                       ik_dtype dtype, void *buffer) {
    if (row.dtype == dtype && ik_has_dense_rows(row))
        return row.data;
    ik_transfer(ctx, 1, n, ik_dense(buffer, dtype, 1, n), row);
    return buffer;
}

/* An extent below 1 moves nothing. */
void ik_transfer_box(const ik_context *ctx, const int64_t extents[4], ik_strided to,
                     ik_strided from);

typedef enum ik_direction { IK_TO_TILE, IK_FROM_TILE } ik_direction;

/* Elements [first, first + n) of some rows, each of which is operand k of a loop. */
typedef struct ik_stretch {
    const ik_loop *elements;
    int32_t k;
    int64_t rows, first, n;
} ik_stretch;

/* Moves a stretch in as few boxes as its axes allow. The loop gives the column steps of `own`. */
void ik_transfer_stretch(const ik_context *ctx, const ik_stretch *stretch, ik_strided own,
                         ik_strided tile, ik_direction direction);

/* ik_transfer between views, where `from` has to's rank and a step of 0 wherever it is shorter. */
void ik_transfer_view(const ik_context *ctx, const ik_view *to, const ik_view *from);

/* For a loop that follows the output, and whose operand 1 is the source: the axis to be the rows of
 * the matrices that a copy moves, if axis 0 is their columns. */
int32_t ik_natural_rows(const ik_loop *loop);

/* Whether those matrices are too small, and the loop has other axes to offer. */
bool ik_has_tiny_matrices(const ik_loop *loop);

/* Takes from the loop the axes of those matrices, or if they are tiny, the longest two. */
void ik_take_matrix(ik_loop *loop, ik_loop_axis *rows, ik_loop_axis *columns);

/* Takes the innermost axis that makes a large enough matrix with so many columns. */
static inline ik_loop_axis ik_take_rows(ik_loop *loop, int64_t columns) {
    return ik_loop_take(loop, ik_loop_find_long_axis(loop, ik_ceil_div(IK_LEAST_MATRIX, columns)));
}

#endif
