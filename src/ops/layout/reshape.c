/* A reshape is one strided copy whenever either side can be viewed in the other's shape. Otherwise
 * the elements pass, in order, through a buffer. */
#include "core/rearrange.h"
#include "dispatch/entry.h"
#include "drivers/copy.h"
#include "drivers/parallel.h"
#include "drivers/sequence.h"

enum { BUFFER_BYTES = IK_L1_BYTES };

typedef struct reshape_job {
    ik_sequence to, from;
} reshape_job;

static void describe_sequence(ik_sequence *sequence, const ik_context *ctx, const ik_view *view,
                              ik_order order) {
    ik_view ordered = *view;
    for (int32_t n = 0; n < view->ndim; n++) {
        const int32_t axis = ik_axis_in_order(view, order, n);
        ordered.shape[view->ndim - 1 - n] = view->shape[axis];
        ordered.steps[view->ndim - 1 - n] = view->steps[axis];
    }
    ordered.dense &= order == IK_ROW_MAJOR;
    ik_sequence_of(sequence, ctx, &ordered, IK_IN_ROW_MAJOR_ORDER);
}

static void reshape_range(void *data, ik_share share) {
    const reshape_job *job = data;
    _Alignas(IK_CACHE_LINE) char buffer[BUFFER_BYTES];
    while (share.begin < share.end) {
        const int64_t next =
            ik_min(share.begin + BUFFER_BYTES / ik_size_of(job->to.dtype), share.end);
        ik_sequence_read(&job->from, share.begin, next - share.begin, buffer);
        ik_sequence_write(&job->to, share.begin, next - share.begin, buffer);
        share.begin = next;
    }
}

static ik_status reshape(ik_call *call, const ik_tensor *out, const ik_tensor *x, ik_order order) {
    ik_view to, from;
    IK_TRY(ik_view_pair(call->name, &to, &from, out, x, "x"));
    IK_TRY(ik_check_reshape(call->name, &from, &to, order));
    if (ik_view_reshape(&to, &from, order) || ik_view_reshape(&from, &to, order))
        return ik_assign(call, &to, &from);

    IK_TRY(ik_isolate(call, &from, &to));
    reshape_job job;
    describe_sequence(&job.to, call->ctx, &to, order);
    describe_sequence(&job.from, call->ctx, &from, order);
    const double total_ns = 2 * IK_COPY_NS_PER_BYTE * (double)(to.count * ik_size_of(to.dtype));
    ik_share_work(call->ctx, total_ns, to.count, reshape_range, &job);
    return IK_OK;
}

ik_status ik_reshape(const ik_context *ctx, const ik_tensor *out, const ik_tensor *x,
                     ik_order order) {
    ik_call call;
    IK_TRY(ik_call_begin(&call, ctx, __func__));
    return ik_call_end(&call, reshape(&call, out, x, order));
}
