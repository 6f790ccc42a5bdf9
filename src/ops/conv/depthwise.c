/* The path for groups of one input channel. Its kernel holds a group in each lane, so it works in
 * place on channels-last data of the accumulator's dtype. Anything else is staged through tiles. */
#include "drivers/parallel.h"
#include "drivers/transfer.h"
#include "gemm/epilogue.h"
#include "ops/conv/paths.h"
#include "ops/conv/tiles.h"

enum {
    WEIGHT_BYTES = IK_L1_BYTES,   /* of a tile's groups: every pixel reads them all */
    TILE_BYTES = IK_L1_BYTES,     /* of staged outputs */
    MOST_STAGED_BYTES = 512 << 10 /* windows so far apart that they overflow L2 go the direct way */
};

#define PRODUCT_NS 0.025

typedef struct job {
    const ik_context *ctx;
    const ik_conv *conv;
    ik_dtype dtype;
    bool stages_x, stages_out;
    ik_tiling tiling;
    ik_workspace space;
    int64_t weight_at, bias_at, x_at, out_at;
} job;

static bool needs_staging(const ik_strided *images, int64_t channels_per_group, ik_dtype dtype) {
    return !ik_same_bits(images->dtype, dtype) ||
           images->steps[1] * channels_per_group != ik_size_of(dtype);
}

/* The most pixels of x that a tile reads. */
static int64_t pixels_read(const job *j) {
    const ik_conv_axis *axes = j->conv->axes;
    return ik_min(ik_positions_read(&axes[0], j->tiling.tile[ROW]), axes[0].in) *
           ik_min(ik_positions_read(&axes[1], j->tiling.tile[COLUMN]), axes[1].in);
}

static int64_t pixel_bytes(const job *j, int64_t groups) {
    return ik_round_up(groups * ik_size_of(j->dtype), IK_CACHE_LINE);
}

static void cut_tiles(job *j) {
    const ik_conv *conv = j->conv;
    ik_tiling *tiling = &j->tiling;
    const int64_t size = ik_size_of(j->dtype);
    const int64_t most_groups = WEIGHT_BYTES / (ik_window_taps(conv) * size);
    tiling->unit[GROUP] = IK_CACHE_LINE / size;
    if (!j->stages_x && !j->stages_out) {
        ik_cut_axis(tiling, GROUP, most_groups);
        ik_cut_pixels(tiling, INT64_MAX);
        return;
    }
    ik_cut_pixels(tiling, TILE_BYTES / IK_CACHE_LINE);
    ik_cut_axis(
        tiling, GROUP,
        ik_min(TILE_BYTES / (tiling->tile[ROW] * tiling->tile[COLUMN] * size), most_groups));
}

static job plan(const ik_context *ctx, const ik_conv *conv) {
    const ik_dtype dtype = ik_accumulator_dtype(conv->out.dtype);
    job j = {.ctx = ctx,
             .conv = conv,
             .dtype = dtype,
             .stages_x = needs_staging(&conv->x, 1, dtype),
             .stages_out = needs_staging(&conv->out, conv->outputs, dtype) || conv->residual.data ||
                           conv->formula.activation,
             .tiling = ik_tiling_of(conv)};
    cut_tiles(&j);
    j.space.tasks = ik_share_tiles(&j.tiling, ctx, PRODUCT_NS * ik_conv_products(conv));
    const int64_t *tile = j.tiling.tile, pixel = pixel_bytes(&j, tile[GROUP]);
    j.weight_at = ik_reserve(&j.space, ik_window_taps(conv) * pixel);
    j.bias_at = ik_reserve(&j.space, pixel);
    /* A plan that reaches the cap is refused, so the cap only prevents an overflow. */
    j.x_at =
        ik_reserve(&j.space, j.stages_x ? ik_min(pixels_read(&j), MOST_STAGED_BYTES) * pixel : 0);
    j.out_at = ik_reserve(&j.space, j.stages_out ? tile[ROW] * tile[COLUMN] * pixel : 0);
    return j;
}

/* The convolution of one tile, with groups in the place of channels and x cut to what it reads. */
static ik_conv part_for(const ik_conv *conv, const ik_tile *tile) {
    ik_conv part = *conv;
    part.groups = tile->extent[GROUP];
    part.x = ik_box_at(conv->x, tile->start[IMAGE], tile->start[GROUP], 0, 0);
    for (int32_t d = 0; d < 2; d++) {
        ik_conv_axis *axis = &part.axes[d];
        const int64_t first = tile->start[ROW + d] * axis->stride - axis->padding;
        const int64_t skipped = ik_min(ik_max(first, 0), axis->in - 1);
        axis->out = tile->extent[ROW + d];
        axis->in =
            ik_max(ik_min(first + ik_positions_read(axis, axis->out), axis->in) - skipped, 0);
        axis->padding = skipped - first;
        part.x.data += skipped * part.x.steps[2 + d];
    }
    part.out = ik_tile_of(conv, conv->out, tile);
    part.out.steps[1] *= conv->outputs;
    part.bias = ik_tile_of(conv, conv->bias, tile);
    part.bias.steps[1] *= conv->outputs;
    part.residual = ik_tile_of(conv, conv->residual, tile);
    part.residual.steps[1] *= conv->outputs;
    part.weight = ik_filters_at(conv, tile->start[GROUP], tile->start[FILTER]);
    part.weight.steps[1] = conv->weight_group_step;
    return part;
}

static ik_strided channels_last(const job *j, char *memory, int64_t groups, int64_t width) {
    return ik_channels_last(memory, j->dtype, width, pixel_bytes(j, groups));
}

/* Points `images` at a channels-last copy. */
static void stage(const job *j, ik_strided *images, char *memory, int64_t groups, int64_t height,
                  int64_t width) {
    const ik_strided copy = channels_last(j, memory, groups, width);
    ik_transfer_box(j->ctx, (int64_t[]){1, groups, height, width}, copy, *images);
    *images = copy;
}

static void compute_tiles(void *data, ik_share share) {
    const job *j = data;
    char *own = share.space;
    ik_depthwise_kernel *kernel = IK_KERNEL(j->ctx, conv.depthwise[j->dtype]);
    for (int64_t n = share.begin; n < share.end; n++) {
        const ik_tile tile = ik_nth_tile(&j->tiling, n);
        ik_conv part = part_for(j->conv, &tile);
        const ik_conv_axis h = part.axes[0], w = part.axes[1];
        const ik_strided out = part.out;
        stage(j, &part.weight, own + j->weight_at, part.groups, h.taps, w.taps);
        if (part.bias.data)
            stage(j, &part.bias, own + j->bias_at, part.groups, 1, 1);
        if (j->stages_x)
            stage(j, &part.x, own + j->x_at, part.groups, h.in, w.in);
        if (j->stages_out)
            part.out = channels_last(j, own + j->out_at, part.groups, w.out);
        kernel(&part);
        if (j->stages_out)
            ik_run_epilogue(j->ctx, &(ik_epilogue){.extents = {1, part.groups, h.out, w.out},
                                                   .out = out,
                                                   .sums = part.out,
                                                   .c = part.residual,
                                                   .formula = part.formula});
    }
}

bool ik_depthwise_suits(const ik_context *ctx, const ik_conv *conv) {
    const int64_t lanes = ctx->kernels->conv.direct[ik_accumulator_dtype(conv->out.dtype)].lanes;
    /* The groups must fill half a vector, and a group's outputs must not fill one on their own. */
    if (conv->inputs != 1 || 2 * conv->groups < lanes || conv->outputs >= lanes ||
        ik_window_taps(conv) > IK_MATMUL_BLOCK || conv->axes[0].in == 0 || conv->axes[1].in == 0)
        return false;
    return plan(ctx, conv).space.bytes <= MOST_STAGED_BYTES;
}

static int64_t heap_bytes(const ik_context *ctx, const ik_conv *conv) {
    const job j = plan(ctx, conv);
    return ik_heap_bytes(&j.space);
}

static void run(const ik_context *ctx, const ik_conv *conv, char *heap) {
    job j = plan(ctx, conv);
    j.space.heap = heap;
    ik_parallel_in(ctx, &j.space, ik_tile_count(&j.tiling), compute_tiles, &j);
}

const ik_conv_path ik_depthwise_path = {"depthwise", heap_bytes, run};
