#include "drivers/copy.h"

#include "core/rearrange.h"

void ik_copy_view(const ik_context *ctx, const ik_view *to, const ik_view *from) {
    if (to->count > 0)
        ik_copy_part(ctx, to->data, to->steps, from, (ik_whole){to->count * ik_size_of(to->dtype)});
}

ik_status ik_assign(ik_call *call, const ik_view *to, ik_view *from) {
    if (ik_views_coincide(to, from))
        return IK_OK;
    IK_TRY(ik_isolate(call, from, to));
    ik_copy_view(call->ctx, to, from);
    return IK_OK;
}

void ik_fill_view(const ik_context *ctx, const ik_view *to, const void *element) {
    static const ik_c128 zero;
    ik_view constant;
    ik_view_dense(&constant, (void *)(element ? element : &zero), to->dtype, 0, NULL);
    (void)ik_view_broadcast("isokern", &constant, to);
    ik_copy_view(ctx, to, &constant);
}

/* Points `input` at a row-major copy in scratch memory. Broadcast axes stay broadcast. */
static ik_status snapshot(ik_call *call, ik_view *input) {
    ik_view distinct = *input, copy;
    ik_view_distinct(&distinct);
    ik_view_dense(&copy, NULL, input->dtype, distinct.ndim, distinct.shape);
    IK_TRY(ik_scratch(call, &copy.data, copy.count, ik_size_of(copy.dtype)));
    ik_copy_view(call->ctx, &copy, &distinct);

    input->data = copy.data;
    input->dense = copy.count == input->count;
    for (int32_t axis = 0; axis < input->ndim; axis++)
        input->steps[axis] = copy.steps[axis];
    return IK_OK;
}

ik_status ik_isolate(ik_call *call, ik_view *input, const ik_view *out) {
    return !call->query && ik_views_may_overlap(input, out) ? snapshot(call, input) : IK_OK;
}

ik_status ik_isolate_unless_in_place(ik_call *call, ik_view *input, const ik_view *out) {
    return ik_views_coincide(input, out) ? IK_OK : ik_isolate(call, input, out);
}
