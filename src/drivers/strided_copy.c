/* The tensor is cut into boxes, which take in the innermost axes of both sides, however many that
 * needs, so that both are touched in long runs. A box moves in one to three passes of the block
 * kernel:
 *
 *     direct     from -> to
 *     buffered   from -> sorted -> to            to stream an output whose source is not dense
 *     staged     from -> fetched -> sorted -> to
 *
 * `fetched` holds the source's runs side by side, and `sorted` the output's. Between the two lies
 * one 2-D transpose inside L1, even where the tensors have two dozen tiny axes, or strides that
 * send every row to the same cache set. */
#include "drivers/strided_copy.h"

#include "core/kernels/table.h"
#include "drivers/parallel.h"

enum { TO, FROM, FETCHED, SORTED }; /* the operands of the loop */

enum {
    BUFFER_BYTES = 32768,
    DIRECT_BOX_BYTES = 65536,
    LEAST_BLOCK = 64, /* fewer elements do not repay a call of the kernel */
    LEAST_STREAMED_RUN = 256,
    FAR_STEP = 512, /* rows of the source that lie closer make up one run */
    /* So few elements are one box, in a block or in any number of axes. */
    SMALL_BLOCK = 4096,
    SMALL_COPY = 128,
};

typedef struct copy_job {
    const ik_layout_kernels *layout;
    ik_block_kernel *copy;
    int64_t size;
    char *to;
    const char *from;
    const ik_loop *loop;
    int32_t source_order[IK_MAX_NDIM]; /* the axes, from the source's innermost */
    int64_t box[IK_MAX_NDIM], volume;
    int64_t shift; /* the first box along axis 0 is this much shorter, to align the others */
    ik_loop grid;
    int32_t passes, route[4];
    bool stream;
} copy_job;

/* One move of a box from one operand to another. */
typedef struct pass {
    ik_loop blocks;
    ik_loop_axis rows, columns;
} pass;

/* Sorts an axis along which the source stands still last. */
static uint64_t source_depth(const ik_loop_axis *axis) {
    return (uint64_t)ik_abs(axis->steps[FROM]) - 1;
}

/* A block's columns are axis 0. Its rows are the source's innermost axis, if that is another. */
static int32_t natural_rows(const ik_loop *loop) {
    int32_t rows = 1;
    for (int32_t i = 2; i < loop->ndim; i++)
        if (source_depth(&loop->axes[i]) < source_depth(&loop->axes[rows]))
            rows = i;
    const bool transposed = loop->axes[0].steps[FROM] != 0 &&
                            source_depth(&loop->axes[rows]) < source_depth(&loop->axes[0]);
    return transposed ? rows : 1;
}

static bool has_tiny_blocks(const ik_loop *loop) {
    return loop->ndim > 2 &&
           loop->axes[0].extent * loop->axes[natural_rows(loop)].extent < LEAST_BLOCK;
}

static ik_loop_axis take_longest(ik_loop *loop) {
    int32_t longest = 0;
    for (int32_t i = 1; i < loop->ndim; i++)
        if (loop->axes[i].extent > loop->axes[longest].extent)
            longest = i;
    return ik_loop_take(loop, longest);
}

static void choose_block(pass *p) {
    const bool tiny = has_tiny_blocks(&p->blocks);
    p->rows = tiny ? take_longest(&p->blocks) : ik_loop_take(&p->blocks, natural_rows(&p->blocks));
    p->columns = tiny ? take_longest(&p->blocks) : ik_loop_take(&p->blocks, 0);
}

static void plan_pass(pass *p, const ik_loop *loop, const int64_t *extents, int32_t to,
                      int32_t from) {
    ik_loop_init(&p->blocks);
    for (int32_t i = 0; i < loop->ndim; i++) {
        const int64_t *steps = loop->axes[i].steps;
        ik_loop_push(&p->blocks, &(ik_loop_axis){extents[i], {steps[to], steps[from]}});
    }
    ik_loop_follow(&p->blocks, TO);
    choose_block(p);
}

static void run_pass(const copy_job *job, const pass *p, char *to, const char *from, bool stream) {
    const int64_t *row = p->rows.steps, *column = p->columns.steps;
    stream &= column[TO] == job->size && column[FROM] == job->size;
    ik_cursor at;
    ik_cursor_seek(&at, &p->blocks, 0);
    for (int64_t i = 0; i < p->blocks.count; i++, ik_cursor_next(&at, &p->blocks)) {
        const ik_block block = {p->rows.extent, p->columns.extent, to + at.offsets[TO],
                                row[TO],        column[TO],        from + at.offsets[FROM],
                                row[FROM],      column[FROM]};
        if (!stream)
            job->copy(&block);
        for (int64_t r = 0; stream && r < block.rows; r++)
            job->layout->stream(block.to + r * row[TO], block.from + r * row[FROM],
                                block.columns * job->size);
    }
}

static void copy_boxes(void *data, int32_t task, int64_t begin, int64_t end) {
    (void)task;
    const copy_job *job = data;
    const ik_loop *loop = job->loop;
    _Alignas(IK_CACHE_LINE) char fetched[BUFFER_BYTES], sorted[BUFFER_BYTES];
    pass passes[3];
    int64_t extents[IK_MAX_NDIM] = {0}; /* of the box for which the passes were planned */

    ik_cursor at;
    ik_cursor_seek(&at, &job->grid, begin);
    for (int64_t i = begin; i < end; i++, ik_cursor_next(&at, &job->grid)) {
        char *starts[] = {job->to, (char *)job->from, fetched, sorted};
        bool planned = true;
        for (int32_t k = 0; k < loop->ndim; k++) {
            const int64_t edge = at.index[k] * job->box[k] - (k == 0 ? job->shift : 0);
            const int64_t first = ik_max(edge, 0);
            const int64_t extent = ik_min(edge + job->box[k], loop->axes[k].extent) - first;
            starts[TO] += first * loop->axes[k].steps[TO];
            starts[FROM] += first * loop->axes[k].steps[FROM];
            planned &= extents[k] == extent;
            extents[k] = extent;
        }
        for (int32_t k = 0; k < job->passes; k++) {
            const int32_t from = job->route[k], to = job->route[k + 1];
            if (!planned)
                plan_pass(&passes[k], loop, extents, to, from);
            run_pass(job, &passes[k], starts[to], starts[from], job->stream && to == TO);
        }
    }
    if (job->stream)
        job->layout->stream_fence();
}

static int32_t nth_axis(const copy_job *job, int32_t side, int32_t n) {
    return side == FROM ? job->source_order[n] : n;
}

/* Widens the box until it holds runs of `wanted` elements of one side, or `most` in all. */
static void grow_box(copy_job *job, int32_t side, int64_t wanted, int64_t most) {
    for (int32_t n = 0; n < job->loop->ndim && wanted > 1; n++) {
        const int32_t axis = nth_axis(job, side, n);
        const int64_t whole = job->loop->axes[axis].extent, others = job->volume / job->box[axis];
        int64_t extent = ik_min(ik_min(wanted, most / others), whole);
        if (extent < whole && extent > 16)
            extent -= extent % (extent > 64 ? 64 : 16); /* whole vectors and cache lines */
        job->box[axis] = ik_max(job->box[axis], extent);
        job->volume = others * job->box[axis];
        wanted = job->box[axis] == whole ? ik_ceil_div(wanted, whole) : 1;
    }
}

static void shape_box(copy_job *job, int64_t bytes) {
    const int64_t most = bytes / job->size, side = 1 << (ik_size_slot(most) + 1) / 2;
    job->volume = 1;
    for (int32_t i = 0; i < job->loop->ndim; i++)
        job->box[i] = 1;
    grow_box(job, TO, side, most);
    grow_box(job, FROM, most / side, most);
    grow_box(job, TO, most, most);
    grow_box(job, FROM, most, most);
}

/* A buffer's rows are runs of one side, with about as many elements as there are rows. The rows
 * follow the other side's order, so that they make up that side's runs when transposed. */
static void lay_out_buffer(const copy_job *job, ik_loop *loop, int32_t buffer, int32_t side) {
    int64_t elements = 1;
    for (int32_t n = 0; n < 2 * loop->ndim; n++) {
        const bool in_row = n < loop->ndim;
        const int32_t axis = nth_axis(job, in_row ? side : !side, n % loop->ndim);
        if (loop->axes[axis].steps[buffer] == 0 && (!in_row || elements * elements < job->volume)) {
            loop->axes[axis].steps[buffer] = elements * job->size;
            elements *= job->box[axis];
        }
    }
}

static void order_by_source(copy_job *job) {
    const ik_loop_axis *axes = job->loop->axes;
    int32_t *order = job->source_order;
    for (int32_t i = 0; i < job->loop->ndim; i++) {
        int32_t j = i;
        for (; j > 0 && source_depth(&axes[order[j - 1]]) > source_depth(&axes[i]); j--)
            order[j] = order[j - 1];
        order[j] = i;
    }
}

static int64_t output_run_bytes(const copy_job *job) {
    int64_t bytes = job->size;
    for (int32_t i = 0; i < job->loop->ndim && job->loop->axes[i].steps[TO] == bytes; i++)
        bytes *= job->loop->axes[i].extent;
    return bytes;
}

static void choose_route(copy_job *job, const ik_context *ctx) {
    const ik_loop *loop = job->loop;
    const ik_loop_axis *columns = &loop->axes[0], *rows = &loop->axes[natural_rows(loop)];
    const int64_t size = job->size, bytes = loop->count * size;
    const bool far_transpose =
        ik_abs(rows->steps[FROM]) == size && ik_abs(columns->steps[FROM]) >= FAR_STEP &&
        rows->extent * size >= IK_CACHE_LINE && columns->extent * size >= IK_CACHE_LINE;
    /* No prefetcher follows a staged box's short runs, so streaming them pays sooner. */
    const bool beyond_cache = bytes >= ctx->least_stream_bytes / 4;
    const bool staged = has_tiny_blocks(loop) || (far_transpose && beyond_cache);
    job->stream = job->layout->stream && output_run_bytes(job) >= LEAST_STREAMED_RUN &&
                  (staged ? beyond_cache : bytes >= ctx->least_stream_bytes);
    const bool dense_rows =
        columns->steps[FROM] == size && columns->extent * size >= 4 * LEAST_STREAMED_RUN;
    job->passes = staged ? 3 : job->stream && !dense_rows ? 2 : 1;
    job->route[0] = FROM;
    job->route[1] = staged ? FETCHED : SORTED;
    job->route[2] = SORTED;
    job->route[job->passes] = TO;
}

static void plan_boxes(copy_job *job, ik_loop *loop) {
    const ik_loop_axis *columns = &loop->axes[0];
    const int64_t size = job->size;
    order_by_source(job);
    shape_box(job, job->passes == 1   ? DIRECT_BOX_BYTES
                   : job->passes == 2 ? BUFFER_BYTES / 4
                                      : BUFFER_BYTES);
    if (job->passes > 1) {
        lay_out_buffer(job, loop, FETCHED, FROM);
        lay_out_buffer(job, loop, SORTED, TO);
    }
    const bool cuts_lines = job->box[0] < columns->extent && job->box[0] * size >= IK_CACHE_LINE;
    job->shift = cuts_lines ? (int64_t)((uintptr_t)job->to % IK_CACHE_LINE) / size : 0;

    ik_loop_init(&job->grid);
    job->grid.ndim = loop->ndim;
    for (int32_t i = 0; i < loop->ndim; i++) {
        const int64_t boxes =
            ik_ceil_div(loop->axes[i].extent + (i == 0 ? job->shift : 0), job->box[i]);
        job->grid.axes[i] = (ik_loop_axis){.extent = boxes};
        job->grid.count *= boxes;
    }
}

/* A short run that is dense on both sides moves as one wider element. */
static int64_t widen_element(ik_loop *loop, int64_t size) {
    const ik_loop_axis *run = &loop->axes[0];
    const int64_t bytes = run->extent * size;
    if (run->steps[TO] != size || run->steps[FROM] != size || bytes > 16 || bytes & (bytes - 1))
        return size;
    (void)ik_loop_take(loop, 0);
    return bytes;
}

void ik_strided_copy(const ik_context *ctx, ik_loop *loop, int64_t size, char *to,
                     const char *from) {
    ik_loop_follow(loop, TO);
    copy_job job;
    job.layout = &ctx->kernels->layout;
    job.size = widen_element(loop, size);
    job.copy = IK_KERNEL(ctx, layout.copy_block[ik_size_slot(job.size)]);
    job.to = to + loop->origin[TO];
    job.from = from + loop->origin[FROM];
    job.loop = loop;
    if (loop->count <= (loop->ndim <= 2 ? SMALL_BLOCK : SMALL_COPY)) {
        pass whole = {.blocks = *loop};
        choose_block(&whole);
        run_pass(&job, &whole, to, from, false);
        return;
    }
    choose_route(&job, ctx);
    plan_boxes(&job, loop);
    const double total_ns = IK_COPY_NS_PER_BYTE * (double)(loop->count * job.size * job.passes);
    ik_parallel(ctx, ik_task_count(ctx, job.grid.count, total_ns), job.grid.count, copy_boxes,
                &job);
}
