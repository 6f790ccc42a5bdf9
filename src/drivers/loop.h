/* Strided iteration: a nest of loops that walks several operands in step. */
#ifndef IK_DRIVERS_LOOP_H
#define IK_DRIVERS_LOOP_H

#include "core/view.h"

enum { IK_LOOP_OPERANDS = 4 };

typedef struct ik_loop_axis {
    int64_t extent;
    int64_t steps[IK_LOOP_OPERANDS]; /* in bytes; 0 for an operand that is not in use */
} ik_loop_axis;

/* Axis 0 is the innermost. Axes 0 and 1 can always be read: beyond ndim they have extent 1. */
typedef struct ik_loop {
    int32_t ndim;
    int64_t count;
    int64_t origin[IK_LOOP_OPERANDS]; /* where each operand starts, relative to its data */
    ik_loop_axis axes[IK_MAX_NDIM];
} ik_loop;

/* A loop that runs once. */
void ik_loop_init(ik_loop *loop);

/* Adds an outermost axis, or merges it into the present one if every operand allows. */
void ik_loop_push(ik_loop *loop, const ik_loop_axis *axis);

/* Walks the chosen axes of the views in row-major order. The extents are those of views[0]. */
void ik_loop_over(ik_loop *loop, const ik_view *views, int32_t view_count, ik_axis_set axes);

/* The same with the extents of `shape`, for views that lie anywhere. Any may be NULL. */
void ik_loop_over_each(ik_loop *loop, const ik_view *shape, const ik_view *const *views,
                       int32_t view_count, ik_axis_set axes);

/* Sorts by how far an operand moves. A step of 0 wraps round, and so comes last. */
static inline uint64_t ik_axis_depth(const ik_loop_axis *axis, int32_t operand) {
    return (uint64_t)ik_abs(axis->steps[operand]) - 1;
}

/* Gives up row-major order, to walk operand `leader` upwards through memory. */
void ik_loop_follow(ik_loop *loop, int32_t leader);

/* Takes an axis out of the loop, for a kernel to walk. Beyond ndim it gives one of extent 1. */
ik_loop_axis ik_loop_take(ik_loop *loop, int32_t axis);

/* Walks a box of some operands, as ik_loop_follow would for operand 0. It must not be empty. */
void ik_loop_over_box(ik_loop *loop, const int64_t extents[4], const ik_strided *operands,
                      int32_t count);

/* The innermost axis with an extent of `least` or more, or else the longest. */
int32_t ik_loop_find_long_axis(const ik_loop *loop, int64_t least);

/* A position in a loop. Operand k is at its data + offsets[k]. */
typedef struct ik_cursor {
    int64_t offsets[IK_LOOP_OPERANDS];
    int64_t index[IK_MAX_NDIM];
} ik_cursor;

/* The loop must not be empty. */
void ik_cursor_seek(ik_cursor *cursor, const ik_loop *loop, int64_t position);

/* After the last position comes the first. */
static inline void ik_cursor_next(ik_cursor *cursor, const ik_loop *loop) {
    for (int32_t i = 0; i < loop->ndim; i++) {
        const ik_loop_axis *axis = &loop->axes[i];
        if (++cursor->index[i] < axis->extent) {
            for (int32_t k = 0; k < IK_LOOP_OPERANDS; k++)
                cursor->offsets[k] += axis->steps[k];
            return;
        }
        cursor->index[i] = 0;
        for (int32_t k = 0; k < IK_LOOP_OPERANDS; k++)
            cursor->offsets[k] -= axis->steps[k] * (axis->extent - 1);
    }
}

/* Operand k's matrix at a position, where `rows` and `columns` have been taken from the loop. */
static inline ik_strided ik_matrix_at(const ik_cursor *at, int32_t k, const void *data,
                                      ik_dtype dtype, const ik_loop_axis *rows,
                                      const ik_loop_axis *columns) {
    return ik_moved(ik_matrix(data, dtype, rows->steps[k], columns->steps[k]), at->offsets[k]);
}

#endif
