#include "gemm/pack.h"

#include "drivers/transfer.h"
#include <string.h>

ik_strided ik_pack_lanes(const ik_context *ctx, char *buffer, ik_dtype dtype, int32_t k_per_lane,
                         ik_strided from, int64_t rows, int64_t columns) {
    const int64_t size = ik_size_of(dtype), lanes = ik_ceil_div(columns, k_per_lane);
    const int64_t spare = lanes * k_per_lane - columns;
    const ik_strided to = ik_dense(buffer, dtype, rows, columns + spare);
    ik_transfer(ctx, rows, columns, to, from);
    for (int64_t row = 0; spare > 0 && row < rows; row++)
        memset(ik_address(to, row, columns), 0, spare * size);
    return ik_dense(buffer, ik_unsigned_of_size(size * k_per_lane), rows, lanes);
}

/* A column's elements make its lanes as they lie, so this is a transpose of lanes. They pass
 * through a tile, unless they are dense, whole and aligned. */
static void interleave_columns(const ik_context *ctx, const ik_panels *to, const ik_strided *from) {
    enum { TILE_COLUMNS = 16, TILE_LANES = IK_MATMUL_BLOCK };
    _Alignas(IK_CACHE_LINE) char tile[TILE_COLUMNS * TILE_LANES * sizeof(ik_u32)];
    const int64_t per_lane = to->k_per_lane, size = ik_size_of(to->dtype),
                  lane_size = per_lane * size;
    const bool direct = from->row_step == size && to->rows % per_lane == 0 &&
                        ((uintptr_t)from->data | from->column_step) % lane_size == 0;
    const int64_t height = direct ? to->rows : TILE_LANES * per_lane;
    const int64_t width = direct ? to->columns : ik_min(TILE_COLUMNS, to->width);
    for (int64_t j = 0; j < to->columns; j += width) {
        for (int64_t i = 0; i < to->rows; i += height) {
            ik_panels part = ik_panels_part(*to, i, j, ik_min(height, to->rows - i),
                                            ik_min(width, to->columns - j));
            const ik_strided lanes =
                direct ? ik_matrix(from->data, ik_unsigned_of_size(lane_size), lane_size,
                                   from->column_step)
                       : ik_transposed(ik_pack_lanes(ctx, tile, to->dtype, to->k_per_lane,
                                                     ik_transposed(ik_at(*from, i, j)),
                                                     part.columns, part.rows));
            part.dtype = lanes.dtype;
            part.k_per_lane = 1;
            part.rows = ik_ceil_div(part.rows, per_lane);
            ik_pack(ctx, &part, &lanes);
        }
    }
}

void ik_pack(const ik_context *ctx, const ik_panels *to, const ik_strided *from) {
    if (to->rows == 0)
        return;
    if (to->k_per_lane > 1) {
        if (ik_has_dense_rows(*from))
            IK_KERNEL(ctx, matmul.interleave)(to, from);
        else
            interleave_columns(ctx, to, from);
        return;
    }
    const int64_t size = ik_size_of(from->dtype);
    const bool widens = to->dtype == IK_F32 && ik_dtype_in(from->dtype, IK_NARROW_FLOATS);
    const bool has_kernel = widens || (size == ik_size_of(to->dtype) && (size == 4 || size == 8));
    if (has_kernel && ctx->options.isa != IK_ISA_SCALAR &&
        (from->column_step == size || from->row_step == size)) {
        IK_KERNEL(ctx, matmul.gemm[widens ? from->dtype : ik_unsigned_of_size(size)].pack)
        (to, from);
        return;
    }
    char *panel = to->data;
    for (int64_t j = 0; j < to->columns; j += to->width, panel += to->step)
        ik_transfer(ctx, to->rows, ik_min(to->width, to->columns - j),
                    ik_dense(panel, to->dtype, 0, to->width), ik_at(*from, 0, j));
}

ik_strided ik_pack_stack(const ik_context *ctx, char *buffer, ik_dtype dtype, ik_strided from,
                         int64_t items, int64_t rows, int64_t columns) {
    ik_strided stack = ik_dense(buffer, dtype, rows, columns);
    if (rows == 1)
        from.row_step = from.item_step;
    if (from.item_step == 0) {
        items = 1;
        stack.item_step = 0;
    } else if (from.item_step == rows * from.row_step) { /* the stack is one tall matrix */
        rows *= items;
        items = 1;
    }
    for (int64_t item = 0; item < items; item++) {
        const ik_panels to =
            ik_panels_of(buffer + item * stack.item_step, dtype, rows, columns, columns, 1);
        const ik_strided matrix = ik_box_at(from, 0, item, 0, 0);
        ik_pack(ctx, &to, &matrix);
    }
    return stack;
}
