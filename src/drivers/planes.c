#include "drivers/planes.h"

#include "drivers/transfer.h"
#include <math.h>
#include <string.h>

ik_status ik_make_planes(ik_call *call, ik_planes *planes, int32_t count, ik_dtype dtype,
                         const ik_view *x, ik_axis_set varying) {
    int64_t shape[IK_MAX_NDIM];
    for (int32_t axis = 0; axis < x->ndim; axis++)
        shape[axis] = varying & ik_axis_bit(axis) ? x->shape[axis] : 1;
    int64_t elements = 1;
    for (int32_t axis = 0; axis < x->ndim; axis++)
        elements *= shape[axis];
    const int64_t size = ik_size_of(dtype);
    char *data = (char *)planes->local;
    if (elements > (int64_t)sizeof planes->local / (count * size))
        IK_TRY(ik_scratch(call, &data, elements, count * size));
    ik_view_dense(&planes->first, data, dtype, x->ndim, shape);
    planes->step = elements * size;
    memset(data, 0, count * planes->step);
    return IK_OK;
}

static void view_plane(ik_view *view, const ik_planes *planes, int32_t plane) {
    const ik_view *first = &planes->first;
    ik_view_dense(view, first->data + plane * planes->step, first->dtype, first->ndim,
                  first->shape);
}

void ik_read_plane(const ik_context *ctx, const ik_planes *to, int32_t plane, const ik_view *from) {
    ik_view view;
    view_plane(&view, to, plane);
    ik_transfer_view(ctx, &view, from);
}

void ik_write_plane(const ik_context *ctx, const ik_view *to, const ik_planes *from,
                    int32_t plane) {
    double *values = ik_plane_values(from, plane);
    for (int64_t i = 0; i < from->first.count; i++)
        values[i] = isnan(values[i]) ? NAN : values[i];
    ik_view view;
    view_plane(&view, from, plane);
    ik_transfer_view(ctx, to, &view);
}

void ik_copy_plane(const ik_context *ctx, const ik_planes *to, int32_t to_plane,
                   const ik_planes *from, int32_t from_plane) {
    ik_view view;
    view_plane(&view, from, from_plane);
    ik_read_plane(ctx, to, to_plane, &view);
}

void ik_fill_plane(const ik_planes *to, int32_t plane, double value) {
    char *data = to->first.data + plane * to->step;
    const int64_t count = to->first.count;
    if (to->first.dtype == IK_F64)
        for (int64_t i = 0; i < count; i++)
            ((double *)data)[i] = value;
    else
        for (int64_t i = 0; i < count; i++)
            ((float *)data)[i] = (float)value;
}
