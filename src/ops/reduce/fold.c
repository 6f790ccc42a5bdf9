/* Outputs are cut into groups, and the elements of each output into blocks. A kernel reduces one
 * block of one group: where it lies if it can, else from a tile. The blocks' partial results merge
 * in a fixed tree, so a long reduction can be shared between threads by subtrees. */
#include "ops/reduce/fold.h"

#include "drivers/groups.h"
#include "drivers/parallel.h"
#include "drivers/transfer.h"
#include <string.h>

enum {
    TILE_BYTES = IK_L1_BYTES / 2,
    LARGEST_TILE_BYTES = 1 << 20, /* a transposed one may grow to the size of L2 */
    PARTIALS_BYTES = IK_L1_BYTES, /* a group's whole stack of them */
    LEAST_ROW_BYTES = 48, /* shorter rows are cheaper to transpose than to reduce one by one */
    LEAST_WIDTH = 16,     /* outputs of a transposed tile, to use the cache lines that it reads */
    LEAST_SHARED_WIDTH = 64, /* outputs; threads that read narrower columns would share lines */
    STAGED_LINES =
        32,           /* of terms that run against memory, to read two cache lines of f32 at once */
    SHORT_BLOCK = 64, /* terms; fewer would spend more on merging than on reducing */
    SUBTREES_PER_TASK = 8, /* so that one more hardly unbalances the tasks */
};

typedef struct fold_job {
    const ik_context *ctx;
    const ik_fold_plan *plan;
    const ik_reducer *reducer;
    char *data[2]; /* of out and x */
    ik_dtype dtypes[2];
    int64_t input_size; /* of an element as the kernels read it */
    ik_groups outputs;
    ik_loop terms; /* over x alone: the elements of one output */
    bool by_rows, staged;
    int64_t block, blocks;
    int64_t span; /* elements of each output that are staged at once: whole blocks */

    int64_t partials_bytes;           /* of one group */
    int64_t subtrees, subtree_blocks; /* the latter a power of two, unless there is one subtree */
    char *subtree_partials;           /* [group][subtree] */
    ik_workspace space;
    int64_t stack_at, tile_at;
} fold_job;

/* The partials of finished subtrees, largest first, as in a binary counter. */
typedef struct partial_stack {
    char *bottom, *top; /* `top` is free */
    int64_t outputs, leaves;
} partial_stack;

static void merge_top(const fold_job *job, partial_stack *stack) {
    stack->top -= job->partials_bytes;
    job->reducer->merge(&(ik_fold){.partials = stack->top - job->partials_bytes,
                                   .x = stack->top,
                                   .outputs = stack->outputs,
                                   .ranking = job->plan->ranking});
}

/* Takes in the partials that have been written at the top. */
static void push_leaf(const fold_job *job, partial_stack *stack) {
    if (!job->reducer->merge)
        return;
    stack->top += job->partials_bytes;
    for (int64_t n = ++stack->leaves; n % 2 == 0; n /= 2)
        merge_top(job, stack);
}

static void collapse(const fold_job *job, partial_stack *stack) {
    while (stack->top - stack->bottom > job->partials_bytes)
        merge_top(job, stack);
}

static void stage_terms(const fold_job *job, ik_fold *fold, char *tile) {
    const int64_t size = job->input_size, step = job->by_rows ? size : fold->outputs * size;
    const int64_t output_step = job->by_rows ? fold->n * size : size;
    ik_transfer_stretch(job->ctx,
                        &(ik_stretch){&job->terms, .rows = fold->outputs, fold->first, fold->n},
                        ik_matrix(fold->x, job->dtypes[IK_X], fold->output_step, 0),
                        ik_matrix(tile, job->plan->input, output_step, step), IK_TO_TILE);
    fold->x = tile;
    fold->step = step;
    fold->output_step = output_step;
}

/* Leaves the partials of elements [begin, end) at the bottom of the stack. */
static void reduce_range(const fold_job *job, partial_stack *stack, const char *x, int64_t begin,
                         int64_t end, char *space) {
    ik_fold_kernel *kernel = job->by_rows ? job->reducer->rows : job->reducer->columns;
    for (int64_t first = begin; first < end; first += job->span) {
        const int64_t last = first + ik_min(job->span, end - first);
        ik_fold fold = {.x = x,
                        .outputs = stack->outputs,
                        .output_step = job->outputs.axis.steps[IK_X],
                        .n = last - first,
                        .step = job->terms.axes[0].steps[0],
                        .first = first,
                        .ranking = job->plan->ranking};
        if (job->staged)
            stage_terms(job, &fold, space + job->tile_at);
        else
            fold.x += job->terms.origin[0] + first * fold.step;
        for (const char *start = fold.x; fold.first < last; fold.first += fold.n) {
            fold.partials = stack->top;
            fold.x = start + (fold.first - first) * fold.step;
            fold.n = ik_min(job->block, last - fold.first);
            kernel(&fold);
            push_leaf(job, stack);
        }
    }
    collapse(job, stack);
}

static void write_results(const fold_job *job, const partial_stack *stack, char *out) {
    if (job->reducer->finish)
        job->reducer->finish(&(ik_fold){.partials = stack->bottom,
                                        .outputs = stack->outputs,
                                        .n = job->plan->averages ? job->terms.count : 1});
    ik_transfer(job->ctx, 1, stack->outputs,
                ik_matrix(out, job->dtypes[IK_OUT], 0, job->outputs.axis.steps[IK_OUT]),
                ik_dense(stack->bottom, job->plan->result, 1, stack->outputs));
}

static partial_stack empty_stack(const fold_job *job, const ik_cursor *at, char *space) {
    char *bottom = space + job->stack_at;
    return (partial_stack){bottom, bottom, ik_group_width(&job->outputs, at), 0};
}

static void reduce_subtrees(void *data, ik_share share) {
    const fold_job *job = data;
    const int64_t length = job->subtree_blocks * job->block;
    ik_cursor at;
    ik_cursor_seek(&at, &job->outputs.loop, share.begin / job->subtrees);
    for (int64_t item = share.begin, subtree = share.begin % job->subtrees; item < share.end;
         item++) {
        partial_stack stack = empty_stack(job, &at, share.space);
        const int64_t first = subtree * length;
        reduce_range(job, &stack, job->data[IK_X] + at.offsets[IK_X], first,
                     first + ik_min(length, job->terms.count - first), share.space);
        if (job->subtrees == 1)
            write_results(job, &stack, job->data[IK_OUT] + at.offsets[IK_OUT]);
        else
            memcpy(job->subtree_partials + item * job->partials_bytes, stack.bottom,
                   job->partials_bytes);
        if (++subtree == job->subtrees) {
            subtree = 0;
            ik_cursor_next(&at, &job->outputs.loop);
        }
    }
}

/* Its items are groups. */
static void join_subtrees(void *data, ik_share share) {
    const fold_job *job = data;
    const char *next = job->subtree_partials + share.begin * job->subtrees * job->partials_bytes;
    ik_cursor at;
    ik_cursor_seek(&at, &job->outputs.loop, share.begin);
    for (int64_t i = share.begin; i < share.end; i++, ik_cursor_next(&at, &job->outputs.loop)) {
        partial_stack stack = empty_stack(job, &at, share.space);
        for (int64_t k = 0; k < job->subtrees; k++, next += job->partials_bytes) {
            memcpy(stack.top, next, job->partials_bytes);
            push_leaf(job, &stack);
        }
        collapse(job, &stack);
        write_results(job, &stack, job->data[IK_OUT] + at.offsets[IK_OUT]);
    }
}

/* Whether the result depends on where the blocks end. */
static bool has_fixed_blocks(const ik_fold_plan *plan) {
    return plan->kind == IK_FOLD_LOGSUMEXP ||
           (plan->kind == IK_FOLD_SUM && ik_dtype_in(plan->input, IK_FLOATS | IK_COMPLEX));
}

static int64_t partial_size(const ik_fold_plan *plan) {
    const bool is_result =
        plan->kind == IK_FOLD_SUM || plan->kind == IK_FOLD_PRODUCT || plan->kind == IK_FOLD_EXTREME;
    _Static_assert(sizeof(ik_found) == sizeof(ik_i128) && sizeof(ik_exp_sum) == sizeof(ik_i128),
                   "the other partials have one size");
    return is_result ? ik_size_of(plan->result) : (int64_t)sizeof(ik_i128);
}

static void plan_loops(fold_job *job, const ik_view views[2], ik_axis_set axes) {
    ik_loop_over(&job->terms, &views[IK_X], 1, axes);
    if (!has_fixed_blocks(job->plan) && job->plan->kind != IK_FOLD_SEARCH && job->reducer->merge)
        ik_loop_follow(&job->terms, 0);
    ik_loop_over(&job->outputs.loop, views, 2, ik_all_axes(views[IK_X].ndim) & ~axes);
    ik_groups_choose(&job->outputs, job->terms.count);
}

/* Whether neighbouring outputs lie closer together than the elements of one do. */
static bool outputs_are_inner(const fold_job *job) {
    const ik_loop_axis *across = &job->outputs.axis;
    const int64_t step = ik_abs(job->terms.axes[0].steps[0]);
    return across->extent > 1 && across->steps[IK_X] != 0 &&
           (across->steps[IK_X] < step || step == 0);
}

static void choose_kernel(fold_job *job) {
    const ik_loop_axis *across = &job->outputs.axis;
    const bool short_rows =
        job->terms.count * job->input_size < LEAST_ROW_BYTES && across->extent > job->terms.count;
    /* An exponential costs more than a transpose, and so must not run in half-empty vectors. */
    const bool wastes_lanes = job->plan->kind == IK_FOLD_LOGSUMEXP && across->extent < LEAST_WIDTH;
    job->by_rows = !job->reducer->columns || wastes_lanes ||
                   (job->reducer->rows && !outputs_are_inner(job) && !short_rows);
    const ik_loop_axis *line = &job->terms.axes[0];
    const bool has_gaps = job->by_rows
                              ? line->extent > 1 && line->steps[0] != job->input_size
                              : across->extent > 1 && across->steps[IK_X] != job->input_size;
    job->staged =
        has_gaps || job->terms.ndim > 1 || !ik_same_bits(job->dtypes[IK_X], job->plan->input);
}

/* Where the result does not fix the blocks, they suit the tile or the kernel. */
static void choose_blocks(fold_job *job) {
    const ik_fold_plan *plan = job->plan;
    const int64_t tile = TILE_BYTES / job->input_size, outputs = job->outputs.axis.extent;
    if (has_fixed_blocks(plan))
        job->block = IK_SUM_BLOCK;
    else if (job->staged)
        job->block = job->by_rows ? tile : ik_max(SHORT_BLOCK, tile / outputs);
    else
        job->block = job->by_rows ? IK_MOST_INTEGER_TERMS : IK_SUM_BLOCK;
    if (plan->kind == IK_FOLD_SEARCH && !job->by_rows)
        job->block = ik_min(job->block, IK_MOST_SEARCH_ROWS);
    job->block = job->span = ik_min(job->block, job->terms.count);
    job->blocks = ik_ceil_div(job->terms.count, job->block);

    /* Terms that run against the order of memory are staged many lines at a time, where a line is
     * one step along the densest axis. */
    const ik_loop_axis *axes = job->terms.axes;
    int64_t line = 1, count = 1;
    for (int32_t i = 1, densest = 0; i < job->terms.ndim; i++) {
        count *= axes[i - 1].extent;
        if (ik_abs(axes[i].steps[0]) < ik_abs(axes[densest].steps[0])) {
            densest = i;
            line = count;
        }
    }
    if (job->by_rows && line > 1) {
        const int64_t most = LARGEST_TILE_BYTES / job->input_size;
        const int64_t wanted = ik_min(ik_min(line, most) * STAGED_LINES, most);
        job->span = ik_min(ik_round_up(wanted, job->block), job->terms.count);
    }
}

static int64_t stack_depth(const fold_job *job) { return ik_bit_length(job->blocks); }

static void choose_groups(fold_job *job, int32_t tasks) {
    const int64_t size = partial_size(job->plan), row_bytes = job->span * job->input_size;
    const bool transposes = job->by_rows == outputs_are_inner(job);
    const int64_t parts = ik_dtype_in(job->plan->input, IK_COMPLEX) ? 2 : 1;
    int64_t most = ik_min(IK_MOST_OUTPUTS / parts, PARTIALS_BYTES / (stack_depth(job) * size));
    if (job->staged || job->by_rows) {
        const int64_t least = job->by_rows && !transposes ? 1 : LEAST_WIDTH;
        const int64_t fitting = TILE_BYTES / (row_bytes + size);
        most = ik_min(most, ik_max(fitting, ik_min(least, LARGEST_TILE_BYTES / row_bytes)));
    }
    most = most > LEAST_WIDTH ? most / LEAST_WIDTH * LEAST_WIDTH : ik_max(most, 1);
    /* Subtrees, where there are enough, share work without narrowing the rows that are read. */
    const bool shares_blocks =
        job->reducer->merge && job->blocks >= SUBTREES_PER_TASK * (int64_t)tasks;
    ik_groups_cut(&job->outputs, outputs_are_inner(job) ? LEAST_SHARED_WIDTH : 1, most,
                  shares_blocks ? 1 : tasks);
    job->partials_bytes = ik_round_up(job->outputs.width * size, IK_CACHE_LINE);
}

static void choose_subtrees(fold_job *job, int32_t tasks) {
    job->subtrees = 1;
    job->subtree_blocks = job->blocks;
    if (tasks == 1 || !job->reducer->merge || job->outputs.loop.count % tasks == 0)
        return;
    const int64_t wanted = SUBTREES_PER_TASK * (int64_t)tasks / job->outputs.loop.count;
    if (wanted < 2)
        return;
    job->subtree_blocks = ik_floor_power_of_2(ik_max(job->blocks / wanted, 1));
    job->subtrees = ik_ceil_div(job->blocks, job->subtree_blocks);
}

static ik_status reserve_memory(ik_call *call, fold_job *job, int32_t tasks) {
    job->space = (ik_workspace){.tasks = tasks};
    job->stack_at = ik_reserve(&job->space, stack_depth(job) * job->partials_bytes);
    job->tile_at =
        ik_reserve(&job->space, job->staged ? job->outputs.width * job->span * job->input_size : 0);
    if (job->subtrees > 1)
        IK_TRY(ik_scratch(call, &job->subtree_partials, job->outputs.loop.count * job->subtrees,
                          job->partials_bytes));
    return ik_allocate_workspace(call, &job->space);
}

ik_status ik_fold_views(ik_call *call, const ik_fold_plan *plan, const ik_view views[2],
                        ik_axis_set axes) {
    const ik_context *ctx = call->ctx;
    const ik_view *x = &views[IK_X];
    const ik_dtype input = plan->input == IK_BOOL ? IK_U8 : plan->input;
    fold_job job;
    job.ctx = ctx;
    job.plan = plan;
    job.reducer = &ctx->kernels->reduce.fold[plan->kind][input];
    (void)(job.reducer->rows ? IK_KERNEL(ctx, reduce.fold[plan->kind][input].rows)
                             : IK_KERNEL(ctx, reduce.fold[plan->kind][input].columns));
    job.input_size = ik_size_of(input);
    for (int32_t k = IK_OUT; k <= IK_X; k++) {
        job.data[k] = views[k].data;
        job.dtypes[k] = views[k].dtype;
    }

    plan_loops(&job, views, axes);
    choose_kernel(&job);
    choose_blocks(&job);
    const double ns =
        (plan->cost + IK_NS_PER_BYTE * (double)(ik_size_of(x->dtype) * (1 + job.staged))) *
        (double)x->count;
    int32_t tasks = ik_task_count(ctx, job.outputs.loop.count * job.blocks, ns);
    choose_groups(&job, tasks);
    choose_subtrees(&job, tasks);
    const int64_t items = job.outputs.loop.count * job.subtrees;
    tasks = (int32_t)ik_min(tasks, items);
    IK_TRY(reserve_memory(call, &job, tasks));

    ik_parallel_in(ctx, &job.space, items, reduce_subtrees, &job);
    job.space.tasks = 1; /* joining is too little work to share */
    if (job.subtrees > 1)
        ik_parallel_in(ctx, &job.space, job.outputs.loop.count, join_subtrees, &job);
    return IK_OK;
}
