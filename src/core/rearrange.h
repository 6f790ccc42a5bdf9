/* Rearranging a view in place. An op that copies and its form that returns a view share these. */
#ifndef IK_CORE_REARRANGE_H
#define IK_CORE_REARRANGE_H

#include "core/view.h"
#include <isokern/layout.h>

/* Keeps `extent` positions of an axis: first, first + step, and so on. */
void ik_view_narrow(ik_view *view, int32_t axis, int64_t first, int64_t extent, int64_t step);

/* Keeps one position of each axis along which the view repeats. */
void ik_view_distinct(ik_view *view);

ik_status ik_view_slice(const char *function, ik_view *view, int32_t nslices,
                        const ik_slice *slices);
ik_status ik_view_transpose(const char *function, ik_view *view, int32_t naxes,
                            const int32_t *axes);
ik_status ik_view_broadcast_in_dim(const char *function, ik_view *view, const ik_view *target,
                                   int32_t naxes, const int32_t *axes);

/* Checks two axes as ik_check_axis does, and that they differ. */
ik_status ik_check_axis_pair(const char *function, int32_t *a, int32_t *b, int32_t ndim);

/* The diagonal of two valid axes takes the place of `kept`. */
void ik_view_diagonal(ik_view *view, int32_t kept, int32_t dropped);
ik_status ik_view_extract_diagonal(const char *function, ik_view *view, int32_t a, int32_t b);

ik_status ik_check_reshape(const char *function, const ik_view *view, const ik_view *target,
                           ik_order order);

/* The axis that changes n-th fastest. */
static inline int32_t ik_axis_in_order(const ik_view *view, ik_order order, int32_t n) {
    return order == IK_ROW_MAJOR ? view->ndim - 1 - n : n;
}

/* Gives `view` the shape of `target`, if its steps allow. */
bool ik_view_reshape(ik_view *view, const ik_view *target, ik_order order);

#endif
