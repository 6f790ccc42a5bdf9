/* The kernels want dense channels. An operand that lacks them is transposed a tile at a time, and
 * its images then serve as channels too, where the strides allow. */
#include "drivers/parallel.h"
#include "drivers/transfer.h"
#include "ops/pool/paths.h"

enum { DOWN, ACROSS };
enum { MOST_OPERANDS = INDICES + 1 };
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
    int32_t op, operands;
    const ik_view *views;
    const ik_window_axis *axes;
    ik_dtype seen_as[MOST_OPERANDS]; /* by the kernel */
    ik_loop_axis channels;
    ik_loop images;
    bool staged[MOST_OPERANDS];
    int64_t tile[2], tile_channels;
    ik_workspace space;
    int64_t buffer_at[MOST_OPERANDS];
    ik_window_kernel *kernel;
} windows;

ik_reach ik_pooling_reach(const ik_window_axis *axis, int64_t j, int64_t in) {
    const int64_t start = j * axis->stride - axis->padding, gap = axis->dilation;
    const int64_t skipped = start < 0 ? ik_ceil_div(-start, gap) : 0;
    const bool is_cut = (axis->kernel - 1) * gap >= in - start;
    const int64_t end = is_cut ? ik_ceil_div(in - start, gap) : axis->kernel;
    const int64_t padded =
        is_cut ? ik_min(ik_ceil_div(in + axis->padding - start, gap), axis->kernel) : axis->kernel;
    const int64_t divisor = axis->divisor            ? axis->divisor
                            : axis->excludes_padding ? end - skipped
                                                     : padded;
    return (ik_reach){start + skipped * gap, end - skipped, .divisor = (double)divisor};
}

/* A rectangle of one operand, along one axis. */
typedef struct interval {
    int64_t first, count;
} interval;

/* The distance between the inputs of a reach that has several. */
static int64_t dilation_of(const windows *w, int32_t d) {
    return ik_max(ik_min(w->axes[d].dilation, w->views[IK_X].shape[HEIGHT + d]), 1);
}

/* The inputs that some reaches read. */
static interval cover(const ik_reach *reaches, int64_t count, int64_t dilation) {
    int64_t first = INT64_MAX, end = 0;
    for (const ik_reach *reach = reaches; reach < reaches + count; reach++) {
        if (reach->count == 0)
            continue;
        first = ik_min(first, reach->first);
        end = ik_max(end, reach->first + (reach->count - 1) * dilation + 1);
    }
    return end > 0 ? (interval){first, end - first} : (interval){0, 0};
}

/* At most how many inputs along axis d a whole tile reads. */
static int64_t tile_reach(const windows *w, int32_t d) {
    const ik_window_axis *axis = &w->axes[d];
    const int64_t in = w->views[IK_X].shape[HEIGHT + d];
    if (axis->reaches) {
        const int64_t out = w->views[IK_OUT].shape[HEIGHT + d];
        int64_t most = 1;
        for (int64_t j = 0; j < out; j += w->tile[d])
            most = ik_max(most, cover(axis->reaches + j, ik_min(w->tile[d], out - j), 1).count);
        return most;
    }
    if (w->op != IK_OP_BILINEAR)
        return ik_min((w->tile[d] - 1) * axis->stride +
                          ik_min((axis->kernel - 1) * axis->dilation + 1, in),
                      in);
    /* Two neighbours, and one more at each end for the rounding of positions. */
    const double reach = w->tile[d] > 1 ? axis->ratio * (double)(w->tile[d] - 1) + 4 : 2;
    return reach < (double)in ? (int64_t)reach : in;
}

/* Lays out the workspace for the present tile, and returns its bytes. */
static int64_t size_buffers(windows *w) {
    w->space.bytes = 0;
    for (int32_t k = 0; k < w->operands; k++) {
        const int64_t pixels = !w->staged[k] ? 0
                               : k == IK_X   ? tile_reach(w, DOWN) * tile_reach(w, ACROSS)
                                             : w->tile[DOWN] * w->tile[ACROSS];
        w->buffer_at[k] =
            ik_reserve(&w->space, pixels * w->tile_channels * ik_size_of(w->seen_as[k]));
    }
    return w->space.bytes;
}

/* Tiles are wide, for long runs of memory, but tall enough that few input rows are staged twice. */
static void shrink_to_stage(windows *w) {
    int64_t *tile = w->tile;
    w->tile_channels = ik_min(w->channels.extent, IK_CACHE_LINE / ik_size_of(w->seen_as[IK_X]));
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
    if (w->staged[IK_OUT] || w->staged[IK_X] || w->staged[INDICES])
        shrink_to_stage(w);
    else if (!ik_shares_evenly(w->images.count, tasks))
        w->tile[DOWN] = ik_ceil_div(w->tile[DOWN], STRIPS_PER_TASK * tasks);
}

/* Fills the reaches of some outputs, relative to the inputs that they read, and returns those. */
static interval find_reaches(const windows *w, int32_t d, interval outputs, ik_reach *reaches) {
    const int64_t in = w->views[IK_X].shape[HEIGHT + d], out = w->views[IK_OUT].shape[HEIGHT + d];
    const ik_window_axis *axis = &w->axes[d];
    for (int64_t i = 0, j = outputs.first; i < outputs.count; i++, j++)
        reaches[i] = axis->reaches             ? axis->reaches[j]
                     : w->op == IK_OP_BILINEAR ? ik_bilinear_reach(axis, j, in, out)
                                               : ik_pooling_reach(axis, j, in);
    const interval inputs = cover(reaches, outputs.count, dilation_of(w, d));
    for (int64_t i = 0; i < outputs.count; i++)
        reaches[i].first = reaches[i].count ? reaches[i].first - inputs.first : 0;
    return inputs;
}

/* What a task keeps from tile to tile. */
typedef struct task_state {
    char *buffers[MOST_OPERANDS];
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
    const interval *parts = state->parts[k == IK_X ? IK_X : IK_OUT];
    const interval down = parts[DOWN], across = parts[ACROSS];
    const int64_t channels = ik_min(w->tile_channels, w->channels.extent - channel);
    const ik_strided image = {
        view->data + offset, view->dtype,
        .steps = {0, w->channels.steps[k], view->steps[HEIGHT], view->steps[WIDTH]}};
    part->own = ik_box_at(image, 0, channel, down.first, across.first);
    if (w->staged[k])
        part->seen = ik_channels_last(state->buffers[k], w->seen_as[k], across.count,
                                      channels * ik_size_of(w->seen_as[k]));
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
    operand_part out, x, indices = {0};
    find_part(&x, w, state, IK_X, at.offsets[IK_X], channel);
    find_part(&out, w, state, IK_OUT, at.offsets[IK_OUT], channel);
    if (w->operands > INDICES)
        find_part(&indices, w, state, INDICES, at.offsets[INDICES], channel);
    const interval *corner = state->parts[IK_X];
    const int64_t width = w->views[IK_X].shape[WIDTH];
    if (w->staged[IK_X])
        ik_transfer_box(w->ctx, x.extents, x.seen, x.own);
    w->kernel(&(ik_window_tile){.rows = out.extents[HEIGHT],
                                .columns = out.extents[WIDTH],
                                .channels = out.extents[CHANNEL],
                                .out = out.seen,
                                .x = x.seen,
                                .down = state->reaches[DOWN],
                                .across = state->reaches[ACROSS],
                                .dilation = {dilation_of(w, DOWN), dilation_of(w, ACROSS)},
                                .indices = indices.seen,
                                .first_index = corner[DOWN].first * width + corner[ACROSS].first,
                                .width = width});
    if (w->staged[IK_OUT])
        ik_transfer_box(w->ctx, out.extents, out.own, out.seen);
    if (w->staged[INDICES])
        ik_transfer_box(w->ctx, indices.extents, indices.own, indices.seen);
}

static int64_t tiles_along(const windows *w, int32_t d) {
    return ik_ceil_div(w->views[IK_OUT].shape[HEIGHT + d], w->tile[d]);
}

static void run_tiles(void *job, ik_share share) {
    const windows *w = job;
    task_state state;
    for (int32_t k = 0; k < MOST_OPERANDS; k++)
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

static ik_window_kernel *kernel_for(const windows *w) {
    const ik_dtype dtype = w->seen_as[IK_X];
    return w->axes[DOWN].reaches   ? IK_KERNEL(w->ctx, pool.gradient[dtype])
           : w->operands > INDICES ? IK_KERNEL(w->ctx, pool.max_with_indices[dtype])
                                   : IK_KERNEL(w->ctx, pool.window[w->op][dtype]);
}

ik_status ik_run_windows(ik_call *call, int32_t op, const ik_view *views,
                         const ik_window_axis axes[2]) {
    windows w = {.ctx = call->ctx,
                 .op = op,
                 .operands = op == IK_OP_MAX_POOL_WITH_INDICES ? MOST_OPERANDS : INDICES,
                 .views = views,
                 .axes = axes};
    ik_loop_over(&w.images, views, w.operands, ik_axis_bit(BATCH) | ik_axis_bit(CHANNEL));
    w.channels = ik_loop_take(&w.images, 0);
    for (int32_t k = 0; k < w.operands; k++) {
        const ik_dtype dtype = views[k].dtype;
        const bool has_narrow_lanes = ik_dtype_in(dtype, IK_INTEGERS) && ik_size_of(dtype) < 4;
        /* An index needs a lane of 32 bits. */
        w.seen_as[k] = w.operands > INDICES && has_narrow_lanes ? IK_F32 : dtype;
        w.staged[k] = w.seen_as[k] != dtype ||
                      (w.channels.extent > 1 && w.channels.steps[k] != ik_size_of(dtype));
    }
    w.kernel = kernel_for(&w);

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
