#include "ops/reduce/checks.h"

ik_status ik_find_reduced_axes(const char *function, ik_axis_set *set, int32_t ndim, int32_t naxes,
                               const int32_t *axes, uint32_t flags) {
    if (naxes < 0)
        return IK_FAIL(function, IK_INVALID_ARGUMENT, "naxes is %d", naxes);
    if (naxes > 0 && flags & IK_REDUCE_ALL_AXES)
        return IK_FAIL(function, IK_INVALID_ARGUMENT,
                       "naxes is %d, but must be 0 with IK_REDUCE_ALL_AXES", naxes);
    int32_t checked[IK_MAX_NDIM];
    IK_TRY(ik_check_axes(function, checked, naxes, axes, ndim));
    *set = flags & IK_REDUCE_ALL_AXES ? ik_all_axes(ndim) : 0;
    for (int32_t i = 0; i < naxes; i++)
        *set |= ik_axis_bit(checked[i]);
    return IK_OK;
}

void ik_reduced_shape(ik_shape *shape, const ik_view *x, ik_axis_set axes, uint32_t flags) {
    shape->ndim = 0;
    for (int32_t axis = 0; axis < x->ndim; axis++) {
        if (!(axes & ik_axis_bit(axis)))
            shape->extents[shape->ndim++] = x->shape[axis];
        else if (flags & IK_REDUCE_KEEP_DIMS)
            shape->extents[shape->ndim++] = 1;
    }
}

/* The axes before the first dropped one are where they belong. */
void ik_restore_axes(ik_view *out, int32_t ndim, ik_axis_set axes) {
    for (int32_t axis = ndim - 1, from = out->ndim; axis >= from; axis--) {
        const bool dropped = axes & ik_axis_bit(axis);
        from -= !dropped;
        out->shape[axis] = dropped ? 1 : out->shape[from];
        out->steps[axis] = dropped ? 0 : out->steps[from];
    }
    out->ndim = ndim;
}
