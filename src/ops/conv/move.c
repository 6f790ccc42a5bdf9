#include "ops/conv/move.h"

#include "core/kernels/table.h"
#include "drivers/cast_route.h"
#include "drivers/loop.h"

enum { TO, FROM };
enum { TILE_ELEMENTS = 1024, LONG_ROW = 64, FEW_ROWS = 4 };

static void copy(const ik_context *ctx, ik_dtype dtype, const ik_block *block) {
    IK_KERNEL(ctx, layout.copy_block[ik_size_slot(ik_size_of(dtype))])(block);
}

/* Gathers at most a tile of elements, converts them, and scatters them. */
static void convert_tile(const ik_context *ctx, const ik_cast_route *route, const ik_block *b) {
    _Alignas(IK_CACHE_LINE) char gathered[TILE_ELEMENTS * 8], converted[TILE_ELEMENTS * 8];
    const int64_t from_size = ik_size_of(route->from), to_size = ik_size_of(route->to);
    copy(ctx, route->from,
         &(ik_block){b->rows, b->columns, gathered, b->columns * from_size, from_size, b->from,
                     b->from_row_step, b->from_column_step});
    ik_cast_run(route, b->rows * b->columns, converted, gathered);
    copy(ctx, route->to,
         &(ik_block){b->rows, b->columns, b->to, b->to_row_step, b->to_column_step, converted,
                     b->columns * to_size, to_size});
}

static void convert(const ik_context *ctx, const ik_cast_route *route, const ik_block *b) {
    if (b->columns >= LONG_ROW && b->to_column_step == ik_size_of(route->to) &&
        b->from_column_step == ik_size_of(route->from)) {
        for (int64_t row = 0; row < b->rows; row++)
            ik_cast_run(route, b->columns, b->to + row * b->to_row_step,
                        b->from + row * b->from_row_step);
        return;
    }
    const int64_t width = ik_min(b->columns, ik_max(TILE_ELEMENTS / b->rows, 32));
    const int64_t height = TILE_ELEMENTS / width;
    for (int64_t row = 0; row < b->rows; row += height) {
        for (int64_t column = 0; column < b->columns; column += width) {
            ik_block part = *b;
            part.rows = ik_min(height, b->rows - row);
            part.columns = ik_min(width, b->columns - column);
            part.to += row * b->to_row_step + column * b->to_column_step;
            part.from += row * b->from_row_step + column * b->from_column_step;
            convert_tile(ctx, route, &part);
        }
    }
}

/* Of the axes that are long enough to be worth a call, the one where the source is densest. */
static int32_t best_for_rows(const ik_loop *loop) {
    int32_t best = 0;
    for (int32_t i = 1; i < loop->ndim; i++) {
        const ik_loop_axis *held = &loop->axes[best], *next = &loop->axes[i];
        if (ik_min(held->extent, next->extent) < FEW_ROWS
                ? next->extent > held->extent
                : ik_abs(next->steps[FROM]) < ik_abs(held->steps[FROM]))
            best = i;
    }
    return best;
}

void ik_move_box(const ik_context *ctx, const int64_t extents[4], ik_grid to, ik_grid from) {
    ik_loop loop;
    ik_loop_init(&loop);
    for (int32_t axis = 3; axis >= 0; axis--) {
        if (extents[axis] < 1)
            return;
        ik_loop_push(&loop, &(ik_loop_axis){extents[axis], {to.steps[axis], from.steps[axis]}});
    }
    ik_loop_follow(&loop, TO);
    const ik_loop_axis columns = ik_loop_take(&loop, 0);
    const ik_loop_axis rows = ik_loop_take(&loop, best_for_rows(&loop));

    const bool converts = !ik_same_bits(to.dtype, from.dtype);
    ik_cast_route route;
    if (converts)
        ik_plan_cast(&route, ctx, from.dtype, to.dtype, 0);
    ik_cursor at;
    ik_cursor_seek(&at, &loop, 0);
    for (int64_t i = 0; i < loop.count; i++, ik_cursor_next(&at, &loop)) {
        const ik_block block = {rows.extent,      columns.extent,     to.data + at.offsets[TO],
                                rows.steps[TO],   columns.steps[TO],  from.data + at.offsets[FROM],
                                rows.steps[FROM], columns.steps[FROM]};
        if (converts)
            convert(ctx, &route, &block);
        else
            copy(ctx, to.dtype, &block);
    }
}
