/* What the entry points of reductions and scans share. */
#ifndef IK_OPS_REDUCE_CHECKS_H
#define IK_OPS_REDUCE_CHECKS_H

#include "core/view.h"
#include <isokern/cast.h>
#include <isokern/reduce.h>

static inline ik_status ik_check_widens(const char *function, const ik_view *x,
                                        const ik_view *out) {
    if (x->dtype == out->dtype || ik_can_convert(x->dtype, out->dtype))
        return IK_OK;
    return IK_FAIL(function, IK_INVALID_DTYPE,
                   "%s is %s, which is neither x's dtype, %s, nor wider", out->name,
                   ik_dtype_name(out->dtype), ik_dtype_name(x->dtype));
}

ik_status ik_find_reduced_axes(const char *function, ik_axis_set *set, int32_t ndim, int32_t naxes,
                               const int32_t *axes, uint32_t flags);

void ik_reduced_shape(ik_shape *shape, const ik_view *x, ik_axis_set axes, uint32_t flags);

/* Puts the dropped axes back into out, with extent 1. */
void ik_restore_axes(ik_view *out, int32_t ndim, ik_axis_set axes);

#endif
