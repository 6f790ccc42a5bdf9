/* Threads share the lanes of a scan, and the layout decides how the kernels take them. */
#include "core/catalogue.h"
#include "core/kernels/table.h"
#include "dispatch/entry.h"
#include "drivers/copy.h"
#include "drivers/groups.h"
#include "drivers/parallel.h"
#include "ops/reduce/checks.h"

enum {
    TILE_BYTES = 8192,
    DIRECT_ROW_BYTES = 4096,
    LEAST_TRANSPOSED_LANES = 16, /* enough to hide the latency of a step */
    LEAST_SHARED_LANES = 64,
    LEAST_LONE_LENGTH = 192,
    LEAST_SQUARE = 8,
};

#define NS_PER_BYTE 0.04

typedef enum scan_route {
    ACROSS_LANES, /* which lie side by side, or are transposed through a tile */
    ALONG_EACH,   /* one lane at a time */
    BY_SQUARES,   /* which `cumsum_rows` transposes itself */
} scan_route;

typedef struct scan_side {
    char *data;
    int64_t step, lane_step;
    bool staged;
    ik_stage stage;
} scan_side;

typedef struct scan_job {
    ik_sweep_kernel *kernel;
    ik_ranking ranking;
    bool exclusive;
    scan_side x, out;
    ik_groups lanes; /* over x and out */
    int64_t length, chunk;
    ik_workspace space;
    int64_t carries_at, tile_at, spare_at;
} scan_job;

static void scan_group(const scan_job *job, const ik_cursor *at, char *space) {
    const scan_side *x = &job->x, *out = &job->out;
    const int64_t lanes = ik_group_width(&job->lanes, at), tile_step = lanes * x->stage.tile_size;
    char *tile = space + job->tile_at, *spare = space + job->spare_at;
    for (int64_t first = 0; first < job->length; first += job->chunk) {
        const int64_t n = ik_min(job->chunk, job->length - first);
        char *from = x->data + at->offsets[0] + first * x->step;
        char *to = out->data + at->offsets[1] + first * out->step;
        if (x->staged)
            ik_stage_in(&x->stage, tile, (ik_patch){from, n, x->step, lanes, x->lane_step}, spare);
        job->kernel(&(ik_sweep){.out = out->staged ? tile : to,
                                .x = x->staged ? tile : from,
                                .carries = space + job->carries_at,
                                .lanes = lanes,
                                .n = n,
                                .out_step = out->staged ? tile_step : out->step,
                                .x_step = x->staged ? tile_step : x->step,
                                .out_lane_step = out->lane_step,
                                .x_lane_step = x->lane_step,
                                .starts = first == 0,
                                .exclusive = job->exclusive,
                                .ranking = job->ranking});
        if (out->staged)
            ik_stage_out(&out->stage, tile, (ik_patch){to, n, out->step, lanes, out->lane_step},
                         spare);
    }
}

static void scan_groups(void *data, int32_t task, int64_t begin, int64_t end) {
    const scan_job *job = data;
    _Alignas(IK_CACHE_LINE) char local[IK_LOCAL_BYTES];
    ik_cursor at;
    ik_cursor_seek(&at, &job->lanes.loop, begin);
    for (int64_t i = begin; i < end; i++, ik_cursor_next(&at, &job->lanes.loop))
        scan_group(job, &at, ik_workspace_of(&job->space, task, local));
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
        return part == IK_F64 ? IK_F64 : IK_F32;
    return part == IK_F32 && kind != IK_RUNNING_LOGADDEXP ? IK_F32 : IK_F64;
}

static bool is_dense(const scan_side *side) { return side->step == side->stage.size; }

static scan_route choose_route(const scan_job *job, const ik_context *ctx, ik_scan_kind kind,
                               ik_dtype x, ik_dtype dtype) {
    const int64_t lanes = job->lanes.axis.extent;
    if (lanes == 1)
        return ALONG_EACH;
    if (!is_dense(&job->x) || !is_dense(&job->out))
        return ACROSS_LANES;
    const bool sums = kind == IK_RUNNING_SUM;
    if (sums && ctx->kernels->reduce.cumsum_rows[dtype] && !job->x.stage.converts &&
        !job->out.stage.converts && ik_min(lanes, job->length) >= LEAST_SQUARE)
        return BY_SQUARES;
    const bool regroups =
        kind == IK_RUNNING_EXTREME || (sums && x != IK_F64 && !ik_dtype_in(x, IK_COMPLEX));
    return regroups && job->length >= LEAST_LONE_LENGTH ? ALONG_EACH : ACROSS_LANES;
}

static void place_side(scan_side *side, const ik_view *view, int32_t axis, bool reverse,
                       int64_t lane_step) {
    const int64_t step = view->steps[axis];
    side->data = view->data + (reverse ? (view->shape[axis] - 1) * step : 0);
    side->step = reverse ? -step : step;
    side->lane_step = lane_step;
}

static bool needs_tile(const scan_side *side, scan_route route) {
    return side->stage.converts || (route == ACROSS_LANES && side->lane_step != side->stage.size);
}

static void cut_lanes(scan_job *job, scan_route route, int32_t tasks) {
    const int64_t size = job->x.stage.tile_size, tile = TILE_BYTES / size;
    const bool transposes = ik_abs(job->x.lane_step) != job->x.stage.size ||
                            ik_abs(job->out.lane_step) != job->out.stage.size;
    int64_t most = DIRECT_ROW_BYTES / size;
    if (transposes)
        most = ik_max(ik_max(LEAST_TRANSPOSED_LANES, IK_CACHE_LINE / size),
                      tile / job->length / LEAST_TRANSPOSED_LANES * LEAST_TRANSPOSED_LANES);
    const int64_t least = route == BY_SQUARES ? LEAST_SQUARE : transposes ? 1 : LEAST_SHARED_LANES;
    ik_groups_cut(&job->lanes, least, route == ALONG_EACH ? 1 : most, tasks);
    job->chunk = job->length;
    if (job->x.staged || job->out.staged)
        job->chunk = ik_min(job->length, tile / job->lanes.width);
}

static ik_status scan_views(ik_call *call, const ik_op_info *info, const ik_view views[2],
                            int32_t axis, uint32_t flags) {
    const ik_context *ctx = call->ctx;
    const ik_scan_op op = (ik_scan_op)(info - ik_reduce_family.ops);
    const ik_view *x = &views[0], *out = &views[1];
    const ik_scan_kind kind = kind_of(op, out->dtype);
    const ik_dtype dtype = kernel_dtype(kind, x->dtype, out->dtype);
    scan_job job;
    job.ranking = (ik_ranking){.greatest = op == IK_SCAN_MAX || op == IK_SCAN_SUM,
                               .is_unsigned = ik_dtype_in(dtype, IK_UNSIGNED)};
    job.exclusive = flags & IK_SCAN_EXCLUSIVE;
    job.length = x->shape[axis];
    ik_stage_for_input(&job.x.stage, ctx, x->dtype, dtype);
    ik_stage_for_output(&job.out.stage, ctx, out->dtype, dtype);

    ik_loop_over(&job.lanes.loop, views, 2, ik_all_axes(x->ndim) & ~ik_axis_bit(axis));
    ik_groups_choose(&job.lanes, job.length);
    const ik_loop_axis *across = &job.lanes.axis;
    place_side(&job.x, x, axis, flags & IK_SCAN_REVERSE, across->steps[0]);
    place_side(&job.out, out, axis, flags & IK_SCAN_REVERSE, across->steps[1]);
    const scan_route route = choose_route(&job, ctx, kind, x->dtype, dtype);
    job.kernel = route == BY_SQUARES ? IK_KERNEL(ctx, reduce.cumsum_rows[dtype])
                                     : IK_KERNEL(ctx, reduce.scan[kind][dtype]);
    job.x.staged = needs_tile(&job.x, route);
    job.out.staged = needs_tile(&job.out, route);
    const double ns = (info->cost + NS_PER_BYTE * (double)ik_size_of(dtype)) * (double)x->count;
    const int32_t tasks = ik_task_count(ctx, job.lanes.loop.count, ns);
    cut_lanes(&job, route, tasks);

    const int64_t width = job.lanes.width;
    const int64_t staged = job.x.staged || job.out.staged ? width * job.chunk : 0;
    const bool converts = job.x.stage.converts || job.out.stage.converts;
    job.space = (ik_workspace){0};
    job.carries_at =
        ik_workspace_add(&job.space, width * ik_size_of(dtype == IK_F32 ? IK_F64 : dtype));
    job.tile_at = ik_workspace_add(&job.space, staged * ik_size_of(dtype));
    job.spare_at = ik_workspace_add(&job.space, converts ? staged * ik_size_of(out->dtype) : 0);
    IK_TRY(ik_workspace_allocate(call, &job.space, tasks));
    ik_parallel(ctx, tasks, job.lanes.loop.count, scan_groups, &job);
    return IK_OK;
}

static ik_status scan(ik_call *call, ik_scan_op op, const ik_tensor *out, const ik_tensor *x,
                      int32_t axis, uint32_t flags) {
    const ik_op_info *info;
    ik_view views[2];
    IK_TRY(ik_find_op(call->name, &info, &ik_reduce_family, IK_SCAN, op));
    IK_TRY(ik_check_flags(call->name, flags, IK_SCAN_REVERSE | IK_SCAN_EXCLUSIVE));
    IK_TRY(ik_view_output(call->name, &views[1], out, "out"));
    IK_TRY(ik_view_input(call->name, &views[0], x, "x"));
    IK_TRY(ik_check_axis(call->name, &axis, x->ndim));
    IK_TRY(ik_check_shape(call->name, &views[1], x->ndim, x->shape));
    IK_TRY(ik_check_widens(call->name, &views[0], &views[1]));
    IK_TRY(ik_check_supported(call->name, info, x->dtype));
    if (views[0].count == 0)
        return IK_OK;
    IK_TRY(ik_isolate_unless_in_place(call, &views[0], &views[1]));
    return scan_views(call, info, views, axis, flags);
}

ik_status ik_scan(const ik_context *ctx, ik_scan_op op, const ik_tensor *out, const ik_tensor *x,
                  int32_t axis, uint32_t flags) {
    ik_call call;
    IK_TRY(ik_call_begin(&call, ctx, __func__));
    return ik_call_end(&call, scan(&call, op, out, x, axis, flags));
}
