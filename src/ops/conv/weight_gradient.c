/* The gradient of a plain convolution's weight. For each tap it is a product over the pixels: of x,
 * whose channels are broadcast, and the gradient of out, whose channels fill the lanes. The direct
 * kernel finds both through tables, which list only the pixels whose tap lies within x, so padding
 * costs nothing. Where a group has too few filters for a vector, the groups fill the lanes instead.
 *
 * Tasks share tiles of the weight, and each takes its tile through all the blocks of pixels. */
#include "drivers/parallel.h"
#include "drivers/transfer.h"
#include "ops/conv/paths.h"
#include "ops/conv/tiles.h"
#include <string.h>

/* A tile of the weight has input channels where a tile of out has images. */
enum { INPUT = IMAGE };

enum {
    /* A tile's sums, its part of x and its panels share the L2 cache. */
    SUMS_BYTES = 192 << 10,
    PATCH_BYTES = 160 << 10,
    MOST_FILTERS = 64,
    MOST_POINTWISE_FILTERS = 128, /* with one tap, staging x needs more filters to repay it */
    MOST_GROUPS = 32,
    MOST_TABLES = 64 /* of pixels, that are kept for the next block */
};

#define PRODUCT_NS 0.02
#define REFERENCE_PRODUCT_NS 4.0

typedef struct job {
    const ik_context *ctx;
    ik_conv conv;
    int32_t lane_axis; /* FILTER or GROUP */
    ik_tiling tiles, blocks;
    int64_t panel_lanes, tables;
    ik_strided patch; /* [image, channel, row, column] of x, without padding */
    ik_strided sums;  /* [lane, input, row, column] */
    ik_workspace space;
    int64_t tables_at, rows_at, patch_at, panels_at, sums_at;
} job;

typedef struct interval {
    int64_t first, end;
} interval;

/* The pixels that one tap has in one block. Most blocks have those of the block before. */
typedef struct pixel_table {
    struct table_key {
        int64_t extents[3]; /* of the block */
        interval outputs[2];
        int64_t corner; /* the first pixel's offset in the patch */
    } key;
    int64_t count, x[IK_MATMUL_BLOCK], out[IK_MATMUL_BLOCK];
} pixel_table;

/* One task's buffers, and where it is. */
typedef struct task_state {
    const job *job;
    pixel_table *tables;
    int64_t *inputs, *inputs_and_rows; /* in the patch, each input; and each of its rows of taps */
    ik_strided patch, sums;
    char *panels;
    ik_tile tile, block;
    int64_t origin[2]; /* of the patch, in x */
} task_state;

static int64_t pixel_bytes(const job *j) { return j->panel_lanes * ik_size_of(j->sums.dtype); }
static int64_t panel_bytes(const job *j) { return IK_MATMUL_BLOCK * pixel_bytes(j); }

/* The block's outputs along an axis, counted from its first, whose tap lies within x. */
static interval outputs_within(const task_state *w, int32_t d, int64_t tap) {
    const ik_conv_axis *axis = &w->job->conv.axes[d];
    const int64_t first =
        w->block.start[ROW + d] * axis->stride + tap * axis->dilation - axis->padding;
    return (interval){
        ik_max(ik_ceil_div(-first, axis->stride), 0),
        ik_min(ik_ceil_div(axis->in - first, axis->stride), w->block.extent[ROW + d])};
}

/* False if the block reads nothing but padding. */
static bool stage_x(task_state *w) {
    const job *j = w->job;
    const ik_conv *conv = &j->conv;
    int64_t extents[] = {w->block.extent[IMAGE], w->tile.extent[INPUT] * w->tile.extent[GROUP], 0,
                         0};
    for (int32_t d = 0; d < 2; d++) {
        const ik_conv_axis *axis = &conv->axes[d];
        const int64_t first = w->block.start[ROW + d] * axis->stride - axis->padding;
        const int64_t end = first + ik_positions_read(axis, w->block.extent[ROW + d]);
        w->origin[d] = ik_max(first, 0);
        extents[2 + d] = ik_min(end, axis->in) - w->origin[d];
        if (extents[2 + d] < 1)
            return false;
    }
    ik_strided x = ik_box_at(conv->x, w->block.start[IMAGE],
                             w->tile.start[GROUP] * conv->inputs + w->tile.start[INPUT],
                             w->origin[0], w->origin[1]);
    x.item_step *= j->lane_axis == GROUP ? conv->inputs : 1;
    ik_transfer_box(j->ctx, extents, w->patch, x);
    return true;
}

static void stage_out(const task_state *w) {
    const job *j = w->job;
    const int64_t *start = w->block.start, *extent = w->block.extent;
    const int64_t lanes = w->tile.extent[j->lane_axis];
    ik_strided out = ik_box_at(j->conv.out, start[IMAGE],
                               w->tile.start[GROUP] * j->conv.outputs + w->tile.start[FILTER],
                               start[ROW], start[COLUMN]);
    out.item_step *= j->lane_axis == GROUP ? j->conv.outputs : 1;
    ik_strided panel = ik_channels_last(w->panels, j->sums.dtype, extent[COLUMN], pixel_bytes(j));
    panel.batch_step = panel.row_step * extent[ROW];
    for (int64_t lane = 0; lane < lanes; lane += j->panel_lanes, panel.data += panel_bytes(j))
        ik_transfer_box(j->ctx,
                        (int64_t[]){extent[IMAGE], ik_min(j->panel_lanes, lanes - lane),
                                    extent[ROW], extent[COLUMN]},
                        panel, ik_box_at(out, 0, lane, 0, 0));
}

static void list_pixels(const task_state *w, pixel_table *table) {
    const ik_conv_axis *axes = w->job->conv.axes;
    const struct table_key key = table->key;
    const int64_t pixel = pixel_bytes(w->job), columns = key.outputs[1].end - key.outputs[1].first;
    const int64_t down = ik_min(axes[0].stride, axes[0].in) * w->patch.row_step;
    const int64_t across = ik_min(axes[1].stride, axes[1].in) * w->patch.column_step;
    int64_t count = 0;
    for (int64_t image = 0; image < key.extents[0]; image++) {
        for (int64_t row = key.outputs[0].first; row < key.outputs[0].end; row++) {
            int64_t x =
                key.corner + image * w->patch.batch_step + (row - key.outputs[0].first) * down;
            int64_t out =
                ((image * key.extents[1] + row) * key.extents[2] + key.outputs[1].first) * pixel;
            for (int64_t i = 0; i < columns; i++, count++, x += across, out += pixel) {
                table->x[count] = x;
                table->out[count] = out;
            }
        }
    }
    table->count = count;
}

/* NULL if the tap has no pixels in this block. */
static const pixel_table *table_for(const task_state *w, const int64_t tap[2]) {
    const ik_conv_axis *axes = w->job->conv.axes;
    const int64_t *extent = w->block.extent;
    struct table_key key = {{extent[IMAGE], extent[ROW], extent[COLUMN]}};
    for (int32_t d = 0; d < 2; d++) {
        key.outputs[d] = outputs_within(w, d, tap[d]);
        if (key.outputs[d].first >= key.outputs[d].end)
            return NULL;
        key.corner += ((w->block.start[ROW + d] + key.outputs[d].first) * axes[d].stride +
                       tap[d] * axes[d].dilation - axes[d].padding - w->origin[d]) *
                      w->patch.steps[2 + d];
    }
    pixel_table *table = &w->tables[(tap[0] * axes[1].taps + tap[1]) % w->job->tables];
    if (memcmp(&table->key, &key, sizeof key) != 0) {
        table->key = key;
        list_pixels(w, table);
    }
    return table;
}

/* One tap of every input, or if `all_rows`, a column of taps. */
static void multiply_tap(const task_state *w, const int64_t tap[2], bool all_rows) {
    const job *j = w->job;
    const pixel_table *pixels = table_for(w, tap);
    if (!pixels)
        return;
    const ik_dtype dtype = j->sums.dtype;
    ik_tap_product_kernel *multiply = j->lane_axis == GROUP
                                          ? IK_KERNEL(j->ctx, conv.direct[dtype].multiply_lanewise)
                                          : IK_KERNEL(j->ctx, conv.direct[dtype].multiply);
    ik_tap_product product = {.rows = w->tile.extent[INPUT] * (all_rows ? j->conv.axes[0].taps : 1),
                              .taps = pixels->count,
                              .a = w->patch.data,
                              .b = w->panels,
                              .a_rows = all_rows ? w->inputs_and_rows : w->inputs,
                              .a_taps = pixels->x,
                              .b_taps = pixels->out,
                              .sums_step = all_rows ? w->sums.row_step : w->sums.item_step,
                              .add = true};
    const int64_t lanes = w->tile.extent[j->lane_axis];
    for (int64_t lane = 0; lane < lanes; lane += j->panel_lanes, product.b += panel_bytes(j)) {
        product.columns = ik_min(j->panel_lanes, lanes - lane);
        product.sums = ik_box_at(w->sums, lane, 0, tap[0], tap[1]).data;
        multiply(&product);
    }
}

static void add_block(task_state *w) {
    if (!stage_x(w))
        return;
    stage_out(w);
    const ik_conv_axis *axes = w->job->conv.axes;
    /* Away from the top and the bottom, the taps of a column have the same pixels. */
    const bool all_rows = outputs_within(w, 0, 0).first == 0 &&
                          outputs_within(w, 0, axes[0].taps - 1).end == w->block.extent[ROW];
    for (int64_t row = 0; row < (all_rows ? 1 : axes[0].taps); row++)
        for (int64_t column = 0; column < axes[1].taps; column++)
            multiply_tap(w, (int64_t[]){row, column}, all_rows);
}

static void compute_tile(task_state *w) {
    const job *j = w->job;
    const ik_conv *conv = &j->conv;
    const int64_t *start = w->tile.start, *extent = w->tile.extent;
    memset(w->sums.data, 0, extent[INPUT] * w->sums.item_step);
    for (int64_t n = 0, count = ik_tile_count(&j->blocks); n < count; n++) {
        w->block = ik_nth_tile(&j->blocks, n);
        add_block(w);
    }
    ik_strided weight =
        ik_box_at(ik_filters_at(conv, start[GROUP], start[FILTER]), 0, start[INPUT], 0, 0);
    if (j->lane_axis == GROUP)
        weight.batch_step = conv->weight_group_step;
    ik_transfer_box(
        j->ctx,
        (int64_t[]){extent[j->lane_axis], extent[INPUT], conv->axes[0].taps, conv->axes[1].taps},
        weight, w->sums);
}

static void compute_tiles(void *data, ik_share share) {
    const job *j = data;
    const ik_conv_axis *down = &j->conv.axes[0];
    char *own = share.space;
    task_state w = {.job = j,
                    .tables = (pixel_table *)(own + j->tables_at),
                    .inputs = (int64_t *)(own + j->rows_at),
                    .inputs_and_rows = (int64_t *)(own + j->rows_at) + j->tiles.tile[INPUT],
                    .patch = j->patch,
                    .sums = j->sums,
                    .panels = own + j->panels_at};
    w.patch.data = own + j->patch_at;
    w.sums.data = own + j->sums_at;
    for (int64_t i = 0; i < j->tables; i++)
        w.tables[i].key = (struct table_key){0};
    for (int64_t i = 0; i < j->tiles.tile[INPUT]; i++) {
        w.inputs[i] = i * w.patch.item_step;
        for (int64_t row = 0; row < down->taps; row++) /* which are used only if they lie in x */
            w.inputs_and_rows[i * down->taps + row] =
                w.inputs[i] + ik_min(row * down->dilation, down->in) * w.patch.row_step;
    }
    /* Idle lanes must not meet stray subnormals, which some CPUs are very slow at. */
    const int64_t first_idle = j->lane_axis == GROUP ? j->patch_at : j->panels_at;
    memset(own + first_idle, 0, j->sums_at - first_idle);
    for (int64_t n = share.begin; n < share.end; n++) {
        w.tile = ik_nth_tile(&j->tiles, n);
        compute_tile(&w);
    }
}

/* Along an axis with one tap and no padding, only every stride-th pixel of x is staged. */
static void skip_unread_pixels(ik_conv *conv) {
    for (int32_t d = 0; d < 2; d++) {
        ik_conv_axis *axis = &conv->axes[d];
        if (axis->taps > 1 || axis->padding > 0)
            continue;
        conv->x.steps[2 + d] *= ik_min(axis->stride, axis->in);
        axis->in = ik_ceil_div(axis->in, axis->stride);
        axis->stride = 1;
    }
}

/* For pixels of so many bytes. Returns the bytes of one channel, or of all the groups. */
static int64_t lay_out_patch(job *j, int64_t pixel) {
    int64_t bytes = pixel;
    for (int32_t d = 1; d >= 0; d--) {
        const ik_conv_axis *axis = &j->conv.axes[d];
        j->patch.steps[2 + d] = bytes;
        bytes *= ik_min(ik_positions_read(axis, j->blocks.tile[ROW + d]), axis->in);
    }
    j->patch.batch_step = bytes;
    bytes = ik_odd_lines(bytes * j->blocks.tile[IMAGE]);
    j->patch.item_step = j->lane_axis == GROUP ? ik_size_of(j->patch.dtype) : bytes;
    return bytes;
}

static void cut_tiles(job *j, const ik_direct_kernels *kernels) {
    const ik_conv *conv = &j->conv;
    const int64_t size = ik_size_of(j->sums.dtype), window = ik_window_taps(conv);
    ik_tiling *tiles = &j->tiles;
    *tiles = ik_tiling_of(conv);
    tiles->whole[INPUT] = conv->inputs;
    tiles->whole[ROW] = tiles->whole[COLUMN] = 1;
    if (j->lane_axis == GROUP) {
        tiles->unit[GROUP] = kernels->lanes;
        ik_cut_axis(tiles, GROUP, ik_min(MOST_GROUPS, PATCH_BYTES / lay_out_patch(j, size)));
        return;
    }
    tiles->unit[FILTER] = kernels->nr;
    tiles->unit[INPUT] = kernels->mr;
    ik_cut_axis(tiles, FILTER, window > 1 ? MOST_FILTERS : MOST_POINTWISE_FILTERS);
    ik_cut_axis(tiles, INPUT,
                ik_min(SUMS_BYTES / (tiles->tile[FILTER] * size) / window,
                       PATCH_BYTES / lay_out_patch(j, size)));
}

static void plan(job *j, const ik_context *ctx, const ik_conv *conv) {
    const ik_dtype dtype = ik_accumulator_dtype(conv->weight.dtype);
    const ik_direct_kernels *kernels = &ctx->kernels->conv.direct[dtype];
    const int64_t size = ik_size_of(dtype), lanes = kernels->lanes;
    const bool by_groups = 2 * conv->groups >= lanes && 2 * conv->outputs <= lanes &&
                           conv->inputs * conv->outputs < 2 * lanes;
    *j = (job){ctx, *conv, by_groups ? GROUP : FILTER, .blocks = ik_tiling_of(conv),
               .patch.dtype = dtype};
    j->sums.dtype = dtype;
    skip_unread_pixels(&j->conv);
    int64_t block[3];
    ik_find_pixel_block(block, conv);
    j->blocks.whole[GROUP] = j->blocks.whole[FILTER] = 1;
    j->blocks.tile[IMAGE] = block[0];
    j->blocks.tile[ROW] = block[1];
    j->blocks.tile[COLUMN] = block[2];
    cut_tiles(j, kernels);
    j->space.tasks = ik_share_tiles(&j->tiles, ctx, PRODUCT_NS * ik_conv_products(conv));

    const int64_t inputs = j->tiles.tile[INPUT], entry = sizeof(int64_t);
    const int64_t width = ik_round_up(j->tiles.tile[j->lane_axis], lanes);
    j->panel_lanes = by_groups ? width : ik_min(width, kernels->nr);
    j->sums.batch_step = size;
    j->sums.column_step = ik_odd_lines(width * size);
    j->sums.row_step = j->sums.column_step * conv->axes[1].taps;
    j->sums.item_step = j->sums.row_step * conv->axes[0].taps;
    ik_workspace *space = &j->space;
    j->tables = ik_window_taps(conv) <= MOST_TABLES ? ik_window_taps(conv) : 1;
    j->tables_at = ik_reserve(space, j->tables * (int64_t)sizeof(pixel_table));
    j->rows_at = ik_reserve(space, inputs * (1 + conv->axes[0].taps) * entry);
    j->patch_at = ik_reserve(space, inputs * lay_out_patch(j, by_groups ? width * size : size));
    j->panels_at = ik_reserve(space, ik_ceil_div(width, j->panel_lanes) * panel_bytes(j));
    j->sums_at = ik_reserve(space, inputs * j->sums.item_step);
}

static void run_reference(void *data, ik_share share) {
    const job *j = data;
    const ik_dtype dtype = ik_accumulator_dtype(j->conv.weight.dtype);
    for (int64_t channel = share.begin; channel < share.end; channel++)
        IK_KERNEL(j->ctx, conv.filter_gradient[dtype])(&j->conv, channel);
}

static int64_t heap_bytes(const ik_context *ctx, const ik_conv *conv) {
    if (ctx->options.isa == IK_ISA_SCALAR)
        return 0;
    job j;
    plan(&j, ctx, conv);
    return ik_heap_bytes(&j.space);
}

static void run(const ik_context *ctx, const ik_conv *conv, char *heap) {
    job j = {ctx, *conv};
    if (ctx->options.isa == IK_ISA_SCALAR) {
        ik_share_work(ctx, REFERENCE_PRODUCT_NS * ik_conv_products(conv),
                      conv->groups * conv->outputs, run_reference, &j);
        return;
    }
    plan(&j, ctx, conv);
    j.space.heap = heap;
    ik_parallel_in(ctx, &j.space, ik_tile_count(&j.tiles), compute_tiles, &j);
}

const ik_conv_path ik_weight_gradient_path = {"weight-gradient", heap_bytes, run};
