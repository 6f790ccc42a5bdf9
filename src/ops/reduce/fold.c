/* Outputs are cut into groups, and the elements of each output into blocks. A kernel reduces one
 * block of one group: where it lies if it can, else from a tile. The blocks' partial results merge
 * in a fixed tree, so a long reduction can be shared between threads by subtrees. */
#include "ops/reduce/fold.h"

#include "core/kernels/table.h"
#include "drivers/groups.h"
#include "drivers/parallel.h"
#include <string.h>

enum {
    TILE_BYTES = 16384,
    LARGEST_TILE_BYTES = 1 << 20,
    PARTIALS_BYTES = 32768,
    LEAST_ROW_BYTES = 48, /* shorter rows are cheaper to transpose than to reduce one by one */
    LEAST_WIDTH = 16,     /* of a transposed tile, to use the cache lines that it reads */
    LEAST_SHARED_WIDTH = 64,
    SHORT_BLOCK = 64,
    SUBTREES_PER_TASK = 8,
};

#define NS_PER_BYTE 0.02

typedef struct fold_job {
    const ik_fold_plan *plan;
    const ik_reducer *reducer;
    char *x, *out;
    ik_groups outputs; /* over x and out */
    ik_loop terms;     /* over x: the elements of one output */
    bool by_rows, staged;
    int64_t block, blocks;
    int64_t span; /* elements of each output that are staged at once: whole blocks */
    ik_stage reader, writer;

    int64_t partials_bytes;           /* of one group */
    int64_t subtrees, subtree_blocks; /* the latter a power of two, unless there is one subtree */
    char *subtree_partials;           /* [group][subtree] */
    ik_workspace space;
    int64_t stack_at, tile_at, spare_at;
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

typedef struct copy_axis {
    int64_t extent, to_step, from_step;
} copy_axis;

/* Two axes go to each call of the kernel, and the shortest is looped over. */
static void copy_box(ik_block_kernel *copy, char *to, const char *from, const copy_axis axes[3]) {
    int32_t shortest = 0;
    for (int32_t k = 1; k < 3; k++)
        shortest = axes[k].extent < axes[shortest].extent ? k : shortest;
    const copy_axis outer = axes[shortest], rows = axes[shortest == 0],
                    columns = axes[2 - shortest / 2];
    for (int64_t i = 0; i < outer.extent; i++)
        copy(&(ik_block){rows.extent, columns.extent, to + i * outer.to_step, rows.to_step,
                         columns.to_step, from + i * outer.from_step, rows.from_step,
                         columns.from_step});
}

/* Packs the elements of a fold whose terms span several axes: a partial line of the innermost, or
 * several whole ones, at a time. */
static void gather(const fold_job *job, char *to, const ik_fold *fold) {
    const ik_loop_axis *line = &job->terms.axes[0], *lines = &job->terms.axes[1];
    const int64_t size = job->reader.size;
    const int64_t step = job->by_rows ? size : fold->outputs * size;
    const copy_axis outputs = {fold->outputs, job->by_rows ? fold->n * size : size,
                               fold->output_step};
    ik_cursor at;
    for (int64_t done = 0; done < fold->n;) {
        ik_cursor_seek(&at, &job->terms, fold->first + done);
        const int64_t left = fold->n - done, length = ik_min(left, line->extent - at.index[0]);
        const int64_t count =
            length == line->extent ? ik_min(left / length, lines->extent - at.index[1]) : 1;
        const copy_axis along = {length, step, line->steps[0]};
        const copy_axis down = {count, length * step, lines->steps[0]};
        copy_box(job->reader.copy, to + done * step, fold->x + at.offsets[0],
                 job->by_rows ? (copy_axis[]){outputs, down, along}
                              : (copy_axis[]){down, along, outputs});
        done += count * length;
    }
}

/* Moves fold->x from the group's origin to its element `first`: in place, or in the tile. */
static void fetch(const fold_job *job, ik_fold *fold, char *space) {
    char *tile = space + job->tile_at, *spare = space + job->spare_at;
    if (job->terms.ndim > 1) {
        gather(job, job->reader.converts ? spare : tile, fold);
        if (job->reader.converts)
            ik_cast_run(&job->reader.route, fold->outputs * fold->n, tile, spare);
    } else {
        fold->x += job->terms.origin[0] + fold->first * fold->step;
        if (!job->staged)
            return;
        char *x = (char *)fold->x;
        ik_stage_in(&job->reader, tile,
                    job->by_rows
                        ? (ik_patch){x, fold->outputs, fold->output_step, fold->n, fold->step}
                        : (ik_patch){x, fold->n, fold->step, fold->outputs, fold->output_step},
                    spare);
    }
    const int64_t size = job->reader.tile_size;
    fold->x = tile;
    fold->step = job->by_rows ? size : fold->outputs * size;
    fold->output_step = job->by_rows ? fold->n * size : size;
}

/* Leaves the partials of elements [begin, end) at the bottom of the stack. */
static void reduce_range(const fold_job *job, partial_stack *stack, const char *x, int64_t begin,
                         int64_t end, char *space) {
    ik_fold_kernel *kernel = job->by_rows ? job->reducer->rows : job->reducer->columns;
    for (int64_t first = begin; first < end; first += job->span) {
        const int64_t last = first + ik_min(job->span, end - first);
        ik_fold fold = {.x = x,
                        .outputs = stack->outputs,
                        .output_step = job->outputs.axis.steps[0],
                        .n = last - first,
                        .step = job->terms.axes[0].steps[0],
                        .first = first,
                        .ranking = job->plan->ranking};
        fetch(job, &fold, space);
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

static void write_results(const fold_job *job, const partial_stack *stack, char *out, char *space) {
    if (job->reducer->finish)
        job->reducer->finish(&(ik_fold){.partials = stack->bottom,
                                        .outputs = stack->outputs,
                                        .n = job->plan->averages ? job->terms.count : 1});
    ik_stage_out(&job->writer, stack->bottom,
                 (ik_patch){out, 1, 0, stack->outputs, job->outputs.axis.steps[1]},
                 space + job->spare_at);
}

static partial_stack empty_stack(const fold_job *job, const ik_cursor *at, char *space) {
    char *bottom = space + job->stack_at;
    return (partial_stack){bottom, bottom, ik_group_width(&job->outputs, at), 0};
}

static void reduce_subtrees(void *data, int32_t task, int64_t begin, int64_t end) {
    const fold_job *job = data;
    _Alignas(IK_CACHE_LINE) char local[IK_LOCAL_BYTES];
    char *space = ik_workspace_of(&job->space, task, local);
    const int64_t length = job->subtree_blocks * job->block;
    ik_cursor at;
    ik_cursor_seek(&at, &job->outputs.loop, begin / job->subtrees);
    for (int64_t item = begin, subtree = begin % job->subtrees; item < end; item++) {
        partial_stack stack = empty_stack(job, &at, space);
        const int64_t first = subtree * length;
        reduce_range(job, &stack, job->x + at.offsets[0], first,
                     first + ik_min(length, job->terms.count - first), space);
        if (job->subtrees == 1)
            write_results(job, &stack, job->out + at.offsets[1], space);
        else
            memcpy(job->subtree_partials + item * job->partials_bytes, stack.bottom,
                   job->partials_bytes);
        if (++subtree == job->subtrees) {
            subtree = 0;
            ik_cursor_next(&at, &job->outputs.loop);
        }
    }
}

/* Not inlined, so that its workspace is not on the stack while the tasks run. */
__attribute__((noinline)) static void join_subtrees(const fold_job *job) {
    _Alignas(IK_CACHE_LINE) char local[IK_LOCAL_BYTES];
    char *space = ik_workspace_of(&job->space, 0, local);
    const char *next = job->subtree_partials;
    ik_cursor at;
    ik_cursor_seek(&at, &job->outputs.loop, 0);
    for (int64_t i = 0; i < job->outputs.loop.count; i++, ik_cursor_next(&at, &job->outputs.loop)) {
        partial_stack stack = empty_stack(job, &at, space);
        for (int64_t k = 0; k < job->subtrees; k++, next += job->partials_bytes) {
            memcpy(stack.top, next, job->partials_bytes);
            push_leaf(job, &stack);
        }
        collapse(job, &stack);
        write_results(job, &stack, job->out + at.offsets[1], space);
    }
}

/* Whether the result depends on where the blocks end. */
static bool has_fixed_blocks(const ik_fold_plan *plan) {
    return plan->kind == IK_FOLD_LOGSUMEXP ||
           (plan->kind == IK_FOLD_SUM && ik_dtype_in(plan->input, IK_FLOATS));
}

static int64_t partial_size(const ik_fold_plan *plan) {
    const bool is_result =
        plan->kind == IK_FOLD_SUM || plan->kind == IK_FOLD_PRODUCT || plan->kind == IK_FOLD_EXTREME;
    _Static_assert(sizeof(ik_found) == 16 && sizeof(ik_exp_sum) == 16, "as large as ik_i128");
    return is_result ? ik_size_of(plan->result) : 16;
}

static void plan_loops(fold_job *job, const ik_view views[2], ik_axis_set axes) {
    ik_loop_over(&job->terms, views, 1, axes);
    if (!has_fixed_blocks(job->plan) && job->plan->kind != IK_FOLD_SEARCH && job->reducer->merge)
        ik_loop_follow(&job->terms, 0);
    ik_loop_over(&job->outputs.loop, views, 2, ik_all_axes(views[0].ndim) & ~axes);
    if (job->plan->by_parts)
        ik_loop_push(&job->outputs.loop, &(ik_loop_axis){2, {job->reader.size, job->writer.size}});
    ik_groups_choose(&job->outputs, job->terms.count);
}

/* Whether neighbouring outputs lie closer together than the elements of one do. */
static bool outputs_are_inner(const fold_job *job) {
    const ik_loop_axis *across = &job->outputs.axis;
    const int64_t step = ik_abs(job->terms.axes[0].steps[0]);
    return across->extent > 1 && across->steps[0] != 0 && (across->steps[0] < step || step == 0);
}

static void choose_kernel(fold_job *job) {
    const ik_loop_axis *across = &job->outputs.axis;
    const int64_t size = job->reader.size;
    const bool short_rows = job->terms.count * job->reader.tile_size < LEAST_ROW_BYTES &&
                            across->extent > job->terms.count;
    job->by_rows =
        !job->reducer->columns || (job->reducer->rows && !outputs_are_inner(job) && !short_rows);
    const ik_loop_axis *dense = job->by_rows ? &job->terms.axes[0] : across;
    job->staged = job->reader.converts || job->terms.ndim > 1 ||
                  (dense->extent > 1 && dense->steps[0] != size);
}

static void choose_blocks(fold_job *job) {
    const ik_fold_plan *plan = job->plan;
    const int64_t tile = TILE_BYTES / job->reader.tile_size, outputs = job->outputs.axis.extent;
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

    /* Terms that run against the order of memory are staged many lines at a time. */
    const ik_loop_axis *line = &job->terms.axes[0], *lines = &job->terms.axes[1];
    if (job->terms.ndim > 1 && job->by_rows && ik_abs(lines->steps[0]) < ik_abs(line->steps[0])) {
        const int64_t most = LARGEST_TILE_BYTES / job->reader.tile_size;
        const int64_t wanted = ik_min(ik_min(line->extent, most) * 2 * LEAST_WIDTH, most);
        job->span = ik_min(ik_round_up(wanted, job->block), job->terms.count);
    }
}

static int64_t stack_depth(const fold_job *job) { return 64 - __builtin_clzll(job->blocks); }

static void choose_groups(fold_job *job, int32_t tasks) {
    const int64_t size = partial_size(job->plan), row_bytes = job->span * job->reader.tile_size;
    const bool transposes = job->by_rows == outputs_are_inner(job);
    int64_t most = ik_min(IK_MOST_OUTPUTS, PARTIALS_BYTES / (stack_depth(job) * size));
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
    job->subtree_blocks = (int64_t)1 << (63 - __builtin_clzll(ik_max(job->blocks / wanted, 1)));
    job->subtrees = ik_ceil_div(job->blocks, job->subtree_blocks);
}

static ik_status reserve_memory(ik_call *call, fold_job *job, int32_t tasks) {
    const int64_t width = job->outputs.width, staged = job->staged ? width * job->span : 0;
    job->space = (ik_workspace){0};
    job->stack_at = ik_workspace_add(&job->space, stack_depth(job) * job->partials_bytes);
    job->tile_at = ik_workspace_add(&job->space, staged * job->reader.tile_size);
    job->spare_at =
        ik_workspace_add(&job->space, ik_max(job->reader.converts ? staged * job->reader.size : 0,
                                             job->writer.converts ? width * job->writer.size : 0));
    if (job->subtrees > 1)
        IK_TRY(ik_scratch(call, &job->subtree_partials, job->outputs.loop.count * job->subtrees,
                          job->partials_bytes));
    return ik_workspace_allocate(call, &job->space, tasks);
}

ik_status ik_fold_views(ik_call *call, const ik_fold_plan *plan, const ik_view views[2],
                        ik_axis_set axes) {
    const ik_context *ctx = call->ctx;
    const ik_dtype from = views[0].dtype, to = views[1].dtype;
    const ik_dtype input = plan->input == IK_BOOL ? IK_U8 : plan->input;
    fold_job job;
    job.plan = plan;
    job.reducer = &ctx->kernels->reduce.fold[plan->kind][input];
    (void)(job.reducer->rows ? IK_KERNEL(ctx, reduce.fold[plan->kind][input].rows)
                             : IK_KERNEL(ctx, reduce.fold[plan->kind][input].columns));
    job.x = views[0].data;
    job.out = views[1].data;
    ik_stage_for_input(&job.reader, ctx, plan->by_parts ? ik_part_dtype(from) : from, plan->input);
    ik_stage_for_output(&job.writer, ctx, plan->by_parts ? ik_part_dtype(to) : to, plan->result);

    plan_loops(&job, views, axes);
    choose_kernel(&job);
    choose_blocks(&job);
    const double ns = (plan->cost + NS_PER_BYTE * (double)(ik_size_of(from) * (1 + job.staged))) *
                      (double)views[0].count;
    int32_t tasks = ik_task_count(ctx, job.outputs.loop.count * job.blocks, ns);
    choose_groups(&job, tasks);
    choose_subtrees(&job, tasks);
    const int64_t items = job.outputs.loop.count * job.subtrees;
    tasks = (int32_t)ik_min(tasks, items);
    IK_TRY(reserve_memory(call, &job, tasks));

    ik_parallel(ctx, tasks, items, reduce_subtrees, &job);
    if (job.subtrees > 1)
        join_subtrees(&job);
    return IK_OK;
}
