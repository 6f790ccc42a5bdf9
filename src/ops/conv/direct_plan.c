#include "ops/conv/direct_plan.h"

#include "core/kernels/table.h"
#include "ops/conv/paths.h"

enum {
    /* A patch, a tile of sums and a panel share the L2 cache. */
    PATCH_BYTES = 384 << 10,
    SUMS_BYTES = 256 << 10,
    MOST_PLANE_TAPS = 1024, /* a panel of three such planes still fits beside them */
    TILE_PIXELS = 800,  /* a 28 x 28 image; more would hardly lower the cost of packing weights */
    FEWEST_PIXELS = 16, /* a vector of them */
    LEAST_DENSE_CHANNELS = 8, /* fewer are too short a run for the patch to keep them last */
    GATHERED_PIXELS = 256,    /* of a tile, to repay gathering its weights */
    PANEL_STRIPS = 8          /* of MR filters, that are packed at once */
};

#define PRODUCT_NS 0.02
/* What packing one weight costs, in products. */
#define TRANSPOSE_COST 6.0
#define GATHER_COST 40.0

static const ik_direct_kernels *kernels_for(const ik_direct_plan *plan) {
    return &plan->ctx->kernels->conv.direct[ik_accumulator_dtype(plan->conv->out.dtype)];
}

static void plan_chunks(ik_direct_plan *plan) {
    const ik_conv *conv = plan->conv;
    plan->plane[0] = conv->axes[0];
    plan->plane[1] = conv->axes[1];
    plan->splits_window = ik_window_taps(conv) > MOST_PLANE_TAPS;
    if (plan->splits_window) {
        plan->plane[0].taps = 1;
        plan->plane[1].taps = ik_min(conv->axes[1].taps, IK_MATMUL_BLOCK);
    }
    const int64_t taps = ik_plane_taps(plan);
    plan->chunk_taps = ik_round_up(taps, IK_MATMUL_BLOCK);
    /* Chunks start at multiples of this within a plane. */
    const int64_t grain = plan->splits_window ? 1 : ik_gcd(taps, plan->chunk_taps);
    plan->chunk_planes = ik_ceil_div(taps - grain + plan->chunk_taps, taps);
    if (!plan->splits_window)
        plan->chunk_planes = ik_min(plan->chunk_planes, conv->inputs);
}

static void plan_patch(ik_direct_plan *plan) {
    const ik_conv *conv = plan->conv;
    const bool channels_last = !plan->pixels_in_lanes && !plan->splits_window &&
                               conv->inputs >= LEAST_DENSE_CHANNELS &&
                               conv->x.steps[1] == ik_size_of(conv->x.dtype);
    plan->patch = ik_plan_patch(plan->plane, plan->sums.dtype, &plan->tiling, plan->chunk_planes,
                                channels_last);
}

static void cut_pixels(ik_direct_plan *plan) {
    ik_tiling *tiling = &plan->tiling;
    for (int64_t pixels = TILE_PIXELS;; pixels /= 2) {
        ik_cut_pixels(tiling, pixels);
        ik_cut_axis(tiling, IMAGE, pixels / (tiling->tile[ROW] * tiling->tile[COLUMN]));
        plan_patch(plan);
        if (plan->patch.bytes <= PATCH_BYTES || pixels < 2 * FEWEST_PIXELS)
            return;
    }
}

static int64_t tile_pixels(const ik_direct_plan *plan) {
    const int64_t *tile = plan->tiling.tile;
    return tile[IMAGE] * tile[ROW] * tile[COLUMN];
}

static bool has_dense_axis(const ik_conv *conv) {
    const int64_t size = ik_size_of(conv->weight.dtype), *steps = conv->weight.steps;
    return steps[0] == size || steps[1] == size ||
           (steps[3] == size && steps[1] == ik_window_taps(conv) * size) ||
           (steps[2] == size && steps[1] == ik_window_taps(conv) * size);
}

static bool reads_weights_in_place(const ik_direct_plan *plan) {
    return (plan->pixels_in_lanes || plan->conv->packed) && !plan->splits_window &&
           ik_same_bits(plan->conv->weight.dtype, plan->sums.dtype);
}

/* Compares what one tap of a tile would cost, in products. */
static bool suits_pixels_in_lanes(const ik_direct_plan *plan) {
    const ik_conv *conv = plan->conv;
    const int64_t lanes = kernels_for(plan)->lanes;
    if (conv->panel_filters && !reads_weights_in_place(plan))
        return false; /* the strips that it widens would straddle the panels */
    const double packing = conv->packed ? 0 : has_dense_axis(conv) ? TRANSPOSE_COST : GATHER_COST;
    const double by_channels = (double)(tile_pixels(plan) * ik_round_up(conv->outputs, lanes)) +
                               packing * (double)conv->outputs;
    const double by_pixels =
        (double)(ik_round_up(ik_lanes_spanned(&plan->patch, plan->tiling.tile), lanes) *
                 conv->outputs) +
        (ik_same_bits(conv->weight.dtype, plan->sums.dtype) ? 0 : packing * (double)conv->outputs);
    /* The lanes should be along the axis where out is dense, or the tile has to be transposed. */
    const double transposing = TRANSPOSE_COST * (double)(tile_pixels(plan) * conv->outputs) /
                               (double)ik_max(conv->inputs * ik_window_taps(conv), 1);
    const bool channels_last = conv->out.steps[1] == ik_size_of(conv->out.dtype);
    return by_pixels + (channels_last ? transposing : 0) <
           by_channels + (channels_last ? 0 : transposing);
}

/* Returns their bytes. */
static int64_t lay_out_sums(ik_direct_plan *plan) {
    const int64_t *tile = plan->tiling.tile, size = ik_size_of(plan->sums.dtype);
    const int64_t lanes =
        plan->pixels_in_lanes ? ik_lanes_spanned(&plan->patch, tile) : tile[FILTER];
    const int64_t row_bytes = ik_odd_lines(lanes * size);
    int64_t *steps = plan->sums.steps;
    if (plan->pixels_in_lanes) {
        plan->sums = plan->patch.first;
        steps[1] = row_bytes;
        return tile[FILTER] * row_bytes;
    }
    steps[1] = size;
    steps[3] = row_bytes;
    steps[2] = steps[3] * tile[COLUMN];
    steps[0] = steps[2] * tile[ROW];
    return steps[0] * tile[IMAGE];
}

/* A phase of a transposed convolution has a few weights in each line of cache, and those of one
 * strip would crowd the patch out of L1. */
static bool gains_by_gathering(const ik_direct_plan *plan) {
    const ik_conv *conv = plan->conv;
    const int64_t used = ik_window_taps(conv) * ik_size_of(conv->weight.dtype);
    return plan->pixels_in_lanes && !conv->packed && tile_pixels(plan) >= GATHERED_PIXELS &&
           ik_abs(conv->weight.steps[0]) > used && ik_abs(conv->weight.steps[1]) > used;
}

/* Returns its bytes. */
static int64_t lay_out_panel(ik_direct_plan *plan) {
    const ik_conv *conv = plan->conv;
    const ik_dtype dtype = plan->sums.dtype;
    const int64_t channels = plan->tiling.tile[FILTER], size = ik_size_of(dtype);
    const ik_direct_kernels *kernels = kernels_for(plan);
    plan->packs_weights = !reads_weights_in_place(plan) || gains_by_gathering(plan);
    plan->panel = conv->weight;
    plan->panel_channels = plan->pixels_in_lanes
                               ? channels
                               : ik_min(ik_round_up(channels, kernels->lanes), kernels->nr);
    if (!plan->packs_weights)
        return 0;
    const int64_t window = ik_plane_taps(plan), width = plan->plane[1].taps;
    if (plan->pixels_in_lanes) {
        plan->panel_channels = ik_min(channels, PANEL_STRIPS * kernels->mr);
        const int64_t row = plan->chunk_planes * window * size;
        plan->panel = (ik_strided){NULL, dtype, .steps = {row, window * size, width * size, size}};
        return plan->panel_channels * row;
    }
    const int64_t row = plan->panel_channels * size;
    plan->panel = (ik_strided){NULL, dtype, .steps = {size, window * row, width * row, row}};
    return plan->chunk_planes * window * row;
}

static void lay_out_workspace(ik_direct_plan *plan) {
    ik_workspace *space = &plan->space;
    const int64_t taps = plan->chunk_planes * ik_plane_taps(plan), entry = sizeof(int64_t);
    const int64_t rows = plan->pixels_in_lanes ? plan->tiling.tile[FILTER] : tile_pixels(plan);
    plan->patch_taps_at = ik_reserve(space, taps * entry);
    plan->panel_taps_at = ik_reserve(space, taps * entry);
    plan->row_offsets_at = ik_reserve(space, rows * entry);
    /* The last vector may reach past the last pixel. */
    plan->patch_at = ik_reserve(space, plan->patch.bytes + IK_CACHE_LINE);
    plan->panel_at = ik_reserve(space, lay_out_panel(plan));
    plan->sums_at = ik_reserve(space, lay_out_sums(plan));
}

void ik_plan_direct(ik_direct_plan *plan, const ik_context *ctx, const ik_conv *conv) {
    *plan = (ik_direct_plan){ctx, conv, .pixels_in_lanes = true, .tiling = ik_tiling_of(conv),
                             .sums.dtype = ik_accumulator_dtype(conv->out.dtype)};
    plan_chunks(plan);
    cut_pixels(plan);
    plan->pixels_in_lanes = suits_pixels_in_lanes(plan);
    plan->tiling.unit[FILTER] =
        plan->pixels_in_lanes ? kernels_for(plan)->mr : kernels_for(plan)->nr;
    ik_cut_axis(&plan->tiling, FILTER,
                SUMS_BYTES / (tile_pixels(plan) * ik_size_of(plan->sums.dtype)));
    plan->space.tasks = ik_share_tiles(&plan->tiling, ctx, PRODUCT_NS * ik_conv_products(conv));
    plan_patch(plan);
    lay_out_workspace(plan);
}
