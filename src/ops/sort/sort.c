/* A "row" is a line of elements along the sorted axis. Short rows are sorted side by side, as the
 * columns of a tile; long ones go one at a time through the radix sort. */
#include "core/catalogue.h"
#include "dispatch/entry.h"
#include "drivers/copy.h"
#include "drivers/parallel.h"
#include "drivers/transfer.h"
#include "ops/sort/radix.h"
#include <inttypes.h>
#include <isokern/sort.h>
#include <string.h>

enum { TILE_BYTES = IK_L1_BYTES / 2 }; /* of keys */
enum { MEETINGS_PER_ROW = 8 }; /* of tasks that sort it together; each must pay for itself */

typedef struct sorting {
    const ik_context *ctx;
    bool positioned; /* argsort */
    ik_dtype dtypes[2];
    int64_t sizes[2], key_size;
    char *data[2];
    ik_loop_axis along;
    ik_loop rows;
    bool (*encode)(void *keys, const void *elements, int64_t n);
    void (*decode)(void *elements, const void *keys, int64_t n);
    const ik_key_kernels *kernels;

    ik_loop_axis across; /* short rows: the axis whose rows share a tile */
    int64_t tile_width;
    ik_radix *radixes; /* long rows: one for each task that sorts rows of its own */
} sorting;

IK_INLINE uint64_t read_bits(const char *from, int64_t size) {
    uint64_t bits = 0;
    memcpy(&bits, from, size);
    return bits;
}

IK_INLINE void restore_ties_of_size(char *sorted, int64_t sorted_step, const char *x,
                                    int64_t x_step, int64_t n, ik_sign_magnitude format,
                                    int64_t size) {
    int64_t next_zero = 0, next_nan = n;
    for (int64_t i = 0; i < n; i++) {
        const uint64_t bits = read_bits(x + i * x_step, size), magnitude = bits & ~format.sign;
        next_zero += (bits != magnitude) & (magnitude - 1 < format.largest);
        next_nan -= magnitude > format.largest;
    }
    for (int64_t i = 0; i < n; i++) {
        const uint64_t bits = read_bits(x + i * x_step, size), magnitude = bits & ~format.sign;
        if (magnitude == 0)
            memcpy(sorted + next_zero++ * sorted_step, &bits, size);
        else if (magnitude > format.largest)
            memcpy(sorted + next_nan++ * sorted_step, &bits, size);
    }
}

/* Zeros, and NaNs, share a key but differ in their bits. This puts x's own in a sorted row. */
static void restore_ties(const sorting *s, char *sorted, int64_t sorted_step, const char *x,
                         int64_t x_step) {
    const ik_sign_magnitude format = ik_sign_magnitude_of(s->dtypes[IK_X]);
    const int64_t n = s->along.extent;
    switch (s->sizes[IK_X]) {
    case 1: restore_ties_of_size(sorted, sorted_step, x, x_step, n, format, 1); break;
    case 2: restore_ties_of_size(sorted, sorted_step, x, x_step, n, format, 2); break;
    case 4: restore_ties_of_size(sorted, sorted_step, x, x_step, n, format, 4); break;
    default: restore_ties_of_size(sorted, sorted_step, x, x_step, n, format, 8);
    }
}

/* Writes n sorted items as consecutive elements of out's dtype. */
static void write_results(const sorting *s, char *to, ik_items items, int64_t first, int64_t n) {
    const int64_t offset = first * s->key_size;
    if (!s->positioned)
        s->decode(to, (char *)items.keys + offset, n);
    else if (s->sizes[IK_OUT] == s->key_size)
        memcpy(to, (char *)items.positions + offset, n * s->key_size);
    else
        s->kernels->resize(to, (char *)items.positions + offset, n);
}

static void sort_tile(const sorting *s, char *out, const char *x, int64_t count) {
    _Alignas(IK_CACHE_LINE) char elements[TILE_BYTES], keys[TILE_BYTES], results[2 * TILE_BYTES];
    const int64_t n = s->along.extent, width = ik_round_up(count, s->kernels->lanes);
    const int64_t x_size = s->sizes[IK_X];
    if (count < width)
        memset(elements, 0, n * width * x_size);
    ik_transfer(s->ctx, n, count, ik_dense(elements, s->dtypes[IK_X], n, width),
                ik_matrix(x, s->dtypes[IK_X], s->along.steps[IK_X], s->across.steps[IK_X]));
    const bool lossy = s->encode(keys, elements, n * width);
    const ik_items items = {keys, s->positioned ? elements : NULL};
    s->kernels->sort_columns(items, n, width);
    write_results(s, results, items, 0, n * width);
    for (int64_t c = 0; lossy && !s->positioned && c < count; c++)
        restore_ties(s, results + c * x_size, width * x_size, elements + c * x_size,
                     width * x_size);
    ik_transfer(s->ctx, n, count,
                ik_matrix(out, s->dtypes[IK_OUT], s->along.steps[IK_OUT], s->across.steps[IK_OUT]),
                ik_dense(results, s->dtypes[IK_OUT], n, width));
}

static void sort_tiles(void *job, ik_share share) {
    const sorting *s = job;
    const int64_t tiles_across = ik_ceil_div(s->across.extent, s->tile_width);
    ik_cursor at;
    ik_cursor_seek(&at, &s->rows, share.begin / tiles_across);
    for (int64_t tile = share.begin, first = share.begin % tiles_across * s->tile_width;
         tile < share.end; tile++) {
        sort_tile(s, s->data[IK_OUT] + at.offsets[IK_OUT] + first * s->across.steps[IK_OUT],
                  s->data[IK_X] + at.offsets[IK_X] + first * s->across.steps[IK_X],
                  ik_min(s->tile_width, s->across.extent - first));
        first += s->tile_width;
        if (first >= s->across.extent) {
            first = 0;
            ik_cursor_next(&at, &s->rows);
        }
    }
}

static bool rows_are_short(const sorting *s) {
    const int64_t n = s->along.extent, lanes = s->kernels->lanes;
    const int64_t busy_lanes =
        ik_min(s->rows.axes[ik_loop_find_long_axis(&s->rows, lanes)].extent, lanes);
    return n <= IK_LEAF_ITEMS || (n <= TILE_BYTES / (lanes * s->key_size) &&
                                  n * lanes <= s->kernels->most_rows * busy_lanes);
}

static void sort_short_rows(sorting *s, double total_ns) {
    const int64_t lanes = s->kernels->lanes;
    s->across = ik_loop_take(&s->rows, ik_loop_find_long_axis(&s->rows, lanes));
    /* Half of the room, where the rows allow, so that all of a tile's buffers stay in L1. */
    s->tile_width = lanes * ik_max(TILE_BYTES / 2 / (s->along.extent * lanes * s->key_size), 1);
    const int64_t tiles = s->rows.count * ik_ceil_div(s->across.extent, s->tile_width);
    ik_share_work(s->ctx, total_ns, tiles, sort_tiles, s);
}

/* A long row. Strided elements pass through the radix sort's spare memory. */
typedef struct row {
    const sorting *s;
    const ik_radix *radix;
    char *out;
    const char *x;
    bool lossy, staged;
} row;

static void encode_share(void *job, ik_share share) {
    row *r = job;
    const sorting *s = r->s;
    const int64_t n = share.end - share.begin, size = s->sizes[IK_X], step = s->along.steps[IK_X];
    const char *x = r->x + share.begin * step;
    if (step != size) {
        char *dense = (char *)r->radix->spare.keys + share.begin * size;
        ik_transfer(s->ctx, 1, n, ik_dense(dense, s->dtypes[IK_X], 1, n),
                    ik_matrix(x, s->dtypes[IK_X], 0, step));
        x = dense;
    }
    const bool lossy = s->encode((char *)r->radix->home.keys + share.begin * s->key_size, x, n);
    if (s->positioned)
        s->kernels->ramp((char *)r->radix->home.positions + share.begin * s->key_size, n,
                         share.begin, 1);
    else if (lossy)
        __atomic_store_n(&r->lossy, true, __ATOMIC_RELAXED);
}

static void write_share(void *job, ik_share share) {
    const row *r = job;
    char *to = r->staged ? r->radix->spare.keys : r->out;
    write_results(r->s, to + share.begin * r->s->sizes[IK_OUT], r->radix->home, share.begin,
                  share.end - share.begin);
}

static void unstage_share(void *job, ik_share share) {
    const row *r = job;
    const sorting *s = r->s;
    const ik_strided out = ik_matrix(r->out, s->dtypes[IK_OUT], 0, s->along.steps[IK_OUT]);
    const ik_strided sorted = ik_dense(r->radix->spare.keys, s->dtypes[IK_OUT], 1, r->radix->n);
    ik_transfer(s->ctx, 1, share.end - share.begin, ik_at(out, 0, share.begin),
                ik_at(sorted, 0, share.begin));
}

static void sort_rows(void *job, ik_share share) {
    const sorting *s = job;
    const ik_radix *radix = &s->radixes[share.task];
    ik_cursor at;
    ik_cursor_seek(&at, &s->rows, share.begin);
    for (int64_t i = share.begin; i < share.end; i++, ik_cursor_next(&at, &s->rows)) {
        row r = {s, radix, s->data[IK_OUT] + at.offsets[IK_OUT], s->data[IK_X] + at.offsets[IK_X]};
        ik_parallel(s->ctx, radix->tasks, radix->n, encode_share, &r);
        ik_radix_sort(radix);
        r.staged = r.lossy || s->along.steps[IK_OUT] != s->sizes[IK_OUT];
        ik_parallel(s->ctx, radix->tasks, radix->n, write_share, &r);
        if (r.lossy)
            restore_ties(s, radix->spare.keys, s->sizes[IK_OUT], r.x, s->along.steps[IK_X]);
        if (r.staged)
            ik_parallel(s->ctx, radix->tasks, radix->n, unstage_share, &r);
    }
}

/* Tasks take whole rows if those share out evenly enough, and else work together on each row. */
static ik_status sort_long_rows(ik_call *call, sorting *s, double total_ns) {
    const int64_t n = s->along.extent, rows = s->rows.count;
    const int32_t team = ik_task_count(s->ctx, n, total_ns / (double)rows / MEETINGS_PER_ROW);
    const bool together = !ik_shares_evenly(rows, team);
    const int32_t tasks = together ? 1 : ik_task_count(s->ctx, rows, total_ns);
    IK_TRY(ik_scratch(call, &s->radixes, tasks, sizeof(ik_radix)));
    for (int32_t task = 0; task < tasks; task++) {
        s->radixes[task] = (ik_radix){.ctx = s->ctx,
                                      .kernels = s->kernels,
                                      .n = n,
                                      .key_size = s->key_size,
                                      .tasks = together ? team : 1};
        IK_TRY(ik_radix_prepare(call, &s->radixes[task], s->positioned));
    }
    ik_parallel(s->ctx, tasks, rows, sort_rows, s);
    return IK_OK;
}

static ik_status check_positions(const char *function, const ik_view *out, const ik_view *x,
                                 int32_t axis) {
    IK_TRY(ik_check_position_dtype(function, out->dtype));
    if (x->count > 0 && x->shape[axis] - 1 > INT32_MAX &&
        (out->dtype != IK_I64 || ik_size_of(x->dtype) < 8))
        return IK_FAIL(function, IK_UNSUPPORTED,
                       "axis %d has %" PRId64
                       " elements; over 2^31 need 64-bit dtypes, but x is %s "
                       "and out is %s",
                       axis, x->shape[axis], ik_dtype_name(x->dtype), ik_dtype_name(out->dtype));
    return IK_OK;
}

static ik_status sort(ik_call *call, int32_t op, const ik_tensor *out, const ik_tensor *x,
                      int32_t axis) {
    const ik_op_info *info = &ik_sort_family.ops[op];
    ik_view views[2];
    IK_TRY(ik_view_output(call->name, &views[IK_OUT], out, "out"));
    IK_TRY(ik_view_input(call->name, &views[IK_X], x, "x"));
    IK_TRY(ik_check_axis(call->name, &axis, x->ndim));
    IK_TRY(ik_check_shape(call->name, &views[IK_OUT], x->ndim, x->shape));
    IK_TRY(op == IK_OP_SORT ? ik_check_same_dtype(call->name, &views[IK_OUT], &views[IK_X])
                            : check_positions(call->name, &views[IK_OUT], &views[IK_X], axis));
    IK_TRY(ik_check_supported(call->name, info, x->dtype));
    if (views[IK_X].count == 0)
        return IK_OK;
    IK_TRY(ik_isolate_unless_in_place(call, &views[IK_X], &views[IK_OUT]));

    sorting s = {.ctx = call->ctx,
                 .positioned = op == IK_OP_ARGSORT,
                 .key_size = ik_max(ik_size_of(x->dtype), 4),
                 .along = {x->shape[axis], {views[IK_OUT].steps[axis], views[IK_X].steps[axis]}},
                 .encode = IK_KERNEL(call->ctx, sort.encode[x->dtype]),
                 .decode = IK_KERNEL(call->ctx, sort.decode[x->dtype])};
    s.kernels = IK_KERNEL(call->ctx, sort.keys[ik_size_slot(s.key_size)]);
    for (int32_t k = IK_OUT; k <= IK_X; k++) {
        s.data[k] = views[k].data;
        s.sizes[k] = ik_size_of(views[k].dtype);
        s.dtypes[k] = views[k].dtype;
    }
    ik_loop_over(&s.rows, views, 2, ik_all_axes(x->ndim) & ~ik_axis_bit(axis));
    ik_loop_follow(&s.rows, IK_X);
    const double total_ns = (double)views[IK_X].count * info->cost;
    if (!rows_are_short(&s))
        return sort_long_rows(call, &s, total_ns);
    sort_short_rows(&s, total_ns);
    return IK_OK;
}

ik_status ik_sort(const ik_context *ctx, const ik_tensor *out, const ik_tensor *x, int32_t axis) {
    ik_call call;
    IK_TRY(ik_call_begin(&call, ctx, __func__));
    return ik_call_end(&call, sort(&call, IK_OP_SORT, out, x, axis));
}

ik_status ik_argsort(const ik_context *ctx, const ik_tensor *out, const ik_tensor *x,
                     int32_t axis) {
    ik_call call;
    IK_TRY(ik_call_begin(&call, ctx, __func__));
    return ik_call_end(&call, sort(&call, IK_OP_ARGSORT, out, x, axis));
}
