#include "core/view.h"

#include "core/overlap.h"
#include <inttypes.h>
#include <string.h>

IK_INLINE ik_status read_shape(const char *function, ik_view *view, const ik_tensor *tensor,
                               const char *name) {
    IK_TRY(ik_view_dtype(function, view, tensor, name));
    const int32_t ndim = tensor->ndim;
    if (ndim < 0 || ndim > IK_MAX_NDIM)
        return IK_FAIL(function, IK_INVALID_SHAPE, "%s has rank %d; the limits are 0 and %d", name,
                       ndim, IK_MAX_NDIM);
    if (ndim > 0 && !tensor->shape)
        return IK_FAIL(function, IK_INVALID_ARGUMENT, "%s has rank %d but its shape is NULL", name,
                       ndim);

    /* Zero extents are left out of the size, so that no product of extents can overflow later. */
    int64_t bytes = ik_size_of(tensor->dtype), count = 1;
    for (int32_t axis = ndim - 1; axis >= 0; axis--) {
        const int64_t extent = tensor->shape[axis];
        view->shape[axis] = extent;
        view->steps[axis] = extent > 1 ? bytes : 0;
        if (extent < 0)
            return IK_FAIL(function, IK_INVALID_SHAPE, "%s has a negative extent: %s", name,
                           ik_list_text(ndim, tensor->shape).text);
        if (extent > 0 && __builtin_mul_overflow(bytes, extent, &bytes))
            return IK_FAIL(function, IK_INVALID_SHAPE, "the size of %s overflows 63 bits: %s", name,
                           ik_list_text(ndim, tensor->shape).text);
        count *= extent;
    }
    view->data = tensor->data;
    view->ndim = ndim;
    view->count = count;
    view->dense = true;
    for (int32_t axis = 0; count == 0 && axis < ndim; axis++)
        view->steps[axis] = 0;
    return IK_OK;
}

static ik_status read_strides(const char *function, ik_view *view, const int64_t *strides) {
    int64_t span = ik_size_of(view->dtype);
    for (int32_t axis = 0; axis < view->ndim; axis++) {
        if (view->shape[axis] == 1)
            continue;
        int64_t step, reach;
        if (__builtin_mul_overflow(strides[axis], ik_size_of(view->dtype), &step) ||
            __builtin_mul_overflow(step, step < 0 ? -view->shape[axis] : view->shape[axis],
                                   &reach) ||
            __builtin_add_overflow(span, reach, &span))
            return IK_FAIL(function, IK_INVALID_SHAPE,
                           "the span of %s overflows 63 bits: shape %s, strides %s", view->name,
                           ik_shape_text(view).text, ik_list_text(view->ndim, strides).text);
        view->dense &= step == view->steps[axis];
        view->steps[axis] = step;
    }
    return IK_OK;
}

ik_status ik_view_shape(const char *function, ik_view *view, const ik_tensor *tensor,
                        const char *name) {
    return read_shape(function, view, tensor, name);
}

ik_status ik_view_input(const char *function, ik_view *view, const ik_tensor *tensor,
                        const char *name) {
    IK_TRY(read_shape(function, view, tensor, name));
    if (view->count == 0) {
        static const ik_c128 nothing; /* drivers add offsets of 0, which C forbids on NULL */
        view->data = view->data ? view->data : (char *)&nothing;
        return IK_OK;
    }
    if (!view->data)
        return IK_FAIL(function, IK_INVALID_ARGUMENT, "%s is %s but its data is NULL", name,
                       ik_shape_text(view).text);
    const int32_t alignment = ik_dtypes[view->dtype].alignment;
    if ((uintptr_t)view->data & (alignment - 1))
        return IK_FAIL(function, IK_INVALID_ARGUMENT,
                       "the data of %s, at %p, is not aligned to the %d bytes that %s needs", name,
                       tensor->data, alignment, ik_dtype_name(view->dtype));
    return tensor->strides ? read_strides(function, view, tensor->strides) : IK_OK;
}

ik_status ik_view_output(const char *function, ik_view *view, const ik_tensor *tensor,
                         const char *name) {
    IK_TRY(ik_view_input(function, view, tensor, name));
    const ik_self_overlap overlap = view->dense ? IK_DISJOINT : ik_find_self_overlap(view);
    if (overlap == IK_DISJOINT)
        return IK_OK;
    return IK_FAIL(function, overlap == IK_OVERLAPPING ? IK_INVALID_ARGUMENT : IK_UNSUPPORTED,
                   "%s %s itself: shape %s, strides %s", name,
                   overlap == IK_OVERLAPPING ? "overlaps" : "is too interleaved to check against",
                   ik_shape_text(view).text, ik_list_text(view->ndim, tensor->strides).text);
}

ik_status ik_view_pair(const char *function, ik_view *to, ik_view *from, const ik_tensor *out,
                       const ik_tensor *input, const char *input_name) {
    IK_TRY(ik_view_output(function, to, out, "out"));
    IK_TRY(ik_view_input(function, from, input, input_name));
    return ik_check_same_dtype(function, to, from);
}

ik_status ik_write_shape(const char *function, ik_shape *out, const ik_view *view) {
    IK_TRY(ik_check_pointer(function, out, "out"));
    out->ndim = view->ndim;
    memcpy(out->extents, view->shape, view->ndim * sizeof(int64_t));
    return IK_OK;
}

void ik_view_dense(ik_view *view, void *data, ik_dtype dtype, int32_t ndim, const int64_t *shape) {
    (void)ik_view_shape("isokern", view, &(ik_tensor){data, dtype, ndim, shape, NULL}, "scratch");
}

ik_status ik_check_broadcasts(const char *function, const ik_view *view, const ik_view *target) {
    const int32_t added = target->ndim - view->ndim;
    bool fits = added >= 0;
    for (int32_t axis = 0; fits && axis < view->ndim; axis++)
        fits = view->shape[axis] == target->shape[added + axis] || view->shape[axis] == 1;
    if (!fits)
        return IK_FAIL(function, IK_INVALID_SHAPE, "%s is %s, which does not broadcast to %s, %s",
                       view->name, ik_shape_text(view).text, target->name,
                       ik_shape_text(target).text);
    return IK_OK;
}

ik_status ik_view_broadcast(const char *function, ik_view *view, const ik_view *target) {
    const int32_t added = target->ndim - view->ndim;
    bool same = added == 0;
    for (int32_t axis = 0; same && axis < view->ndim; axis++)
        same = view->shape[axis] == target->shape[axis];
    if (same)
        return IK_OK;
    IK_TRY(ik_check_broadcasts(function, view, target));
    for (int32_t axis = target->ndim - 1; axis >= 0; axis--) {
        view->shape[axis] = target->shape[axis];
        view->steps[axis] = axis >= added && target->count > 0 ? view->steps[axis - added] : 0;
    }
    view->dense &= view->count == target->count;
    view->ndim = target->ndim;
    view->count = target->count;
    return IK_OK;
}

bool ik_shape_broadcast(ik_shape *shape, int32_t ndim, const int64_t *extents) {
    const int32_t widest = (int32_t)ik_max(shape->ndim, ndim);
    for (int32_t back = 1; back <= widest; back++) {
        const int64_t a = back <= shape->ndim ? shape->extents[shape->ndim - back] : 1;
        const int64_t b = back <= ndim ? extents[ndim - back] : 1;
        if (a != b && a != 1 && b != 1)
            return false;
        shape->extents[widest - back] = a == 1 ? b : a;
    }
    shape->ndim = widest;
    return true;
}

ik_status ik_check_dtype(const char *function, const ik_view *view, ik_dtype expected) {
    if (view->dtype != expected)
        return IK_FAIL(function, IK_INVALID_DTYPE, "%s is %s but must be %s", view->name,
                       ik_dtype_name(view->dtype), ik_dtype_name(expected));
    return IK_OK;
}

ik_status ik_check_fits_in(const char *function, const ik_view *view, ik_dtype widest) {
    if (ik_dtype_in(view->dtype, ik_kind_of(widest)) &&
        ik_size_of(view->dtype) <= ik_size_of(widest))
        return IK_OK;
    return IK_FAIL(function, IK_INVALID_DTYPE, "%s is %s but must be %s of at most %d bits",
                   view->name, ik_dtype_name(view->dtype),
                   ik_dtype_in(widest, IK_FLOATS) ? "a float" : "an integer",
                   8 * (int)ik_size_of(widest));
}

ik_status ik_check_position_dtype(const char *function, const ik_view *view) {
    if (view->dtype != IK_U32 && view->dtype != IK_I32 && view->dtype != IK_I64)
        return IK_FAIL(function, IK_INVALID_DTYPE, "%s is %s but must be u32, i32 or i64",
                       view->name, ik_dtype_name(view->dtype));
    return IK_OK;
}

ik_status ik_check_shape(const char *function, const ik_view *view, int32_t ndim,
                         const int64_t *expected) {
    bool same = view->ndim == ndim;
    for (int32_t axis = 0; same && axis < ndim; axis++)
        same = view->shape[axis] == expected[axis];
    if (!same)
        return IK_FAIL(function, IK_INVALID_SHAPE, "%s is %s but must be %s", view->name,
                       ik_shape_text(view).text, ik_list_text(ndim, expected).text);
    return IK_OK;
}

ik_status ik_check_image_rank(const char *function, const ik_view *view, int32_t ndim) {
    if (view->ndim != ndim)
        return IK_FAIL(function, IK_INVALID_SHAPE, "%s is %s but must be %s", view->name,
                       ik_shape_text(view).text, ndim == 3 ? "[N, C, W]" : "[N, C, H, W]");
    return IK_OK;
}

ik_status ik_check_flags(const char *function, uint32_t flags, uint32_t known) {
    if (flags & ~known)
        return IK_FAIL(function, IK_INVALID_ARGUMENT, "unknown flags 0x%" PRIx32, flags & ~known);
    return IK_OK;
}

ik_status ik_check_pointer(const char *function, const void *pointer, const char *name) {
    return pointer ? IK_OK : IK_FAIL(function, IK_INVALID_ARGUMENT, "%s is NULL", name);
}

ik_status ik_check_axis(const char *function, int32_t *axis, int32_t ndim) {
    if (*axis < -ndim || *axis >= ndim)
        return IK_FAIL(function, IK_INVALID_AXIS, "axis %d is out of range for rank %d", *axis,
                       ndim);
    if (*axis < 0)
        *axis += ndim;
    return IK_OK;
}

ik_status ik_check_axes(const char *function, int32_t *checked, int32_t naxes, const int32_t *axes,
                        int32_t ndim) {
    if (naxes > 0)
        IK_TRY(ik_check_pointer(function, axes, "axes"));
    ik_axis_set seen = 0;
    for (int32_t i = 0; i < naxes; i++) {
        int32_t axis = axes[i];
        IK_TRY(ik_check_axis(function, &axis, ndim));
        if (seen & ik_axis_bit(axis))
            return IK_FAIL(function, IK_INVALID_AXIS, "axis %d is repeated: axes[%d] is %d", axis,
                           i, axes[i]);
        seen |= ik_axis_bit(axis);
        checked[i] = axis;
    }
    return IK_OK;
}
