/* Two items can share a slot only if they differ on the indexed axis alone. So the axes may nest in
 * any order, and threads may split any other axis, as long as that one is walked upwards. */
#include "ops/indexing/walk.h"

#include "core/kernels/table.h"
#include "drivers/loop.h"
#include "drivers/parallel.h"
#include "drivers/strided_copy.h"

enum { ITEMS, INDEX, TABLE }; /* the operands of the loop */

enum {
    LEAST_BLOCK = 64,   /* fewer items do not repay a call of the kernel */
    ROWS_PER_TILE = 16, /* of those that use the same positions, to keep their slots in cache */
    LEAST_SHARE_BYTES = 256, /* threads that write closer together would fight over lines */
};

#define NS_PER_POSITION 0.5

typedef struct walk_job {
    const ik_indexed *op;
    ik_indexed_kernel *kernel;
    ik_block_kernel *copy_indices;
    ik_index_kernels index_kernels;
    ik_loop loop;
    int32_t shared_axis;
    bool stream;
} walk_job;

static ik_plane part_of(ik_plane plane, int64_t row, int64_t column) {
    return (ik_plane){ik_plane_at(plane, row, column), plane.row_step, plane.column_step};
}

/* Runs a block whose `positions` are still indices, of which a tile holds all distinct ones. */
static void resolve_and_run(const walk_job *job, ik_indexed_block *b) {
    _Alignas(IK_CACHE_LINE) int64_t staged[IK_INDEX_TILE], positions[IK_INDEX_TILE];
    const ik_plane index = b->positions;
    const int64_t size = ik_size_of(job->op->index.dtype);
    const int64_t rows = index.row_step ? b->rows : 1, columns = index.column_step ? b->columns : 1;
    const bool dense = (columns == 1 || index.column_step == size) &&
                       (rows == 1 || index.row_step == columns * size);
    if (!dense)
        job->copy_indices(&(ik_block){rows, columns, (char *)staged, columns * size, size,
                                      index.data, index.row_step, index.column_step});
    job->index_kernels.resolve(positions, dense ? (void *)index.data : staged, rows * columns,
                               b->extent, job->op->flags);
    const int64_t step = sizeof(int64_t);
    b->positions = (ik_plane){(char *)positions, index.row_step ? columns * step : 0,
                              index.column_step ? step : 0};
    job->kernel(b);
}

static void run_in_tiles(const walk_job *job, const ik_indexed_block *whole) {
    const ik_plane index = whole->positions;
    const int64_t width =
        index.column_step ? ik_min(whole->columns, IK_INDEX_TILE) : whole->columns;
    const int64_t height = index.row_step ? IK_INDEX_TILE / (index.column_step ? width : 1)
                           : width < whole->columns ? ROWS_PER_TILE
                                                    : whole->rows;
    for (int64_t row = 0; row < whole->rows; row += height) {
        for (int64_t column = 0; column < whole->columns; column += width) {
            ik_indexed_block tile = *whole;
            tile.rows = ik_min(height, whole->rows - row);
            tile.columns = ik_min(width, whole->columns - column);
            tile.items = part_of(whole->items, row, column);
            tile.positions = part_of(index, row, column);
            tile.table = part_of(whole->table, row, column);
            resolve_and_run(job, &tile);
        }
    }
}

static ik_loop_axis take_rows(ik_loop *loop, const ik_loop_axis *columns) {
    int32_t rows = 0;
    for (int32_t i = 1; i < loop->ndim; i++)
        if (columns->extent * loop->axes[rows].extent < LEAST_BLOCK &&
            loop->axes[i].extent > loop->axes[rows].extent)
            rows = i;
    return ik_loop_take(loop, rows);
}

static void walk_share(void *data, int32_t task, int64_t begin, int64_t end) {
    (void)task;
    const walk_job *job = data;
    const ik_indexed *op = job->op;
    ik_loop loop = job->loop;
    loop.axes[job->shared_axis].extent = end - begin;
    for (int32_t k = ITEMS; k <= TABLE; k++)
        loop.origin[k] = begin * loop.axes[job->shared_axis].steps[k];
    const ik_loop_axis columns = ik_loop_take(&loop, 0), rows = take_rows(&loop, &columns);

    char *const starts[] = {op->items.data, op->index.data, op->table.data};
    ik_cursor at;
    ik_cursor_seek(&at, &loop, 0);
    for (int64_t i = 0; i < loop.count; i++, ik_cursor_next(&at, &loop)) {
        ik_plane planes[TABLE + 1];
        for (int32_t k = ITEMS; k <= TABLE; k++)
            planes[k] = (ik_plane){starts[k] + at.offsets[k], rows.steps[k], columns.steps[k]};
        const ik_indexed_block block = {rows.extent,
                                        columns.extent,
                                        planes[ITEMS],
                                        planes[INDEX],
                                        planes[TABLE],
                                        op->table.shape[op->axis],
                                        op->table.steps[op->axis],
                                        job->stream};
        if (op->plain && ik_size_of(op->index.dtype) == sizeof(int64_t))
            job->kernel(&block);
        else
            run_in_tiles(job, &block);
    }
}

/* How far a step along an axis moves through memory. */
static uint64_t stride_of(const ik_indexed *op, int32_t axis) {
    return (uint64_t)ik_abs(op->items.steps[axis]) + (uint64_t)ik_abs(op->table.steps[axis]);
}

static void nest_axes(ik_loop *loop, const ik_indexed *op) {
    int32_t order[IK_MAX_NDIM];
    const int32_t ndim = op->items.ndim;
    for (int32_t i = 0; i < ndim; i++) {
        int32_t j = i;
        for (; j > 0 && stride_of(op, order[j - 1]) >= stride_of(op, i); j--)
            order[j] = order[j - 1];
        order[j] = i;
    }
    ik_loop_init(loop);
    for (int32_t i = 0; i < ndim; i++) {
        const int32_t axis = order[i];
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
    for (int32_t i = job->loop.ndim - 1; i >= 0 && most < 8L * wanted && most != wanted; i--) {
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
    const int32_t added = ik_dtype_in(dtype, IK_SIGNED) ? IK_U8 + slot : (int32_t)dtype;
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
    job.copy_indices = ctx->kernels->layout.copy_block[ik_size_slot(ik_size_of(op->index.dtype))];
    job.index_kernels = ctx->kernels->indexing.index[op->index.dtype];
    job.stream = bytes >= ctx->least_stream_bytes;
    nest_axes(&job.loop, op);

    const ik_loop_axis *columns = &job.loop.axes[0];
    const int64_t positions = columns->steps[INDEX] ? count : count / columns->extent;
    const double total_ns =
        NS_PER_POSITION * (double)positions + IK_COPY_NS_PER_BYTE * (double)bytes;
    const int32_t tasks = share_out(&job, ik_task_count(ctx, count, total_ns),
                                    action == IK_READ_SLOTS ? ITEMS : TABLE);
    ik_parallel(ctx, tasks, job.loop.axes[job.shared_axis].extent, walk_share, &job);
}
