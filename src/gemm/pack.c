#include "gemm/pack.h"

#include "core/kernels/table.h"

enum { TILE_BYTES = 8 << 10, LEAST_TILE_WIDTH = 64 };

static void copy(const ik_context *ctx, const ik_matrix *to, const ik_matrix *from, int64_t rows,
                 int64_t columns) {
    IK_KERNEL(ctx, layout.copy_block[ik_size_slot(ik_size_of(to->dtype))])
    (&(ik_block){rows, columns, to->data, to->row_step, to->column_step, from->data, from->row_step,
                 from->column_step});
}

/* The rows of both matrices are dense. */
static void convert(const ik_cast_route *route, const ik_matrix *to, const ik_matrix *from,
                    int64_t rows, int64_t columns) {
    if (to->row_step == columns * to->column_step &&
        from->row_step == columns * from->column_step) {
        columns *= rows;
        rows = 1;
    }
    for (int64_t i = 0; i < rows; i++)
        ik_cast_run(route, columns, to->data + i * to->row_step, from->data + i * from->row_step);
}

static ik_matrix panel_matrix(const ik_panels *panels, int64_t panel) {
    const int64_t size = ik_size_of(panels->dtype);
    return (ik_matrix){panels->data + panel * panels->step, panels->dtype, panels->width * size,
                       size, 0};
}

/* Goes through a small tile, in which the source's rows are made dense. */
static void gather_and_convert(const ik_context *ctx, const ik_cast_route *route,
                               const ik_matrix *to, const ik_matrix *from, int64_t rows,
                               int64_t columns) {
    _Alignas(IK_CACHE_LINE) char tile[TILE_BYTES];
    const int64_t elements = TILE_BYTES / ik_size_of(from->dtype);
    const int64_t width = ik_min(columns, ik_max(elements / rows, LEAST_TILE_WIDTH));
    for (int64_t j = 0; j < columns; j += width)
        for (int64_t i = 0; i < rows; i += elements / width) {
            const int64_t m = ik_min(elements / width, rows - i), n = ik_min(width, columns - j);
            const ik_matrix source = ik_matrix_from(*from, i, j),
                            target = ik_matrix_from(*to, i, j);
            const ik_matrix dense = ik_dense_stack(tile, from->dtype, m, n);
            copy(ctx, &dense, &source, m, n);
            convert(route, &target, &dense, m, n);
        }
}

void ik_pack(const ik_context *ctx, const ik_panels *to, const ik_matrix *from) {
    if (to->rows == 0)
        return;
    const int64_t size = ik_size_of(from->dtype);
    const bool widens = size != ik_size_of(to->dtype);
    if (!widens && (size == 4 || size == 8) &&
        (from->column_step == size || from->row_step == size)) {
        IK_KERNEL(ctx, matmul.gemm[size == 4 ? IK_U32 : IK_U64].pack)(to, from);
        return;
    }
    ik_cast_route route;
    if (widens)
        ik_plan_cast(&route, ctx, from->dtype, to->dtype, 0);
    for (int64_t panel = 0, j = 0; j < to->columns; panel++, j += to->width) {
        const ik_matrix target = panel_matrix(to, panel), source = ik_matrix_from(*from, 0, j);
        const int64_t columns = ik_min(to->width, to->columns - j);
        if (!widens)
            copy(ctx, &target, &source, to->rows, columns);
        else if (from->column_step == size)
            convert(&route, &target, &source, to->rows, columns);
        else
            gather_and_convert(ctx, &route, &target, &source, to->rows, columns);
    }
}

/* Whether a stack is also one tall matrix. */
static bool is_tall(const ik_matrix *stack, int64_t rows) {
    return !stack->data || stack->item_step == rows * stack->row_step;
}

static ik_matrix item_of(ik_matrix stack, int64_t item) {
    if (stack.data)
        stack.data += item * stack.item_step;
    return stack;
}

ik_matrix ik_stage(const ik_gemm_plan *plan, char *buffer, const ik_matrix *from,
                   ik_stack_shape shape) {
    ik_matrix staged = ik_dense_stack(buffer, plan->dtype, shape.rows, shape.columns);
    ik_matrix source = *from;
    if (shape.rows == 1)
        source.row_step = source.item_step;
    if (source.item_step == 0) {
        shape.items = 1;
        staged.item_step = 0;
    } else if (is_tall(&source, shape.rows)) {
        shape = (ik_stack_shape){1, shape.items * shape.rows, shape.columns};
    }
    for (int64_t item = 0; item < shape.items; item++, source.data += source.item_step)
        ik_pack(plan->ctx,
                &(ik_panels){item_of(staged, item).data, plan->dtype, shape.rows, shape.columns,
                             shape.columns, 0},
                &source);
    return staged;
}

static void finish_matrix(const ik_gemm_plan *plan, char *buffer, const ik_finishing *work) {
    const int64_t rows = work->shape.rows, columns = work->shape.columns;
    const ik_matrix *out = &work->out;
    const bool narrows = ik_size_of(out->dtype) != plan->size;
    const bool dense = out->column_step == ik_size_of(out->dtype);
    ik_matrix results = work->sums;
    if (plan->parts == 2 || plan->args.alpha || work->c.data) {
        if (dense && !narrows)
            results = *out;
        ik_scaling scaling = {rows,    columns,          results,         work->sums,
                              work->c, plan->args.alpha, plan->args.beta, plan->args.flags};
        scaling.sums.item_step = work->part_step;
        if (work->c.data && !ik_can_add_in_place(plan, &work->c))
            scaling.c = ik_stage(plan, buffer, &work->c, work->shape);
        (plan->parts == 2 ? plan->kernels->scale_complex : plan->kernels->scale)(&scaling);
    }
    if (narrows) {
        const ik_matrix narrow = dense ? *out : ik_dense_stack(buffer, out->dtype, rows, columns);
        convert(&plan->narrowing, &narrow, &results, rows, columns);
        results = narrow;
    }
    if (results.data != out->data)
        copy(plan->ctx, out, &results, rows, columns);
}

void ik_finish(const ik_gemm_plan *plan, char *buffer, const ik_finishing *work) {
    if (work->sums.data == work->out.data && !plan->args.alpha && !work->c.data)
        return;
    ik_finishing one = *work;
    if (one.shape.rows == 1) {
        one.out.row_step = one.out.item_step;
        one.sums.row_step = one.sums.item_step;
        one.c.row_step = one.c.item_step;
    }
    const int64_t rows = one.shape.rows;
    const bool tall = is_tall(&one.out, rows) && is_tall(&one.sums, rows) && is_tall(&one.c, rows);
    const int64_t items = tall ? 1 : work->shape.items;
    one.shape = (ik_stack_shape){1, tall ? work->shape.items * rows : rows, one.shape.columns};
    for (int64_t item = 0; item < items; item++)
        finish_matrix(plan, buffer,
                      &(ik_finishing){one.shape, item_of(one.out, item), item_of(one.sums, item),
                                      item_of(one.c, item), one.part_step});
}
