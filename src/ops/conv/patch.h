/* A patch is the part of x that a tile of outputs reads, for a few channels: widened, padded with
 * zeros, and arranged so that for any tap, neighbouring outputs read neighbouring pixels.
 *
 * Along an axis it holds phases of pixels that lie a stride apart in x. Taps whose positions differ
 * by whole strides share a phase, and start at different places in it. With a stride of 1 there is
 * one phase, and the patch is simply a padded copy. */
#ifndef IK_OPS_CONV_PATCH_H
#define IK_OPS_CONV_PATCH_H

#include "ops/conv/tiles.h"

/* Tap t reads phase t % phases, from pixel t / phases * shift on. */
typedef struct ik_phases {
    int64_t phases, shift;
    int64_t margin; /* what a phase holds beyond a pixel for each output */
    int64_t step;   /* in bytes, from one phase to the next */
} ik_phases;

typedef struct ik_patch {
    ik_phases axes[2];
    ik_strided first; /* [image, channel, row, column] of the first phase along both axes */
    int64_t bytes;
} ik_patch;

/* Lays out the patch of a full tile. Its data stays NULL. */
ik_patch ik_plan_patch(const ik_conv_axis axes[2], ik_dtype dtype, const ik_tiling *tiling,
                       int64_t channels, bool channels_last);

/* Where the tile's first output finds this tap of the first channel. */
int64_t ik_tap_offset(const ik_patch *patch, int64_t tap_row, int64_t tap_column);

bool ik_reads_padding(const ik_conv *conv, const ik_tile *tile);

/* Copies these input channels of the tile's group. It leaves the padding as it is. */
void ik_fill_patch(const ik_context *ctx, const ik_patch *patch, const ik_conv *conv,
                   const ik_tile *tile, int64_t first_channel, int64_t channels);

#endif
