/* A tensor that has been validated, and the checks that entry points share. */
#ifndef IK_CORE_VIEW_H
#define IK_CORE_VIEW_H

#include "core/call.h"
#include "core/dtype.h"

typedef struct ik_view {
    const char *name; /* of the argument, for messages */
    char *data;
    ik_dtype dtype;
    int32_t ndim;
    int64_t count;
    bool dense; /* known to be row-major with no gaps */
    int64_t shape[IK_MAX_NDIM];
    int64_t steps[IK_MAX_NDIM]; /* in bytes; 0 on an axis of extent 1, and in an empty view */
} ik_view;

/* Bit i stands for axis i. */
typedef uint64_t ik_axis_set;

static inline ik_axis_set ik_axis_bit(int32_t axis) { return (ik_axis_set)1 << axis; }
static inline ik_axis_set ik_all_axes(int32_t ndim) { return ndim ? UINT64_MAX >> (64 - ndim) : 0; }

static inline ik_text ik_shape_text(const ik_view *view) {
    return ik_list_text(view->ndim, view->shape);
}

/* The step along the axis `back` places from the end; 0 if the view is NULL or lacks that axis. */
static inline int64_t ik_step_from_end(const ik_view *view, int32_t back) {
    return view && back <= view->ndim ? view->steps[view->ndim - back] : 0;
}

/* Validates a tensor's dtype and shape alone, for functions that compute shapes. */
ik_status ik_view_shape(const char *function, ik_view *view, const ik_tensor *tensor,
                        const char *name);

/* Validate all of a tensor. An output must also not overlap itself. */
ik_status ik_view_input(const char *function, ik_view *view, const ik_tensor *tensor,
                        const char *name);
ik_status ik_view_output(const char *function, ik_view *view, const ik_tensor *tensor,
                         const char *name);

/* A row-major view of memory that the library holds. */
void ik_view_dense(ik_view *view, void *data, ik_dtype dtype, int32_t ndim, const int64_t *shape);

/* Gives `view` the shape of `target` by NumPy's rules, with steps of 0 on the stretched axes. */
ik_status ik_view_broadcast(const char *function, ik_view *view, const ik_view *target);

/* Widens `shape` to what it and the given extents broadcast to; false if they don't. */
bool ik_shape_broadcast(ik_shape *shape, int32_t ndim, const int64_t *extents);

ik_status ik_check_same_dtype(const char *function, const ik_view *a, const ik_view *b);
ik_status ik_check_dtype(const char *function, const ik_view *view, ik_dtype expected);
ik_status ik_check_position_dtype(const char *function, ik_dtype out); /* u32, i32 or i64 */
ik_status ik_check_shape(const char *function, const ik_view *view, int32_t ndim,
                         const int64_t *expected);
ik_status ik_check_flags(const char *function, uint32_t flags, uint32_t known);
ik_status ik_check_pointer(const char *function, const void *pointer, const char *name);

/* Checks *axis against a rank, and turns a negative one into its index. */
ik_status ik_check_axis(const char *function, int32_t *axis, int32_t ndim);

#endif
