#include "gemm/epilogue.h"

#include "drivers/transfer.h"

enum { SUMS, OUT, C }; /* the operands of the loop */

static bool is_complex(ik_strided x) { return ik_dtype_in(x.dtype, IK_COMPLEX); }

static void run_kernel(const ik_context *ctx, const ik_scaling *scaling) {
    const ik_dtype dtype = ik_accumulator_dtype(scaling->sums.dtype);
    (is_complex(scaling->sums) ? IK_KERNEL(ctx, matmul.gemm[dtype].scale_complex)
                               : IK_KERNEL(ctx, matmul.gemm[dtype].scale))(scaling);
}

/* Stages c a tile at a time. Along an axis where it repeats, a tile holds one element. */
static void scale_with_staged_c(const ik_context *ctx, const ik_scaling *whole) {
    _Alignas(IK_CACHE_LINE) char tile[IK_TILE_BYTES];
    const bool one_row = whole->c.row_step == 0;
    const bool one_column = whole->c.column_step == 0 && !is_complex(whole->sums);
    const int64_t elements = IK_TILE_BYTES / ik_size_of(whole->sums.dtype);
    const int64_t width = one_column
                              ? whole->columns
                              : ik_tile_width(one_row ? 1 : whole->rows, whole->columns, elements);
    const int64_t height = one_row ? whole->rows : one_column ? elements : elements / width;
    for (int64_t i = 0; i < whole->rows; i += height) {
        for (int64_t j = 0; j < whole->columns; j += width) {
            const int64_t rows = ik_min(height, whole->rows - i),
                          columns = ik_min(width, whole->columns - j);
            const int64_t c_rows = one_row ? 1 : rows, c_columns = one_column ? 1 : columns;
            ik_strided c = ik_dense(tile, whole->sums.dtype, c_rows, c_columns);
            ik_transfer(ctx, c_rows, c_columns, c, ik_at(whole->c, i, j));
            c.row_step = one_row ? 0 : c.row_step;
            c.column_step = one_column ? 0 : c.column_step;
            run_kernel(ctx, &(ik_scaling){.rows = rows,
                                          .columns = columns,
                                          .to = ik_at(whole->to, i, j),
                                          .sums = ik_at(whole->sums, i, j),
                                          .c = c,
                                          .formula = whole->formula});
        }
    }
}

/* Writes to the output if the kernel can, and else over the sums. Returns whether it was the
 * output. */
static bool scale_matrix(const ik_context *ctx, ik_scaling *s) {
    const ik_dtype dtype = s->sums.dtype;
    const bool direct =
        ik_same_bits(s->to.dtype, dtype) && (s->columns == 1 || ik_has_dense_rows(s->to));
    if (!direct)
        s->to = s->sums;
    const bool c_repeats = s->c.column_step == 0 && !is_complex(s->sums);
    if (!s->c.data || (ik_same_bits(s->c.dtype, dtype) && (ik_has_dense_rows(s->c) || c_repeats)))
        run_kernel(ctx, s);
    else
        scale_with_staged_c(ctx, s);
    return direct;
}

static bool scale_box(const ik_context *ctx, const ik_epilogue *work) {
    const int64_t *extents = work->extents, size = ik_size_of(work->sums.dtype);
    if (extents[0] == 1 && extents[1] == 1 && ik_has_dense_rows(work->sums))
        return scale_matrix(ctx, &(ik_scaling){.rows = extents[2],
                                               .columns = extents[3],
                                               .to = work->out,
                                               .sums = work->sums,
                                               .c = work->c,
                                               .formula = work->formula});
    ik_loop loop;
    ik_loop_over_box(&loop, extents,
                     (ik_strided[]){[SUMS] = work->sums, [OUT] = work->out, [C] = work->c}, 3);
    const ik_loop_axis columns =
        loop.axes[0].steps[SUMS] == size ? ik_loop_take(&loop, 0) : (ik_loop_axis){.extent = 1};
    const ik_loop_axis rows = ik_take_rows(&loop, columns.extent);
    bool direct = false;
    ik_cursor at;
    ik_cursor_seek(&at, &loop, 0);
    for (int64_t i = 0; i < loop.count; i++, ik_cursor_next(&at, &loop)) {
        ik_scaling s = {
            .rows = rows.extent,
            .columns = columns.extent,
            .to = ik_matrix_at(&at, OUT, work->out.data, work->out.dtype, &rows, &columns),
            .sums = ik_matrix_at(&at, SUMS, work->sums.data, work->sums.dtype, &rows, &columns),
            .c = ik_matrix_at(&at, C, work->c.data, work->c.dtype, &rows, &columns),
            .formula = work->formula};
        s.sums.batch_step = work->sums.batch_step;
        direct = scale_matrix(ctx, &s);
    }
    return direct;
}

/* The formula's alpha and beta, and the rounding. */
static void scale_and_store(const ik_context *ctx, const ik_epilogue *work) {
    const bool scales = is_complex(work->sums) || work->formula.alpha || work->c.data;
    const bool written = scales && scale_box(ctx, work);
    if (!written && work->sums.data != work->out.data)
        ik_transfer_box(ctx, work->extents, work->out, work->sums);
}

static void activate_and_store(const ik_context *ctx, const ik_epilogue *work) {
    const int64_t size = ik_size_of(work->sums.dtype);
    ik_loop loop;
    ik_loop_over_box(&loop, work->extents, (ik_strided[]){[SUMS] = work->sums, [OUT] = work->out},
                     2);
    const ik_loop_axis run =
        loop.axes[0].steps[SUMS] == size ? ik_loop_take(&loop, 0) : (ik_loop_axis){.extent = 1};
    const bool direct = work->out.dtype == work->sums.dtype && run.steps[OUT] == size;
    ik_cursor at;
    ik_cursor_seek(&at, &loop, 0);
    for (int64_t i = 0; i < loop.count; i++, ik_cursor_next(&at, &loop)) {
        char *sums = work->sums.data + at.offsets[SUMS];
        work->formula.activation(&(ik_run){.n = run.extent,
                                           .out = direct ? work->out.data + at.offsets[OUT] : sums,
                                           .in = {sums}});
    }
    if (!direct && work->sums.data != work->out.data)
        ik_transfer_box(ctx, work->extents, work->out, work->sums);
}

void ik_run_epilogue(const ik_context *ctx, const ik_epilogue *work) {
    const ik_formula *formula = &work->formula;
    if (!work->bias.data && !formula->activation) {
        scale_and_store(ctx, work);
        return;
    }
    /* A pass for each term, where NULL is the activation. All but the last stay in the sums. */
    const ik_strided *terms[3];
    int32_t count = 0;
    if (work->bias.data)
        terms[count++] = &work->bias;
    if (formula->activation && formula->activates_first)
        terms[count++] = NULL;
    if (work->c.data)
        terms[count++] = &work->c;
    if (formula->activation && !formula->activates_first)
        terms[count++] = NULL;
    ik_epilogue pass = *work;
    for (int32_t i = 0; i < count; i++) {
        pass.out = i + 1 < count ? work->sums : work->out;
        pass.c = terms[i] ? *terms[i] : pass.c;
        (terms[i] ? scale_and_store : activate_and_store)(ctx, &pass);
    }
}
