#include "ops/copy.h"

#include "core/kernels.h"
#include "core/loop.h"
#include "core/overlap.h"

void ik_copy_view(const ik_context *ctx, const ik_view *to, const ik_view *from) {
    if (to->count == 0)
        return;
    ik_loop loop;
    ik_loop_over(&loop, (ik_view[]){*to, *from}, 2, ik_all_axes(to->ndim));
    ik_loop_follow(&loop, 0);
    const ik_loop_axis columns = ik_loop_take(&loop, 0), rows = ik_loop_take(&loop, 0);
    ik_block_kernel *copy = IK_KERNEL(ctx, layout.copy_block[ik_size_slot(ik_size_of(to->dtype))]);
    ik_cursor at;
    ik_cursor_seek(&at, &loop, 0);
    for (int64_t i = 0; i < loop.count; i++, ik_cursor_next(&at, &loop))
        copy(&(ik_block){rows.extent, columns.extent, to->data + at.offsets[0], rows.steps[0],
                         columns.steps[0], from->data + at.offsets[1], rows.steps[1],
                         columns.steps[1]});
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
