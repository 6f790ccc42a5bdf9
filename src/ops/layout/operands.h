/* The first and last steps of most layout ops. */
#ifndef IK_OPS_LAYOUT_OPERANDS_H
#define IK_OPS_LAYOUT_OPERANDS_H

#include "core/overlap.h"
#include "drivers/copy.h"
#include <string.h>

/* Validates `out` and an input of its dtype. */
static inline ik_status read_operands(const ik_call *call, ik_view *to, ik_view *from,
                                      const ik_tensor *out, const ik_tensor *input,
                                      const char *input_name) {
    IK_TRY(ik_view_output(call->name, to, out, "out"));
    IK_TRY(ik_view_input(call->name, from, input, input_name));
    return ik_check_same_dtype(call->name, to, from);
}

/* Copies between views of one shape, which may overlap. */
static inline ik_status assign(ik_call *call, const ik_view *to, ik_view *from) {
    if (ik_views_coincide(to, from))
        return IK_OK;
    IK_TRY(ik_isolate(call, from, to));
    ik_copy_view(call->ctx, to, from);
    return IK_OK;
}

static inline ik_status publish_shape(const char *function, ik_shape *out, const ik_view *view) {
    IK_TRY(ik_check_pointer(function, out, "out"));
    out->ndim = view->ndim;
    memcpy(out->extents, view->shape, view->ndim * sizeof(int64_t));
    return IK_OK;
}

#endif
