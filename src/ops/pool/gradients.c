/* An average and a blend are weighted sums of windows, and so are their gradients: each pixel of x
 * gathers from the outputs that read it. A maximum's gradient goes where its indices say. */
#include "drivers/cut.h"
#include "drivers/parallel.h"
#include "drivers/range_check.h"
#include "drivers/sequence.h"
#include "drivers/transfer.h"
#include "ops/pool/paths.h"
#include <inttypes.h>
#include <string.h>

#define UNPOOL_NS 1.5

enum { INDEX_TILE = IK_TILE_BYTES / sizeof(int64_t) };
enum { LEAST_CHANNELS = 16 }; /* that go together where they are dense: a cache line */

static ik_reach forward_reach(const ik_window_axis *axis, int64_t j, int64_t in, int64_t out) {
    return axis->kernel ? ik_pooling_reach(axis, j, in) : ik_bilinear_reach(axis, j, in, out);
}

/* The share of an output's i-th input. */
static double factor_of(const ik_window_axis *axis, const ik_reach *reach, int64_t i) {
    return axis->kernel ? 1 / reach->divisor : reach->count == 1 ? 1 : reach->weights[i];
}

/* Lists, for each of `in` pixels, the outputs from the first to the last that read it. */
static ik_status reverse_axis(ik_call *call, ik_window_axis *reversed, const ik_window_axis *axis,
                              int64_t in, int64_t out) {
    const int64_t gap = ik_max(axis->dilation, 1);
    ik_reach *reaches;
    IK_TRY(ik_scratch(call, &reaches, in, sizeof *reaches));
    memset(reaches, 0, in * sizeof *reaches);
    for (int64_t j = 0; j < out; j++) {
        const ik_reach read = forward_reach(axis, j, in, out);
        for (int64_t i = 0; i < read.count; i++) {
            ik_reach *reach = &reaches[read.first + i * gap];
            reach->first = reach->count ? reach->first : j;
            reach->count = j - reach->first + 1;
        }
    }
    int64_t total = 0;
    for (int64_t i = 0; i < in; i++)
        total += reaches[i].count;
    double *factors;
    IK_TRY(ik_scratch(call, &factors, total, sizeof *factors));
    memset(factors, 0, total * sizeof *factors);
    for (int64_t i = 0, at = 0; i < in; at += reaches[i++].count)
        reaches[i].factors = factors + at;
    for (int64_t j = 0; j < out; j++) {
        const ik_reach read = forward_reach(axis, j, in, out);
        for (int64_t i = 0; i < read.count; i++) {
            const ik_reach *reach = &reaches[read.first + i * gap];
            factors[reach->factors - factors + j - reach->first] = factor_of(axis, &read, i);
        }
    }
    *reversed = (ik_window_axis){.kernel = ik_ceil_div(total, in), .reaches = reaches};
    return IK_OK;
}

ik_status ik_run_window_gradient(ik_call *call, int32_t op, const ik_view views[2],
                                 const ik_window_axis axes[2]) {
    ik_window_axis reversed[2];
    for (int32_t d = 0; d < 2; d++)
        IK_TRY(reverse_axis(call, &reversed[d], &axes[d], views[IK_OUT].shape[HEIGHT + d],
                            views[IK_X].shape[HEIGHT + d]));
    return ik_run_windows(call, op, views, reversed);
}

typedef struct index_check {
    ik_sequence indices;
    int64_t pixels;
    bool failed;
} index_check;

static bool are_valid(const index_check *check, int64_t first, int64_t n) {
    _Alignas(IK_CACHE_LINE) int64_t staged[INDEX_TILE];
    const ik_sequence *indices = &check->indices;
    return check->pixels > 0 &&
           IK_KERNEL(indices->ctx, indexing.index[indices->dtype].are_positions)(
               ik_sequence_fetch(indices, first, n, staged), n, check->pixels);
}

static void check_indices(void *data, ik_share share) {
    index_check *check = data;
    for (int64_t first = share.begin; first < share.end; first += INDEX_TILE)
        if (!are_valid(check, first, ik_min(INDEX_TILE, share.end - first)))
            __atomic_store_n(&check->failed, true, __ATOMIC_RELAXED);
}

static ik_status check_range(const ik_call *call, const ik_view *indices, int64_t pixels) {
    index_check check = {.pixels = pixels};
    ik_sequence_of(&check.indices, call->ctx, indices, IK_IN_MEMORY_ORDER);
    ik_share_work(call->ctx, IK_NS_PER_BYTE * (double)(indices->count * ik_size_of(indices->dtype)),
                  indices->count, check_indices, &check);
    if (!check.failed)
        return IK_OK;
    ik_sequence_of(&check.indices, call->ctx, indices, IK_IN_ROW_MAJOR_ORDER);
    int64_t position = 0;
    while (are_valid(&check, position, 1))
        position++;
    return IK_FAIL(call->name, IK_INVALID_INDEX,
                   "indices%s, but an image of x_grad has %" PRId64 " pixels",
                   ik_describe_element(call->ctx, indices, position).text, pixels);
}

typedef struct unpooling {
    const ik_context *ctx;
    const ik_view *views;
    ik_cut channels;
    bool channels_last, staged;
} unpooling;

static void unpool_images(void *data, ik_share share) {
    static const double zero;
    const unpooling *job = data;
    const ik_view *views = job->views;
    const int64_t height = views[IK_OUT].shape[HEIGHT], width = views[IK_OUT].shape[WIDTH];
    const ik_dtype dtype = ik_f32_or_f64(views[IK_OUT].dtype);
    ik_unpool_kernel *kernel = IK_KERNEL(job->ctx, pool.unpool[views[IK_OUT].dtype]);
    for (int64_t item = share.begin; item < share.end; item++) {
        int64_t image = item, channels;
        const int64_t channel = ik_take_part(&job->channels, &image, &channels);
        const int64_t extents[] = {1, channels, height, width};
        ik_strided own[3];
        for (int32_t k = 0; k < IK_COUNT(own); k++)
            own[k] = ik_box_at(ik_images_of(&views[k]), image, channel, 0, 0);
        ik_strided sums = !job->staged         ? own[IK_OUT]
                          : job->channels_last ? ik_channels_last(share.space, dtype, width,
                                                                  channels * ik_size_of(dtype))
                                               : ik_dense(share.space, dtype, height, width);
        if (width == 1)
            sums.column_step = sums.row_step;
        ik_transfer_box(job->ctx, extents, sums, ik_matrix(&zero, dtype, 0, 0));
        kernel(&(ik_unpooling){channels, views[IK_X].shape[HEIGHT], views[IK_X].shape[WIDTH], sums,
                               own[IK_X], own[INDICES]});
        if (job->staged)
            ik_transfer_box(job->ctx, extents, own[IK_OUT], sums);
    }
}

ik_status ik_run_unpooling(ik_call *call, const ik_view views[3]) {
    const ik_view *x_grad = &views[IK_OUT];
    const int64_t *shape = x_grad->shape, *steps = x_grad->steps;
    const int64_t pixels = shape[HEIGHT] * shape[WIDTH];
    IK_TRY(check_range(call, &views[INDICES], pixels));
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
    else
        job.channels = ik_cut_to_fit(shape[CHANNEL], job.channels_last ? LEAST_CHANNELS : 1,
                                     IK_L1_BYTES / 2 / plane_bytes);
    ik_reserve(&space, job.staged ? job.channels.largest * plane_bytes : 0);
    IK_TRY(ik_allocate_workspace(call, &space));
    ik_parallel_in(call->ctx, &space, shape[BATCH] * job.channels.count, unpool_images, &job);
    return IK_OK;
}
