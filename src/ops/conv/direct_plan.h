/* The direct path computes a tile of outputs as a matrix product of weights and a patch of x,
 * taking the taps a chunk at a time. One operand fills the vectors and the other is broadcast:
 *
 *     channels in the lanes   the weights are packed into panels, and the patch may have any layout
 *     pixels in the lanes     the patch is planar, and the weights are read where they lie
 *
 * The second wastes the lanes that fall on the patch's margin, but needs no output channels.
 *
 * A chunk's patch and weights are made of planes. A plane serves the whole window of one input
 * channel or, if the window is too large for that, one row of it or a part of a row. */
#ifndef IK_OPS_CONV_DIRECT_PLAN_H
#define IK_OPS_CONV_DIRECT_PLAN_H

#include "drivers/parallel.h"
#include "ops/conv/patch.h"

typedef struct ik_direct_plan {
    const ik_context *ctx;
    const ik_conv *conv;
    bool pixels_in_lanes, packs_weights;
    ik_tiling tiling;
    ik_conv_axis plane[2]; /* the convolution's axes, with the taps of one plane */
    bool splits_window;
    int64_t chunk_taps;     /* whole blocks */
    int64_t chunk_planes;   /* the most that a chunk touches */
    int64_t panel_channels; /* the output channels of one product */
    ik_patch patch;
    ik_strided panel; /* the weights as the kernel reads them */
    ik_strided sums;  /* [image, channel, row, column] */

    ik_workspace space;
    int64_t patch_taps_at, panel_taps_at, row_offsets_at, patch_at, panel_at, sums_at;
} ik_direct_plan;

void ik_plan_direct(ik_direct_plan *plan, const ik_context *ctx, const ik_conv *conv);

static inline int64_t ik_plane_taps(const ik_direct_plan *plan) {
    return plan->plane[0].taps * plan->plane[1].taps;
}

/* The lanes from a tile's first pixel to its last, when pixels are in the lanes. */
static inline int64_t ik_lanes_spanned(const ik_patch *patch, const int64_t extent[TILE_AXES]) {
    const int64_t *steps = patch->first.steps;
    return ((extent[IMAGE] - 1) * steps[0] + (extent[ROW] - 1) * steps[2]) / steps[3] +
           extent[COLUMN];
}

#endif
