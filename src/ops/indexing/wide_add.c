/* A slot is widened into a total when an item first reaches it, and narrowed back after the last.
 * So time and memory follow the items, however large the table is, and other slots keep their bits.
 *
 * A line is the items that differ on the indexed axis alone. A group is some whole lines, each as
 * wide as some columns, along which the index stands still. No two groups share a slot. */
#include "ops/indexing/wide_add.h"

#include "drivers/parallel.h"
#include "drivers/transfer.h"
#include <string.h>

enum { ITEMS, INDEX, TABLE }; /* the operands of the loops */

enum {
    TILE = IK_INDEX_TILE,   /* elements that are widened at once */
    TOTALS_BYTES = 1 << 19, /* of a group, to stay in L2 */
    LEAST_COLUMNS = 32,     /* a cache line of f16, which is worth leaving L2 for */
    SPARSE = 4,             /* the most buckets that a map has for each total */
    LINE_WORDS = 8,         /* about what a line takes for each total, with its slot and buckets */
    UNSEEN = -1,            /* all ones, so memset can fill a map with it */
};

#define NS_PER_ELEMENT 1.0

typedef struct job {
    const ik_context *ctx;
    const ik_indexed *op;
    ik_loop_axis along, lines, columns;
    ik_loop others;
    int64_t group_lines, group_columns;
    int64_t buckets; /* of the map from a slot to its total */
    bool hashes;     /* or else each slot of a group has a bucket of its own */
    ik_resolve_kernel *resolve;
    ik_indexed_kernel *gather, *add, *scatter;
    ik_workspace space;
    int64_t map_at, slots_at, totals_at;
} job;

typedef struct group {
    const job *j;
    char *starts[TABLE + 1];
    int64_t lines, columns;
    int64_t lowest; /* the offset in the table from which `slots` count, so that none is negative */
    int64_t *map, *slots, count; /* each total's number, and each number's slot */
    float *totals;
} group;

/* `buckets` is a power of two. */
static uint64_t fibonacci_hash(uint64_t key, int64_t buckets) {
    return key * 0x9e3779b97f4a7c15 >> (__builtin_clzll(buckets) + 1);
}

/* The number of the total for a position of a line. A new slot takes the next. */
static inline int64_t find_total(group *g, int64_t line, int64_t position) {
    const job *j = g->j;
    const int64_t slot =
        line * j->lines.steps[TABLE] + position * j->along.steps[TABLE] - g->lowest;
    uint64_t bucket = position * g->lines + line;
    if (j->hashes) {
        bucket = fibonacci_hash(bucket, j->buckets);
        while (g->map[bucket] != UNSEEN && g->slots[g->map[bucket]] != slot)
            bucket = (bucket + 1) & (j->buckets - 1);
    }
    if (g->map[bucket] == UNSEEN) {
        g->slots[g->count] = slot;
        g->map[bucket] = g->count++;
    }
    return g->map[bucket];
}

/* Runs a kernel on rows of `columns` dense items, each with one position. Rows of one item are laid
 * side by side, where kernels take them fastest. */
static void run_rows(const group *g, ik_indexed_kernel *kernel, ik_indexed_tile tile,
                     ik_strided items, const int64_t *positions) {
    tile.columns = g->columns;
    tile.items = items;
    tile.positions = ik_matrix(positions, IK_I64, sizeof *positions, 0);
    if (g->columns == 1) {
        tile.columns = tile.rows;
        tile.rows = 1;
        tile.items = ik_transposed(tile.items);
        tile.positions = ik_transposed(tile.positions);
        tile.table.column_step = 0;
    }
    kernel(&tile);
}

/* Widens the slots from number `first` on into their totals, or narrows those back. */
static void move_totals(const group *g, int64_t first, bool back) {
    _Alignas(IK_CACHE_LINE) ik_f16 buffer[TILE];
    const job *j = g->j;
    const ik_dtype dtype = j->op->table.dtype;
    for (int64_t rows; first < g->count; first += rows) {
        rows = ik_min(g->count - first, TILE / g->columns);
        const ik_strided totals =
            ik_dense(g->totals + first * g->columns, IK_F32, rows, g->columns);
        const ik_strided narrow = ik_dense(buffer, dtype, rows, g->columns);
        const ik_indexed_tile slots = {
            .rows = rows,
            .table = ik_matrix(g->starts[TABLE] + g->lowest, dtype, 0, j->columns.steps[TABLE]),
            .position_step = 1};
        if (back)
            ik_transfer(j->ctx, rows, g->columns, narrow, totals);
        run_rows(g, back ? j->scatter : j->gather, slots, narrow, g->slots + first);
        if (!back)
            ik_transfer(j->ctx, rows, g->columns, totals, narrow);
    }
}

/* Adds items [first, first + n) of each line. */
static void add_items(group *g, int64_t first, int64_t n) {
    _Alignas(IK_CACHE_LINE) int64_t staged[TILE], positions[TILE];
    const job *j = g->j;
    const ik_indexed *op = j->op;
    const int64_t *along = j->along.steps, width = g->lines * g->columns;
    ik_transfer(j->ctx, n, g->lines, ik_dense(staged, op->index.dtype, n, g->lines),
                ik_matrix(g->starts[INDEX] + first * along[INDEX], op->index.dtype, along[INDEX],
                          j->lines.steps[INDEX]));
    j->resolve(positions, staged, n * g->lines, op->table.shape[op->axis], op->flags);
    const int64_t known = g->count;
    for (int64_t *position = positions; position < positions + n * g->lines;)
        for (int64_t line = 0; line < g->lines; line++, position++)
            if (*position != IK_SKIPPED)
                *position = find_total(g, line, *position);
    move_totals(g, known, false);

    const ik_loop_axis *across = g->columns > 1 ? &j->columns : &j->lines;
    ik_transfer(j->ctx, n, width, ik_dense(staged, IK_F32, n, width),
                ik_matrix(g->starts[ITEMS] + first * along[ITEMS], op->items.dtype, along[ITEMS],
                          across->steps[ITEMS]));
    const ik_indexed_tile totals = {.rows = n * g->lines,
                                    .table = ik_matrix(g->totals, IK_F32, 0, sizeof(float)),
                                    .position_step = g->columns * (int64_t)sizeof(float)};
    run_rows(g, j->add, totals, ik_dense(staged, IK_F32, n * g->lines, g->columns), positions);
}

static int64_t groups_across(const job *j) {
    return ik_ceil_div(j->lines.extent, j->group_lines) *
           ik_ceil_div(j->columns.extent, j->group_columns);
}

static void add_groups(void *data, ik_share share) {
    const job *j = data;
    const ik_indexed *op = j->op;
    char *const origins[] = {op->items.data, op->index.data, op->table.data};
    for (int64_t i = share.begin; i < share.end; i++) {
        const int64_t line = j->lines.extent > 1 ? i % groups_across(j) * j->group_lines : 0;
        const int64_t column = j->columns.extent > 1 ? i % groups_across(j) * j->group_columns : 0;
        group g = {.j = j,
                   .lines = ik_min(j->group_lines, j->lines.extent - line),
                   .columns = ik_min(j->group_columns, j->columns.extent - column),
                   .map = memset(share.space + j->map_at, UNSEEN, j->buckets * sizeof(int64_t)),
                   .slots = (int64_t *)(share.space + j->slots_at),
                   .totals = (float *)(share.space + j->totals_at)};
        g.lowest = ik_min((g.lines - 1) * j->lines.steps[TABLE], 0) +
                   ik_min((op->table.shape[op->axis] - 1) * j->along.steps[TABLE], 0);
        ik_cursor at;
        ik_cursor_seek(&at, &j->others, i / groups_across(j));
        for (int32_t k = ITEMS; k <= TABLE; k++)
            g.starts[k] = origins[k] + at.offsets[k] + line * j->lines.steps[k] +
                          column * j->columns.steps[k];
        const int64_t height = TILE / (g.lines * g.columns);
        for (int64_t first = 0; first < j->along.extent; first += height)
            add_items(&g, first, ik_min(height, j->along.extent - first));
        move_totals(&g, 0, true);
    }
}

/* The innermost of the other axes becomes the columns if the index stands still on it, and
 * otherwise the lines. */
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
    j->columns = inner.steps[INDEX] == 0 ? inner : unit;
    j->lines = inner.steps[INDEX] == 0 ? unit : inner;
}

static void size_groups(job *j, int32_t tasks) {
    const int64_t extent = j->op->table.shape[j->op->axis];
    const int64_t reached = ik_min(j->along.extent, extent); /* at most, by one line */
    const int64_t across = j->lines.extent * j->columns.extent;
    const int64_t share = ik_ceil_div(across, ik_ceil_div(tasks, j->others.count));
    const int64_t fitting = ik_min(TOTALS_BYTES / (int64_t)sizeof(float) / reached, TILE);
    j->group_columns =
        ik_min(j->columns.extent, ik_round_up(ik_max(ik_min(share, fitting), 1), LEAST_COLUMNS));
    j->group_lines = ik_min(j->lines.extent, ik_max(ik_min(share, fitting / LINE_WORDS), 1));
    const int64_t totals = reached * j->group_lines;
    j->hashes = extent > SPARSE * reached;
    j->buckets = j->hashes ? SPARSE * ik_floor_power_of_2(totals) : extent * j->group_lines;
    j->space = (ik_workspace){0};
    j->map_at = ik_reserve(&j->space, j->buckets * (int64_t)sizeof(int64_t));
    j->slots_at = ik_reserve(&j->space, totals * (int64_t)sizeof(int64_t));
    j->totals_at = ik_reserve(&j->space, totals * j->group_columns * (int64_t)sizeof(float));
}

ik_status ik_add_in_f32(ik_call *call, const ik_indexed *op) {
    const ik_context *ctx = call->ctx;
    const ik_dtype dtype = op->table.dtype;
    const int32_t slot = ik_size_slot(ik_size_of(dtype));
    job j = {.ctx = ctx,
             .op = op,
             .resolve = IK_KERNEL(ctx, indexing.index[op->index.dtype].resolve),
             .gather = IK_KERNEL(ctx, indexing.gather[slot]),
             .add = IK_KERNEL(ctx, indexing.add[IK_F32]),
             .scatter = IK_KERNEL(ctx, indexing.scatter[slot])};
    choose_axes(&j);
    const double total_ns = NS_PER_ELEMENT * (double)op->items.count;
    size_groups(&j, ik_task_count(ctx, op->items.count, total_ns));
    const int64_t groups = j.others.count * groups_across(&j);
    j.space.tasks = ik_task_count(ctx, groups, total_ns);
    IK_TRY(ik_allocate_workspace(call, &j.space));
    ik_parallel_in(ctx, &j.space, groups, add_groups, &j);
    return IK_OK;
}
