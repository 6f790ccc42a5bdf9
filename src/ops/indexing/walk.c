/* Two items can share a slot only if they differ on the indexed axis alone. So the axes may nest in
 * any order, and threads may split any other axis, as long as that one is walked upwards. */
#include "ops/indexing/walk.h"

#include "drivers/non_temporal.h"
#include "drivers/parallel.h"
#include "drivers/transfer.h"

enum { ITEMS, INDEX, TABLE }; /* the operands of the loop */

enum {
    ROWS_PER_TILE = 16,    /* of those that use the same positions, to keep their slots in cache */
    STRIP_COLUMNS = 64,    /* lines of the table that stay in L2 even at a power-of-two step */
    LEAST_TRANSPOSED = 16, /* rows and columns, to fill the squares that are transposed */
    LEAST_SHARE_BYTES = 256, /* threads that write closer together would fight over lines */
};

#define NS_PER_POSITION 0.5

typedef struct walk_job {
    const ik_context *ctx;
    const ik_indexed *op;
    ik_indexed_kernel *kernel;
    ik_resolve_kernel *resolve;
    ik_loop loop;
    int32_t shared_axis;
    bool reads, non_temporal;
} walk_job;

/* Runs a tile whose `positions` are still indices, of which at most IK_INDEX_TILE are distinct. */
static void resolve_and_run(const walk_job *job, ik_indexed_tile *tile) {
    _Alignas(IK_CACHE_LINE) int64_t staged[IK_INDEX_TILE], positions[IK_INDEX_TILE];
    const ik_strided index = tile->positions;
    const int64_t rows = index.row_step ? tile->rows : 1,
                  columns = index.column_step ? tile->columns : 1;
    const bool dense = columns > 1 ? ik_is_run(index, rows, columns)
                                   : rows == 1 || ik_has_dense_rows(ik_transposed(index));
    if (!dense)
        ik_transfer(job->ctx, rows, columns, ik_dense(staged, index.dtype, rows, columns), index);
    job->resolve(positions, dense ? (void *)index.data : staged, rows * columns, tile->extent,
                 job->op->flags);
    const int64_t step = sizeof(int64_t);
    tile->positions = ik_matrix(positions, IK_I64, index.row_step ? columns * step : 0,
                                index.column_step ? step : 0);
    job->kernel(tile);
}

/* At most `height` by `width` items, from a row and a column on. */
static ik_indexed_tile part_of(const ik_indexed_tile *whole, int64_t row, int64_t column,
                               int64_t height, int64_t width) {
    ik_indexed_tile part = *whole;
    part.rows = ik_min(height, whole->rows - row);
    part.columns = ik_min(width, whole->columns - column);
    part.items = ik_at(whole->items, row, column);
    part.positions = ik_at(whole->positions, row, column);
    part.table = ik_at(whole->table, row, column);
    return part;
}

static void run_in_tiles(const walk_job *job, const ik_indexed_tile *whole) {
    const ik_strided index = whole->positions;
    const int64_t width =
        index.column_step ? ik_min(whole->columns, IK_INDEX_TILE) : whole->columns;
    const int64_t height = index.row_step ? IK_INDEX_TILE / (index.column_step ? width : 1)
                           : width < whole->columns ? ROWS_PER_TILE
                                                    : whole->rows;
    for (int64_t row = 0; row < whole->rows; row += height) {
        for (int64_t column = 0; column < whole->columns; column += width) {
            ik_indexed_tile tile = part_of(whole, row, column, height, width);
            resolve_and_run(job, &tile);
        }
    }
}

static bool is_near(int64_t step) { return step != 0 && ik_abs(step) < IK_CACHE_LINE; }

/* Whether each column reads its own lines of the table, and the rows below read those again. */
static bool runs_across_table(const ik_indexed_tile *tile) {
    const ik_strided *table = &tile->table;
    const int64_t jump = table->column_step ? table->column_step : tile->position_step;
    const int64_t descent = table->row_step ? table->row_step : tile->position_step;
    const bool scatters = table->column_step == 0 && tile->positions.row_step != 0;
    return tile->rows > 1 && !scatters && !is_near(jump) && is_near(descent);
}

static void run_strip(const walk_job *job, const ik_indexed_tile *strip) {
    if (job->op->plain && ik_size_of(job->op->index.dtype) == sizeof(int64_t))
        job->kernel(strip);
    else
        run_in_tiles(job, strip);
}

/* Reads along the table's lines into a buffer, and transposes that into the items. */
static void read_transposed(const walk_job *job, const ik_indexed_tile *strip) {
    _Alignas(IK_CACHE_LINE) char buffer[IK_L1_BYTES / 2];
    const ik_dtype dtype = strip->items.dtype;
    const int64_t height = (int64_t)sizeof buffer / ik_size_of(dtype) / strip->columns;
    for (int64_t row = 0; row < strip->rows; row += height) {
        const ik_indexed_tile part = part_of(strip, row, 0, height, strip->columns);
        const ik_indexed_tile turned = {.rows = part.columns,
                                        .columns = part.rows,
                                        .items = ik_dense(buffer, dtype, part.columns, part.rows),
                                        .positions = ik_transposed(part.positions),
                                        .table = ik_transposed(part.table),
                                        .extent = part.extent,
                                        .position_step = part.position_step};
        run_strip(job, &turned);
        ik_transfer(job->ctx, part.rows, part.columns, part.items, ik_transposed(turned.items));
    }
}

static void run_in_strips(const walk_job *job, const ik_indexed_tile *whole) {
    const bool across = runs_across_table(whole);
    const bool takes_slices = whole->positions.row_step == 0 || whole->positions.column_step == 0;
    const bool transposes = across && job->reads && takes_slices &&
                            ik_min(whole->rows, whole->columns) >= LEAST_TRANSPOSED;
    const int64_t width = across ? STRIP_COLUMNS : whole->columns;
    for (int64_t column = 0; column < whole->columns; column += width) {
        const ik_indexed_tile strip = part_of(whole, 0, column, whole->rows, width);
        (transposes ? read_transposed : run_strip)(job, &strip);
    }
}

static void walk_share(void *data, ik_share share) {
    const walk_job *job = data;
    const ik_indexed *op = job->op;
    ik_loop loop = job->loop;
    loop.axes[job->shared_axis].extent = share.end - share.begin;
    for (int32_t k = ITEMS; k <= TABLE; k++)
        loop.origin[k] = share.begin * loop.axes[job->shared_axis].steps[k];
    const ik_loop_axis columns = ik_loop_take(&loop, 0);
    const ik_loop_axis rows = ik_take_rows(&loop, columns.extent);
    ik_cursor at;
    ik_cursor_seek(&at, &loop, 0);
    for (int64_t i = 0; i < loop.count; i++, ik_cursor_next(&at, &loop)) {
        const ik_indexed_tile all = {
            .rows = rows.extent,
            .columns = columns.extent,
            .items = ik_matrix_at(&at, ITEMS, op->items.data, op->items.dtype, &rows, &columns),
            .positions = ik_matrix_at(&at, INDEX, op->index.data, op->index.dtype, &rows, &columns),
            .table = ik_matrix_at(&at, TABLE, op->table.data, op->table.dtype, &rows, &columns),
            .extent = op->table.shape[op->axis],
            .position_step = op->table.steps[op->axis],
            .non_temporal = job->non_temporal};
        run_in_strips(job, &all);
    }
}

/* By how far a step moves through memory. Of two axes that tie, the later is the inner. */
static void nest_axes(ik_loop *loop, const ik_indexed *op) {
    uint64_t distances[IK_MAX_NDIM];
    int32_t order[IK_MAX_NDIM];
    const int32_t ndim = op->items.ndim;
    for (int32_t axis = 0; axis < ndim; axis++)
        distances[ndim - 1 - axis] =
            (uint64_t)ik_abs(op->items.steps[axis]) + (uint64_t)ik_abs(op->table.steps[axis]);
    ik_sort_axes(order, distances, ndim);
    ik_loop_init(loop);
    for (int32_t i = 0; i < ndim; i++) {
        const int32_t axis = ndim - 1 - order[i];
        ik_loop_push(loop, &(ik_loop_axis){op->items.shape[axis],
                                           {op->items.steps[axis], op->index.steps[axis],
                                            axis == op->axis ? 0 : op->table.steps[axis]}});
    }
}

/* Picks the axis that threads split, the outermost that gives even shares, and returns how many
 * tasks it can feed. In the loop the table stands still on its indexed axis, which rules that out
 * where the table is written. */
static int32_t share_out(walk_job *job, int32_t wanted, int32_t written) {
    int64_t most = 1;
    job->shared_axis = 0;
    for (int32_t i = job->loop.ndim - 1; i >= 0 && !ik_shares_evenly(most, wanted); i--) {
        const ik_loop_axis *axis = &job->loop.axes[i];
        const int64_t shares =
            ik_min(axis->extent,
                   (axis->extent - 1) * ik_abs(axis->steps[written]) / LEAST_SHARE_BYTES + 1);
        if (shares > most) {
            most = shares;
            job->shared_axis = i;
        }
    }
    return (int32_t)ik_min(wanted, most);
}

static ik_indexed_kernel *choose_kernel(const ik_context *ctx, ik_dtype dtype,
                                        ik_indexed_action action) {
    const int32_t slot = ik_size_slot(ik_size_of(dtype));
    const ik_dtype added =
        ik_dtype_in(dtype, IK_SIGNED) ? ik_unsigned_of_size(ik_size_of(dtype)) : dtype;
    switch (action) {
    case IK_READ_SLOTS: return IK_KERNEL(ctx, indexing.gather[slot]);
    case IK_WRITE_SLOTS: return IK_KERNEL(ctx, indexing.scatter[slot]);
    default: return IK_KERNEL(ctx, indexing.add[added]);
    }
}

void ik_walk_indexed(const ik_context *ctx, const ik_indexed *op, ik_indexed_action action) {
    const int64_t count = op->items.count, bytes = count * ik_size_of(op->items.dtype);
    walk_job job;
    job.op = op;
    job.kernel = choose_kernel(ctx, op->items.dtype, action);
    job.ctx = ctx;
    job.reads = action == IK_READ_SLOTS;
    job.resolve = ctx->kernels->indexing.index[op->index.dtype].resolve;
    nest_axes(&job.loop, op);

    const ik_loop_axis *columns = &job.loop.axes[0];
    job.non_temporal =
        ik_writes_non_temporal(ctx, bytes, columns->extent * ik_size_of(op->items.dtype));
    const int64_t positions = columns->steps[INDEX] ? count : count / columns->extent;
    const double total_ns =
        NS_PER_POSITION * (double)positions + IK_COPY_NS_PER_BYTE * (double)bytes;
    const int32_t tasks = share_out(&job, ik_task_count(ctx, count, total_ns),
                                    action == IK_READ_SLOTS ? ITEMS : TABLE);
    ik_parallel(ctx, tasks, job.loop.axes[job.shared_axis].extent, walk_share, &job);
}
