/* A tensor that has been validated, and the checks that entry points share. */
#ifndef IK_CORE_VIEW_H
#define IK_CORE_VIEW_H

#include "core/call.h"
#include "core/strided.h"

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

/* In every list of views or operands, the output comes first. */
enum { IK_OUT, IK_X };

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

/* [N, C, H, W], or [N, C, W] with a height of 1. */
static inline ik_strided ik_images_of(const ik_view *view) {
    const int64_t *steps = view->steps, row_step = view->ndim == 4 ? steps[2] : 0;
    return (ik_strided){view->data, view->dtype,
                        .steps = {steps[0], steps[1], row_step, steps[view->ndim - 1]}};
}

/* Lists axes 0 to count - 1 by rising key. Ties keep their order. */
static inline void ik_sort_axes(int32_t *order, const uint64_t *keys, int32_t count) {
    for (int32_t i = 0; i < count; i++) {
        int32_t j = i;
        for (; j > 0 && keys[order[j - 1]] > keys[i]; j--)
            order[j] = order[j - 1];
        order[j] = i;
    }
}

/* Validates a tensor's dtype alone, and sets only that and the name. */
static inline ik_status ik_view_dtype(const char *function, ik_view *view, const ik_tensor *tensor,
                                      const char *name) {
    if (!tensor)
        return IK_FAIL(function, IK_INVALID_ARGUMENT, "%s is NULL", name);
    if (!ik_dtype_known(tensor->dtype))
        return IK_FAIL(function, IK_INVALID_DTYPE, "%s has the unknown dtype %d", name,
                       (int)tensor->dtype);
    view->name = name;
    view->dtype = tensor->dtype;
    return IK_OK;
}

/* Validates a tensor's dtype and shape alone, for functions that compute shapes. */
ik_status ik_view_shape(const char *function, ik_view *view, const ik_tensor *tensor,
                        const char *name);

/* Validate all of a tensor. An output must also not overlap itself. */
ik_status ik_view_input(const char *function, ik_view *view, const ik_tensor *tensor,
                        const char *name);
ik_status ik_view_output(const char *function, ik_view *view, const ik_tensor *tensor,
                         const char *name);

/* Validates `out`, and an input of its dtype. */
ik_status ik_view_pair(const char *function, ik_view *to, ik_view *from, const ik_tensor *out,
                       const ik_tensor *input, const char *input_name);

/* Gives the caller of a `_shape` function the view's shape. */
ik_status ik_write_shape(const char *function, ik_shape *out, const ik_view *view);

/* A row-major view of memory that the library holds. */
void ik_view_dense(ik_view *view, void *data, ik_dtype dtype, int32_t ndim, const int64_t *shape);

/* Gives `view` the shape of `target` by NumPy's rules, with steps of 0 on the stretched axes. */
ik_status ik_view_broadcast(const char *function, ik_view *view, const ik_view *target);

/* Its check alone. */
ik_status ik_check_broadcasts(const char *function, const ik_view *view, const ik_view *target);

/* Widens `shape` to what it and the given extents broadcast to; false if they don't. */
bool ik_shape_broadcast(ik_shape *shape, int32_t ndim, const int64_t *extents);

static inline ik_status ik_check_same_dtype(const char *function, const ik_view *a,
                                            const ik_view *b) {
    if (a->dtype != b->dtype)
        return IK_FAIL(function, IK_INVALID_DTYPE, "dtypes differ: %s is %s, %s is %s", a->name,
                       ik_dtype_name(a->dtype), b->name, ik_dtype_name(b->dtype));
    return IK_OK;
}

ik_status ik_check_dtype(const char *function, const ik_view *view, ik_dtype expected);
/* Of the same kind as `widest` (integer or float), and no wider. */
ik_status ik_check_fits_in(const char *function, const ik_view *view, ik_dtype widest);
ik_status ik_check_position_dtype(const char *function, const ik_view *view); /* u32, i32 or i64 */
ik_status ik_check_shape(const char *function, const ik_view *view, int32_t ndim,
                         const int64_t *expected);
/* `ndim` is 3 or 4. */
ik_status ik_check_image_rank(const char *function, const ik_view *view, int32_t ndim);
ik_status ik_check_flags(const char *function, uint32_t flags, uint32_t known);
ik_status ik_check_pointer(const char *function, const void *pointer, const char *name);

/* Checks *axis against a rank, and turns a negative one into its index. */
ik_status ik_check_axis(const char *function, int32_t *axis, int32_t ndim);

/* The same for a list, in which none may repeat. `checked` has room for IK_MAX_NDIM. */
ik_status ik_check_axes(const char *function, int32_t *checked, int32_t naxes, const int32_t *axes,
                        int32_t ndim);

#endif
