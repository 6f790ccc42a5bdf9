/* A slot is widened into a total when an item first reaches it, and narrowed back after the last.
 * So time and memory follow the items, however large the table is, and other slots keep their bits.
 *
 * A line is the items that differ on the indexed axis alone. A block is some whole lines, each as
 * wide as some lanes, along which the index stands still. No two blocks share a slot. */
#include "ops/indexing/wide_add.h"

#include "core/kernels/table.h"
#include "drivers/groups.h"
#include "drivers/parallel.h"
#include <string.h>

enum { ITEMS, INDEX, TABLE }; /* the operands of the loops */

enum {
    TILE = IK_INDEX_TILE,   /* elements that are widened at once */
    TOTALS_BYTES = 1 << 19, /* of a block, to stay in L2 */
    LEAST_LANES = 32,       /* a cache line of f16, which is worth leaving L2 for */
    UNSEEN = -1,
};

#define NS_PER_ELEMENT 1.0

typedef struct job {
    const ik_indexed *op;
    ik_loop_axis along, lines, lanes;
    ik_loop others;
    int64_t block_lines, block_lanes;
    int64_t buckets; /* of the map from a slot to its total */
    bool hashes;     /* or else each slot of a block has a bucket of its own */
    ik_stage widening, narrowing, indices;
    ik_resolve_kernel *resolve;
    ik_indexed_kernel *gather, *add, *scatter;
    ik_workspace space;
    int64_t map_at, slots_at, totals_at;
} job;

typedef struct block {
    const job *j;
    char *starts[TABLE + 1];
    int64_t lines, lanes;
    int64_t lowest; /* the offset in the table from which `slots` count, so that none is negative */
    int64_t *map, *slots, count; /* each total's number, and each number's slot */
    float *totals;
} block;

/* The number of the total for a position of a line. A new slot takes the next. */
static inline int64_t find_total(block *b, int64_t line, int64_t position) {
    const job *j = b->j;
    const int64_t slot =
        line * j->lines.steps[TABLE] + position * j->along.steps[TABLE] - b->lowest;
    uint64_t bucket = position * b->lines + line;
    if (j->hashes) /* Fibonacci hashing, with linear probing */
        for (bucket = bucket * 0x9e3779b97f4a7c15 >> (__builtin_clzll(j->buckets) + 1);
             b->map[bucket] != UNSEEN && b->slots[b->map[bucket]] != slot;)
            bucket = (bucket + 1) & (j->buckets - 1);
    if (b->map[bucket] == UNSEEN) {
        b->slots[b->count] = slot;
        b->map[bucket] = b->count++;
    }
    return b->map[bucket];
}

/* Rows of `lanes` dense items, each with one position. A row of one item goes along the columns. */
static ik_indexed_block rows_of(const block *b, int64_t rows, ik_plane items, int64_t *positions,
                                ik_plane table, int64_t position_step) {
    if (b->lanes == 1)
        return (ik_indexed_block){1,
                                  rows,
                                  {items.data, 0, items.row_step},
                                  {(char *)positions, 0, sizeof *positions},
                                  {table.data},
                                  1,
                                  position_step};
    return (ik_indexed_block){
        rows, b->lanes, items, {(char *)positions, sizeof *positions, 0}, table, 1, position_step};
}

/* Widens the slots from number `first` on into their totals, or narrows those back. */
static void move_totals(const block *b, int64_t first, bool back) {
    _Alignas(IK_CACHE_LINE) ik_f16 narrow[TILE];
    const job *j = b->j;
    const int64_t size = j->widening.size;
    for (int64_t rows; first < b->count; first += rows) {
        rows = ik_min(b->count - first, TILE / b->lanes);
        float *totals = b->totals + first * b->lanes;
        const ik_indexed_block slots =
            rows_of(b, rows, (ik_plane){(char *)narrow, b->lanes * size, size}, b->slots + first,
                    (ik_plane){b->starts[TABLE] + b->lowest, 0, j->lanes.steps[TABLE]}, 1);
        if (back) {
            ik_cast_run(&j->narrowing.route, rows * b->lanes, narrow, totals);
            j->scatter(&slots);
        } else {
            j->gather(&slots);
            ik_cast_run(&j->widening.route, rows * b->lanes, totals, narrow);
        }
    }
}

/* Adds items [first, first + n) of each line. */
static void add_tile(block *b, int64_t first, int64_t n) {
    _Alignas(IK_CACHE_LINE) int64_t staged[TILE], positions[TILE];
    _Alignas(IK_CACHE_LINE) float addends[TILE];
    const job *j = b->j;
    const ik_indexed *op = j->op;
    ik_stage_in(&j->indices, (char *)staged,
                (ik_patch){b->starts[INDEX] + first * j->along.steps[INDEX], n,
                           j->along.steps[INDEX], b->lines, j->lines.steps[INDEX]},
                NULL);
    j->resolve(positions, staged, n * b->lines, op->table.shape[op->axis], op->flags);
    const int64_t known = b->count;
    for (int64_t *position = positions; position < positions + n * b->lines;)
        for (int64_t line = 0; line < b->lines; line++, position++)
            if (*position != IK_SKIPPED)
                *position = find_total(b, line, *position);
    move_totals(b, known, false);

    const ik_loop_axis *across = b->lanes > 1 ? &j->lanes : &j->lines;
    ik_stage_in(&j->widening, (char *)addends,
                (ik_patch){b->starts[ITEMS] + first * j->along.steps[ITEMS], n,
                           j->along.steps[ITEMS], b->lines * b->lanes, across->steps[ITEMS]},
                (char *)staged);
    const int64_t row_bytes = b->lanes * (int64_t)sizeof(float);
    const ik_indexed_block sums =
        rows_of(b, n * b->lines, (ik_plane){(char *)addends, row_bytes, sizeof(float)}, positions,
                (ik_plane){(char *)b->totals, 0, sizeof(float)}, row_bytes);
    j->add(&sums);
}

static int64_t blocks_across(const job *j) {
    return ik_ceil_div(j->lines.extent, j->block_lines) *
           ik_ceil_div(j->lanes.extent, j->block_lanes);
}

static void add_blocks(void *data, int32_t task, int64_t begin, int64_t end) {
    const job *j = data;
    const ik_indexed *op = j->op;
    _Alignas(IK_CACHE_LINE) char local[IK_LOCAL_BYTES];
    char *space = ik_workspace_of(&j->space, task, local);
    char *const origins[] = {op->items.data, op->index.data, op->table.data};
    for (int64_t i = begin; i < end; i++) {
        const int64_t line = j->lines.extent > 1 ? i % blocks_across(j) * j->block_lines : 0;
        const int64_t lane = j->lanes.extent > 1 ? i % blocks_across(j) * j->block_lanes : 0;
        block b = {.j = j,
                   .lines = ik_min(j->block_lines, j->lines.extent - line),
                   .lanes = ik_min(j->block_lanes, j->lanes.extent - lane),
                   .map = memset(space + j->map_at, UNSEEN, j->buckets * sizeof(int64_t)),
                   .slots = (int64_t *)(space + j->slots_at),
                   .totals = (float *)(space + j->totals_at)};
        b.lowest = ik_min((b.lines - 1) * j->lines.steps[TABLE], 0) +
                   ik_min((op->table.shape[op->axis] - 1) * j->along.steps[TABLE], 0);
        ik_cursor at;
        ik_cursor_seek(&at, &j->others, i / blocks_across(j));
        for (int32_t k = ITEMS; k <= TABLE; k++)
            b.starts[k] =
                origins[k] + at.offsets[k] + line * j->lines.steps[k] + lane * j->lanes.steps[k];
        const int64_t height = TILE / (b.lines * b.lanes);
        for (int64_t first = 0; first < j->along.extent; first += height)
            add_tile(&b, first, ik_min(height, j->along.extent - first));
        move_totals(&b, 0, true);
    }
}

/* The innermost of the other axes becomes the lanes if the index stands still on it, or the lines.
 */
static void choose_axes(job *j) {
    const ik_indexed *op = j->op;
    const ik_view views[] = {[ITEMS] = op->items, [INDEX] = op->index, [TABLE] = op->table};
    j->along = (ik_loop_axis){op->items.shape[op->axis]};
    for (int32_t k = ITEMS; k <= TABLE; k++)
        j->along.steps[k] = views[k].steps[op->axis];
    ik_loop_over(&j->others, views, IK_COUNT(views),
                 ik_all_axes(op->items.ndim) & ~ik_axis_bit(op->axis));
    ik_loop_follow(&j->others, TABLE);
    const ik_loop_axis inner = ik_loop_take(&j->others, 0), unit = {.extent = 1};
    j->lanes = inner.steps[INDEX] == 0 ? inner : unit;
    j->lines = inner.steps[INDEX] == 0 ? unit : inner;
}

static void size_blocks(job *j, int32_t tasks) {
    const int64_t extent = j->op->table.shape[j->op->axis];
    const int64_t reached = ik_min(j->along.extent, extent); /* at most, by one line */
    const int64_t across = j->lines.extent * j->lanes.extent;
    const int64_t share = ik_ceil_div(across, ik_ceil_div(tasks, j->others.count));
    const int64_t fitting = ik_min(TOTALS_BYTES / (int64_t)sizeof(float) / reached, TILE);
    j->block_lanes =
        ik_min(j->lanes.extent, ik_round_up(ik_max(ik_min(share, fitting), 1), LEAST_LANES));
    /* A line also has a bucket or more, and a slot, for each total. */
    j->block_lines = ik_min(j->lines.extent, ik_max(ik_min(share, fitting / 8), 1));
    const int64_t totals = reached * j->block_lines;
    j->hashes = extent > 4 * reached;
    j->buckets = j->hashes ? (int64_t)4 << (63 - __builtin_clzll(totals)) : extent * j->block_lines;
    j->space = (ik_workspace){0};
    j->map_at = ik_workspace_add(&j->space, j->buckets * (int64_t)sizeof(int64_t));
    j->slots_at = ik_workspace_add(&j->space, totals * (int64_t)sizeof(int64_t));
    j->totals_at = ik_workspace_add(&j->space, totals * j->block_lanes * (int64_t)sizeof(float));
}

ik_status ik_add_in_f32(ik_call *call, const ik_indexed *op) {
    const ik_context *ctx = call->ctx;
    const ik_dtype dtype = op->table.dtype;
    const int32_t slot = ik_size_slot(ik_size_of(dtype));
    job j = {.op = op,
             .resolve = IK_KERNEL(ctx, indexing.index[op->index.dtype].resolve),
             .gather = IK_KERNEL(ctx, indexing.gather[slot]),
             .add = IK_KERNEL(ctx, indexing.add[IK_F32]),
             .scatter = IK_KERNEL(ctx, indexing.scatter[slot])};
    ik_stage_for_input(&j.widening, ctx, dtype, IK_F32);
    ik_stage_for_output(&j.narrowing, ctx, dtype, IK_F32);
    ik_stage_for_input(&j.indices, ctx, op->index.dtype, op->index.dtype);
    choose_axes(&j);
    const double total_ns = NS_PER_ELEMENT * (double)op->items.count;
    size_blocks(&j, ik_task_count(ctx, op->items.count, total_ns));
    const int64_t blocks = j.others.count * blocks_across(&j);
    const int32_t tasks = ik_task_count(ctx, blocks, total_ns);
    IK_TRY(ik_workspace_allocate(call, &j.space, tasks));
    ik_parallel(ctx, tasks, blocks, add_blocks, &j);
    return IK_OK;
}
