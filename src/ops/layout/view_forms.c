/* The public functions that return views. */
#include "core/rearrange.h"

static ik_status publish(const char *function, ik_strided_view *out, const ik_view *view) {
    IK_TRY(ik_check_pointer(function, out, "out"));
    *out = (ik_strided_view){view->data, view->dtype, view->ndim};
    for (int32_t axis = 0; axis < view->ndim; axis++) {
        out->shape[axis] = view->shape[axis];
        out->strides[axis] = view->steps[axis] / ik_size_of(view->dtype);
    }
    return IK_OK;
}

/* Validates x, and the shape that it is to take. */
static ik_status read_views(const char *function, ik_view *view, ik_view *target,
                            const ik_tensor *x, int32_t ndim, const int64_t *shape) {
    IK_TRY(ik_view_input(function, view, x, "x"));
    return ik_view_shape(function, target, &(ik_tensor){NULL, x->dtype, ndim, shape, NULL},
                         "the result");
}

void ik_view_tensor(ik_tensor *out, const ik_strided_view *view) { *out = *IK_VIEW(*view); }

ik_status ik_broadcast_view(ik_strided_view *out, const ik_tensor *x, int32_t ndim,
                            const int64_t *shape) {
    ik_view view, target;
    IK_TRY(read_views(__func__, &view, &target, x, ndim, shape));
    IK_TRY(ik_view_broadcast(__func__, &view, &target));
    return publish(__func__, out, &view);
}

ik_status ik_slice_view(ik_strided_view *out, const ik_tensor *x, int32_t nslices,
                        const ik_slice *slices) {
    ik_view view;
    IK_TRY(ik_view_input(__func__, &view, x, "x"));
    IK_TRY(ik_view_slice(__func__, &view, nslices, slices));
    return publish(__func__, out, &view);
}

ik_status ik_transpose_view(ik_strided_view *out, const ik_tensor *x, int32_t naxes,
                            const int32_t *axes) {
    ik_view view;
    IK_TRY(ik_view_input(__func__, &view, x, "x"));
    IK_TRY(ik_view_transpose(__func__, &view, naxes, axes));
    return publish(__func__, out, &view);
}

ik_status ik_reshape_view(ik_strided_view *out, const ik_tensor *x, int32_t ndim,
                          const int64_t *shape, ik_order order) {
    ik_view view, target;
    IK_TRY(read_views(__func__, &view, &target, x, ndim, shape));
    IK_TRY(ik_check_reshape(__func__, &view, &target, order));
    if (!ik_view_reshape(&view, &target, order))
        return IK_FAIL(__func__, IK_UNSUPPORTED,
                       "the strides of x, %s, allow no %s-major view as %s; ik_reshape can copy it",
                       ik_shape_text(&view).text, order == IK_ROW_MAJOR ? "row" : "column",
                       ik_shape_text(&target).text);
    return publish(__func__, out, &view);
}

ik_status ik_broadcast_in_dim_view(ik_strided_view *out, const ik_tensor *x, int32_t ndim,
                                   const int64_t *shape, int32_t naxes, const int32_t *axes) {
    ik_view view, target;
    IK_TRY(read_views(__func__, &view, &target, x, ndim, shape));
    IK_TRY(ik_view_broadcast_in_dim(__func__, &view, &target, naxes, axes));
    return publish(__func__, out, &view);
}

ik_status ik_extract_diagonal_view(ik_strided_view *out, const ik_tensor *x, int32_t axis_a,
                                   int32_t axis_b) {
    ik_view view;
    IK_TRY(ik_view_input(__func__, &view, x, "x"));
    IK_TRY(ik_view_extract_diagonal(__func__, &view, axis_a, axis_b));
    return publish(__func__, out, &view);
}
