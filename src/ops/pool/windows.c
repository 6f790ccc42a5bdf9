/* The kernels want dense channels. An operand that lacks them is transposed a tile at a time, and
 * its images then serve as channels too, where the strides allow. */
#include "core/kernels/table.h"
#include "drivers/loop.h"
#include "drivers/parallel.h"
#include "ops/pool/drivers.h"

enum { DOWN, ACROSS };
enum { STAGE_BYTES = 1 << 16, MOST_TILE_EXTENT = 256, LARGE_WINDOW_BYTES = 1 << 22 };

typedef struct windows {
    int32_t op;
    const ik_view *views;
    const ik_window_axis *axes;
    int64_t size;
    ik_loop_axis channels;
    ik_loop images;
    bool staged[2];
    int64_t tile[2], tile_channels;
    int64_t stage_bytes[2];
    char *large_stages; /* for each task, if a single window is too large for the stack */
    ik_window_kernel *kernel;
    ik_block_kernel *copy;
} windows;

static ik_reach pooling_reach(const ik_window_axis *axis, int64_t j, int64_t in) {
    const int64_t start = j * axis->stride - axis->padding, first = ik_max(start, 0);
    return (ik_reach){first, ik_min(start + axis->kernel, in) - first};
}

/* At most how many inputs along axis d a whole tile reads. */
static int64_t tile_reach(const windows *w, int32_t d) {
    const ik_window_axis *axis = &w->axes[d];
    const int64_t in = w->views[X].shape[HEIGHT + d];
    if (w->op != IK_OP_BILINEAR)
        return ik_min((w->tile[d] - 1) * axis->stride + axis->kernel, in);
    /* Two neighbours, and one more at each end for the rounding of positions. */
    const double reach = w->tile[d] > 1 ? axis->ratio * (double)(w->tile[d] - 1) + 4 : 2;
    return reach < (double)in ? (int64_t)reach : in;
}

static int64_t size_stages(windows *w) {
    const int64_t pixel = w->tile_channels * w->size;
    w->stage_bytes[OUT] =
        w->staged[OUT] ? ik_round_up(w->tile[DOWN] * w->tile[ACROSS] * pixel, IK_CACHE_LINE) : 0;
    w->stage_bytes[X] = w->staged[X] ? tile_reach(w, DOWN) * tile_reach(w, ACROSS) * pixel : 0;
    return w->stage_bytes[OUT] + w->stage_bytes[X];
}

/* Tiles are wide, for long runs of memory, but tall enough that few input rows are staged twice. */
static void shrink_to_stage(windows *w) {
    w->tile_channels = ik_min(w->channels.extent, IK_CACHE_LINE / w->size);
    while (size_stages(w) > STAGE_BYTES && w->tile[DOWN] * w->tile[ACROSS] > 1) {
        const int32_t d = w->tile[ACROSS] > 16 * (w->tile[DOWN] - 1) && w->tile[ACROSS] > 1;
        w->tile[d] = d == ACROSS ? ik_ceil_div(w->tile[d], 2) : w->tile[d] * 3 / 4;
    }
    while (size_stages(w) > LARGE_WINDOW_BYTES && w->tile_channels > 1)
        w->tile_channels /= 2;
    /* Small images go many at a time. */
    const int64_t fitting = ik_max(STAGE_BYTES / 4 / size_stages(w), 1);
    w->tile_channels = ik_min(w->channels.extent, w->tile_channels * fitting);
}

static void plan_tiles(windows *w, int32_t tasks) {
    for (int32_t d = DOWN; d <= ACROSS; d++)
        w->tile[d] = ik_min(w->views[OUT].shape[HEIGHT + d], MOST_TILE_EXTENT);
    w->tile_channels = w->channels.extent;
    if (w->staged[OUT] || w->staged[X])
        shrink_to_stage(w);
    else if (tasks > 1 && w->images.count < 4L * tasks)
        w->tile[DOWN] = ik_ceil_div(w->tile[DOWN], 4L * tasks);
}

/* A rectangle of one operand, along one axis. */
typedef struct interval {
    int64_t first, count;
} interval;

/* Fills the reaches of some outputs, relative to the inputs that they read, and returns those. */
static interval find_reaches(const windows *w, int32_t d, interval outputs, ik_reach *reaches) {
    const int64_t in = w->views[X].shape[HEIGHT + d], out = w->views[OUT].shape[HEIGHT + d];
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

/* Copies x's rectangle to its stage, or out's from its stage. */
static void transfer(const windows *w, int32_t k, ik_pixels own, ik_pixels stage,
                     const interval part[2], int64_t channels) {
    const bool one_run = own.row_step == part[ACROSS].count * own.column_step;
    const int64_t runs = one_run ? 1 : part[DOWN].count;
    const int64_t pixels = part[ACROSS].count * (one_run ? part[DOWN].count : 1);
    for (int64_t run = 0; run < runs; run++) {
        char *theirs = own.data + run * own.row_step, *ours = stage.data + run * stage.row_step;
        if (k == X)
            w->copy(&(ik_block){pixels, channels, ours, stage.column_step, w->size, theirs,
                                own.column_step, w->channels.steps[X]});
        else
            w->copy(&(ik_block){channels, pixels, theirs, w->channels.steps[OUT], own.column_step,
                                ours, w->size, stage.column_step});
    }
}

/* What a task keeps from tile to tile. */
typedef struct workspace {
    char *stages[2];
    interval parts[2][2]; /* [operand][axis] */
    ik_reach reaches[2][MOST_TILE_EXTENT];
} workspace;

static void run_tile(const windows *w, const workspace *space, int64_t image, int64_t channel) {
    const int64_t channels = ik_min(w->tile_channels, w->channels.extent - channel);
    ik_cursor at;
    ik_cursor_seek(&at, &w->images, image);
    ik_pixels own[2], seen[2];
    for (int32_t k = OUT; k <= X; k++) {
        const int64_t *steps = w->views[k].steps, pixel = channels * w->size;
        const interval *part = space->parts[k];
        own[k] =
            (ik_pixels){w->views[k].data + at.offsets[k] + channel * w->channels.steps[k] +
                            part[DOWN].first * steps[HEIGHT] + part[ACROSS].first * steps[WIDTH],
                        steps[HEIGHT], steps[WIDTH]};
        seen[k] = w->staged[k] ? (ik_pixels){space->stages[k], part[ACROSS].count * pixel, pixel}
                               : own[k];
    }
    if (w->staged[X])
        transfer(w, X, own[X], seen[X], space->parts[X], channels);
    w->kernel(&(ik_window_tile){space->parts[OUT][DOWN].count, space->parts[OUT][ACROSS].count,
                                channels, seen[OUT], seen[X], space->reaches[DOWN],
                                space->reaches[ACROSS],
                                (double)w->axes[DOWN].kernel * (double)w->axes[ACROSS].kernel});
    if (w->staged[OUT])
        transfer(w, OUT, own[OUT], seen[OUT], space->parts[OUT], channels);
}

static int64_t tiles_along(const windows *w, int32_t d) {
    return ik_ceil_div(w->views[OUT].shape[HEIGHT + d], w->tile[d]);
}

static void run_tiles(void *job, int32_t task, int64_t begin, int64_t end) {
    const windows *w = job;
    _Alignas(IK_CACHE_LINE) char small_stage[STAGE_BYTES];
    workspace space;
    space.stages[OUT] = w->large_stages
                            ? w->large_stages + task * (w->stage_bytes[OUT] + w->stage_bytes[X])
                            : small_stage;
    space.stages[X] = space.stages[OUT] + w->stage_bytes[OUT];
    space.parts[OUT][DOWN].first = space.parts[OUT][ACROSS].first = -1;
    const int64_t channel_tiles = ik_ceil_div(w->channels.extent, w->tile_channels);
    for (int64_t tile = begin; tile < end; tile++) {
        int64_t rest = tile;
        for (int32_t d = ACROSS; d >= DOWN; d--) {
            const int64_t first = rest % tiles_along(w, d) * w->tile[d];
            rest /= tiles_along(w, d);
            if (first == space.parts[OUT][d].first)
                continue;
            space.parts[OUT][d] =
                (interval){first, ik_min(w->tile[d], w->views[OUT].shape[HEIGHT + d] - first)};
            space.parts[X][d] = find_reaches(w, d, space.parts[OUT][d], space.reaches[d]);
        }
        run_tile(w, &space, rest / channel_tiles, rest % channel_tiles * w->tile_channels);
    }
}

ik_status ik_run_windows(ik_call *call, int32_t op, const ik_view views[2],
                         const ik_window_axis axes[2]) {
    windows w = {op, views, axes, ik_size_of(views[X].dtype)};
    w.kernel = IK_KERNEL(call->ctx, pool.window[op][views[X].dtype]);
    w.copy = IK_KERNEL(call->ctx, layout.copy_block[ik_size_slot(w.size)]);
    ik_loop_over(&w.images, views, 2, ik_axis_bit(BATCH) | ik_axis_bit(CHANNEL));
    w.channels = ik_loop_take(&w.images, 0);
    for (int32_t k = OUT; k <= X; k++)
        w.staged[k] = w.channels.extent > 1 && w.channels.steps[k] != w.size;

    const double taps = (double)axes[DOWN].kernel * (double)axes[ACROSS].kernel;
    const double total_ns = (double)views[OUT].count * (0.3 + 0.1 * taps);
    plan_tiles(&w, ik_task_count(call->ctx, views[OUT].count, total_ns));
    const int64_t stage_bytes = size_stages(&w);
    const int64_t tiles = w.images.count * ik_ceil_div(w.channels.extent, w.tile_channels) *
                          tiles_along(&w, DOWN) * tiles_along(&w, ACROSS);
    const int32_t tasks = ik_task_count(call->ctx, tiles, total_ns);
    if (stage_bytes > STAGE_BYTES)
        IK_TRY(ik_scratch(call, &w.large_stages, tasks, stage_bytes));
    ik_parallel(call->ctx, tasks, tiles, run_tiles, &w);
    return IK_OK;
}
