/* The entry point and driver of scans. Each line along the axis is a lane, since kernels mostly
 * hold one in each. Threads share the lanes, and the layout decides how the kernels take them. */
#include "core/catalogue.h"
#include "dispatch/entry.h"
#include "drivers/copy.h"
#include "drivers/groups.h"
#include "drivers/parallel.h"
#include "drivers/transfer.h"
#include "ops/reduce/checks.h"

enum {
    DIRECT_ROW_BYTES = 4096,     /* of lanes that are read in place: a page, for the prefetcher */
    LEAST_TRANSPOSED_LANES = 16, /* enough to hide the latency of a step */
    LEAST_SHARED_LANES = 64,     /* threads that write fewer would fight over cache lines */
    LEAST_LONE_LENGTH = 192,     /* elements; a shorter lane is quicker beside its neighbours */
    LEAST_SQUARE = 8,            /* lanes and elements, to fill a vector both ways */
};

typedef enum scan_route {
    ACROSS_LANES, /* which lie side by side, or are transposed through a tile */
    ALONG_EACH,   /* one lane at a time */
    BY_SQUARES,   /* which `cumsum_rows` transposes itself */
} scan_route;

typedef struct scan_job {
    const ik_context *ctx;
    ik_scan_kernel *kernel;
    ik_dtype dtype; /* that it reads and writes */
    ik_ranking ranking;
    bool exclusive;
    ik_strided own[2]; /* out and x: a row for each step of the scan, and a column for each lane */
    bool staged[2];
    ik_groups lanes;
    int64_t length, tile_length;
    int64_t carries_at, tile_at; /* in the workspace */
} scan_job;

static void scan_group(const scan_job *job, const ik_cursor *at, char *space) {
    const int64_t lanes = ik_group_width(&job->lanes, at);
    for (int64_t first = 0; first < job->length; first += job->tile_length) {
        const int64_t n = ik_min(job->tile_length, job->length - first);
        const ik_strided tile = ik_dense(space + job->tile_at, job->dtype, n, lanes);
        ik_strided out = ik_at(job->own[IK_OUT], first, 0), x = ik_at(job->own[IK_X], first, 0);
        out.data += at->offsets[IK_OUT];
        x.data += at->offsets[IK_X];
        if (job->staged[IK_X])
            ik_transfer(job->ctx, n, lanes, tile, x);
        job->kernel(&(ik_scan_tile){.out = job->staged[IK_OUT] ? tile.data : out.data,
                                    .x = job->staged[IK_X] ? tile.data : x.data,
                                    .carries = space + job->carries_at,
                                    .lanes = lanes,
                                    .n = n,
                                    .out_step = job->staged[IK_OUT] ? tile.row_step : out.row_step,
                                    .x_step = job->staged[IK_X] ? tile.row_step : x.row_step,
                                    .out_lane_step = out.column_step,
                                    .x_lane_step = x.column_step,
                                    .starts = first == 0,
                                    .exclusive = job->exclusive,
                                    .ranking = job->ranking});
        if (job->staged[IK_OUT])
            ik_transfer(job->ctx, n, lanes, out, tile);
    }
}

static void scan_groups(void *data, ik_share share) {
    const scan_job *job = data;
    ik_cursor at;
    ik_cursor_seek(&at, &job->lanes.loop, share.begin);
    for (int64_t i = share.begin; i < share.end; i++, ik_cursor_next(&at, &job->lanes.loop))
        scan_group(job, &at, share.space);
}

static ik_scan_kind kind_of(ik_scan_op op, ik_dtype out) {
    if (op == IK_SCAN_MAX || op == IK_SCAN_MIN || out == IK_BOOL)
        return IK_RUNNING_EXTREME;
    if (op == IK_SCAN_LOGADDEXP)
        return IK_RUNNING_LOGADDEXP;
    return op == IK_SCAN_SUM ? IK_RUNNING_SUM : IK_RUNNING_PRODUCT;
}

/* What the kernel reads and writes. Narrow floats go through f64, so that each rounds once. */
static ik_dtype kernel_dtype(ik_scan_kind kind, ik_dtype x, ik_dtype out) {
    if (ik_dtype_in(out, IK_INTEGERS))
        return out;
    if (out == IK_BOOL)
        return IK_U8;
    if (ik_dtype_in(x, IK_COMPLEX))
        return IK_C128;
    const ik_dtype part = ik_part_dtype(out);
    if (kind == IK_RUNNING_EXTREME)
        return ik_f32_or_f64(part);
    return part == IK_F32 && kind != IK_RUNNING_LOGADDEXP ? IK_F32 : IK_F64;
}

static scan_route choose_route(const scan_job *job, ik_scan_kind kind) {
    const int64_t lanes = job->lanes.axis.extent;
    const ik_strided out = job->own[IK_OUT], x = job->own[IK_X];
    if (lanes == 1)
        return ALONG_EACH;
    if (!ik_has_dense_rows(ik_transposed(x)) || !ik_has_dense_rows(ik_transposed(out)))
        return ACROSS_LANES;
    const bool sums = kind == IK_RUNNING_SUM;
    if (sums && job->ctx->kernels->reduce.cumsum_rows[job->dtype] &&
        ik_same_bits(x.dtype, job->dtype) && ik_same_bits(out.dtype, job->dtype) &&
        ik_min(lanes, job->length) >= LEAST_SQUARE)
        return BY_SQUARES;
    const bool regroups = kind == IK_RUNNING_EXTREME ||
                          (sums && x.dtype != IK_F64 && !ik_dtype_in(x.dtype, IK_COMPLEX));
    return regroups && job->length >= LEAST_LONE_LENGTH ? ALONG_EACH : ACROSS_LANES;
}

static void cut_lanes(scan_job *job, scan_route route, int32_t tasks) {
    const int64_t size = ik_size_of(job->dtype), tile = IK_TILE_BYTES / size;
    bool transposes = false;
    for (int32_t k = IK_OUT; k <= IK_X; k++) {
        const ik_strided own = job->own[k];
        transposes |= ik_abs(own.column_step) != ik_size_of(own.dtype);
        job->staged[k] = !ik_same_bits(own.dtype, job->dtype) ||
                         (route == ACROSS_LANES && !ik_has_dense_rows(own));
    }
    int64_t most = DIRECT_ROW_BYTES / size;
    if (transposes)
        most = ik_max(ik_max(LEAST_TRANSPOSED_LANES, IK_CACHE_LINE / size),
                      tile / job->length / LEAST_TRANSPOSED_LANES * LEAST_TRANSPOSED_LANES);
    const int64_t least = route == BY_SQUARES ? LEAST_SQUARE : transposes ? 1 : LEAST_SHARED_LANES;
    ik_groups_cut(&job->lanes, least, route == ALONG_EACH ? 1 : most, tasks);
    job->tile_length = job->length;
    if (job->staged[IK_X] || job->staged[IK_OUT])
        job->tile_length = ik_min(job->length, tile / job->lanes.width);
}

static ik_status scan_views(ik_call *call, ik_scan_op op, const ik_view views[2], int32_t axis,
                            uint32_t flags) {
    const ik_context *ctx = call->ctx;
    const ik_view *x = &views[IK_X];
    const ik_scan_kind kind = kind_of(op, views[IK_OUT].dtype);
    const ik_dtype dtype = kernel_dtype(kind, x->dtype, views[IK_OUT].dtype);
    scan_job job;
    job.ctx = ctx;
    job.dtype = dtype;
    /* The sum of bools is their maximum, and the product their minimum. */
    job.ranking = (ik_ranking){.greatest = op == IK_SCAN_MAX || op == IK_SCAN_SUM,
                               .is_unsigned = ik_dtype_in(dtype, IK_UNSIGNED)};
    job.exclusive = flags & IK_SCAN_EXCLUSIVE;
    job.length = x->shape[axis];
    ik_loop_over(&job.lanes.loop, views, 2, ik_all_axes(x->ndim) & ~ik_axis_bit(axis));
    ik_groups_choose(&job.lanes, job.length);
    const bool reverse = flags & IK_SCAN_REVERSE;
    for (int32_t k = IK_OUT; k <= IK_X; k++) {
        const int64_t step = views[k].steps[axis];
        job.own[k] = ik_matrix(views[k].data + (reverse ? (job.length - 1) * step : 0),
                               views[k].dtype, reverse ? -step : step, job.lanes.axis.steps[k]);
    }
    const scan_route route = choose_route(&job, kind);
    job.kernel = route == BY_SQUARES ? IK_KERNEL(ctx, reduce.cumsum_rows[dtype])
                                     : IK_KERNEL(ctx, reduce.scan[kind][dtype]);
    const double element_ns =
        ik_reduce_family.ops[op].cost + IK_COPY_NS_PER_BYTE * (double)ik_size_of(dtype);
    ik_workspace space = {ik_task_count(ctx, job.lanes.loop.count, element_ns * (double)x->count)};
    cut_lanes(&job, route, space.tasks);

    const int64_t width = job.lanes.width;
    const bool staged = job.staged[IK_X] || job.staged[IK_OUT];
    job.carries_at = ik_reserve(&space, width * ik_size_of(dtype == IK_F32 ? IK_F64 : dtype));
    job.tile_at = ik_reserve(&space, staged ? width * job.tile_length * ik_size_of(dtype) : 0);
    IK_TRY(ik_allocate_workspace(call, &space));
    ik_parallel_in(ctx, &space, job.lanes.loop.count, scan_groups, &job);
    return IK_OK;
}

static ik_status scan(ik_call *call, ik_scan_op op, const ik_tensor *out, const ik_tensor *x,
                      int32_t axis, uint32_t flags) {
    const ik_op_info *info;
    ik_view views[2];
    IK_TRY(ik_find_op(call->name, &info, &ik_reduce_family, IK_SCAN, op));
    IK_TRY(ik_check_flags(call->name, flags, IK_SCAN_REVERSE | IK_SCAN_EXCLUSIVE));
    IK_TRY(ik_view_output(call->name, &views[IK_OUT], out, "out"));
    IK_TRY(ik_view_input(call->name, &views[IK_X], x, "x"));
    IK_TRY(ik_check_axis(call->name, &axis, x->ndim));
    IK_TRY(ik_check_shape(call->name, &views[IK_OUT], x->ndim, x->shape));
    IK_TRY(ik_check_widens(call->name, &views[IK_X], &views[IK_OUT]));
    IK_TRY(ik_check_supported(call->name, info, x->dtype));
    if (views[IK_X].count == 0)
        return IK_OK;
    IK_TRY(ik_isolate_unless_in_place(call, &views[IK_X], &views[IK_OUT]));
    return scan_views(call, op, views, axis, flags);
}

ik_status ik_scan(const ik_context *ctx, ik_scan_op op, const ik_tensor *out, const ik_tensor *x,
                  int32_t axis, uint32_t flags) {
    ik_call call;
    IK_TRY(ik_call_begin(&call, ctx, __func__));
    return ik_call_end(&call, scan(&call, op, out, x, axis, flags));
}
