/* A group of rows stays in cache from its first pass to its last: where it lies, or in a tile.
 * Rows too long for a tile are staged afresh, block by block, in every pass. Threads share the
 * groups or, when those are few and long, the blocks of each pass. */
#include "drivers/rows.h"

#include "core/kernels/table.h"
#include "drivers/groups.h"
#include "drivers/parallel.h"
#include <string.h>

enum {
    GROUP_BYTES = 8192,
    LARGEST_TILE_BYTES = 1 << 18,
    LEAST_SHARED_BLOCKS = 4, /* per task, for it to be worth waking threads in every pass */
    MOST_SUBTREES = 64,
    LEAST_STREAM_ROW_BYTES = 1024, /* the partial lines at its ends go through the cache */
};

typedef struct row_side {
    char *data;
    int64_t step, row_step;
    bool staged;
    ik_stage stage;
} row_side;

typedef struct row_job {
    const ik_context *ctx;
    const ik_row_plan *plan;
    row_side x, out;
    ik_groups rows;         /* over x and out */
    bool piecewise;         /* a tile holds one block of each row, not all of it */
    bool prefetches;        /* the next group, which fits the cache beside this one */
    bool stream;            /* out is too large to be worth caching */
    int32_t tasks_per_pass; /* 1, unless the groups are taken one at a time */
    ik_workspace space;
    int64_t tile_at, spare_at;
} row_job;

struct ik_row_group {
    const row_job *job;
    char *x, *out; /* the first element of each */
    ik_rows rows;  /* as the kernels see them, unless piecewise */
    char *space;
    ik_row_pass pass;
    bool exps_pending; /* piecewise, so IK_PASS_EXP could not keep its values */

    /* For a pass that threads share. */
    int64_t subtree_length;
    double (*subtree_results)[IK_MOST_ROWS];
};

static ik_patch patch_of(const row_side *side, char *data, int64_t count, int64_t first,
                         int64_t n) {
    return (ik_patch){data + first * side->step, count, side->row_step, n, side->step};
}

/* Elements [first, first + n) of the group's rows, staged if need be. */
static ik_rows open_rows(const ik_row_group *group, int64_t first, int64_t n, char *space) {
    const row_job *job = group->job;
    const int64_t size = job->x.stage.tile_size, count = group->rows.count;
    char *tile = space + job->tile_at;
    if (job->x.staged)
        ik_stage_in(&job->x.stage, tile, patch_of(&job->x, group->x, count, first, n),
                    space + job->spare_at);
    /* Piecewise rows may be read again, so no pass may write them before the last. */
    const bool to_tile = job->out.staged || job->piecewise;
    return (ik_rows){.out = to_tile ? tile : group->out + first * size,
                     .x = job->x.staged ? tile : group->x + first * size,
                     .count = count,
                     .n = n,
                     .out_step = to_tile ? n * size : job->out.row_step,
                     .x_step = job->x.staged ? n * size : job->x.row_step,
                     .rows_ahead = job->prefetches ? count : 0,
                     .stream = job->stream,
                     .stats = group->rows.stats};
}

static void close_rows(const ik_row_group *group, int64_t first, int64_t n, char *space) {
    const row_job *job = group->job;
    if (job->out.staged || job->piecewise)
        ik_stage_out(&job->out.stage, space + job->tile_at,
                     patch_of(&job->out, group->out, group->rows.count, first, n),
                     space + job->spare_at);
}

static ik_rows block_of(const ik_row_group *group, int64_t first, int64_t n, char *space) {
    if (group->job->piecewise)
        return open_rows(group, first, n, space);
    ik_rows rows = group->rows;
    rows.x += first * group->job->x.stage.tile_size;
    rows.out += first * group->job->x.stage.tile_size;
    rows.n = n;
    return rows;
}

static void run_pass(const row_job *job, ik_row_pass pass, const ik_rows *rows) {
    IK_KERNEL(job->ctx, normalize.pass[pass][job->plan->dtype])(rows);
}

static void read_back(ik_rows *rows) {
    rows->x = rows->out;
    rows->x_step = rows->out_step;
    rows->stream = false;
}

/* The tree of core/kernels/reduce.h. Without `space`, its leaves are the finished subtrees. */
static void measure_range(const ik_row_group *group, double *results, int64_t first, int64_t n,
                          char *space) {
    if (!space && n <= group->subtree_length) {
        memcpy(results, group->subtree_results[first / group->subtree_length],
               sizeof *group->subtree_results);
    } else if (n <= IK_SUM_BLOCK) {
        ik_rows rows = block_of(group, first, n, space);
        rows.results = results;
        run_pass(group->job, group->pass, &rows);
    } else {
        const int64_t split = (int64_t)1 << (63 - __builtin_clzll(n - 1));
        const bool is_maximum = group->pass == IK_PASS_PEAK || group->pass == IK_PASS_MAGNITUDE;
        double later[IK_MOST_ROWS];
        measure_range(group, results, first, split, space);
        measure_range(group, later, first + split, n - split, space);
        for (int64_t r = 0; r < group->rows.count; r++)
            results[r] = !is_maximum             ? results[r] + later[r]
                         : later[r] > results[r] ? later[r]
                                                 : results[r];
    }
}

/* A task that shares a pass needs a tile of its own only if the rows are piecewise. */
static char *space_of(const ik_row_group *group, int32_t task) {
    return group->space + (group->job->piecewise ? task * group->job->space.bytes : 0);
}

static void measure_subtrees(void *data, int32_t task, int64_t begin, int64_t end) {
    const ik_row_group *group = data;
    for (int64_t k = begin; k < end; k++) {
        const int64_t first = k * group->subtree_length;
        measure_range(group, group->subtree_results[k], first,
                      ik_min(group->subtree_length, group->job->plan->n - first),
                      space_of(group, task));
    }
}

static void measure_in_parallel(ik_row_group *group, double *results) {
    const row_job *job = group->job;
    const int64_t n = job->plan->n;
    double subtree_results[MOST_SUBTREES][IK_MOST_ROWS];
    ik_row_group shared = *group;
    shared.subtree_results = subtree_results;
    shared.subtree_length = IK_SUM_BLOCK;
    while (ik_ceil_div(n, shared.subtree_length) > MOST_SUBTREES)
        shared.subtree_length *= 2;
    ik_parallel(job->ctx, job->tasks_per_pass, ik_ceil_div(n, shared.subtree_length),
                measure_subtrees, &shared);
    measure_range(&shared, results, 0, n, NULL);
}

void ik_measure_rows(ik_row_group *group, ik_row_pass pass, double results[IK_MOST_ROWS]) {
    const row_job *job = group->job;
    group->pass = pass;
    if (job->tasks_per_pass > 1)
        measure_in_parallel(group, results);
    else
        measure_range(group, results, 0, job->plan->n, group->space);
    if (pass == IK_PASS_EXP) {
        group->exps_pending = job->piecewise;
        read_back(&group->rows);
    }
}

static void write_blocks(void *data, int32_t task, int64_t begin, int64_t end) {
    const ik_row_group *group = data;
    const row_job *job = group->job;
    const ik_row_plan *plan = job->plan;
    char *space = space_of(group, task);
    double unused[IK_MOST_ROWS];
    for (int64_t block = begin; block < end; block++) {
        const int64_t first = block * IK_SUM_BLOCK, n = ik_min(IK_SUM_BLOCK, plan->n - first);
        ik_rows rows = block_of(group, first, n, space);
        if (group->exps_pending) {
            rows.results = unused;
            run_pass(job, IK_PASS_EXP, &rows);
            read_back(&rows);
        }
        rows.weight = plan->weight ? plan->weight + first * job->x.stage.tile_size : NULL;
        rows.bias = plan->bias ? plan->bias + first * job->x.stage.tile_size : NULL;
        run_pass(job, group->pass, &rows);
        if (job->piecewise)
            close_rows(group, first, n, space);
    }
}

void ik_write_rows(ik_row_group *group, ik_row_pass pass) {
    const row_job *job = group->job;
    group->pass = pass;
    ik_parallel(job->ctx, job->tasks_per_pass, ik_ceil_div(job->plan->n, IK_SUM_BLOCK),
                write_blocks, group);
}

static void run_groups(void *data, int32_t task, int64_t begin, int64_t end) {
    const row_job *job = data;
    _Alignas(IK_CACHE_LINE) char local[IK_LOCAL_BYTES];
    ik_row_stats stats = {0};
    ik_cursor at;
    ik_cursor_seek(&at, &job->rows.loop, begin);
    for (int64_t i = begin; i < end; i++, ik_cursor_next(&at, &job->rows.loop)) {
        const int64_t count = ik_group_width(&job->rows, &at);
        ik_row_group group = {.job = job,
                              .x = job->x.data + at.offsets[0],
                              .out = job->out.data + at.offsets[1],
                              .rows = {.count = count, .stats = &stats},
                              .space = ik_workspace_of(&job->space, task, local)};
        for (int64_t r = 0; r < count; r++) {
            stats.factor[r] = 1;
            stats.shift[r] = stats.correction[r] = 0;
        }
        if (!job->piecewise)
            group.rows = open_rows(&group, 0, job->plan->n, group.space);
        job->plan->method(job->plan, &group, &stats, count);
        if (!job->piecewise)
            close_rows(&group, 0, job->plan->n, group.space);
    }
    if (job->stream)
        job->ctx->kernels->layout.stream_fence();
}

static void place_side(row_side *side, const ik_view *view, int32_t axis, int64_t row_step) {
    side->data = view->data;
    side->step = view->steps[axis];
    side->row_step = row_step;
    side->staged =
        side->stage.converts || (view->shape[axis] > 1 && side->step != side->stage.size);
}

static bool is_transposed(const row_side *side) {
    return ik_abs(side->row_step) < ik_abs(side->step);
}

ik_status ik_run_rows(ik_call *call, const ik_row_plan *plan, const ik_view views[2],
                      int32_t axis) {
    const ik_context *ctx = call->ctx;
    const int64_t n = plan->n, size = ik_size_of(plan->dtype);
    row_job job;
    job.ctx = ctx;
    job.plan = plan;
    ik_stage_for_input(&job.x.stage, ctx, views[0].dtype, plan->dtype);
    ik_stage_for_output(&job.out.stage, ctx, views[1].dtype, plan->dtype);
    ik_loop_over(&job.rows.loop, views, 2, ik_all_axes(views[0].ndim) & ~ik_axis_bit(axis));
    ik_groups_choose(&job.rows, n);
    place_side(&job.x, &views[0], axis, job.rows.axis.steps[0]);
    place_side(&job.out, &views[1], axis, job.rows.axis.steps[1]);

    const int64_t blocks = ik_ceil_div(n, IK_SUM_BLOCK);
    const int32_t tasks =
        ik_task_count(ctx, job.rows.loop.count * blocks, plan->cost * (double)views[0].count);
    const bool transposed = is_transposed(&job.x) || is_transposed(&job.out);
    const int64_t most = transposed ? IK_MOST_ROWS : ik_min(GROUP_BYTES / size / n, IK_MOST_ROWS);
    const bool is_long = blocks >= LEAST_SHARED_BLOCKS * (int64_t)tasks;
    ik_groups_cut(&job.rows, 1, ik_max(most, 1), is_long ? 1 : tasks);
    const bool shares_passes =
        is_long && job.rows.loop.count < 4 * (int64_t)tasks && job.rows.loop.count % tasks != 0;
    job.tasks_per_pass = shares_passes ? tasks : 1;

    const bool staged = job.x.staged || job.out.staged;
    job.prefetches = !staged && n <= LARGEST_TILE_BYTES / size;
    job.stream = ctx->kernels->layout.stream && !staged && !shares_passes &&
                 job.x.data != job.out.data && n * size >= LEAST_STREAM_ROW_BYTES &&
                 views[1].count * size >= ctx->least_stream_bytes;
    job.piecewise = staged && blocks > 1 && n > LARGEST_TILE_BYTES / size / job.rows.width;
    const int64_t tile = !staged ? 0 : job.rows.width * (job.piecewise ? IK_SUM_BLOCK : n);
    job.space = (ik_workspace){0};
    job.tile_at = ik_workspace_add(&job.space, tile * size);
    job.spare_at = ik_workspace_add(&job.space, job.x.stage.converts ? tile * job.x.stage.size : 0);
    if (job.piecewise && shares_passes)
        IK_TRY(ik_scratch(call, &job.space.scratch, tasks, job.space.bytes));
    else
        IK_TRY(ik_workspace_allocate(call, &job.space, shares_passes ? 1 : tasks));
    ik_parallel(ctx, shares_passes ? 1 : tasks, job.rows.loop.count, run_groups, &job);
    return IK_OK;
}
