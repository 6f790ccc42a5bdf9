#include "gemm/pack.h"

#include "drivers/transfer.h"

ik_panels ik_panels_of_b(const ik_context *ctx, ik_dtype out, int64_t k, int64_t n) {
    const ik_dtype accumulator = ik_accumulator_dtype(out), dtype = ik_factor_dtype(out);
    const int64_t row_bytes =
        ctx->kernels->matmul.gemm[accumulator].tile.nr * ik_size_of(accumulator);
    return (ik_panels){.dtype = dtype,
                       .rows = k,
                       .columns = n,
                       .width = row_bytes / ik_size_of(dtype),
                       .step = k * row_bytes};
}

void ik_pack(const ik_context *ctx, const ik_panels *to, const ik_strided *from) {
    if (to->rows == 0)
        return;
    const int64_t size = ik_size_of(from->dtype);
    const bool widens = to->dtype == IK_F32 && ik_dtype_in(from->dtype, IK_NARROW_FLOATS);
    const bool has_kernel = widens || (size == ik_size_of(to->dtype) && (size == 4 || size == 8));
    if (has_kernel && (from->column_step == size || from->row_step == size)) {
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
        const ik_panels to = {buffer + item * stack.item_step, dtype, rows, columns,
                              .width = columns};
        const ik_strided matrix = ik_box_at(from, 0, item, 0, 0);
        ik_pack(ctx, &to, &matrix);
    }
    return stack;
}
