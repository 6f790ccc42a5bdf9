/* Runs the plan of direct_plan.h. */
#include "core/kernels/table.h"
#include "drivers/parallel.h"
#include "ops/conv/direct_plan.h"
#include "ops/conv/move.h"
#include "ops/conv/paths.h"
#include <string.h>

typedef struct job {
    ik_direct_plan plan;
    char *scratch;
} job;

/* One task's buffers, and the tile that it is at. */
typedef struct workspace {
    const ik_direct_plan *plan;
    const int64_t *patch_taps, *panel_taps;
    int64_t *row_offsets; /* of the pixels or the output channels, whichever are broadcast */
    ik_patch patch;
    ik_grid panel, sums;
    char *bias;
    ik_tile tile;
    int64_t rows, lanes; /* of the tile's sums */
} workspace;

static void list_taps(const ik_direct_plan *plan, int64_t *patch_taps, int64_t *panel_taps) {
    const ik_conv_axis *axes = plan->plane;
    const int64_t window = ik_plane_taps(plan), *steps = plan->panel.steps;
    for (int64_t t = 0; t < plan->chunk_planes * window; t++) {
        if (t < window) {
            const int64_t row = t / axes[1].taps, column = t % axes[1].taps;
            patch_taps[t] = ik_tap_offset(&plan->patch, row, column);
            panel_taps[t] = row * steps[2] + column * steps[3];
        } else {
            patch_taps[t] = patch_taps[t - window] + plan->patch.first.steps[1];
            panel_taps[t] = panel_taps[t - window] + steps[1];
        }
    }
}

static void list_rows(workspace *w) {
    const int64_t *extent = w->tile.extent, *steps = w->patch.first.steps;
    w->rows = 0;
    if (w->plan->pixels_in_lanes) {
        w->lanes = ik_lanes_spanned(&w->patch, extent);
        for (int64_t channel = 0; channel < extent[CHANNEL]; channel++)
            w->row_offsets[w->rows++] = channel * w->panel.steps[0];
        return;
    }
    w->lanes = extent[CHANNEL];
    for (int64_t image = 0; image < extent[IMAGE]; image++)
        for (int64_t row = 0; row < extent[ROW]; row++)
            for (int64_t column = 0; column < extent[COLUMN]; column++)
                w->row_offsets[w->rows++] = image * steps[0] + row * steps[2] + column * steps[3];
    /* The sums of a tile at the edge lie as close together as those of a full one. */
    w->sums.steps[2] = w->sums.steps[3] * extent[COLUMN];
    w->sums.steps[0] = w->sums.steps[2] * extent[ROW];
}

static int64_t sums_step(const workspace *w) {
    return w->sums.steps[w->plan->pixels_in_lanes ? 1 : 3];
}

/* Takes taps [begin, end) into the sums of some of the tile's channels. The patch and `weights`
 * start at tap `origin`. */
static void multiply_panel(const workspace *w, const char *weights, int64_t channel,
                           int64_t channels, int64_t origin, int64_t begin, int64_t end) {
    ik_tap_product_kernel *multiply = IK_KERNEL(w->plan->ctx, conv.direct[w->sums.dtype].multiply);
    for (int64_t block = begin; block < end; block += IK_MATMUL_BLOCK) {
        const int64_t *patch_taps = w->patch_taps + (block - origin);
        const int64_t *panel_taps = w->panel_taps + (block - origin);
        const bool by_pixels = w->plan->pixels_in_lanes;
        multiply(&(ik_tap_product){.rows = by_pixels ? channels : w->rows,
                                   .columns = by_pixels ? w->lanes : channels,
                                   .taps = ik_min(end - block, IK_MATMUL_BLOCK),
                                   .a = by_pixels ? weights : w->patch.first.data,
                                   .b = by_pixels ? w->patch.first.data : weights,
                                   .a_rows = w->row_offsets,
                                   .a_taps = by_pixels ? panel_taps : patch_taps,
                                   .b_taps = by_pixels ? patch_taps : panel_taps,
                                   .sums = w->sums.data + channel * w->sums.steps[1],
                                   .sums_step = sums_step(w),
                                   .add = block > 0});
    }
}

/* Some planes that follow each other in x and in the weights. */
typedef struct planes {
    int64_t count, input, tap_row, tap_column;
} planes;

/* From tap `first` on, as many as move together. */
static planes planes_at(const ik_direct_plan *plan, int64_t first, int64_t end) {
    const int64_t window = ik_window_taps(plan->conv), width = plan->conv->axes[1].taps;
    return (planes){plan->splits_window ? 1 : ik_ceil_div(end - first, window), first / window,
                    first % window / width, first % width};
}

static void fill_patch(const workspace *w, int64_t origin, int64_t end) {
    const ik_direct_plan *plan = w->plan;
    if (plan->splits_window && ik_reads_padding(plan->conv, &w->tile))
        memset(w->patch.first.data, 0, w->patch.bytes);
    ik_patch patch = w->patch;
    for (int64_t first = origin; first < end;) {
        const planes p = planes_at(plan, first, end);
        ik_conv shifted = *plan->conv;
        shifted.axes[0].padding -= p.tap_row * shifted.axes[0].dilation;
        shifted.axes[1].padding -= p.tap_column * shifted.axes[1].dilation;
        ik_fill_patch(plan->ctx, &patch, &shifted, &w->tile, p.input, p.count);
        patch.first.data += p.count * patch.first.steps[1];
        first += p.count * ik_plane_taps(plan);
    }
}

static void fill_panel(const workspace *w, ik_grid weights, int64_t channels, int64_t origin,
                       int64_t end) {
    const ik_direct_plan *plan = w->plan;
    ik_grid panel = w->panel;
    for (int64_t first = origin; first < end;) {
        const planes p = planes_at(plan, first, end);
        ik_move_box(plan->ctx,
                    (int64_t[]){channels, p.count, plan->plane[0].taps, plan->plane[1].taps}, panel,
                    ik_grid_from(weights, 0, p.input, p.tap_row, p.tap_column));
        panel.data += p.count * panel.steps[1];
        first += p.count * ik_plane_taps(plan);
    }
}

static void multiply_chunk(const workspace *w, int64_t begin, int64_t end) {
    const ik_direct_plan *plan = w->plan;
    const ik_conv *conv = plan->conv;
    const int64_t window = ik_window_taps(conv), outputs = w->tile.extent[CHANNEL];
    /* The first plane starts early enough to end within its window, or its row of that. */
    const int64_t period = plan->splits_window ? conv->axes[1].taps : window;
    const int64_t origin = ik_min(begin, ik_round_up(begin + 1, period) - ik_plane_taps(plan));
    fill_patch(w, origin, end);
    for (int64_t channel = 0; channel < outputs; channel += plan->panel_channels) {
        const int64_t channels = ik_min(plan->panel_channels, outputs - channel);
        const ik_grid weights = ik_grid_from(ik_group_weight(conv, w->tile.start[GROUP]),
                                             w->tile.start[CHANNEL] + channel, 0, 0, 0);
        if (plan->packs_weights)
            fill_panel(w, weights, channels, origin, end);
        multiply_panel(w,
                       plan->packs_weights ? w->panel.data
                                           : ik_grid_from(weights, 0, origin / window, 0, 0).data,
                       channel, channels, origin, begin, end);
    }
}

static void add_bias(const workspace *w) {
    const ik_context *ctx = w->plan->ctx;
    const ik_conv *conv = w->plan->conv;
    const ik_dtype dtype = w->sums.dtype;
    const int64_t size = ik_size_of(dtype);
    ik_move_box(ctx, (int64_t[]){1, w->tile.extent[CHANNEL], 1, 1},
                (ik_grid){w->bias, dtype, {0, size}}, ik_tile_of(conv, conv->bias, &w->tile));
    const bool by_pixels = w->plan->pixels_in_lanes;
    const ik_matrix sums = {w->sums.data, dtype, sums_step(w), size};
    const ik_matrix bias = {w->bias, dtype, by_pixels ? size : 0, by_pixels ? 0 : size};
    IK_KERNEL(ctx, matmul.gemm[dtype].scale)(&(ik_scaling){w->rows, w->lanes, sums, sums, bias});
}

static void compute_tile(workspace *w) {
    const ik_direct_plan *plan = w->plan;
    const ik_conv *conv = plan->conv;
    const int64_t taps = conv->inputs * ik_window_taps(conv), *extent = w->tile.extent;
    list_rows(w);
    if (taps == 0)
        memset(w->sums.data, 0, w->rows * sums_step(w));
    for (int64_t begin = 0; begin < taps; begin += plan->chunk_taps)
        multiply_chunk(w, begin, ik_min(begin + plan->chunk_taps, taps));
    if (conv->bias.data)
        add_bias(w);
    ik_move_box(plan->ctx, (int64_t[]){extent[IMAGE], extent[CHANNEL], extent[ROW], extent[COLUMN]},
                ik_tile_of(conv, conv->out, &w->tile), w->sums);
}

static void compute_tiles(void *data, int32_t task, int64_t begin, int64_t end) {
    const job *shared = data;
    const ik_direct_plan *plan = &shared->plan;
    char *own = shared->scratch + plan->table_bytes + task * plan->task_bytes;
    workspace w = {plan,
                   (const int64_t *)(shared->scratch + plan->patch_taps),
                   (const int64_t *)(shared->scratch + plan->panel_taps),
                   (int64_t *)(own + plan->row_offsets),
                   plan->patch,
                   plan->panel,
                   plan->sums,
                   own + plan->bias_at};
    w.patch.first.data = own + plan->patch_at;
    w.panel.data = own + plan->panel_at;
    w.sums.data = own + plan->sums_at;
    /* Idle lanes must not meet stray subnormals, which some CPUs are very slow at. */
    memset(own + plan->patch_at, 0, plan->sums_at - plan->patch_at);
    for (int64_t n = begin; n < end; n++) {
        const ik_tile last = w.tile;
        w.tile = ik_nth_tile(&plan->tiling, n);
        const bool moved =
            w.tile.start[ROW] != last.start[ROW] || w.tile.start[COLUMN] != last.start[COLUMN];
        if (n > begin && moved && ik_reads_padding(plan->conv, &w.tile))
            memset(w.patch.first.data, 0, w.patch.bytes);
        compute_tile(&w);
    }
}

static int64_t scratch_bytes(const ik_context *ctx, const ik_conv *conv) {
    ik_direct_plan plan;
    ik_plan_direct(&plan, ctx, conv);
    return plan.table_bytes + plan.tasks * plan.task_bytes;
}

static void run(const ik_context *ctx, const ik_conv *conv, char *scratch) {
    job shared = {.scratch = scratch};
    ik_direct_plan *plan = &shared.plan;
    ik_plan_direct(plan, ctx, conv);
    list_taps(plan, (int64_t *)(scratch + plan->patch_taps),
              (int64_t *)(scratch + plan->panel_taps));
    ik_parallel(ctx, plan->tasks, ik_tile_count(&plan->tiling), compute_tiles, &shared);
}

const ik_conv_path ik_direct_path = {"direct", scratch_bytes, run};
