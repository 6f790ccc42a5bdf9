/* A group of rows stays in cache from its first pass to its last: where it lies, or in a tile.
 * Rows too long for a tile are staged afresh, block by block, in every pass. Threads share the
 * groups or, when those are few and long, the blocks of each pass. */
#include "drivers/rows.h"

#include "drivers/groups.h"
#include "drivers/non_temporal.h"
#include "drivers/parallel.h"
#include "drivers/transfer.h"
#include <string.h>

enum {
    LARGEST_TILE_BYTES = 256 << 10,   /* stays in L2 from pass to pass */
    LARGEST_CROSSING_BYTES = 4 << 20, /* of rows that cross memory, and are staged whole */
    LEAST_SHARED_BLOCKS = 4, /* per task, for it to be worth waking threads in every pass */
    MOST_SUBTREES = 64,      /* of a shared pass; their results lie on the stack */
};

enum { GRAD = IK_X + 1, PLANES, OPERANDS };

typedef struct row_job {
    const ik_context *ctx;
    const ik_row_plan *plan;
    ik_dtype dtype;           /* of the rows as the kernels see them */
    int64_t size;             /* of such an element */
    ik_strided own[OPERANDS]; /* the first group's rows */
    bool staged[PLANES];
    ik_loop elements; /* of one row */
    int64_t grad_at;  /* its tile; out and x share the first */
    ik_groups rows;
    int64_t rows_ahead; /* or 0, if the next group would not fit the cache beside this one */
    bool transposed;    /* in some operand, the rows lie closer together than their elements */
    bool piecewise;     /* a tile holds one block of each row, not all of it */
    bool stages_whole;  /* even long rows */
    bool non_temporal;
    int32_t tasks_per_pass; /* 1, unless the groups are taken one at a time */
    ik_workspace space;     /* a tile */
} row_job;

struct ik_row_group {
    const row_job *job;
    ik_strided own[OPERANDS];
    ik_rows rows; /* as the kernels see them, unless piecewise */
    char *space;
    ik_row_pass pass;
    bool exps_pending; /* piecewise, so IK_PASS_EXP could not keep its values */

    /* For a pass that threads share. */
    int64_t subtree_length;
    double (*subtree_results)[IK_MOST_RESULTS];
};

/* Transposing into rows that lie a power of two apart would use few sets of the cache. But rows
 * that are staged whole join their densest axis, which may be too short to transpose alone. */
static int64_t tile_row_bytes(const row_job *job, int64_t n) {
    return job->transposed && !job->stages_whole && n * job->size > IK_CACHE_LINE
               ? ik_odd_lines(n * job->size)
               : n * job->size;
}

static ik_strided tile_at(const row_job *job, char *space, int64_t n) {
    return ik_matrix(space, job->dtype, tile_row_bytes(job, n), job->size);
}

/* Moves elements [first, first + n) of an operand's rows to a tile, or from it if that is out. */
static void stage_rows(const ik_row_group *group, int32_t k, int64_t first, int64_t n,
                       ik_strided tile) {
    const row_job *job = group->job;
    ik_transfer_stretch(job->ctx, &(ik_stretch){&job->elements, k, group->rows.count, first, n},
                        group->own[k], tile, k == IK_OUT ? IK_FROM_TILE : IK_TO_TILE);
}

/* Elements [first, first + n) of an operand's rows, as the kernels see them. */
IK_INLINE ik_strided open_operand(const ik_row_group *group, int32_t k, int64_t first, int64_t n,
                                  char *space) {
    const row_job *job = group->job;
    if (!job->staged[k])
        return ik_at(group->own[k], 0, first);
    const ik_strided tile = tile_at(job, space + (k == GRAD ? job->grad_at : 0), n);
    if (k != IK_OUT)
        stage_rows(group, k, first, n, tile);
    return tile;
}

/* It sets each field in place: a kernel would stall on loading a struct that was just copied. */
static void open_rows(ik_rows *rows, const ik_row_group *group, int64_t first, int64_t n,
                      char *space) {
    const row_job *job = group->job;
    const ik_strided out = open_operand(group, IK_OUT, first, n, space);
    const ik_strided x = open_operand(group, IK_X, first, n, space);
    const ik_strided grad = open_operand(group, GRAD, first, n, space);
    rows->out = out.data;
    rows->x = x.data;
    rows->grad = grad.data;
    rows->count = group->rows.count;
    rows->n = n;
    rows->out_step = out.row_step;
    rows->x_step = x.row_step;
    rows->grad_step = grad.row_step;
    rows->rows_ahead = job->rows_ahead;
    rows->non_temporal = job->non_temporal;
    rows->stats = group->rows.stats;
    rows->results = NULL;
    rows->weight = job->plan->weight;
    rows->bias = job->plan->bias;
    rows->coefficients = &group->own[PLANES];
}

static void close_rows(const ik_row_group *group, int64_t first, int64_t n, char *space) {
    const row_job *job = group->job;
    if (job->staged[IK_OUT])
        stage_rows(group, IK_OUT, first, n, tile_at(job, space, n));
}

static ik_rows block_of(const ik_row_group *group, int64_t first, int64_t n, char *space) {
    const row_job *job = group->job;
    const int64_t offset = first * job->size, weight_offset = first * ik_size_of(job->plan->dtype);
    ik_rows rows;
    if (job->piecewise) {
        open_rows(&rows, group, first, n, space);
    } else {
        rows = group->rows;
        rows.x += offset;
        rows.out = rows.out ? rows.out + offset : NULL;
        rows.grad = rows.grad ? rows.grad + offset : NULL;
        rows.n = n;
    }
    rows.weight = job->plan->weight ? job->plan->weight + weight_offset : NULL;
    rows.bias = job->plan->bias ? job->plan->bias + weight_offset : NULL;
    return rows;
}

static void run_pass(const row_job *job, ik_row_pass pass, const ik_rows *rows) {
    IK_KERNEL(job->ctx, normalize.pass[pass][job->dtype])(rows);
}

static void read_back(ik_rows *rows) {
    rows->x = rows->out;
    rows->x_step = rows->out_step;
    rows->non_temporal = false;
}

/* The tree of core/kernels/reduce.h. If `joins`, its leaves are the finished subtrees. */
static void measure_range(const ik_row_group *group, double *results, int64_t first, int64_t n,
                          char *space, bool joins) {
    const int64_t room = group->pass == IK_PASS_GRAD_SUMS ? IK_MOST_RESULTS : IK_MOST_ROWS;
    if (joins && n <= group->subtree_length) {
        memcpy(results, group->subtree_results[first / group->subtree_length],
               room * sizeof(double));
    } else if (n <= IK_SUM_BLOCK) {
        ik_rows rows = block_of(group, first, n, space);
        rows.results = results;
        run_pass(group->job, group->pass, &rows);
    } else {
        const int64_t split = ik_floor_power_of_2(n - 1);
        const bool is_maximum = group->pass <= IK_PASS_LEAST;
        double later[IK_MOST_RESULTS];
        measure_range(group, results, first, split, space, joins);
        measure_range(group, later, first + split, n - split, space, joins);
        for (int64_t set = 0; set < room; set += IK_MOST_ROWS)
            for (int64_t r = set; r < set + group->rows.count; r++)
                results[r] = !is_maximum             ? results[r] + later[r]
                             : later[r] > results[r] ? later[r]
                                                     : results[r];
    }
}

/* Runs a pass on the group's own task, or on several. Those need tiles of their own only if the
 * rows are piecewise. */
static void share_pass(ik_row_group *group, int64_t items, ik_share_fn *run) {
    const row_job *job = group->job;
    if (job->tasks_per_pass == 1)
        run(group, (ik_share){.end = items, .space = group->space});
    else if (job->piecewise)
        ik_parallel_in(job->ctx, &job->space, items, run, group);
    else
        ik_parallel(job->ctx, job->tasks_per_pass, items, run, group);
}

static void measure_subtrees(void *data, ik_share share) {
    const ik_row_group *group = data;
    for (int64_t k = share.begin; k < share.end; k++) {
        const int64_t first = k * group->subtree_length;
        measure_range(group, group->subtree_results[k], first,
                      ik_min(group->subtree_length, group->job->plan->n - first), share.space,
                      false);
    }
}

static void measure_in_parallel(ik_row_group *group, double *results) {
    const int64_t n = group->job->plan->n;
    double subtree_results[MOST_SUBTREES][IK_MOST_RESULTS];
    ik_row_group shared = *group;
    shared.subtree_results = subtree_results;
    shared.subtree_length = IK_SUM_BLOCK;
    while (ik_ceil_div(n, shared.subtree_length) > MOST_SUBTREES)
        shared.subtree_length *= 2;
    share_pass(&shared, ik_ceil_div(n, shared.subtree_length), measure_subtrees);
    measure_range(&shared, results, 0, n, NULL, true);
}

void ik_measure_rows(ik_row_group *group, ik_row_pass pass, double *results) {
    const row_job *job = group->job;
    group->pass = pass;
    group->rows.results = results;
    if (job->plan->n <= IK_SUM_BLOCK)
        run_pass(job, pass, &group->rows);
    else if (job->tasks_per_pass > 1)
        measure_in_parallel(group, results);
    else
        measure_range(group, results, 0, job->plan->n, group->space, false);
    if (pass == IK_PASS_EXP) {
        group->exps_pending = job->piecewise;
        read_back(&group->rows);
    }
}

static void write_blocks(void *data, ik_share share) {
    const ik_row_group *group = data;
    const row_job *job = group->job;
    const ik_row_plan *plan = job->plan;
    double unused[IK_MOST_ROWS];
    for (int64_t block = share.begin; block < share.end; block++) {
        const int64_t first = block * IK_SUM_BLOCK, n = ik_min(IK_SUM_BLOCK, plan->n - first);
        ik_rows rows = block_of(group, first, n, share.space);
        if (group->exps_pending) {
            rows.results = unused;
            run_pass(job, IK_PASS_EXP, &rows);
            read_back(&rows);
        }
        const ik_strided coefficients = ik_at(group->own[PLANES], 0, first);
        rows.coefficients = &coefficients;
        run_pass(job, group->pass, &rows);
        if (job->piecewise)
            close_rows(group, first, n, share.space);
    }
}

void ik_write_rows(ik_row_group *group, ik_row_pass pass) {
    group->pass = pass;
    if (group->job->plan->n <= IK_SUM_BLOCK)
        run_pass(group->job, pass, &group->rows);
    else
        share_pass(group, ik_ceil_div(group->job->plan->n, IK_SUM_BLOCK), write_blocks);
}

const ik_strided *ik_row_planes(const ik_row_group *group) { return &group->own[PLANES]; }

static void run_groups(void *data, ik_share share) {
    const row_job *job = data;
    ik_row_stats stats = {0};
    ik_row_group group;
    group.job = job;
    group.space = share.space;
    group.rows.stats = &stats;
    ik_cursor at;
    ik_cursor_seek(&at, &job->rows.loop, share.begin);
    for (int64_t i = share.begin; i < share.end; i++, ik_cursor_next(&at, &job->rows.loop)) {
        const int64_t count = ik_group_width(&job->rows, &at);
        group.rows.count = count;
        group.exps_pending = false;
        for (int32_t k = 0; k < OPERANDS; k++)
            group.own[k] = ik_moved(job->own[k], at.offsets[k]);
        for (int64_t r = 0; r < count; r++) {
            stats.factor[r] = 1;
            stats.shift[r] = stats.correction[r] = 0;
        }
        if (!job->piecewise)
            open_rows(&group.rows, &group, 0, job->plan->n, group.space);
        job->plan->method(job->plan, &group, &stats, count);
        if (!job->piecewise)
            close_rows(&group, 0, job->plan->n, group.space);
    }
    if (job->non_temporal)
        job->ctx->kernels->layout.fence();
}

static bool is_transposed(ik_strided x) { return ik_abs(x.row_step) < ik_abs(x.column_step); }

/* Whether a row's densest axis is not its last, as in a group norm with the channels last. Each
 * block of such a row uses only a little of the cache lines that it reads. */
static bool crosses_memory(const row_job *job) {
    const int64_t step = ik_abs(job->elements.axes[0].steps[IK_X]);
    for (int32_t i = 1; i < job->elements.ndim; i++)
        if (ik_abs(job->elements.axes[i].steps[IK_X]) == ik_size_of(job->own[IK_X].dtype) &&
            step >= IK_CACHE_LINE)
            return true;
    return false;
}

/* How many transposed rows to stage whole, or 0. Reading each cache line twice is still cheaper
 * than transposing in every pass. */
static int64_t rows_to_transpose_once(const row_job *job) {
    const int64_t fitting = LARGEST_CROSSING_BYTES / job->size / job->plan->n;
    const int64_t least = IK_CACHE_LINE / 2 / ik_size_of(job->own[IK_X].dtype);
    return job->transposed && ik_min(fitting, job->rows.axis.extent) >= least
               ? ik_min(ik_floor_power_of_2(fitting), IK_MOST_ROWS)
               : 0;
}

static int64_t most_rows(const row_job *job) {
    const int64_t tile = job->stages_whole ? LARGEST_TILE_BYTES : IK_TILE_BYTES;
    if (job->transposed && !job->stages_whole)
        return rows_to_transpose_once(job) ? rows_to_transpose_once(job) : IK_MOST_ROWS;
    return ik_max(ik_min(tile / job->size / job->plan->n, IK_MOST_ROWS), 1);
}

/* Cuts the rows into groups, and decides whether `tasks` share those or each pass. */
static void cut_groups(row_job *job, int32_t tasks) {
    const int64_t n = job->plan->n;
    job->transposed = is_transposed(job->own[IK_X]) || is_transposed(job->own[IK_OUT]) ||
                      is_transposed(job->own[GRAD]);
    job->stages_whole = crosses_memory(job) && n <= LARGEST_CROSSING_BYTES / job->size &&
                        job->rows.loop.count >= ik_max(tasks, 2);
    const bool is_long =
        !job->stages_whole && ik_ceil_div(n, IK_SUM_BLOCK) >= LEAST_SHARED_BLOCKS * (int64_t)tasks;
    ik_groups_cut(&job->rows, 1, most_rows(job), is_long ? 1 : tasks);
    job->tasks_per_pass = is_long && !ik_shares_evenly(job->rows.loop.count, tasks) ? tasks : 1;
}

static void plan_loops(row_job *job) {
    const ik_row_plan *plan = job->plan;
    const ik_view *const views[OPERANDS] = {plan->out, plan->x, plan->grad,
                                            plan->planes ? &plan->planes->first : NULL};
    ik_loop_over_each(&job->elements, plan->x, views, OPERANDS, plan->axes);
    ik_loop_over_each(&job->rows.loop, plan->x, views, OPERANDS, ~plan->axes);
    ik_groups_choose(&job->rows, job->elements.count);
    for (int32_t k = 0; k < OPERANDS; k++) {
        const ik_view *view = views[k];
        job->own[k] = ik_matrix(view ? view->data : NULL, view ? view->dtype : job->dtype,
                                job->rows.axis.steps[k], job->elements.axes[0].steps[k]);
        if (k < PLANES)
            job->staged[k] = view && (view->dtype != job->dtype || job->elements.ndim > 1 ||
                                      (job->elements.count > 1 && !ik_has_dense_rows(job->own[k])));
    }
    job->own[PLANES].item_step = plan->planes ? plan->planes->step : 0;
}

static bool is_in_place(const ik_row_plan *plan) {
    return plan->x->data == plan->out->data || (plan->grad && plan->grad->data == plan->out->data);
}

ik_status ik_run_rows(ik_call *call, ik_row_plan *plan) {
    const ik_context *ctx = call->ctx;
    plan->dtype = ik_f32_or_f64(plan->x->dtype);
    row_job job;
    job.ctx = ctx;
    job.plan = plan;
    job.dtype = plan->keeps_exps ? plan->dtype : ik_pass_dtype(ctx, plan->x->dtype);
    plan_loops(&job);
    const int64_t n = plan->n = job.elements.count, size = job.size = ik_size_of(job.dtype);
    const int32_t tasks = ik_task_count(ctx, job.rows.loop.count * ik_ceil_div(n, IK_SUM_BLOCK),
                                        plan->cost * (double)plan->x->count);
    cut_groups(&job, tasks);

    const bool staged = job.staged[IK_X] || job.staged[IK_OUT] || job.staged[GRAD];
    const bool shares_passes = job.tasks_per_pass > 1;
    job.rows_ahead =
        staged || n > LARGEST_TILE_BYTES / size ? 0 : ik_rows_ahead(job.rows.width, n * size);
    job.non_temporal = plan->out && !staged && !shares_passes && !is_in_place(plan) &&
                       ik_writes_non_temporal(ctx, plan->x->count * size, n * size);
    job.piecewise = staged && !job.stages_whole && n > IK_SUM_BLOCK &&
                    n > LARGEST_TILE_BYTES / size / job.rows.width &&
                    (shares_passes || !rows_to_transpose_once(&job));
    /* Piecewise rows are read again, so no pass may write them before the last. */
    job.staged[IK_OUT] |= job.piecewise && plan->out;
    job.space = (ik_workspace){.tasks = shares_passes && !job.piecewise ? 1 : tasks};
    const int64_t tile_bytes =
        staged ? job.rows.width * tile_row_bytes(&job, job.piecewise ? IK_SUM_BLOCK : n) : 0;
    ik_reserve(&job.space, tile_bytes);
    job.grad_at = ik_reserve(&job.space, job.staged[GRAD] ? tile_bytes : 0);
    IK_TRY(ik_allocate_workspace(call, &job.space));
    if (shares_passes && job.piecewise)
        run_groups(&job, (ik_share){.end = job.rows.loop.count});
    else
        ik_parallel_in(ctx, &job.space, job.rows.loop.count, run_groups, &job);
    return IK_OK;
}
