#include "drivers/transfer.h"

#include "drivers/cast_route.h"

/* Whether a cast can take the matrix where it lies: as one run, or a long row at a time. */
IK_INLINE bool is_castable(const ik_strided *x, int64_t rows, int64_t columns) {
    return ik_is_run(*x, rows, columns) || rows * columns == 1 ||
           (ik_has_dense_rows(*x) && columns >= IK_LEAST_DIRECT_ROW);
}

IK_INLINE void cast_rows(const ik_cast_route *route, int64_t rows, int64_t columns,
                         const ik_strided *to, const ik_strided *from) {
    const bool as_one = ik_is_run(*to, rows, columns) && ik_is_run(*from, rows, columns);
    for (int64_t i = 0; i < (as_one ? 1 : rows); i++)
        ik_cast_run(route, as_one ? rows * columns : columns, ik_address(*to, i, 0),
                    ik_address(*from, i, 0));
}

/* Gathers, converts and scatters at most a tile, leaving out what it does not need. */
static void convert_tile(const ik_context *ctx, const ik_cast_route *route, int64_t rows,
                         int64_t columns, const ik_strided *to, const ik_strided *from) {
    _Alignas(IK_CACHE_LINE) char tiles[2][IK_TILE_BYTES];
    const ik_strided gathered = ik_dense(tiles[0], from->dtype, rows, columns);
    const ik_strided converted = ik_dense(tiles[1], to->dtype, rows, columns);
    const bool gathers = !is_castable(from, rows, columns),
               scatters = !is_castable(to, rows, columns);
    if (gathers)
        ik_copy_matrix(ctx, rows, columns, &gathered, from);
    cast_rows(route, rows, columns, scatters ? &converted : to, gathers ? &gathered : from);
    if (scatters)
        ik_copy_matrix(ctx, rows, columns, to, &converted);
}

static void convert(const ik_context *ctx, const ik_cast_route *route, int64_t rows,
                    int64_t columns, const ik_strided *to, const ik_strided *from) {
    const int64_t widest = ik_max(ik_size_of(to->dtype), ik_size_of(from->dtype));
    if (columns == 1 && rows > 1) {
        const ik_strided to_row = ik_transposed(*to), from_row = ik_transposed(*from);
        convert(ctx, route, 1, rows, &to_row, &from_row);
    } else if (is_castable(to, rows, columns) && is_castable(from, rows, columns)) {
        cast_rows(route, rows, columns, to, from);
    } else if (rows * columns <= IK_TILE_BYTES >> ik_size_slot(widest)) {
        convert_tile(ctx, route, rows, columns, to, from);
    } else {
        const int64_t width = ik_tile_width(rows, columns, IK_TILE_BYTES / widest);
        const int64_t height = IK_TILE_BYTES / widest / width;
        for (int64_t j = 0; j < columns; j += width) {
            for (int64_t i = 0; i < rows; i += height) {
                const ik_strided target = ik_at(*to, i, j), source = ik_at(*from, i, j);
                convert_tile(ctx, route, ik_min(height, rows - i), ik_min(width, columns - j),
                             &target, &source);
            }
        }
    }
}

void ik_convert_matrix(const ik_context *ctx, int64_t rows, int64_t columns, const ik_strided *to,
                       const ik_strided *from) {
    ik_cast_route route;
    ik_plan_cast(&route, ctx, from->dtype, to->dtype, 0);
    convert(ctx, &route, rows, columns, to, from);
}

/* The source's innermost axis, if that is not axis 0. Otherwise the output's next. */
int32_t ik_natural_rows(const ik_loop *loop) {
    const ik_loop_axis *axes = loop->axes;
    int32_t rows = 1;
    for (int32_t i = 2; i < loop->ndim; i++)
        if (ik_axis_depth(&axes[i], IK_X) < ik_axis_depth(&axes[rows], IK_X))
            rows = i;
    const bool transposed = axes[0].steps[IK_X] != 0 &&
                            ik_axis_depth(&axes[rows], IK_X) < ik_axis_depth(&axes[0], IK_X);
    return transposed ? rows : 1;
}

bool ik_has_tiny_matrices(const ik_loop *loop) {
    return loop->ndim > 2 &&
           loop->axes[0].extent * loop->axes[ik_natural_rows(loop)].extent < IK_LEAST_MATRIX;
}

void ik_take_matrix(ik_loop *loop, ik_loop_axis *rows, ik_loop_axis *columns) {
    const bool tiny = ik_has_tiny_matrices(loop);
    *rows =
        ik_loop_take(loop, tiny ? ik_loop_find_long_axis(loop, INT64_MAX) : ik_natural_rows(loop));
    *columns = ik_loop_take(loop, tiny ? ik_loop_find_long_axis(loop, INT64_MAX) : 0);
}

/* Only the data and the dtypes of the operands are read. */
IK_INLINE void transfer_loop(const ik_context *ctx, ik_loop *loop, ik_strided to, ik_strided from) {
    ik_loop_axis rows, columns;
    ik_take_matrix(loop, &rows, &columns);
    const bool converts = !ik_same_bits(to.dtype, from.dtype);
    ik_cast_route route;
    if (converts)
        ik_plan_cast(&route, ctx, from.dtype, to.dtype, 0);
    ik_cursor at;
    ik_cursor_seek(&at, loop, 0);
    for (int64_t i = 0; i < loop->count; i++, ik_cursor_next(&at, loop)) {
        const ik_strided target = ik_matrix_at(&at, IK_OUT, to.data, to.dtype, &rows, &columns);
        const ik_strided source = ik_matrix_at(&at, IK_X, from.data, from.dtype, &rows, &columns);
        if (converts)
            convert(ctx, &route, rows.extent, columns.extent, &target, &source);
        else
            ik_copy_matrix(ctx, rows.extent, columns.extent, &target, &source);
    }
}

void ik_transfer_box(const ik_context *ctx, const int64_t extents[4], ik_strided to,
                     ik_strided from) {
    if (ik_min(ik_min(extents[0], extents[1]), ik_min(extents[2], extents[3])) < 1)
        return;
    if (extents[0] == 1 && extents[1] == 1) {
        ik_transfer(ctx, extents[2], extents[3], to, from);
        return;
    }
    ik_loop loop;
    ik_loop_over_box(&loop, extents, (ik_strided[]){to, from}, 2);
    transfer_loop(ctx, &loop, to, from);
}

/* Whole inner axes, and a part of the next, from a cursor on. Returns their number of elements. */
static int64_t largest_box(ik_loop *box, const ik_stretch *stretch, const ik_cursor *at,
                           int64_t most, int64_t tile_step, int32_t own) {
    ik_loop_init(box);
    for (int32_t i = 0; i < stretch->elements->ndim; i++) {
        const ik_loop_axis *axis = &stretch->elements->axes[i];
        ik_loop_axis part = {ik_min(most / box->count, axis->extent - at->index[i])};
        part.steps[own] = axis->steps[stretch->k];
        part.steps[1 - own] = box->count * tile_step;
        ik_loop_push(box, &part);
        if (part.extent < axis->extent)
            break;
    }
    return box->count;
}

void ik_transfer_stretch(const ik_context *ctx, const ik_stretch *stretch, ik_strided own,
                         ik_strided tile, ik_direction direction) {
    const int32_t side = direction == IK_TO_TILE ? IK_X : IK_OUT; /* which `own` is on */
    const int64_t rows = stretch->rows, n = stretch->n;
    ik_strided ends[2];
    if (stretch->elements->ndim < 2) {
        own.column_step = stretch->elements->axes[0].steps[stretch->k];
        ends[side] = ik_at(ik_moved(own, stretch->elements->origin[stretch->k]), 0, stretch->first);
        ends[1 - side] = tile;
        if (ik_has_dense_rows(tile))
            ik_transfer(ctx, rows, n, ends[IK_OUT], ends[IK_X]);
        else
            ik_transfer(ctx, n, rows, ik_transposed(ends[IK_OUT]), ik_transposed(ends[IK_X]));
        return;
    }
    for (int64_t done = 0; done < n;) {
        ik_cursor at;
        ik_cursor_seek(&at, stretch->elements, stretch->first + done);
        ends[side] = ik_moved(own, at.offsets[stretch->k]);
        ends[1 - side] = ik_at(tile, 0, done);
        ik_loop box;
        done += largest_box(&box, stretch, &at, n - done, tile.column_step, side);
        ik_loop_push(&box, &(ik_loop_axis){rows, {ends[IK_OUT].row_step, ends[IK_X].row_step}});
        ik_loop_follow(&box, IK_OUT);
        transfer_loop(ctx, &box, ends[IK_OUT], ends[IK_X]);
    }
}

void ik_transfer_view(const ik_context *ctx, const ik_view *to, const ik_view *from) {
    if (to->count == 0)
        return;
    ik_loop loop;
    ik_loop_over_each(&loop, to, (const ik_view *[]){to, from}, 2, ik_all_axes(to->ndim));
    ik_loop_follow(&loop, IK_OUT);
    transfer_loop(ctx, &loop, (ik_strided){to->data, to->dtype},
                  (ik_strided){from->data, from->dtype});
}
