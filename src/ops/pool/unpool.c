/* The gradient of max pooling, which goes where the indices say. */
#include "drivers/cut.h"
#include "drivers/index_check.h"
#include "drivers/parallel.h"
#include "drivers/transfer.h"
#include "ops/pool/paths.h"
#include <inttypes.h>

#define UNPOOL_NS 1.5

enum { LEAST_CHANNELS = 16 };   /* that go together where they are dense: a cache line */
enum { STRIP_BYTES = 2 << 20 }; /* of their staged sums; narrower strips fragment the rows */

typedef struct unpooling {
    const ik_context *ctx;
    const ik_view *views;
    ik_cut channels;
    bool channels_last, staged; /* the sums, and a narrow gradient too */
    int64_t grad_at;
} unpooling;

/* A dense tile in the order of x_grad's memory, for a box of these extents. */
static ik_strided tile_at(const unpooling *job, char *space, const int64_t extents[4]) {
    const ik_dtype dtype = ik_f32_or_f64(job->views[IK_OUT].dtype);
    return job->channels_last ? ik_channels_last(space, dtype, extents[WIDTH],
                                                 extents[CHANNEL] * ik_size_of(dtype))
                              : ik_dense(space, dtype, extents[HEIGHT], extents[WIDTH]);
}

static void unpool_images(void *data, ik_share share) {
    static const double zero;
    const unpooling *job = data;
    const ik_view *views = job->views;
    const int64_t height = views[IK_OUT].shape[HEIGHT], width = views[IK_OUT].shape[WIDTH];
    const ik_dtype dtype = ik_f32_or_f64(views[IK_OUT].dtype);
    ik_unpool_kernel *kernel = IK_KERNEL(job->ctx, pool.unpool[dtype]);
    for (int64_t item = share.begin; item < share.end; item++) {
        int64_t image = item, channels;
        const int64_t channel = ik_take_part(&job->channels, &image, &channels);
        const int64_t extents[] = {1, channels, height, width};
        ik_strided own[3];
        for (int32_t k = 0; k < IK_COUNT(own); k++)
            own[k] = ik_box_at(ik_images_of(&views[k]), image, channel, 0, 0);
        ik_strided sums = job->staged ? tile_at(job, share.space, extents) : own[IK_OUT];
        if (width == 1)
            sums.column_step = sums.row_step;
        ik_transfer_box(job->ctx, extents, sums, ik_matrix(&zero, dtype, 0, 0));
        const int64_t pooled[] = {1, channels, views[IK_X].shape[HEIGHT], views[IK_X].shape[WIDTH]};
        const bool widens = own[IK_X].dtype != dtype;
        const ik_strided grad =
            widens ? tile_at(job, share.space + job->grad_at, pooled) : own[IK_X];
        if (widens)
            ik_transfer_box(job->ctx, pooled, grad, own[IK_X]);
        kernel(&(ik_unpooling){channels, pooled[HEIGHT], pooled[WIDTH], sums, grad, own[INDICES]});
        if (job->staged)
            ik_transfer_box(job->ctx, extents, own[IK_OUT], sums);
    }
}

ik_status ik_run_unpooling(ik_call *call, const ik_view views[3]) {
    const ik_view *x_grad = &views[IK_OUT];
    const int64_t *shape = x_grad->shape, *steps = x_grad->steps;
    const int64_t pixels = shape[HEIGHT] * shape[WIDTH];
    ik_index_findings found;
    ik_scan_indices(call->ctx, &found, &views[INDICES], pixels, 0);
    if (!found.valid)
        return IK_FAIL(call->name, IK_INVALID_INDEX,
                       "indices%s, but an image of x_grad has %" PRId64 " pixels", found.fault.text,
                       pixels);
    const ik_dtype dtype = ik_f32_or_f64(x_grad->dtype);
    const int64_t plane_bytes = pixels * ik_size_of(dtype);
    const bool rows_join =
        shape[HEIGHT] == 1 || shape[WIDTH] == 1 || steps[HEIGHT] == shape[WIDTH] * steps[WIDTH];
    unpooling job = {call->ctx, views,
                     .channels_last = ik_abs(steps[CHANNEL]) < ik_abs(steps[WIDTH]),
                     .staged = dtype != x_grad->dtype || !rows_join};
    ik_workspace space = {
        ik_task_count(call->ctx, shape[BATCH] * shape[CHANNEL],
                      UNPOOL_NS * (double)views[IK_X].count +
                          IK_NS_PER_BYTE * (double)(x_grad->count * ik_size_of(dtype)))};
    /* What has just been zeroed should still be in cache, but dense channels stay together. */
    if (job.channels_last && !job.staged)
        job.channels = ik_cut_into(shape[CHANNEL], LEAST_CHANNELS,
                                   ik_shares_evenly(shape[BATCH], space.tasks) ? 1 : space.tasks);
    else if (job.channels_last)
        job.channels = ik_cut_to_fit(shape[CHANNEL], LEAST_CHANNELS, STRIP_BYTES / plane_bytes);
    else
        job.channels = ik_cut_to_fit(shape[CHANNEL], 1, IK_L1_BYTES / 2 / plane_bytes);
    ik_reserve(&space, job.staged ? job.channels.largest * plane_bytes : 0);
    const int64_t pooled = views[IK_X].shape[HEIGHT] * views[IK_X].shape[WIDTH];
    job.grad_at = ik_reserve(
        &space, dtype != x_grad->dtype ? job.channels.largest * pooled * ik_size_of(dtype) : 0);
    IK_TRY(ik_allocate_workspace(call, &space));
    ik_parallel_in(call->ctx, &space, shape[BATCH] * job.channels.count, unpool_images, &job);
    return IK_OK;
}
