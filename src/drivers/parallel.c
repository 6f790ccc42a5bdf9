#include "drivers/parallel.h"

#include "platform/base.h"
#include "platform/float_mode.h"
#include "platform/pool.h"

typedef struct shared_range {
    ik_range_fn *run;
    void *job;
    int64_t items;
    int32_t tasks;
} shared_range;

static int64_t share_start(const shared_range *range, int32_t task) {
    return range->items / range->tasks * task + ik_min(task, range->items % range->tasks);
}

static void run_share(void *data, int32_t task) {
    const shared_range *range = data;
    const ik_float_mode workers_mode = ik_float_mode_enter();
    range->run(range->job, task, share_start(range, task), share_start(range, task + 1));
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

void ik_parallel(const ik_context *ctx, int32_t tasks, int64_t items, ik_range_fn *run, void *job) {
    if (items == 0)
        return;
    if (tasks == 1) {
        run(job, 0, 0, items);
        return;
    }
    shared_range range = {run, job, items, (int32_t)ik_min(tasks, items)};
    const ik_context_options *options = &ctx->options;
    if (options->parallel_for)
        options->parallel_for(options->parallel_for_data, range.tasks, run_share, &range);
    else
        ik_pool_for(range.tasks, run_share, &range);
}
