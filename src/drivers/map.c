/* The loop is ordered by the output's memory and cut into tiles of rows x columns that fit L1. An
 * operand whose part of a tile is a dense run is used where it lies; any other is staged through a
 * buffer. So a short row costs no call of its own, and a transposed operand is read by squares. */
#include "drivers/map.h"

#include "drivers/copy.h"
#include "drivers/non_temporal.h"
#include "drivers/parallel.h"
#include "drivers/transfer.h"

enum {
    NON_TEMPORAL_TILE_BYTES = 1024, /* small, so that reads and writes overlap in time */
    PREFETCH_BYTES = 2048,          /* how far ahead of such a tile its inputs are fetched */
    TRANSPOSED_ROW_BYTES = 256, /* the width of a tile that an operand crosses column by column */
    LEAST_ALIGNED_RUN = 2048,   /* elements; a shorter run does not repay a second call */
    UNSTAGED_COLUMNS = 1 << 14, /* a tile that needs no buffer only shares work between threads */
};

typedef struct operand {
    ik_strided own;
    ik_dtype seen_as;
    int64_t kernel_size; /* of an element of that dtype */
    bool staged;
} operand;

typedef struct map_job {
    const ik_context *ctx;
    const ik_map *map;
    operand operands[IK_LOOP_OPERANDS];
    int32_t count;
    int64_t rows, columns, tile_rows, tile_columns;
    bool by_rows; /* the kernel is called for each row of a tile, not once for all of it */
    bool non_temporal;
    ik_loop tiles; /* along columns, along rows, then the other axes */
} map_job;

typedef struct tile {
    int64_t rows, columns;
} tile;

static bool is_dense(const operand *op, tile t) { return ik_is_run(op->own, t.rows, t.columns); }
static bool converts(const operand *op) { return op->seen_as != op->own.dtype; }

static ik_strided own_tile(const operand *op, char *start) {
    return ik_matrix(start, op->own.dtype, op->own.row_step, op->own.column_step);
}

static void unstage_output(const map_job *job, tile t, char *to, char *buffer, char *spare) {
    const operand *op = &job->operands[IK_OUT];
    const ik_strided results = ik_dense(buffer, op->seen_as, t.rows, t.columns);
    if (!job->non_temporal) {
        ik_transfer(job->ctx, t.rows, t.columns, own_tile(op, to), results);
        return;
    }
    if (converts(op))
        ik_transfer(job->ctx, t.rows, t.columns, ik_dense(spare, op->own.dtype, t.rows, t.columns),
                    results);
    job->ctx->kernels->layout.copy_non_temporal(to, converts(op) ? spare : buffer,
                                                t.rows * t.columns * op->own.column_step);
}

/* A long run is split where its output reaches a cache line, so that no store straddles two. */
static void run_aligned(const map_job *job, int64_t n, char *const starts[IK_LOOP_OPERANDS]) {
    const operand *ops = job->operands;
    ik_run run = {n, starts[IK_OUT], {starts[1], starts[2], starts[3]}, job->map->params};
    const int64_t gap = (int64_t)(-(uintptr_t)run.out % IK_CACHE_LINE);
    if (gap > 0 && n >= LEAST_ALIGNED_RUN) {
        run.n = gap / ops[IK_OUT].kernel_size;
        job->map->kernel(&run);
        run.out = starts[IK_OUT] + run.n * ops[IK_OUT].kernel_size;
        for (int32_t k = 1; k < job->count; k++)
            run.in[k - 1] = starts[k] + run.n * ops[k].kernel_size;
        run.n = n - run.n;
    }
    run.non_temporal =
        job->non_temporal && !ops[IK_OUT].staged && (uintptr_t)run.out % IK_CACHE_LINE == 0;
    job->map->kernel(&run);
}

static void run_kernel(const map_job *job, tile t, char *starts[IK_LOOP_OPERANDS]) {
    const int64_t calls = job->by_rows ? t.rows : 1, n = t.columns * (job->by_rows ? 1 : t.rows);
    for (int64_t i = 0; i < calls; i++) {
        run_aligned(job, n, starts);
        for (int32_t k = 0; k < job->count; k++) {
            const operand *op = &job->operands[k];
            starts[k] += op->staged ? t.columns * op->kernel_size : op->own.row_step;
        }
    }
}

static void map_tiles(void *data, ik_share share) {
    const map_job *job = data;
    _Alignas(IK_CACHE_LINE) char buffers[IK_LOOP_OPERANDS][IK_TILE_BYTES],
        spare[NON_TEMPORAL_TILE_BYTES];
    /* A broadcast operand brings the same data to tile after tile, and is staged once. */
    struct {
        const char *from;
        tile t;
    } held[IK_LOOP_OPERANDS] = {0};

    ik_cursor at;
    ik_cursor_seek(&at, &job->tiles, share.begin);
    for (int64_t i = share.begin; i < share.end; i++, ik_cursor_next(&at, &job->tiles)) {
        const tile t = {ik_min(job->tile_rows, job->rows - at.index[1] * job->tile_rows),
                        ik_min(job->tile_columns, job->columns - at.index[0] * job->tile_columns)};
        char *starts[IK_LOOP_OPERANDS] = {0};
        for (int32_t k = 0; k < job->count; k++) {
            const operand *op = &job->operands[k];
            char *start = op->own.data + at.offsets[k];
            starts[k] = op->staged ? buffers[k] : start;
            /* The hardware falls behind while reads alternate with non-temporal writes. */
            if (job->non_temporal && job->operands[IK_OUT].staged && k > 0 && is_dense(op, t))
                ik_prefetch_stream((uintptr_t)start + PREFETCH_BYTES,
                                   t.rows * t.columns * op->own.column_step);
            if (k == 0 || !op->staged ||
                (held[k].from == start && held[k].t.rows >= t.rows &&
                 held[k].t.columns == t.columns))
                continue;
            ik_transfer(job->ctx, t.rows, t.columns,
                        ik_dense(buffers[k], op->seen_as, t.rows, t.columns), own_tile(op, start));
            held[k].from = start;
            held[k].t = t;
        }
        run_kernel(job, t, starts);
        if (job->operands[IK_OUT].staged)
            unstage_output(job, t, job->operands[IK_OUT].own.data + at.offsets[IK_OUT],
                           buffers[IK_OUT], spare);
    }
    if (job->non_temporal)
        job->ctx->kernels->layout.fence();
}

/* The outer axis along which some input is dense, if it strides across the inner one; else 0. */
static int32_t find_transposed_axis(const ik_loop *loop, const ik_view *views, int32_t count) {
    for (int32_t k = 1; k < count; k++) {
        const int64_t size = ik_size_of(views[k].dtype);
        for (int32_t i = 1; i < loop->ndim && ik_abs(loop->axes[0].steps[k]) > size; i++)
            if (ik_abs(loop->axes[i].steps[k]) == size)
                return i;
    }
    return 0;
}

static void shape_tile(map_job *job, int64_t tile_bytes, bool transposed) {
    int64_t widest = 1;
    for (int32_t k = 0; k < job->count; k++)
        widest = ik_max(
            widest, ik_max(ik_size_of(job->operands[k].own.dtype), job->operands[k].kernel_size));
    const int64_t elements = tile_bytes / widest;
    const int64_t most_columns =
        transposed ? ik_max(TRANSPOSED_ROW_BYTES / widest, elements / job->rows) : elements;
    job->tile_columns = ik_min(job->columns, most_columns);
    job->tile_rows = ik_min(job->rows, elements / job->tile_columns);
}

/* Whether each tile is one run. Rows that overlap could be one in a full tile but not the last. */
static bool has_dense_tiles(const map_job *job, const operand *op) {
    return is_dense(op, (tile){job->tile_rows, job->tile_columns}) &&
           (job->tile_rows == 1 || job->tile_columns == job->columns);
}

static void choose_staging(map_job *job) {
    const tile t = {job->tile_rows, job->tile_columns};
    for (int32_t k = 0; k < job->count; k++) {
        const operand *op = &job->operands[k];
        job->by_rows |= t.columns >= IK_LEAST_DIRECT_ROW && ik_has_dense_rows(op->own) &&
                        op->own.row_step != 0 && !converts(op) && !has_dense_tiles(job, op);
    }
    bool any_staged = false;
    for (int32_t k = job->count - 1; k >= 0; k--) {
        operand *op = &job->operands[k];
        const bool direct = job->by_rows ? ik_has_dense_rows(op->own) : has_dense_tiles(job, op);
        const bool bypasses_itself = job->map->heeds_non_temporal && !any_staged && t.rows == 1;
        op->staged = converts(op) || !direct || (k == 0 && job->non_temporal && !bypasses_itself);
        any_staged |= op->staged;
    }
    if (!any_staged && t.rows == 1)
        job->tile_columns = UNSTAGED_COLUMNS;
}

/* Unlike ik_loop_push, this neither merges nor drops axes: map_tiles reads their indices. */
static void append_axis(ik_loop *loop, ik_loop_axis axis, int64_t tile_extent) {
    for (int32_t k = 0; k < IK_LOOP_OPERANDS; k++)
        axis.steps[k] *= ik_min(tile_extent, axis.extent);
    axis.extent = ik_ceil_div(axis.extent, tile_extent);
    loop->axes[loop->ndim++] = axis;
    loop->count *= axis.extent;
}

static void plan_tiles(map_job *job, const ik_view *views, bool in_place) {
    ik_loop loop;
    ik_loop_over(&loop, views, job->count, ik_all_axes(views[IK_OUT].ndim));
    ik_loop_follow(&loop, 0);
    const int32_t transposed_axis = find_transposed_axis(&loop, views, job->count);
    const ik_loop_axis rows = ik_loop_take(&loop, transposed_axis ? transposed_axis : 1);
    const ik_loop_axis columns = ik_loop_take(&loop, 0);
    job->rows = rows.extent;
    job->columns = columns.extent;
    for (int32_t k = 0; k < job->count; k++) {
        job->operands[k].own = ik_matrix(views[k].data + loop.origin[k], views[k].dtype,
                                         rows.steps[k], columns.steps[k]);
    }

    const int64_t size = ik_size_of(views[IK_OUT].dtype);
    job->non_temporal = !in_place && !transposed_axis &&
                        is_dense(&job->operands[IK_OUT], (tile){job->rows, job->columns}) &&
                        ik_writes_non_temporal(job->ctx, views[IK_OUT].count * size,
                                               job->rows * job->columns * size);
    shape_tile(job, job->non_temporal ? NON_TEMPORAL_TILE_BYTES : IK_TILE_BYTES,
               transposed_axis != 0);
    choose_staging(job);

    ik_loop_init(&job->tiles);
    append_axis(&job->tiles, columns, job->tile_columns);
    append_axis(&job->tiles, rows, job->tile_rows);
    for (int32_t i = 0; i < loop.ndim; i++)
        append_axis(&job->tiles, loop.axes[i], 1);
}

ik_status ik_map_in_tiles(ik_call *call, const ik_map *map, ik_view *views,
                          const ik_tensor *const *tensors, int32_t count) {
    ik_view *out = &views[IK_OUT];
    IK_TRY(ik_view_output(call->name, out, tensors[IK_OUT], out->name));
    bool in_place = false;
    for (int32_t k = 1; k < count; k++) {
        IK_TRY(ik_view_input(call->name, &views[k], tensors[k], views[k].name));
        IK_TRY(ik_view_broadcast(call->name, &views[k], out));
        IK_TRY(ik_isolate_unless_in_place(call, &views[k], out));
        in_place |= views[k].data == out->data;
    }
    if (out->count == 0)
        return IK_OK;

    map_job job;
    job.ctx = call->ctx;
    job.map = map;
    job.count = count;
    job.by_rows = false;
    double ns_per_element = map->cost;
    for (int32_t k = 0; k < count; k++) {
        operand *op = &job.operands[k];
        op->seen_as = map->seen_as[k] ? map->seen_as[k] : views[k].dtype;
        op->kernel_size = ik_size_of(op->seen_as);
        ns_per_element += IK_NS_PER_BYTE * (double)op->kernel_size;
    }
    plan_tiles(&job, views, in_place);
    ik_share_work(job.ctx, ns_per_element * (double)out->count, job.tiles.count, map_tiles, &job);
    return IK_OK;
}
