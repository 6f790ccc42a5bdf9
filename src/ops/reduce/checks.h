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
                   "out is %s, which is neither x's dtype, %s, nor wider",
                   ik_dtype_name(out->dtype), ik_dtype_name(x->dtype));
}

#endif
