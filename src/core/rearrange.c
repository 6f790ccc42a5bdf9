#include "core/rearrange.h"

#include <inttypes.h>
#include <string.h>

/* Restores what ik_view promises, after its shape or steps have changed. */
static void settle(ik_view *view) {
    view->count = 1;
    view->dense = false;
    for (int32_t axis = 0; axis < view->ndim; axis++)
        view->count *= view->shape[axis];
    for (int32_t axis = 0; axis < view->ndim; axis++)
        if (view->count == 0 || view->shape[axis] == 1)
            view->steps[axis] = 0;
}

void ik_view_narrow(ik_view *view, int32_t axis, int64_t first, int64_t extent, int64_t step) {
    if (view->count > 0 && extent > 0)
        view->data += first * view->steps[axis];
    view->shape[axis] = extent;
    view->steps[axis] *= extent > 1 ? step : 0;
    settle(view);
}

static int64_t clip_bound(int64_t bound, int64_t extent, bool backwards) {
    return ik_min(ik_max(bound < 0 ? bound + extent : bound, -backwards), extent - backwards);
}

void ik_view_distinct(ik_view *view) {
    for (int32_t axis = 0; axis < view->ndim; axis++)
        if (view->steps[axis] == 0 && view->shape[axis] > 1)
            ik_view_narrow(view, axis, 0, 1, 1);
}

ik_status ik_view_slice(const char *function, ik_view *view, int32_t nslices,
                        const ik_slice *slices) {
    if (nslices < 0 || nslices > view->ndim)
        return IK_FAIL(function, IK_INVALID_AXIS, "there are %d slices, but %s has rank %d",
                       nslices, view->name, view->ndim);
    if (nslices > 0)
        IK_TRY(ik_check_pointer(function, slices, "slices"));
    for (int32_t axis = 0; axis < nslices; axis++) {
        const int64_t step = slices[axis].step;
        if (step == 0)
            return IK_FAIL(function, IK_INVALID_VALUE, "the slice of axis %d has step 0", axis);
        const int64_t first = clip_bound(slices[axis].start, view->shape[axis], step < 0);
        const int64_t span = clip_bound(slices[axis].stop, view->shape[axis], step < 0) - first;
        const bool empty = step < 0 ? span >= 0 : span <= 0;
        ik_view_narrow(view, axis, first, empty ? 0 : span / step + (span % step != 0), step);
    }
    return IK_OK;
}

/* Checks one axis of a tensor of rank `ndim` for each axis of `view`, all different. */
static ik_status check_axis_map(const char *function, int32_t *checked, const ik_view *view,
                                int32_t ndim, int32_t naxes, const int32_t *axes) {
    if (naxes != view->ndim)
        return IK_FAIL(function, IK_INVALID_AXIS, "there are %d axes, but %s has rank %d", naxes,
                       view->name, view->ndim);
    return ik_check_axes(function, checked, naxes, axes, ndim);
}

ik_status ik_view_transpose(const char *function, ik_view *view, int32_t naxes,
                            const int32_t *axes) {
    int32_t checked[IK_MAX_NDIM];
    IK_TRY(check_axis_map(function, checked, view, view->ndim, naxes, axes));
    const ik_view old = *view;
    for (int32_t i = 0; i < naxes; i++) {
        view->shape[i] = old.shape[checked[i]];
        view->steps[i] = old.steps[checked[i]];
    }
    settle(view);
    return IK_OK;
}

static void take_shape(ik_view *view, const ik_view *target, const int64_t *steps) {
    view->ndim = target->ndim;
    memcpy(view->shape, target->shape, target->ndim * sizeof(int64_t));
    memcpy(view->steps, steps, target->ndim * sizeof(int64_t));
    settle(view);
}

ik_status ik_view_broadcast_in_dim(const char *function, ik_view *view, const ik_view *target,
                                   int32_t naxes, const int32_t *axes) {
    int32_t checked[IK_MAX_NDIM];
    IK_TRY(check_axis_map(function, checked, view, target->ndim, naxes, axes));
    int64_t steps[IK_MAX_NDIM] = {0};
    for (int32_t i = 0; i < naxes; i++) {
        if (view->shape[i] != 1 && view->shape[i] != target->shape[checked[i]])
            return IK_FAIL(function, IK_INVALID_SHAPE,
                           "axis %d of %s, %s, does not broadcast to axis %d of %s, %s", i,
                           view->name, ik_shape_text(view).text, checked[i], target->name,
                           ik_shape_text(target).text);
        steps[checked[i]] = view->steps[i];
    }
    take_shape(view, target, steps);
    return IK_OK;
}

ik_status ik_check_axis_pair(const char *function, int32_t *a, int32_t *b, int32_t ndim) {
    IK_TRY(ik_check_axis(function, a, ndim));
    IK_TRY(ik_check_axis(function, b, ndim));
    if (*a == *b)
        return IK_FAIL(function, IK_INVALID_AXIS, "axis %d is repeated", *a);
    return IK_OK;
}

void ik_view_diagonal(ik_view *view, int32_t kept, int32_t dropped) {
    view->shape[kept] = ik_min(view->shape[kept], view->shape[dropped]);
    view->steps[kept] += view->steps[dropped];
    view->ndim--;
    for (int32_t axis = dropped; axis < view->ndim; axis++) {
        view->shape[axis] = view->shape[axis + 1];
        view->steps[axis] = view->steps[axis + 1];
    }
    settle(view);
}

ik_status ik_view_extract_diagonal(const char *function, ik_view *view, int32_t a, int32_t b) {
    IK_TRY(ik_check_axis_pair(function, &a, &b, view->ndim));
    ik_view_diagonal(view, a < b ? a : b, a < b ? b : a);
    return IK_OK;
}

ik_status ik_check_reshape(const char *function, const ik_view *view, const ik_view *target,
                           ik_order order) {
    if (order != IK_ROW_MAJOR && order != IK_COLUMN_MAJOR)
        return IK_FAIL(function, IK_INVALID_ARGUMENT, "unknown order %d", (int)order);
    if (view->count != target->count)
        return IK_FAIL(function, IK_INVALID_SHAPE,
                       "%s, %s, has %" PRId64 " elements, but %s, %s, has %" PRId64, view->name,
                       ik_shape_text(view).text, view->count, target->name,
                       ik_shape_text(target).text, target->count);
    return IK_OK;
}

/* Each new axis must be cut from one evenly spaced run of old axes. */
bool ik_view_reshape(ik_view *view, const ik_view *target, ik_order order) {
    int64_t steps[IK_MAX_NDIM] = {0};
    int64_t left = 1, step = 0; /* what remains of the present run */
    int32_t used = 0;
    for (int32_t n = 0; n < target->ndim && view->count > 0; n++) {
        const int32_t axis = ik_axis_in_order(target, order, n);
        while (left % target->shape[axis] != 0) {
            const int32_t old = ik_axis_in_order(view, order, used++);
            if (left == 1)
                step = view->steps[old];
            else if (view->shape[old] > 1 && view->steps[old] != left * step)
                return false;
            left *= view->shape[old];
        }
        steps[axis] = step;
        step *= target->shape[axis];
        left /= target->shape[axis];
    }
    take_shape(view, target, steps);
    return true;
}
