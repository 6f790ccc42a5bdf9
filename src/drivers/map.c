/* The loop is ordered by the output's memory and cut into tiles of rows x columns that fit L1. An
 * operand whose part of a tile is a dense run is used where it lies; any other is staged through a
 * buffer. So a short row costs no call of its own, and a transposed operand is read in blocks. */
#include "drivers/map.h"

#include "core/kernels/table.h"
#include "drivers/copy.h"
#include "drivers/loop.h"
#include "drivers/parallel.h"

enum {
    TILE_BYTES = 8192,
    STREAM_TILE_BYTES = 1024,   /* small, so that reads and streamed writes overlap in time */
    PREFETCH_BYTES = 2048,      /* how far ahead of such a tile its inputs are fetched */
    TRANSPOSED_ROW_BYTES = 256, /* the width of a tile that an operand crosses column by column */
    LEAST_DIRECT_ROW = 32,      /* shorter rows are cheaper to stage than to call a kernel on */
    LEAST_ALIGNED_RUN = 2048,
    UNSTAGED_COLUMNS = 1 << 14, /* a tile that needs no buffer only shares work between threads */
};

#define NS_PER_BYTE 0.02

typedef struct operand {
    char *data;
    int64_t size, kernel_size; /* of an element in memory, and as the kernel sees it */
    int64_t row_step, column_step;
    ik_block_kernel *copy;
    ik_run_kernel *convert; /* between the two dtypes, or NULL */
    bool staged;
} operand;

typedef struct map_job {
    const ik_map *map;
    const ik_layout_kernels *layout;
    operand operands[IK_LOOP_OPERANDS];
    int32_t count;
    int64_t rows, columns, tile_rows, tile_columns;
    bool by_rows; /* the kernel is called for each row of a tile, not once for all of it */
    bool stream;
    ik_loop tiles; /* along columns, along rows, then the other axes */
} map_job;

typedef struct tile {
    int64_t rows, columns;
} tile;

static bool is_dense(const operand *op, tile t) {
    return op->column_step == op->size && (t.rows == 1 || op->row_step == t.columns * op->size);
}

static void stage_input(const operand *op, tile t, char *buffer, const char *from, char *spare) {
    if (!op->convert || !is_dense(op, t)) {
        char *to = op->convert ? spare : buffer;
        op->copy(&(ik_block){t.rows, t.columns, to, t.columns * op->size, op->size, from,
                             op->row_step, op->column_step});
        from = to;
    }
    if (op->convert)
        ik_run_unary(op->convert, t.rows * t.columns, buffer, from);
}

static void unstage_output(const map_job *job, tile t, char *to, const char *buffer, char *spare) {
    const operand *op = &job->operands[0];
    if (op->convert) {
        const bool direct = is_dense(op, t) && !job->stream;
        ik_run_unary(op->convert, t.rows * t.columns, direct ? to : spare, buffer);
        if (direct)
            return;
        buffer = spare;
    }
    if (job->stream)
        job->layout->stream(to, buffer, t.rows * t.columns * op->size);
    else
        op->copy(&(ik_block){t.rows, t.columns, to, op->row_step, op->column_step, buffer,
                             t.columns * op->size, op->size});
}

/* A long run is split where its output reaches a cache line, so that no store straddles two. */
static void run_aligned(const map_job *job, int64_t n, char *const starts[IK_LOOP_OPERANDS]) {
    const operand *ops = job->operands;
    ik_run run = {n, starts[0], {starts[1], starts[2], starts[3]}, job->map->params};
    const int64_t gap = (int64_t)(-(uintptr_t)run.out % IK_CACHE_LINE);
    if (gap > 0 && n >= LEAST_ALIGNED_RUN) {
        run.n = gap / ops[0].kernel_size;
        job->map->kernel(&run);
        run.out = starts[0] + run.n * ops[0].kernel_size;
        for (int32_t k = 1; k < job->count; k++)
            run.in[k - 1] = starts[k] + run.n * ops[k].kernel_size;
        run.n = n - run.n;
    }
    run.stream = job->stream && !ops[0].staged && (uintptr_t)run.out % IK_CACHE_LINE == 0;
    job->map->kernel(&run);
}

static void run_kernel(const map_job *job, tile t, char *starts[IK_LOOP_OPERANDS]) {
    const int64_t calls = job->by_rows ? t.rows : 1, n = t.columns * (job->by_rows ? 1 : t.rows);
    for (int64_t i = 0; i < calls; i++) {
        run_aligned(job, n, starts);
        for (int32_t k = 0; k < job->count; k++) {
            const operand *op = &job->operands[k];
            starts[k] += op->staged ? t.columns * op->kernel_size : op->row_step;
        }
    }
}

/* The hardware's prefetcher falls behind while reads alternate with streamed writes. */
static void prefetch_ahead(const char *start, int64_t bytes) {
    for (int64_t i = 0; i < bytes; i += IK_CACHE_LINE)
        ik_prefetch((uintptr_t)start + PREFETCH_BYTES + i);
}

static void map_tiles(void *data, int32_t task, int64_t begin, int64_t end) {
    (void)task;
    const map_job *job = data;
    _Alignas(IK_CACHE_LINE) char buffers[IK_LOOP_OPERANDS][TILE_BYTES], spare[TILE_BYTES];
    /* A broadcast operand brings the same data to tile after tile, and is staged once. */
    struct {
        const char *from;
        tile t;
    } held[IK_LOOP_OPERANDS] = {0};

    ik_cursor at;
    ik_cursor_seek(&at, &job->tiles, begin);
    for (int64_t i = begin; i < end; i++, ik_cursor_next(&at, &job->tiles)) {
        const tile t = {ik_min(job->tile_rows, job->rows - at.index[1] * job->tile_rows),
                        ik_min(job->tile_columns, job->columns - at.index[0] * job->tile_columns)};
        char *starts[IK_LOOP_OPERANDS] = {0};
        for (int32_t k = 0; k < job->count; k++) {
            const operand *op = &job->operands[k];
            char *start = op->data + at.offsets[k];
            starts[k] = op->staged ? buffers[k] : start;
            if (job->stream && job->operands[0].staged && k > 0 && is_dense(op, t))
                prefetch_ahead(start, t.rows * t.columns * op->size);
            if (k == 0 || !op->staged ||
                (held[k].from == start && held[k].t.rows >= t.rows &&
                 held[k].t.columns == t.columns))
                continue;
            stage_input(op, t, buffers[k], start, spare);
            held[k].from = start;
            held[k].t = t;
        }
        run_kernel(job, t, starts);
        if (job->operands[0].staged)
            unstage_output(job, t, job->operands[0].data + at.offsets[0], buffers[0], spare);
    }
    if (job->stream)
        job->layout->stream_fence();
}

/* The outer axis along which some input is dense, if it strides across the inner one; else 0. */
static int32_t find_transposed_axis(const map_job *job, const ik_loop *loop) {
    for (int32_t k = 1; k < job->count; k++) {
        const int64_t size = job->operands[k].size;
        for (int32_t i = 1; i < loop->ndim && ik_abs(loop->axes[0].steps[k]) > size; i++)
            if (ik_abs(loop->axes[i].steps[k]) == size)
                return i;
    }
    return 0;
}

static void shape_tile(map_job *job, int64_t tile_bytes, bool transposed) {
    int64_t widest = 1;
    for (int32_t k = 0; k < job->count; k++)
        widest = ik_max(widest, ik_max(job->operands[k].size, job->operands[k].kernel_size));
    const int64_t elements = tile_bytes / widest;
    const int64_t most_columns =
        transposed ? ik_max(TRANSPOSED_ROW_BYTES / widest, elements / job->rows) : elements;
    job->tile_columns = ik_min(job->columns, most_columns);
    job->tile_rows = ik_min(job->rows, elements / job->tile_columns);
}

static void choose_staging(map_job *job) {
    const tile t = {job->tile_rows, job->tile_columns};
    for (int32_t k = 0; k < job->count; k++) {
        const operand *op = &job->operands[k];
        job->by_rows |= t.columns >= LEAST_DIRECT_ROW && op->column_step == op->size &&
                        op->row_step != 0 && !op->convert && !is_dense(op, t);
    }
    bool any_staged = false;
    for (int32_t k = job->count - 1; k >= 0; k--) {
        operand *op = &job->operands[k];
        const bool in_place = job->by_rows ? op->column_step == op->size : is_dense(op, t);
        const bool streams_itself = job->map->streams && !any_staged && t.rows == 1;
        op->staged = op->convert || !in_place || (k == 0 && job->stream && !streams_itself);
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

static void plan_tiles(map_job *job, const ik_view *views, bool large_output) {
    ik_loop loop;
    ik_loop_over(&loop, views, job->count, ik_all_axes(views[0].ndim));
    ik_loop_follow(&loop, 0);
    const int32_t transposed_axis = find_transposed_axis(job, &loop);
    const ik_loop_axis rows = ik_loop_take(&loop, transposed_axis ? transposed_axis : 1);
    const ik_loop_axis columns = ik_loop_take(&loop, 0);
    job->rows = rows.extent;
    job->columns = columns.extent;
    for (int32_t k = 0; k < job->count; k++) {
        job->operands[k].data = views[k].data + loop.origin[k];
        job->operands[k].row_step = rows.steps[k];
        job->operands[k].column_step = columns.steps[k];
    }

    job->stream = large_output && !transposed_axis &&
                  is_dense(&job->operands[0], (tile){job->rows, job->columns});
    shape_tile(job, job->stream ? STREAM_TILE_BYTES : TILE_BYTES, transposed_axis != 0);
    choose_staging(job);

    ik_loop_init(&job->tiles);
    append_axis(&job->tiles, columns, job->tile_columns);
    append_axis(&job->tiles, rows, job->tile_rows);
    for (int32_t i = 0; i < loop.ndim; i++)
        append_axis(&job->tiles, loop.axes[i], 1);
}

static operand describe_operand(const ik_context *ctx, ik_dtype dtype, ik_dtype seen_as,
                                bool output) {
    operand op = {.size = ik_size_of(dtype), .kernel_size = ik_size_of(dtype)};
    op.copy = ctx->kernels->layout.copy_block[ik_size_slot(op.size)];
    if (seen_as) {
        op.kernel_size = ik_size_of(seen_as);
        op.convert = output ? IK_KERNEL(ctx, cast.convert[seen_as][dtype])
                            : IK_KERNEL(ctx, cast.convert[dtype][seen_as]);
    }
    return op;
}

static void map_in_tiles(const ik_context *ctx, const ik_map *map, const ik_view *views,
                         int32_t count) {
    map_job job;
    job.map = map;
    job.layout = &ctx->kernels->layout;
    job.count = count;
    job.by_rows = false;
    double ns_per_element = map->cost;
    /* In place, the output's lines are read anyway, and streaming them gains nothing. */
    bool large_output = job.layout->stream &&
                        views[0].count * ik_size_of(views[0].dtype) >= ctx->least_stream_bytes;
    for (int32_t k = 0; k < count; k++) {
        job.operands[k] = describe_operand(ctx, views[k].dtype, map->seen_as[k], k == 0);
        ns_per_element += NS_PER_BYTE * (double)job.operands[k].kernel_size;
        large_output &= k == 0 || views[k].data != views[0].data;
    }
    plan_tiles(&job, views, large_output);
    const double total_ns = ns_per_element * (double)views[0].count;
    ik_parallel(ctx, ik_task_count(ctx, job.tiles.count, total_ns), job.tiles.count, map_tiles,
                &job);
}

ik_status ik_map_views(ik_call *call, const ik_map *map, ik_view *views, int32_t count) {
    ik_run whole = {views[0].count, views[0].data, {NULL}, map->params};
    bool one_small_run = views[0].dense && !map->seen_as[0] && whole.n <= IK_SMALL_MAP;
    for (int32_t k = 1; k < count; k++) {
        IK_TRY(ik_view_broadcast(call->name, &views[k], &views[0]));
        IK_TRY(ik_isolate_unless_in_place(call, &views[k], &views[0]));
        whole.in[k - 1] = views[k].data;
        one_small_run &= views[k].dense && !map->seen_as[k];
    }
    if (whole.n == 0)
        return IK_OK;
    if (one_small_run)
        map->kernel(&whole);
    else
        map_in_tiles(call->ctx, map, views, count);
    return IK_OK;
}
