/* Cuts a convolution's output into tiles, which are the items that threads share. */
#ifndef IK_OPS_CONV_TILES_H
#define IK_OPS_CONV_TILES_H

#include "core/context.h"
#include "core/kernels/conv.h"

/* From the slowest to the fastest. A filter is an output channel, counted within its group. */
enum { IMAGE, GROUP, ROW, COLUMN, FILTER, TILE_AXES };

typedef struct ik_tiling {
    int64_t whole[TILE_AXES];
    int64_t tile[TILE_AXES]; /* the extents of a full tile */
    int64_t unit[TILE_AXES]; /* tiles start at multiples of these */
} ik_tiling;

typedef struct ik_tile {
    int64_t start[TILE_AXES], extent[TILE_AXES];
} ik_tile;

/* Starts with tiles of one element. */
ik_tiling ik_tiling_of(const ik_conv *conv);

/* Cuts an axis evenly into as few tiles as have at most `most` elements, or else one unit. */
void ik_cut_axis(ik_tiling *tiling, int32_t axis, int64_t most);

/* Cuts the images into tiles of at most about this many pixels. */
void ik_cut_pixels(ik_tiling *tiling, int64_t pixels);

/* Returns how many tasks the work is worth, having cut it finer if they could not share it. */
int32_t ik_share_tiles(ik_tiling *tiling, const ik_context *ctx, double total_ns);

int64_t ik_tile_count(const ik_tiling *tiling);
ik_tile ik_nth_tile(const ik_tiling *tiling, int64_t n);

/* The part of out, the bias or the residual that starts at the tile. */
static inline ik_strided ik_tile_of(const ik_conv *conv, ik_strided images, const ik_tile *tile) {
    const int64_t *start = tile->start;
    return ik_box_at(images, start[IMAGE], start[GROUP] * conv->outputs + start[FILTER], start[ROW],
                     start[COLUMN]);
}

#endif
