#include "ops/conv/patch.h"

#include "drivers/parallel.h"
#include "drivers/transfer.h"
#include "ops/conv/paths.h"

static ik_phases plan_phases(const ik_conv_axis *axis, int64_t outputs) {
    const int64_t common = ik_gcd(axis->stride, axis->dilation), shift = axis->dilation / common;
    /* Taps that are further apart than the tile is long have no pixels in common. */
    const int64_t phases = shift > outputs ? axis->taps : ik_min(axis->stride / common, axis->taps);
    return (ik_phases){phases, shift, (axis->taps - 1) / phases * shift};
}

ik_patch ik_plan_patch(const ik_conv_axis axes[2], ik_dtype dtype, const ik_tiling *tiling,
                       int64_t channels, bool channels_last) {
    const int64_t *tile = tiling->tile;
    ik_patch patch = {{plan_phases(&axes[0], tile[ROW]), plan_phases(&axes[1], tile[COLUMN])},
                      {.dtype = dtype}};
    int64_t *steps = patch.first.steps;
    const int64_t size = ik_size_of(patch.first.dtype);
    steps[3] = channels_last ? channels * size : size;
    steps[2] = steps[3] * (tile[COLUMN] + patch.axes[1].margin);
    steps[0] = steps[2] * (tile[ROW] + patch.axes[0].margin);
    patch.axes[1].step = steps[0] * tile[IMAGE];
    patch.axes[0].step = patch.axes[1].step * patch.axes[1].phases;
    const int64_t all_phases = patch.axes[0].step * patch.axes[0].phases;
    steps[1] = channels_last ? size : ik_odd_lines(all_phases);
    patch.bytes = channels_last ? all_phases : channels * steps[1];
    return patch;
}

int64_t ik_tap_offset(const ik_patch *patch, int64_t tap_row, int64_t tap_column) {
    const int64_t taps[] = {tap_row, tap_column};
    int64_t offset = 0;
    for (int32_t d = 0; d < 2; d++) {
        const ik_phases *axis = &patch->axes[d];
        offset += taps[d] % axis->phases * axis->step +
                  taps[d] / axis->phases * axis->shift * patch->first.steps[2 + d];
    }
    return offset;
}

bool ik_reads_padding(const ik_conv *conv, const ik_tile *tile) {
    for (int32_t d = 0; d < 2; d++) {
        const ik_conv_axis *axis = &conv->axes[d];
        const int64_t first = tile->start[ROW + d] * axis->stride - axis->padding;
        if (first < 0 || first + ik_positions_read(axis, tile->extent[ROW + d]) > axis->in)
            return true;
    }
    return false;
}

/* Moves both grids to the first pixel of a phase that lies within x, and returns how many do. */
static int64_t clip_phase(ik_strided *to, ik_strided *from, const ik_patch *patch,
                          const ik_conv *conv, const ik_tile *tile, int32_t d, int64_t phase) {
    const ik_conv_axis *axis = &conv->axes[d];
    const int64_t first =
        tile->start[ROW + d] * axis->stride + phase * axis->dilation - axis->padding;
    const int64_t skipped = ik_max(ik_ceil_div(-first, axis->stride), 0);
    const int64_t end = ik_min(ik_ceil_div(axis->in - first, axis->stride),
                               tile->extent[ROW + d] + patch->axes[d].margin);
    if (end <= skipped)
        return 0;
    to->data += phase * patch->axes[d].step + skipped * to->steps[2 + d];
    from->data += (first + skipped * axis->stride) * from->steps[2 + d];
    from->steps[2 + d] *= ik_min(axis->stride, axis->in);
    return end - skipped;
}

void ik_fill_patch(const ik_context *ctx, const ik_patch *patch, const ik_conv *conv,
                   const ik_tile *tile, int64_t first_channel, int64_t channels) {
    const ik_strided x = ik_box_at(conv->x, tile->start[IMAGE],
                                   tile->start[GROUP] * conv->inputs + first_channel, 0, 0);
    for (int64_t i = 0; i < patch->axes[0].phases; i++) {
        for (int64_t j = 0; j < patch->axes[1].phases; j++) {
            ik_strided to = patch->first, from = x;
            const int64_t rows = clip_phase(&to, &from, patch, conv, tile, 0, i);
            const int64_t columns = clip_phase(&to, &from, patch, conv, tile, 1, j);
            ik_transfer_box(ctx, (int64_t[]){tile->extent[IMAGE], channels, rows, columns}, to,
                            from);
        }
    }
}
