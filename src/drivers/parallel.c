#include "drivers/parallel.h"

#include "drivers/cut.h"
#include "platform/pool.h"

typedef struct shared_work {
    ik_share_fn *run;
    void *job;
    ik_cut cut;
    const ik_workspace *space;
} shared_work;

/* Not inlined, so that only work that needs the buffer has it on the stack. */
__attribute__((noinline)) static void run_on_stack(const shared_work *work, ik_share share) {
    _Alignas(IK_CACHE_LINE) char space[IK_STACK_WORKSPACE_BYTES];
    share.space = space;
    work->run(work->job, share);
}

static void run_share(const shared_work *work, int32_t task) {
    const ik_workspace *space = work->space;
    ik_share share = {task, ik_cut_start(&work->cut, task), ik_cut_start(&work->cut, task + 1)};
    if (ik_heap_bytes(space))
        share.space = space->heap + task * ik_workspace_step(space);
    if (space->bytes > 0 && !share.space)
        run_on_stack(work, share);
    else
        work->run(work->job, share);
}

static void run_task(void *work, int32_t task) {
    const ik_float_mode workers_mode = ik_float_mode_enter();
    run_share(work, task);
    ik_float_mode_leave(workers_mode);
}

int32_t ik_task_count(const ik_context *ctx, int64_t items, double total_ns) {
    const int64_t most = ik_min(ctx->options.threads, items);
    if (most <= 1 || total_ns < 2 * ctx->least_task_ns)
        return 1;
    if (total_ns >= (double)most * ctx->least_task_ns)
        return (int32_t)most;
    return (int32_t)(total_ns / ctx->least_task_ns);
}

void ik_parallel_in(const ik_context *ctx, const ik_workspace *space, int64_t items,
                    ik_share_fn *run, void *job) {
    if (items == 0)
        return;
    shared_work work = {run, job, ik_cut_into(items, 1, space->tasks), space};
    const ik_context_options *options = &ctx->options;
    const int32_t tasks = (int32_t)work.cut.count;
    if (tasks == 1)
        run_share(&work, 0);
    else if (options->parallel_for)
        options->parallel_for(options->parallel_for_data, tasks, run_task, &work);
    else
        ik_pool_for(tasks, run_task, &work);
}

void ik_parallel(const ik_context *ctx, int32_t tasks, int64_t items, ik_share_fn *run, void *job) {
    ik_parallel_in(ctx, &(ik_workspace){.tasks = tasks}, items, run, job);
}
