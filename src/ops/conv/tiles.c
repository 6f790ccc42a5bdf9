#include "ops/conv/tiles.h"

#include "drivers/cut.h"
#include "drivers/parallel.h"

/* Fewer rows would be mostly the margin that their windows add. */
enum { LEAST_ROWS = 4 };

ik_tiling ik_tiling_of(const ik_conv *conv) {
    return (ik_tiling){
        .whole = {conv->batch, conv->groups, conv->axes[0].out, conv->axes[1].out, conv->outputs},
        .tile = {1, 1, 1, 1, 1},
        .unit = {1, 1, 1, 1, 1}};
}

void ik_cut_axis(ik_tiling *tiling, int32_t axis, int64_t most) {
    tiling->tile[axis] = ik_cut_to_fit(tiling->whole[axis], tiling->unit[axis], most).largest;
}

void ik_cut_pixels(ik_tiling *tiling, int64_t pixels) {
    ik_cut_axis(tiling, COLUMN, pixels / ik_min(tiling->whole[ROW], LEAST_ROWS));
    ik_cut_axis(tiling, ROW, pixels / tiling->tile[COLUMN]);
}

/* Makes one more tile along the axis where tiles are longest. False if none can be cut. */
static bool cut_finer(ik_tiling *tiling) {
    int32_t longest = -1;
    for (int32_t axis = 0; axis < TILE_AXES; axis++) {
        /* Whole rows are the cheapest to move. */
        const bool spared = axis == COLUMN && tiling->tile[ROW] > 1;
        if (tiling->tile[axis] > tiling->unit[axis] && !spared &&
            (longest < 0 || tiling->tile[axis] > tiling->tile[longest]))
            longest = axis;
    }
    if (longest >= 0)
        ik_cut_axis(tiling, longest, tiling->tile[longest] - 1);
    return longest >= 0;
}

int32_t ik_share_tiles(ik_tiling *tiling, const ik_context *ctx, double total_ns) {
    const int32_t tasks = ik_task_count(ctx, IK_MAX_THREADS, total_ns);
    int64_t count = ik_tile_count(tiling);
    while (!ik_is_balanced(count, tasks) && cut_finer(tiling))
        count = ik_tile_count(tiling);
    return (int32_t)ik_min(tasks, count);
}

int64_t ik_tile_count(const ik_tiling *tiling) {
    int64_t count = 1;
    for (int32_t axis = 0; axis < TILE_AXES; axis++)
        count *= ik_ceil_div(tiling->whole[axis], tiling->tile[axis]);
    return count;
}

ik_tile ik_nth_tile(const ik_tiling *tiling, int64_t n) {
    ik_tile tile;
    for (int32_t axis = TILE_AXES - 1; axis >= 0; axis--) {
        const int64_t full = tiling->tile[axis], parts = ik_ceil_div(tiling->whole[axis], full);
        tile.start[axis] = n % parts * full;
        tile.extent[axis] = ik_min(full, tiling->whole[axis] - tile.start[axis]);
        n /= parts;
    }
    return tile;
}
