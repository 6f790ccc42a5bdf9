/* The tensor is cut into boxes, which take in the innermost axes of both sides, however many that
 * needs, so that both are touched in long runs. A box moves in one to three passes of the copy
 * kernel:
 *
 *     direct     from -> to
 *     buffered   from -> sorted -> to              to join rows for non-temporal stores
 *     staged     from -> fetched -> sorted -> to
 *
 * `fetched` holds the source's runs side by side, and `sorted` the output's. Between the two lies
 * one 2-D transpose inside L1, even where the tensors have two dozen tiny axes, or strides that
 * send every row to the same cache set. */
#include "drivers/copy.h"

#include "drivers/non_temporal.h"
#include "drivers/parallel.h"
#include "drivers/transfer.h"

enum { TO, FROM, FETCHED, SORTED }; /* the operands of the loop */

enum {
    BUFFER_BYTES = IK_L1_BYTES,
    BUFFERED_BOX_BYTES = IK_TILE_BYTES, /* small, so that reads and writes overlap in time */
    DIRECT_BOX_BYTES = 64 << 10,        /* with no buffer, a box only has to stay in L2 */
    FAR_STEP = 512,              /* bytes; rows of the source that lie closer make up one run */
    LEAST_UNBUFFERED_ROW = 1024, /* bytes; shorter ones are joined for non-temporal stores */
    /* No prefetcher follows a staged copy's short runs: it misses as one this much larger would. */
    STAGED_MISS_FACTOR = 4,
    /* So few elements are not worth cutting into boxes: in a matrix, and in any number of axes. */
    SMALL_MATRIX = 4096,
    SMALL_COPY = 128,
    VECTOR_ELEMENTS = 16 /* of f32, in the widest vector */
};

typedef struct copy_job {
    const ik_layout_kernels *layout;
    ik_copy_kernel *copy;
    int64_t size;
    char *to;
    const char *from;
    const ik_loop *loop;
    int32_t source_order[IK_MAX_NDIM]; /* the axes, from the source's innermost */
    int64_t box[IK_MAX_NDIM], volume;
    int64_t shift; /* the first box along axis 0 is this much shorter, to align the others */
    ik_loop grid;
    int32_t passes, route[4];
    bool non_temporal;
} copy_job;

/* One move of a box from one operand to another. */
typedef struct pass {
    ik_loop matrices;
    ik_loop_axis rows, columns;
} pass;

static void plan_pass(pass *p, const ik_loop *loop, const int64_t *extents, int32_t to,
                      int32_t from) {
    ik_loop_init(&p->matrices);
    for (int32_t i = 0; i < loop->ndim; i++) {
        const int64_t *steps = loop->axes[i].steps;
        ik_loop_push(&p->matrices, &(ik_loop_axis){extents[i], {steps[to], steps[from]}});
    }
    ik_loop_follow(&p->matrices, TO);
    ik_take_matrix(&p->matrices, &p->rows, &p->columns);
}

/* The next box along axis 0: where its source starts, and a first pass with dense rows. */
typedef struct lookahead {
    const pass *first;
    uintptr_t from;
} lookahead;

/* Asks for a part of its first matrix, so that reading the next box overlaps writing this one. */
static void prefetch_source(const copy_job *job, const lookahead *next, int64_t part,
                            int64_t parts) {
    const ik_loop_axis *rows = &next->first->rows;
    const int64_t each = ik_ceil_div(rows->extent, parts),
                  bytes = next->first->columns.extent * job->size;
    for (int64_t r = part * each; r < ik_min((part + 1) * each, rows->extent); r++) {
        const uintptr_t row = next->from + r * rows->steps[FROM];
        for (uintptr_t line = row - row % IK_CACHE_LINE; line < row + bytes; line += IK_CACHE_LINE)
            ik_prefetch(line);
    }
}

/* A row of the next box that ends within a line must read it, and would delay other stores. */
static void prefetch_ragged_end(uintptr_t end) {
    if (end % IK_CACHE_LINE != 0)
        ik_prefetch(end);
}

static void run_pass(const copy_job *job, const pass *p, char *to, const char *from,
                     bool non_temporal, const lookahead *next) {
    const ik_loop_axis *rows = &p->rows, *columns = &p->columns;
    const int64_t bytes = columns->extent * job->size;
    non_temporal &= columns->steps[TO] == job->size && columns->steps[FROM] == job->size;
    ik_cursor at;
    ik_cursor_seek(&at, &p->matrices, 0);
    for (int64_t i = 0; i < p->matrices.count; i++, ik_cursor_next(&at, &p->matrices)) {
        const ik_strided target = ik_matrix_at(&at, TO, to, 0, rows, columns);
        const ik_strided source = ik_matrix_at(&at, FROM, from, 0, rows, columns);
        if (!non_temporal)
            job->copy(rows->extent, columns->extent, &target, &source);
        for (int64_t r = 0; non_temporal && r < rows->extent; r++) {
            if (next) {
                prefetch_source(job, next, r, rows->extent);
                prefetch_ragged_end((uintptr_t)ik_address(target, r, 0) + 2 * bytes);
            }
            job->layout->copy_non_temporal(ik_address(target, r, 0), ik_address(source, r, 0),
                                           bytes);
        }
    }
}

static void copy_boxes(void *data, ik_share share) {
    const copy_job *job = data;
    const ik_loop *loop = job->loop;
    _Alignas(IK_CACHE_LINE) char fetched[BUFFER_BYTES], sorted[BUFFER_BYTES];
    pass passes[3];
    const bool looks_ahead =
        job->route[1] == FETCHED && loop->axes[job->source_order[0]].steps[FROM] == job->size;
    int64_t extents[IK_MAX_NDIM] = {0}; /* of the box for which the passes were planned */

    ik_cursor at;
    ik_cursor_seek(&at, &job->grid, share.begin);
    for (int64_t i = share.begin; i < share.end; i++, ik_cursor_next(&at, &job->grid)) {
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
        const lookahead next = {&passes[0],
                                (uintptr_t)starts[FROM] + extents[0] * loop->axes[0].steps[FROM]};
        for (int32_t k = 0; k < job->passes; k++) {
            const int32_t from = job->route[k], to = job->route[k + 1];
            if (!planned)
                plan_pass(&passes[k], loop, extents, to, from);
            run_pass(job, &passes[k], starts[to], starts[from], job->non_temporal && to == TO,
                     looks_ahead ? &next : NULL);
        }
    }
    if (job->non_temporal)
        job->layout->fence();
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
        if (extent < whole && extent > VECTOR_ELEMENTS) /* whole cache lines, or at least vectors */
            extent -= extent % (extent > IK_CACHE_LINE ? IK_CACHE_LINE : VECTOR_ELEMENTS);
        job->box[axis] = ik_max(job->box[axis], extent);
        job->volume = others * job->box[axis];
        wanted = job->box[axis] == whole ? ik_ceil_div(wanted, whole) : 1;
    }
}

static void shape_box(copy_job *job, int64_t bytes) {
    const int64_t most = bytes / job->size;
    const int64_t side = 1 << (ik_bit_length(most) / 2); /* its square root, rounded up */
    job->volume = 1;
    for (int32_t i = 0; i < job->loop->ndim; i++)
        job->box[i] = 1;
    /* A non-temporal run that starts within a cache line pays for both ends, so it is longer. */
    const bool ragged = job->non_temporal && job->loop->axes[1].steps[TO] % IK_CACHE_LINE != 0;
    grow_box(job, TO, ragged ? 2 * side : side, most);
    grow_box(job, FROM, most / side, most);
    grow_box(job, TO, most, most);
    grow_box(job, FROM, most, most);
}

/* A buffer's rows are runs of one side, with about as many elements as there are rows. The rows
 * follow the other side's order, so that they make up that side's runs when transposed. */
static void lay_out_buffer(const copy_job *job, ik_loop *loop, int32_t buffer, int32_t side) {
    int64_t elements = 1;
    for (int32_t n = 0; n < loop->ndim && elements * elements < job->volume; n++) {
        const int32_t axis = nth_axis(job, side, n);
        loop->axes[axis].steps[buffer] = elements * job->size;
        elements *= job->box[axis];
    }
    for (int32_t n = 0; n < loop->ndim; n++) {
        const int32_t axis = nth_axis(job, side == TO ? FROM : TO, n);
        if (loop->axes[axis].steps[buffer] == 0) {
            loop->axes[axis].steps[buffer] = elements * job->size;
            elements *= job->box[axis];
        }
    }
}

static void order_by_source(copy_job *job) {
    uint64_t depths[IK_MAX_NDIM];
    for (int32_t i = 0; i < job->loop->ndim; i++)
        depths[i] = ik_axis_depth(&job->loop->axes[i], FROM);
    ik_sort_axes(job->source_order, depths, job->loop->ndim);
}

static int64_t output_run_bytes(const copy_job *job) {
    int64_t bytes = job->size;
    for (int32_t i = 0; i < job->loop->ndim && job->loop->axes[i].steps[TO] == bytes; i++)
        bytes *= job->loop->axes[i].extent;
    return bytes;
}

static void choose_route(copy_job *job, const ik_context *ctx, int64_t bytes) {
    const ik_loop *loop = job->loop;
    const ik_loop_axis *columns = &loop->axes[0], *rows = &loop->axes[ik_natural_rows(loop)];
    const int64_t size = job->size;
    const bool far_transpose =
        ik_abs(rows->steps[FROM]) == size && ik_abs(columns->steps[FROM]) >= FAR_STEP &&
        rows->extent * size >= IK_CACHE_LINE && columns->extent * size >= IK_CACHE_LINE;
    const bool beyond_cache = bytes >= ctx->beyond_cache_bytes / STAGED_MISS_FACTOR;
    const bool staged = ik_has_tiny_matrices(loop) || (far_transpose && beyond_cache);
    const int64_t felt_bytes = staged && beyond_cache ? ctx->beyond_cache_bytes : bytes;
    job->non_temporal = ik_writes_non_temporal(ctx, felt_bytes, output_run_bytes(job));
    const bool dense_rows =
        columns->steps[FROM] == size && columns->extent * size >= LEAST_UNBUFFERED_ROW;
    job->passes = staged ? 3 : job->non_temporal && !dense_rows ? 2 : 1;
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
                   : job->passes == 2 ? BUFFERED_BOX_BYTES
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
    if (run->steps[TO] != size || run->steps[FROM] != size || bytes > ik_size_of(IK_C128) ||
        bytes & (bytes - 1))
        return size;
    (void)ik_loop_take(loop, 0);
    return bytes;
}

void ik_copy_part(const ik_context *ctx, char *to, const int64_t *to_steps, const ik_view *from,
                  ik_whole whole) {
    pass all; /* a small copy is this one pass, planned in place: a loop is too large to copy */
    ik_loop *loop = &all.matrices;
    ik_loop_init(loop);
    for (int32_t i = from->ndim - 1; i >= 0; i--)
        ik_loop_push(loop, &(ik_loop_axis){from->shape[i], {to_steps[i], from->steps[i]}});
    ik_loop_follow(loop, TO);
    copy_job job;
    job.layout = &ctx->kernels->layout;
    job.size = widen_element(loop, ik_size_of(from->dtype));
    job.copy = IK_KERNEL(ctx, layout.copy[ik_size_slot(job.size)]);
    job.to = to + loop->origin[TO];
    job.from = from->data + loop->origin[FROM];
    job.loop = loop;
    if (loop->count <= (loop->ndim <= 2 ? SMALL_MATRIX : SMALL_COPY)) {
        ik_take_matrix(loop, &all.rows, &all.columns);
        run_pass(&job, &all, to, from->data, false, NULL);
        return;
    }
    choose_route(&job, ctx, whole.bytes);
    plan_boxes(&job, loop);
    const double total_ns = IK_COPY_NS_PER_BYTE * (double)(loop->count * job.size * job.passes);
    ik_share_work(ctx, whole.is_shared ? 0 : total_ns, job.grid.count, copy_boxes, &job);
}
