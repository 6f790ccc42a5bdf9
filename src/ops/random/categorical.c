/* A draw inverts the row's cumulative weights. Those are integers, so no order of summing changes
 * them: the sums of the tiles lead to the one tile that has to be searched. */
#include "ops/random/categorical.h"

#include "drivers/copy.h"
#include "drivers/parallel.h"
#include "drivers/transfer.h"
#include "ops/random/catalogue.h"
#include "ops/random/stream.h"
#include <math.h>

__extension__ typedef unsigned __int128 uint128;

enum { BITS = IK_X + 1, OPERANDS };

typedef struct categorical_job {
    const ik_context *ctx;
    const ik_view *views;
    ik_loop rows;
    int64_t n, step, tiles;
    ik_dtype dtype; /* of the kernels */
    ik_peak_kernel *peak;
    ik_weigh_kernel *weigh;
} categorical_job;

typedef struct row {
    const categorical_job *job;
    ik_strided logits;
    int64_t staged; /* the tile that `run` holds, or -1 */
    const void *run;
    double buffer[IK_MOST_WEIGHTS];
    uint64_t weights[IK_MOST_WEIGHTS];
} row;

static int64_t tile_length(const categorical_job *job, int64_t tile) {
    return ik_min(IK_MOST_WEIGHTS, job->n - tile * IK_MOST_WEIGHTS);
}

static const void *fetch(row *r, int64_t tile) {
    if (r->staged != tile)
        r->run = ik_fetch_run(r->job->ctx, ik_at(r->logits, 0, tile * IK_MOST_WEIGHTS),
                              tile_length(r->job, tile), r->job->dtype, r->buffer);
    r->staged = tile;
    return r->run;
}

static uint64_t weigh_tile(row *r, int64_t tile, double peak) {
    return r->job->weigh(r->weights, fetch(r, tile), tile_length(r->job, tile), peak);
}

/* `sums` has room for one of each tile. */
static int64_t draw_row(row *r, uint64_t bits, uint64_t *sums) {
    const categorical_job *job = r->job;
    double peak = -INFINITY;
    for (int64_t tile = 0; tile < job->tiles; tile++)
        peak = fmax(peak, job->peak(fetch(r, tile), tile_length(job, tile)));
    if (peak == -INFINITY)
        return job->n;
    uint128 total = 0;
    for (int64_t tile = 0; tile < job->tiles; tile++) {
        sums[tile] = weigh_tile(r, tile, peak);
        if (sums[tile] == IK_NAN_WEIGHT)
            return job->n;
        total += sums[tile];
    }

    /* total * bits / 2^64, which is below the total. */
    uint128 left = (total >> 64) * bits + ((uint128)(uint64_t)total * bits >> 64);
    int64_t tile = 0, i = 0;
    while (tile + 1 < job->tiles && left >= sums[tile])
        left -= sums[tile++];
    if (tile + 1 < job->tiles)
        weigh_tile(r, tile, peak);
    while (left >= r->weights[i])
        left -= r->weights[i++];
    return tile * IK_MOST_WEIGHTS + i;
}

static void draw_rows(void *data, ik_share share) {
    const categorical_job *job = data;
    const ik_view *out = &job->views[IK_OUT], *logits = &job->views[IK_X];
    _Alignas(IK_CACHE_LINE) row r;
    r.job = job;
    ik_cursor at;
    ik_cursor_seek(&at, &job->rows, share.begin);
    for (int64_t i = share.begin; i < share.end; i++, ik_cursor_next(&at, &job->rows)) {
        r.logits = ik_matrix(logits->data + at.offsets[IK_X], logits->dtype, 0, job->step);
        r.staged = -1;
        const uint64_t bits = *(const uint64_t *)(job->views[BITS].data + at.offsets[BITS]);
        const int64_t drawn = draw_row(&r, bits, (uint64_t *)share.space);
        void *to = out->data + at.offsets[IK_OUT];
        if (out->dtype == IK_I64)
            *(int64_t *)to = drawn;
        else
            *(int32_t *)to = (int32_t)drawn;
    }
}

ik_status ik_draw_categories(ik_call *call, const ik_view *out, ik_view *keys, ik_view *logits) {
    IK_TRY(ik_isolate(call, logits, out));
    ik_view views[OPERANDS] = {[IK_OUT] = *out, [IK_X] = *logits};
    ik_view_dense(&views[BITS], NULL, IK_U64, out->ndim, out->shape);
    IK_TRY(ik_scratch(call, &views[BITS].data, out->count, sizeof(uint64_t)));
    IK_TRY(ik_draw(call, &(ik_distribution){.stream_bytes = sizeof(uint64_t)}, &views[BITS], keys));

    const ik_dtype dtype = ik_f32_or_f64(logits->dtype);
    categorical_job job = {.ctx = call->ctx,
                           .views = views,
                           .n = logits->shape[out->ndim],
                           .step = logits->steps[out->ndim],
                           .tiles = ik_ceil_div(logits->shape[out->ndim], IK_MOST_WEIGHTS),
                           .dtype = dtype,
                           .peak = IK_KERNEL(call->ctx, random.peak[dtype]),
                           .weigh = IK_KERNEL(call->ctx, random.weigh[dtype])};
    ik_loop_over(&job.rows, views, OPERANDS, ik_all_axes(out->ndim));
    ik_loop_follow(&job.rows, IK_X);
    const double total_ns =
        ik_random_family.ops[IK_RANDOM_CATEGORICAL].cost * (double)logits->count;
    ik_workspace space = {.tasks = ik_task_count(call->ctx, out->count, total_ns)};
    ik_reserve(&space, job.tiles * (int64_t)sizeof(uint64_t));
    IK_TRY(ik_allocate_workspace(call, &space));
    ik_parallel_in(call->ctx, &space, out->count, draw_rows, &job);
    return IK_OK;
}
