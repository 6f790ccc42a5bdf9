/* Rotary embedding. The kernel takes a group of rows where they lie; only an operand whose rows are
 * not dense is staged. */
#include "core/catalogue.h"
#include "dispatch/entry.h"
#include "drivers/copy.h"
#include "drivers/groups.h"
#include "drivers/parallel.h"
#include "drivers/transfer.h"
#include <inttypes.h>
#include <isokern/rotary.h>

enum { COS = IK_X + 1, SIN, OPERANDS };

typedef struct rotary_job {
    const ik_context *ctx;
    ik_rotate_kernel *rotate;
    bool interleaved;
    int64_t pairs, rest; /* `rest` counts the elements of a row that are only copied */
    ik_groups rows;
    ik_strided own[OPERANDS]; /* the first group's rows */
    bool staged[OPERANDS];
    int64_t tiles[OPERANDS]; /* where in the workspace */
} rotary_job;

static int64_t columns_of(const rotary_job *job, int32_t operand) {
    return operand < COS ? 2 * job->pairs : job->pairs;
}

static void rotate_groups(void *data, ik_share share) {
    const rotary_job *job = data;
    const int64_t rotated = 2 * job->pairs;
    ik_cursor at;
    ik_cursor_seek(&at, &job->rows.loop, share.begin);
    for (int64_t i = share.begin; i < share.end; i++, ik_cursor_next(&at, &job->rows.loop)) {
        const int64_t rows = ik_group_width(&job->rows, &at);
        ik_strided own[OPERANDS], seen[OPERANDS];
        for (int32_t k = 0; k < OPERANDS; k++) {
            seen[k] = own[k] = ik_moved(job->own[k], at.offsets[k]);
            if (job->staged[k])
                seen[k] =
                    ik_dense(share.space + job->tiles[k], own[k].dtype, rows, columns_of(job, k));
            if (job->staged[k] && k != IK_OUT)
                ik_transfer(job->ctx, rows, columns_of(job, k), seen[k], own[k]);
        }
        job->rotate(&(ik_rotation){seen[IK_OUT], seen[IK_X], seen[COS], seen[SIN], .rows = rows,
                                   .pairs = job->pairs, .interleaved = job->interleaved});
        if (job->staged[IK_OUT])
            ik_transfer(job->ctx, rows, rotated, own[IK_OUT], seen[IK_OUT]);
        if (job->rest > 0)
            ik_transfer(job->ctx, rows, job->rest, ik_at(own[IK_OUT], 0, rotated),
                        ik_at(own[IK_X], 0, rotated));
    }
}

static ik_status run(ik_call *call, const ik_view views[OPERANDS], bool interleaved) {
    const ik_view *x = &views[IK_X];
    const int32_t last = x->ndim - 1;
    const int64_t length = x->shape[last], size = ik_size_of(x->dtype);
    rotary_job job;
    job.ctx = call->ctx;
    job.rotate = IK_KERNEL(call->ctx, rotary.rotate[x->dtype]);
    job.interleaved = interleaved;
    job.pairs = views[COS].shape[last];
    job.rest = x->data == views[IK_OUT].data ? 0 : length - 2 * job.pairs;
    ik_loop_over(&job.rows.loop, views, OPERANDS, ik_all_axes(last));
    ik_groups_choose(&job.rows, length);
    const double element_ns =
        ik_rotary_family.ops[IK_OP_ROTARY].cost + IK_COPY_NS_PER_BYTE * (double)size;
    ik_workspace space = {
        .tasks = ik_task_count(call->ctx, job.rows.loop.count, element_ns * (double)x->count)};
    ik_groups_cut(&job.rows, 1, ik_max(IK_TILE_BYTES / size / length, 1), space.tasks);
    for (int32_t k = 0; k < OPERANDS; k++) {
        const int64_t columns = columns_of(&job, k);
        job.own[k] =
            ik_matrix(views[k].data, views[k].dtype, job.rows.axis.steps[k], views[k].steps[last]);
        job.staged[k] = columns > 1 && !ik_has_dense_rows(job.own[k]);
        job.tiles[k] = ik_reserve(
            &space, job.staged[k] ? job.rows.width * columns * ik_size_of(views[k].dtype) : 0);
    }
    IK_TRY(ik_allocate_workspace(call, &space));
    ik_parallel_in(call->ctx, &space, job.rows.loop.count, rotate_groups, &job);
    return IK_OK;
}

/* Leaves the tables with x's leading axes. */
static ik_status check_tables(const char *function, ik_view views[OPERANDS]) {
    const ik_view *x = &views[IK_X], *cos = &views[COS], *sin = &views[SIN];
    IK_TRY(ik_check_same_dtype(function, cos, sin));
    if (cos->dtype != IK_F32 || !ik_dtype_in(x->dtype, IK_NARROW_FLOATS))
        IK_TRY(ik_check_same_dtype(function, x, cos));
    for (int32_t k = IK_X; k < OPERANDS; k++)
        if (views[k].ndim == 0)
            return IK_FAIL(function, IK_INVALID_SHAPE, "%s has rank 0, but needs an axis",
                           views[k].name);
    const int64_t length = x->shape[x->ndim - 1], pairs = cos->shape[cos->ndim - 1];
    if (sin->shape[sin->ndim - 1] != pairs)
        return IK_FAIL(function, IK_INVALID_SHAPE, "last extents differ: cos is %s, sin is %s",
                       ik_shape_text(cos).text, ik_shape_text(sin).text);
    if (pairs > length / 2)
        return IK_FAIL(function, IK_INVALID_SHAPE,
                       "cos is %s, with an entry for each of %" PRId64
                       " pairs, but the rows of x have %" PRId64 " elements",
                       ik_shape_text(cos).text, pairs, length);
    ik_view target = *x;
    target.name = "the pairs of x";
    target.shape[x->ndim - 1] = pairs;
    target.count = length ? x->count / length * pairs : 0;
    IK_TRY(ik_view_broadcast(function, &views[COS], &target));
    return ik_view_broadcast(function, &views[SIN], &target);
}

static ik_status rotary(ik_call *call, const ik_tensor *out, const ik_tensor *x,
                        const ik_tensor *cos, const ik_tensor *sin, uint32_t flags) {
    ik_view views[OPERANDS];
    IK_TRY(ik_view_pair(call->name, &views[IK_OUT], &views[IK_X], out, x, "x"));
    IK_TRY(ik_view_input(call->name, &views[COS], cos, "cos"));
    IK_TRY(ik_view_input(call->name, &views[SIN], sin, "sin"));
    IK_TRY(ik_check_shape(call->name, &views[IK_OUT], x->ndim, x->shape));
    IK_TRY(check_tables(call->name, views));
    IK_TRY(ik_check_flags(call->name, flags, IK_ROTARY_INTERLEAVED));
    IK_TRY(ik_check_supported(call->name, &ik_rotary_family.ops[IK_OP_ROTARY], x->dtype));
    if (views[COS].count == 0)
        return ik_assign(call, &views[IK_OUT], &views[IK_X]);
    IK_TRY(ik_isolate_unless_in_place(call, &views[IK_X], &views[IK_OUT]));
    IK_TRY(ik_isolate(call, &views[COS], &views[IK_OUT]));
    IK_TRY(ik_isolate(call, &views[SIN], &views[IK_OUT]));
    return run(call, views, flags & IK_ROTARY_INTERLEAVED);
}

ik_status ik_rotary(const ik_context *ctx, const ik_tensor *out, const ik_tensor *x,
                    const ik_tensor *cos, const ik_tensor *sin, uint32_t flags) {
    ik_call call;
    IK_TRY(ik_call_begin(&call, ctx, __func__));
    return ik_call_end(&call, rotary(&call, out, x, cos, sin, flags));
}
