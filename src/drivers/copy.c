#include "drivers/copy.h"

#include "core/overlap.h"
#include "drivers/strided_copy.h"

void ik_copy_view(const ik_context *ctx, const ik_view *to, const ik_view *from) {
    if (to->count == 0)
        return;
    ik_loop loop;
    ik_loop_init(&loop);
    for (int32_t i = to->ndim - 1; i >= 0; i--)
        ik_loop_push(&loop, &(ik_loop_axis){to->shape[i], {to->steps[i], from->steps[i]}});
    ik_strided_copy(ctx, &loop, ik_size_of(to->dtype), to->data, from->data);
}

void ik_zero_view(const ik_context *ctx, const ik_view *to) {
    static const ik_c128 zero;
    ik_copy_view(ctx, to, &(ik_view){.data = (char *)&zero});
}

ik_status ik_snapshot(ik_call *call, ik_view *input) {
    ik_view distinct = *input, copy;
    for (int32_t axis = 0; axis < input->ndim; axis++)
        if (input->steps[axis] == 0)
            distinct.shape[axis] = ik_min(input->shape[axis], 1);
    ik_view_dense(&copy, NULL, input->dtype, distinct.ndim, distinct.shape);
    IK_TRY(ik_scratch(call, &copy.data, copy.count, ik_size_of(copy.dtype)));
    distinct.count = copy.count;
    ik_copy_view(call->ctx, &copy, &distinct);

    input->data = copy.data;
    input->dense = copy.count == input->count;
    for (int32_t axis = 0; axis < input->ndim; axis++)
        input->steps[axis] = copy.steps[axis];
    return IK_OK;
}

ik_status ik_isolate(ik_call *call, ik_view *input, const ik_view *out) {
    return ik_views_may_overlap(input, out) ? ik_snapshot(call, input) : IK_OK;
}

ik_status ik_isolate_unless_in_place(ik_call *call, ik_view *input, const ik_view *out) {
    return ik_views_coincide(input, out) ? IK_OK : ik_isolate(call, input, out);
}
