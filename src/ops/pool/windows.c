/* The kernels want dense channels. An operand that lacks them is transposed a tile at a time, and
 * its images then serve as channels too, where the strides allow. */
#include "drivers/parallel.h"
#include "drivers/transfer.h"
#include "ops/pool/paths.h"

enum { DOWN, ACROSS };
enum {
    MOST_TILE_EXTENT = 256,               /* outputs, whose reaches lie on the stack */
    ASPECT_RATIO = 16,                    /* of a tile's width to its height */
    SMALL_IMAGES_BYTES = IK_L1_BYTES / 2, /* as many go together as fill this */
    LARGE_WINDOW_BYTES = 4 << 20, /* a window whose channels take more is staged fewer at a time */
    SHRINK_DIVISOR = 4, /* a tile loses rows gently, since its margin costs more with each */
    STRIPS_PER_TASK = 4 /* of an image, if images are too few to share */
};

#define OUTPUT_NS 0.3
#define TAP_NS 0.1

typedef struct windows {
    const ik_context *ctx;
    int32_t op;
    const ik_view *views;
    const ik_window_axis *axes;
    int64_t size;
    ik_loop_axis channels;
    ik_loop images;
    bool staged[2];
    int64_t tile[2], tile_channels;
    ik_workspace space;
    int64_t buffer_at[2];
    ik_window_kernel *kernel;
} windows;

static ik_reach pooling_reach(const ik_window_axis *axis, int64_t j, int64_t in) {
    const int64_t start = j * axis->stride - axis->padding, first = ik_max(start, 0);
    return (ik_reach){first, ik_min(start + axis->kernel, in) - first};
}

/* At most how many inputs along axis d a whole tile reads. */
static int64_t tile_reach(const windows *w, int32_t d) {
    const ik_window_axis *axis = &w->axes[d];
    const int64_t in = w->views[IK_X].shape[HEIGHT + d];
    if (w->op != IK_OP_BILINEAR)
        return ik_min((w->tile[d] - 1) * axis->stride + axis->kernel, in);
    /* Two neighbours, and one more at each end for the rounding of positions. */
    const double reach = w->tile[d] > 1 ? axis->ratio * (double)(w->tile[d] - 1) + 4 : 2;
    return reach < (double)in ? (int64_t)reach : in;
}

/* Lays out the workspace for the present tile, and returns its bytes. */
static int64_t size_buffers(windows *w) {
    const int64_t pixel = w->tile_channels * w->size;
    const int64_t pixels[] = {[IK_OUT] = w->tile[DOWN] * w->tile[ACROSS],
                              [IK_X] = tile_reach(w, DOWN) * tile_reach(w, ACROSS)};
    w->space.bytes = 0;
    for (int32_t k = IK_OUT; k <= IK_X; k++)
        w->buffer_at[k] = ik_reserve(&w->space, w->staged[k] ? pixels[k] * pixel : 0);
    return w->space.bytes;
}

/* Tiles are wide, for long runs of memory, but tall enough that few input rows are staged twice. */
static void shrink_to_stage(windows *w) {
    int64_t *tile = w->tile;
    w->tile_channels = ik_min(w->channels.extent, IK_CACHE_LINE / w->size);
    while (size_buffers(w) > IK_STACK_WORKSPACE_BYTES && tile[DOWN] * tile[ACROSS] > 1) {
        const bool too_wide = tile[ACROSS] > 1 && tile[ACROSS] > ASPECT_RATIO * (tile[DOWN] - 1);
        if (too_wide)
            tile[ACROSS] = ik_ceil_div(tile[ACROSS], 2);
        else
            tile[DOWN] -= ik_ceil_div(tile[DOWN], SHRINK_DIVISOR);
    }
    while (size_buffers(w) > LARGE_WINDOW_BYTES && w->tile_channels > 1)
        w->tile_channels /= 2;
    const int64_t fitting = ik_max(SMALL_IMAGES_BYTES / size_buffers(w), 1);
    w->tile_channels = ik_min(w->channels.extent, w->tile_channels * fitting);
}

static void plan_tiles(windows *w, int32_t tasks) {
    for (int32_t d = DOWN; d <= ACROSS; d++)
        w->tile[d] = ik_min(w->views[IK_OUT].shape[HEIGHT + d], MOST_TILE_EXTENT);
    w->tile_channels = w->channels.extent;
    if (w->staged[IK_OUT] || w->staged[IK_X])
        shrink_to_stage(w);
    else if (!ik_shares_evenly(w->images.count, tasks))
        w->tile[DOWN] = ik_ceil_div(w->tile[DOWN], STRIPS_PER_TASK * tasks);
}

/* A rectangle of one operand, along one axis. */
typedef struct interval {
    int64_t first, count;
} interval;

/* Fills the reaches of some outputs, relative to the inputs that they read, and returns those. */
static interval find_reaches(const windows *w, int32_t d, interval outputs, ik_reach *reaches) {
    const int64_t in = w->views[IK_X].shape[HEIGHT + d], out = w->views[IK_OUT].shape[HEIGHT + d];
    int64_t first = 0, end = 0;
    for (int64_t i = 0; i < outputs.count; i++) {
        ik_reach reach = w->op == IK_OP_BILINEAR
                             ? ik_bilinear_reach(&w->axes[d], outputs.first + i, in, out)
                             : pooling_reach(&w->axes[d], outputs.first + i, in);
        first = i == 0 ? reach.first : first;
        end = reach.first + reach.count;
        reach.first -= first;
        reaches[i] = reach;
    }
    return (interval){first, end - first};
}

/* What a task keeps from tile to tile. */
typedef struct task_state {
    char *buffers[2];
    interval parts[2][2]; /* [operand][axis] */
    ik_reach reaches[2][MOST_TILE_EXTENT];
} task_state;

/* One operand's part of a tile: where it lies, and where the kernel sees it. */
typedef struct operand_part {
    ik_strided own, seen;
    int64_t extents[4];
} operand_part;

static void find_part(operand_part *part, const windows *w, const task_state *state, int32_t k,
                      int64_t offset, int64_t channel) {
    const ik_view *view = &w->views[k];
    const interval down = state->parts[k][DOWN], across = state->parts[k][ACROSS];
    const int64_t channels = ik_min(w->tile_channels, w->channels.extent - channel);
    const ik_strided image = {
        view->data + offset, view->dtype,
        .steps = {0, w->channels.steps[k], view->steps[HEIGHT], view->steps[WIDTH]}};
    part->own = ik_box_at(image, 0, channel, down.first, across.first);
    if (w->staged[k])
        part->seen =
            ik_channels_last(state->buffers[k], view->dtype, across.count, channels * w->size);
    else
        part->seen = ik_box_at(image, 0, channel, down.first, across.first);
    part->extents[BATCH] = 1;
    part->extents[CHANNEL] = channels;
    part->extents[HEIGHT] = down.count;
    part->extents[WIDTH] = across.count;
}

static void run_tile(const windows *w, const task_state *state, int64_t image, int64_t channel) {
    ik_cursor at;
    ik_cursor_seek(&at, &w->images, image);
    operand_part out, x;
    find_part(&x, w, state, IK_X, at.offsets[IK_X], channel);
    find_part(&out, w, state, IK_OUT, at.offsets[IK_OUT], channel);
    if (w->staged[IK_X])
        ik_transfer_box(w->ctx, x.extents, x.seen, x.own);
    w->kernel(
        &(ik_window_tile){.rows = out.extents[HEIGHT],
                          .columns = out.extents[WIDTH],
                          .channels = out.extents[CHANNEL],
                          .out = out.seen,
                          .x = x.seen,
                          .down = state->reaches[DOWN],
                          .across = state->reaches[ACROSS],
                          .area = (double)w->axes[DOWN].kernel * (double)w->axes[ACROSS].kernel});
    if (w->staged[IK_OUT])
        ik_transfer_box(w->ctx, out.extents, out.own, out.seen);
}

static int64_t tiles_along(const windows *w, int32_t d) {
    return ik_ceil_div(w->views[IK_OUT].shape[HEIGHT + d], w->tile[d]);
}

static void run_tiles(void *job, ik_share share) {
    const windows *w = job;
    task_state state;
    for (int32_t k = IK_OUT; k <= IK_X; k++)
        state.buffers[k] = w->staged[k] ? share.space + w->buffer_at[k] : NULL;
    state.parts[IK_OUT][DOWN].first = state.parts[IK_OUT][ACROSS].first = -1;
    const int64_t channel_tiles = ik_ceil_div(w->channels.extent, w->tile_channels);
    for (int64_t tile = share.begin; tile < share.end; tile++) {
        int64_t rest = tile;
        for (int32_t d = ACROSS; d >= DOWN; d--) {
            const int64_t first = rest % tiles_along(w, d) * w->tile[d];
            rest /= tiles_along(w, d);
            if (first == state.parts[IK_OUT][d].first)
                continue;
            state.parts[IK_OUT][d] =
                (interval){first, ik_min(w->tile[d], w->views[IK_OUT].shape[HEIGHT + d] - first)};
            state.parts[IK_X][d] = find_reaches(w, d, state.parts[IK_OUT][d], state.reaches[d]);
        }
        run_tile(w, &state, rest / channel_tiles, rest % channel_tiles * w->tile_channels);
    }
}

ik_status ik_run_windows(ik_call *call, int32_t op, const ik_view views[2],
                         const ik_window_axis axes[2]) {
    windows w = {.ctx = call->ctx,
                 .op = op,
                 .views = views,
                 .axes = axes,
                 .size = ik_size_of(views[IK_X].dtype)};
    w.kernel = IK_KERNEL(call->ctx, pool.window[op][views[IK_X].dtype]);
    ik_loop_over(&w.images, views, 2, ik_axis_bit(BATCH) | ik_axis_bit(CHANNEL));
    w.channels = ik_loop_take(&w.images, 0);
    for (int32_t k = IK_OUT; k <= IK_X; k++)
        w.staged[k] = w.channels.extent > 1 && w.channels.steps[k] != w.size;

    const double taps = (double)axes[DOWN].kernel * (double)axes[ACROSS].kernel;
    const double total_ns = (double)views[IK_OUT].count * (OUTPUT_NS + TAP_NS * taps);
    plan_tiles(&w, ik_task_count(call->ctx, views[IK_OUT].count, total_ns));
    size_buffers(&w);
    const int64_t tiles = w.images.count * ik_ceil_div(w.channels.extent, w.tile_channels) *
                          tiles_along(&w, DOWN) * tiles_along(&w, ACROSS);
    w.space.tasks = ik_task_count(call->ctx, tiles, total_ns);
    IK_TRY(ik_allocate_workspace(call, &w.space));
    ik_parallel_in(call->ctx, &w.space, tiles, run_tiles, &w);
    return IK_OK;
}
