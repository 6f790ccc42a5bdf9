/* A "row" is a line of elements along the sorted axis. Short rows are sorted side by side, as the
 * columns of a tile; long ones go one at a time through the radix sort, unless they are nearly in
 * order. */
#include "ops/sort/rows.h"

#include "drivers/parallel.h"
#include "drivers/transfer.h"
#include "ops/sort/candidates.h"
#include "ops/sort/runs.h"
#include <string.h>

enum { TILE_BYTES = IK_L1_BYTES / 2 }; /* of keys */
enum { MEETINGS_PER_ROW = 8 }; /* of tasks that sort it together; each must pay for itself */

#define SCAN_NS 0.15 /* for an element that is only looked at for candidates */

typedef struct sorting {
    const ik_context *ctx;
    ik_sort_request request;
    bool positioned; /* keys carry their positions */
    ik_dtype dtypes[IK_SORT_OPERANDS];
    int64_t sizes[IK_SORT_OPERANDS], key_size;
    char *data[IK_SORT_OPERANDS];
    ik_loop_axis along;
    ik_loop rows;
    bool (*encode)(void *keys, const void *elements, int64_t n, bool descending);
    void (*decode)(void *elements, const void *keys, int64_t n, bool descending);
    const ik_key_kernels *kernels;

    ik_loop_axis across; /* short rows: the axis whose rows share a tile */
    int64_t tile_width;

    /* Long rows: one of each for each task that sorts rows of its own. */
    ik_radix *radixes;
    ik_candidate_search *searches; /* NULL if whole rows are sorted */
} sorting;

IK_INLINE uint64_t read_bits(const char *from, int64_t size) {
    uint64_t bits = 0;
    memcpy(&bits, from, size);
    return bits;
}

IK_INLINE void restore_ties_of_size(const sorting *s, char *sorted, int64_t sorted_step,
                                    const char *x, int64_t x_step, int64_t size) {
    const ik_sign_magnitude format = ik_sign_magnitude_of(s->dtypes[IK_X]);
    const bool descending = s->request.descending;
    const int64_t n = s->along.extent;
    int64_t before_zeros = 0, nans = 0;
    for (int64_t i = 0; i < n; i++) {
        const uint64_t bits = read_bits(x + i * x_step, size), magnitude = bits & ~format.sign;
        before_zeros += ((bits == magnitude) == descending) & (magnitude - 1 < format.largest);
        nans += magnitude > format.largest;
    }
    int64_t next_zero = before_zeros + (descending ? nans : 0),
            next_nan = descending ? 0 : n - nans;
    for (int64_t i = 0; i < n; i++) {
        const uint64_t bits = read_bits(x + i * x_step, size), magnitude = bits & ~format.sign;
        if (magnitude == 0)
            memcpy(sorted + next_zero++ * sorted_step, &bits, size);
        else if (magnitude > format.largest)
            memcpy(sorted + next_nan++ * sorted_step, &bits, size);
    }
}

IK_INLINE void restore_bits_of_size(const sorting *s, char *sorted, const char *positions,
                                    int64_t stride, const char *x, int64_t x_step, int64_t size) {
    if (!positions) {
        restore_ties_of_size(s, sorted, stride * size, x, x_step, size);
        return;
    }
    for (int64_t i = 0; i < s->request.k * stride; i += stride)
        memcpy(sorted + i * size, x + ik_key_at(positions, s->key_size, i) * x_step, size);
}

/* Zeros, and NaNs, share a key but differ in their bits. This puts x's own in a sorted row, whose
 * elements lie `stride` apart. So do their positions, unless those are NULL. */
static void restore_bits(const sorting *s, char *sorted, const char *positions, int64_t stride,
                         const char *x, int64_t x_step) {
    switch (s->sizes[IK_X]) {
    case 1: restore_bits_of_size(s, sorted, positions, stride, x, x_step, 1); break;
    case 2: restore_bits_of_size(s, sorted, positions, stride, x, x_step, 2); break;
    case 4: restore_bits_of_size(s, sorted, positions, stride, x, x_step, 4); break;
    default: restore_bits_of_size(s, sorted, positions, stride, x, x_step, 8);
    }
}

/* Writes n sorted items as consecutive elements of an output's dtype. */
static void write_results(const sorting *s, int32_t output, char *to, ik_items items, int64_t first,
                          int64_t n) {
    const int64_t offset = first * s->key_size;
    if (output == IK_VALUES)
        s->decode(to, (char *)items.keys + offset, n, s->request.descending);
    else if (s->sizes[output] == s->key_size)
        memcpy(to, (char *)items.positions + offset, n * s->key_size);
    else
        s->kernels->resize(to, (char *)items.positions + offset, n);
}

/* An operand's part of the tile that starts with row `first` across. */
static ik_strided own_tile(const sorting *s, int32_t operand, const ik_cursor *at, int64_t first) {
    return ik_at(
        ik_matrix_at(at, operand, s->data[operand], s->dtypes[operand], &s->along, &s->across), 0,
        first);
}

static void sort_tile(const sorting *s, const ik_cursor *at, int64_t first, int64_t count) {
    _Alignas(IK_CACHE_LINE) char elements[TILE_BYTES], keys[TILE_BYTES], results[2 * TILE_BYTES];
    const int64_t n = s->along.extent, k = s->request.k,
                  width = ik_round_up(count, s->kernels->lanes);
    const int64_t x_size = s->sizes[IK_X];
    const ik_strided x = own_tile(s, IK_X, at, first);
    if (count < width)
        memset(elements, 0, n * width * x_size);
    ik_transfer(s->ctx, n, count, ik_dense(elements, x.dtype, n, width), x);
    const bool lossy = s->encode(keys, elements, n * width, s->request.descending);
    const ik_items items = {keys, s->positioned ? elements : NULL};
    s->kernels->sort_columns(items, n, width);
    for (int32_t output = IK_VALUES; output <= IK_INDICES; output++) {
        if (!s->request.writes[output])
            continue;
        write_results(s, output, results, items, 0, k * width);
        for (int64_t c = 0; lossy && output == IK_VALUES && c < count; c++) {
            if (s->positioned)
                restore_bits(s, results + c * x_size, elements + c * s->key_size, width,
                             ik_address(x, 0, c), x.row_step);
            else
                restore_bits(s, results + c * x_size, NULL, width, elements + c * x_size,
                             width * x_size);
        }
        ik_transfer(s->ctx, k, count, own_tile(s, output, at, first),
                    ik_dense(results, s->dtypes[output], k, width));
    }
}

static void sort_tiles(void *job, ik_share share) {
    const sorting *s = job;
    const int64_t tiles_across = ik_ceil_div(s->across.extent, s->tile_width);
    ik_cursor at;
    ik_cursor_seek(&at, &s->rows, share.begin / tiles_across);
    for (int64_t tile = share.begin, first = share.begin % tiles_across * s->tile_width;
         tile < share.end; tile++) {
        sort_tile(s, &at, first, ik_min(s->tile_width, s->across.extent - first));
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
    const char *x;
    bool lossy;

    /* The output that is being written. */
    int32_t output;
    char *out;
    bool staged;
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
    const bool lossy = s->encode((char *)r->radix->home.keys + share.begin * s->key_size, x, n,
                                 s->request.descending);
    if (s->positioned)
        s->kernels->ramp((char *)r->radix->home.positions + share.begin * s->key_size, n,
                         share.begin, 1);
    if (lossy)
        __atomic_store_n(&r->lossy, true, __ATOMIC_RELAXED);
}

static void write_share(void *job, ik_share share) {
    const row *r = job;
    char *to = r->staged ? r->radix->spare.keys : r->out;
    write_results(r->s, r->output, to + share.begin * r->s->sizes[r->output], r->radix->home,
                  share.begin, share.end - share.begin);
}

static void unstage_share(void *job, ik_share share) {
    const row *r = job;
    const sorting *s = r->s;
    const ik_strided out = ik_matrix(r->out, s->dtypes[r->output], 0, s->along.steps[r->output]);
    const ik_strided sorted = ik_dense(r->radix->spare.keys, out.dtype, 1, s->request.k);
    ik_transfer(s->ctx, 1, share.end - share.begin, ik_at(out, 0, share.begin),
                ik_at(sorted, 0, share.begin));
}

static void write_row(row *r, int32_t output, const ik_cursor *at) {
    const sorting *s = r->s;
    const ik_radix *radix = r->radix;
    const bool restores = r->lossy && output == IK_VALUES;
    r->output = output;
    r->out = s->data[output] + at->offsets[output];
    r->staged = restores || s->along.steps[output] != s->sizes[output];
    ik_parallel(s->ctx, radix->tasks, s->request.k, write_share, r);
    if (restores)
        restore_bits(s, radix->spare.keys, radix->home.positions, 1, r->x, s->along.steps[IK_X]);
    if (r->staged)
        ik_parallel(s->ctx, radix->tasks, s->request.k, unstage_share, r);
}

static void sort_rows(void *job, ik_share share) {
    const sorting *s = job;
    ik_radix radix = s->radixes[share.task];
    ik_cursor at;
    ik_cursor_seek(&at, &s->rows, share.begin);
    for (int64_t i = share.begin; i < share.end; i++, ik_cursor_next(&at, &s->rows)) {
        row r = {s, &radix, s->data[IK_X] + at.offsets[IK_X]};
        if (s->searches)
            r.lossy = ik_find_candidates(&s->searches[share.task], &radix, r.x);
        else
            ik_parallel(s->ctx, radix.tasks, radix.n, encode_share, &r);
        if (!ik_merge_runs(&radix))
            ik_radix_sort(&radix);
        for (int32_t output = IK_VALUES; output <= IK_INDICES; output++)
            if (s->request.writes[output])
                write_row(&r, output, &at);
    }
}

/* Tasks take whole rows if those share out evenly enough, and else work together on each row. */
static ik_status sort_long_rows(ik_call *call, sorting *s) {
    const int64_t n = s->along.extent, k = s->request.k, rows = s->rows.count;
    const int64_t chunk = ik_candidate_chunk(n, k);
    const int64_t sorted = chunk ? k + n / chunk : n;
    const double row_ns = s->request.cost * (double)sorted + (chunk ? SCAN_NS * (double)n : 0);
    const int32_t team = ik_task_count(s->ctx, n, row_ns / MEETINGS_PER_ROW);
    const bool together = !ik_shares_evenly(rows, team);
    const int32_t tasks = together ? 1 : ik_task_count(s->ctx, rows, row_ns * (double)rows);
    IK_TRY(ik_scratch(call, &s->radixes, tasks, sizeof(ik_radix)));
    if (chunk)
        IK_TRY(ik_scratch(call, &s->searches, tasks, sizeof(ik_candidate_search)));
    for (int32_t task = 0; task < tasks; task++) {
        ik_radix *radix = &s->radixes[task];
        *radix = (ik_radix){.ctx = s->ctx,
                            .of_floats = ik_dtype_in(s->dtypes[IK_X], IK_FLOATS),
                            .kernels = s->kernels,
                            .n = n,
                            .key_size = s->key_size,
                            .wanted = k,
                            .tasks = together ? team : 1};
        if (chunk) {
            s->searches[task] = (ik_candidate_search){.dtype = s->dtypes[IK_X],
                                                      .descending = s->request.descending,
                                                      .n = n,
                                                      .step = s->along.steps[IK_X],
                                                      .chunk = chunk};
            IK_TRY(ik_prepare_search(call, &s->searches[task], radix));
        }
        IK_TRY(ik_radix_prepare(call, radix, s->positioned));
    }
    ik_parallel(s->ctx, tasks, rows, sort_rows, s);
    return IK_OK;
}

ik_status ik_sort_rows(ik_call *call, const ik_sort_request *request,
                       const ik_view views[IK_SORT_OPERANDS]) {
    const ik_view *x = &views[IK_X];
    const int32_t axis = request->axis;
    sorting s = {.ctx = call->ctx,
                 .request = *request,
                 .positioned = request->writes[IK_INDICES] || request->k < x->shape[axis],
                 .key_size = ik_max(ik_size_of(x->dtype), 4),
                 .along = {x->shape[axis]},
                 .encode = IK_KERNEL(call->ctx, sort.encode[x->dtype]),
                 .decode = IK_KERNEL(call->ctx, sort.decode[x->dtype])};
    s.kernels = IK_KERNEL(call->ctx, sort.keys[ik_size_slot(s.key_size)]);
    for (int32_t k = 0; k < IK_SORT_OPERANDS; k++) {
        s.data[k] = views[k].data;
        s.sizes[k] = ik_size_of(views[k].dtype);
        s.dtypes[k] = views[k].dtype;
        s.along.steps[k] = views[k].steps[axis];
    }
    ik_loop_over(&s.rows, views, IK_SORT_OPERANDS, ik_all_axes(x->ndim) & ~ik_axis_bit(axis));
    ik_loop_follow(&s.rows, IK_X);
    if (!rows_are_short(&s))
        return sort_long_rows(call, &s);
    sort_short_rows(&s, (double)x->count * request->cost);
    return IK_OK;
}
