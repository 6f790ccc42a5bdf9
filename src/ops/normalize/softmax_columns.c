#include "ops/normalize/softmax_columns.h"

#include "drivers/groups.h"
#include "drivers/parallel.h"
#include "drivers/transfer.h"

enum { GRAD = IK_X + 1, OPERANDS };

enum {
    SHORT_ROW = 32,      /* elements; a dense row with fewer is cheaper to transpose */
    SHORT_GRAD_ROW = 16, /* a gradient has less arithmetic, and one more operand to transpose */
    LONGEST_ROW = 1024,  /* elements; beyond it a strip leaves L2 between its passes */
    LEAST_COLUMNS = 8,   /* fewer would leave most of a vector empty */
    LINE_COLUMNS = 16,   /* of f32 in a cache line, which a tile or a task should have to itself */
};

typedef struct columns_job {
    const ik_context *ctx;
    ik_rows_kernel *kernel;
    ik_dtype dtype;
    int64_t n;
    ik_groups columns;
    ik_strided own[OPERANDS];
    bool staged[OPERANDS];
    int64_t tile_at[OPERANDS];
} columns_job;

static void run_group(const columns_job *job, const ik_cursor *at, char *space) {
    const int64_t n = job->n, width = ik_group_width(&job->columns, at);
    ik_strided own[OPERANDS], seen[OPERANDS];
    for (int32_t k = 0; k < OPERANDS; k++) {
        own[k] = ik_moved(job->own[k], at->offsets[k]);
        seen[k] = job->staged[k] ? ik_dense(space + job->tile_at[k], job->dtype, n, width) : own[k];
        if (job->staged[k] && k != IK_OUT)
            ik_transfer(job->ctx, n, width, seen[k], own[k]);
    }
    job->kernel(&(ik_rows){.out = seen[IK_OUT].data,
                           .x = seen[IK_X].data,
                           .grad = seen[GRAD].data,
                           .count = n,
                           .n = width,
                           .out_step = seen[IK_OUT].row_step,
                           .x_step = seen[IK_X].row_step,
                           .grad_step = seen[GRAD].row_step});
    if (job->staged[IK_OUT])
        ik_transfer(job->ctx, n, width, own[IK_OUT], seen[IK_OUT]);
}

static void run_groups(void *data, ik_share share) {
    const columns_job *job = data;
    ik_cursor at;
    ik_cursor_seek(&at, &job->columns.loop, share.begin);
    for (int64_t i = share.begin; i < share.end; i++, ik_cursor_next(&at, &job->columns.loop))
        run_group(job, &at, share.space);
}

static ik_status run(ik_call *call, columns_job *job, const ik_view *const *views, int32_t axis,
                     double total_ns) {
    const int64_t size = ik_size_of(job->dtype);
    bool staged = false;
    for (int32_t k = 0; k < OPERANDS; k++) {
        const ik_view *view = views[k];
        job->own[k] =
            view ? ik_matrix(view->data, view->dtype, view->steps[axis], job->columns.axis.steps[k])
                 : (ik_strided){0};
        job->staged[k] = view && (view->dtype != job->dtype || !ik_has_dense_rows(job->own[k]));
        staged |= job->staged[k];
    }
    ik_workspace space = {ik_task_count(job->ctx, job->columns.loop.count, total_ns)};
    const int64_t fitting = ik_max(IK_TILE_BYTES / size / job->n / LINE_COLUMNS, 1) * LINE_COLUMNS;
    ik_groups_cut(&job->columns, LINE_COLUMNS, staged ? fitting : job->columns.axis.extent,
                  space.tasks);
    for (int32_t k = 0; k < OPERANDS; k++)
        job->tile_at[k] =
            ik_reserve(&space, job->staged[k] ? job->n * job->columns.width * size : 0);
    IK_TRY(ik_allocate_workspace(call, &space));
    ik_parallel_in(job->ctx, &space, job->columns.loop.count, run_groups, job);
    return IK_OK;
}

ik_status ik_try_softmax_columns(ik_call *call, bool *done, int32_t op, const ik_row_plan *plan) {
    const ik_view *const views[OPERANDS] = {plan->out, plan->x, plan->grad}, *x = plan->x;
    const int32_t axis = __builtin_ctzll(plan->axes);
    columns_job job;
    job.ctx = call->ctx;
    job.dtype = ik_f32_or_f64(x->dtype);
    job.n = x->shape[axis];
    *done = false;
    if (job.n > LONGEST_ROW || !job.ctx->kernels->normalize.softmax_columns[op][job.dtype])
        return IK_OK;
    ik_loop_over_each(&job.columns.loop, x, views, OPERANDS, ~plan->axes);
    ik_groups_choose(&job.columns, job.n);
    const bool side_by_side = ik_abs(job.columns.axis.steps[IK_X]) < ik_abs(x->steps[axis]);
    const bool is_short = job.n < (plan->grad ? SHORT_GRAD_ROW : SHORT_ROW);
    *done = job.columns.axis.extent >= LEAST_COLUMNS && (side_by_side || is_short);
    if (!*done)
        return IK_OK;
    job.kernel = IK_KERNEL(job.ctx, normalize.softmax_columns[op][job.dtype]);
    return run(call, &job, views, axis, plan->cost * (double)x->count);
}
