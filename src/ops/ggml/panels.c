#include "ops/ggml/panels.h"

#include "drivers/transfer.h"
#include <string.h>

ik_status ik_read_block_matrix(const char *function, ik_block_matrix *w, const ik_view *blocks,
                               ik_ggml_format format) {
    ik_shape shape;
    IK_TRY(ik_find_ggml_format(function, &w->format, format));
    IK_TRY(ik_check_block_matrix(function, blocks));
    IK_TRY(ik_shape_of_weights(function, &shape, blocks, w->format));
    *w = ik_block_matrix_of(format,
                            ik_matrix(blocks->data, IK_U8, blocks->steps[0], blocks->steps[1]),
                            shape.extents[0], shape.extents[1]);
    return IK_OK;
}

void ik_interleave_stretch(const ik_context *ctx, uint8_t *to, const ik_block_matrix *w,
                           int64_t row, int64_t first, uintptr_t ahead) {
    _Alignas(IK_CACHE_LINE) uint8_t staged[IK_PANEL_STRETCH_BYTES];
    const int64_t width = ctx->kernels->ggml.panel_rows, rows = ik_min(width, w->n - row);
    const int64_t count = ik_stretch_at(w, first);
    ik_strided from = ik_at(w->bytes, row, first * w->format->bytes);
    if (rows < width || !ik_has_dense_rows(from)) {
        const int64_t bytes = count * w->format->bytes;
        const ik_strided tile = ik_dense(staged, IK_U8, width, bytes);
        ik_transfer(ctx, rows, bytes, tile, from);
        memset(staged + rows * bytes, 0, (width - rows) * bytes);
        from = tile;
    }
    ik_ggml_interleave_kernel *interleave = IK_KERNEL(ctx, ggml.interleave[w->id]);
    interleave(w->format, to, (const uint8_t *)from.data, from.row_step, count, ahead);
}
