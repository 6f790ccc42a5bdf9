/* Runs the plan of direct_plan.h. */
#include "drivers/transfer.h"
#include "gemm/epilogue.h"
#include "ops/conv/direct_plan.h"
#include "ops/conv/paths.h"
#include <string.h>

/* One task's buffers, and the tile that it is at. */
typedef struct task_state {
    const ik_direct_plan *plan;
    int64_t *patch_taps, *panel_taps;
    int64_t *row_offsets; /* of the pixels or the output channels, whichever are broadcast */
    ik_patch patch;
    ik_strided panel, sums;
    ik_tile tile;
    int64_t rows, lanes; /* of the tile's sums */
} task_state;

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

static void list_rows(task_state *w) {
    const int64_t *extent = w->tile.extent, *steps = w->patch.first.steps;
    w->rows = 0;
    if (w->plan->pixels_in_lanes) {
        w->lanes = ik_lanes_spanned(&w->patch, extent);
        const ik_conv *conv = w->plan->conv;
        const int64_t first = w->tile.start[FILTER];
        for (int64_t channel = 0; channel < extent[FILTER]; channel++)
            w->row_offsets[w->rows++] = w->plan->packs_weights
                                            ? channel * w->panel.steps[0]
                                            : ik_filters_at(conv, 0, first + channel).data -
                                                  ik_filters_at(conv, 0, first).data;
        return;
    }
    w->lanes = extent[FILTER];
    for (int64_t image = 0; image < extent[IMAGE]; image++)
        for (int64_t row = 0; row < extent[ROW]; row++)
            for (int64_t column = 0; column < extent[COLUMN]; column++)
                w->row_offsets[w->rows++] = image * steps[0] + row * steps[2] + column * steps[3];
    /* The sums of a tile at the edge lie as close together as those of a full one. */
    w->sums.steps[2] = w->sums.steps[3] * extent[COLUMN];
    w->sums.steps[0] = w->sums.steps[2] * extent[ROW];
}

static int64_t sums_step(const task_state *w) {
    return w->sums.steps[w->plan->pixels_in_lanes ? 1 : 3];
}

/* Takes taps [begin, end) into the sums of some of the tile's channels. The patch and `weights`
 * start at tap `origin`. */
static void multiply_panel(const task_state *w, const char *weights, int64_t channel,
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

static void fill_patch(const task_state *w, int64_t origin, int64_t end) {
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

static void fill_panel(const task_state *w, ik_strided weights, int64_t channels, int64_t origin,
                       int64_t end) {
    const ik_direct_plan *plan = w->plan;
    ik_strided panel = w->panel;
    for (int64_t first = origin; first < end;) {
        const planes p = planes_at(plan, first, end);
        ik_transfer_box(plan->ctx,
                        (int64_t[]){channels, p.count, plan->plane[0].taps, plan->plane[1].taps},
                        panel, ik_box_at(weights, 0, p.input, p.tap_row, p.tap_column));
        panel.data += p.count * panel.steps[1];
        first += p.count * ik_plane_taps(plan);
    }
}

static void multiply_chunk(const task_state *w, int64_t begin, int64_t end) {
    const ik_direct_plan *plan = w->plan;
    const ik_conv *conv = plan->conv;
    const int64_t window = ik_window_taps(conv), outputs = w->tile.extent[FILTER];
    /* The first plane starts early enough to end within its window, or its row of that. */
    const int64_t period = plan->splits_window ? conv->axes[1].taps : window;
    const int64_t origin = ik_min(begin, ik_round_up(begin + 1, period) - ik_plane_taps(plan));
    fill_patch(w, origin, end);
    for (int64_t channel = 0; channel < outputs; channel += plan->panel_channels) {
        const int64_t channels = ik_min(plan->panel_channels, outputs - channel);
        const ik_strided weights =
            ik_filters_at(conv, w->tile.start[GROUP], w->tile.start[FILTER] + channel);
        if (plan->packs_weights)
            fill_panel(w, weights, channels, origin, end);
        multiply_panel(w,
                       plan->packs_weights ? w->panel.data
                                           : ik_box_at(weights, 0, origin / window, 0, 0).data,
                       channel, channels, origin, begin, end);
    }
}

static void compute_tile(task_state *w) {
    const ik_direct_plan *plan = w->plan;
    const ik_conv *conv = plan->conv;
    const int64_t taps = conv->inputs * ik_window_taps(conv), *extent = w->tile.extent;
    list_rows(w);
    if (taps == 0)
        memset(w->sums.data, 0, w->rows * sums_step(w));
    for (int64_t begin = 0; begin < taps; begin += plan->chunk_taps)
        multiply_chunk(w, begin, ik_min(begin + plan->chunk_taps, taps));
    ik_run_epilogue(plan->ctx, &(ik_epilogue){.extents = {extent[IMAGE], extent[FILTER],
                                                          extent[ROW], extent[COLUMN]},
                                              .out = ik_tile_of(conv, conv->out, &w->tile),
                                              .sums = w->sums,
                                              .bias = ik_tile_of(conv, conv->bias, &w->tile),
                                              .c = ik_tile_of(conv, conv->residual, &w->tile),
                                              .formula = conv->formula});
}

static void compute_tiles(void *data, ik_share share) {
    const ik_direct_plan *plan = data;
    char *own = share.space;
    task_state w = {.plan = plan,
                    .patch_taps = (int64_t *)(own + plan->patch_taps_at),
                    .panel_taps = (int64_t *)(own + plan->panel_taps_at),
                    .row_offsets = (int64_t *)(own + plan->row_offsets_at),
                    .patch = plan->patch,
                    .panel = plan->panel,
                    .sums = plan->sums};
    w.patch.first.data = own + plan->patch_at;
    w.panel.data = own + plan->panel_at;
    w.sums.data = own + plan->sums_at;
    list_taps(plan, w.patch_taps, w.panel_taps);
    /* Idle lanes must not meet stray subnormals, which some CPUs are very slow at. */
    memset(own + plan->patch_at, 0, plan->sums_at - plan->patch_at);
    for (int64_t n = share.begin; n < share.end; n++) {
        const ik_tile last = w.tile;
        w.tile = ik_nth_tile(&plan->tiling, n);
        const bool moved =
            w.tile.start[ROW] != last.start[ROW] || w.tile.start[COLUMN] != last.start[COLUMN];
        if (n > share.begin && moved && ik_reads_padding(plan->conv, &w.tile))
            memset(w.patch.first.data, 0, w.patch.bytes);
        compute_tile(&w);
    }
}

static int64_t heap_bytes(const ik_context *ctx, const ik_conv *conv) {
    ik_direct_plan plan;
    ik_plan_direct(&plan, ctx, conv);
    return ik_heap_bytes(&plan.space);
}

static void run(const ik_context *ctx, const ik_conv *conv, char *heap) {
    ik_direct_plan plan;
    ik_plan_direct(&plan, ctx, conv);
    plan.space.heap = heap;
    ik_parallel_in(ctx, &plan.space, ik_tile_count(&plan.tiling), compute_tiles, &plan);
}

const ik_conv_path ik_direct_path = {"direct", heap_bytes, run};
