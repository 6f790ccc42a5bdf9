/* Computes the output tile by tile. For each KC along k it packs the tile's part of b, then takes
 * the rows MC at a time, and finishes them while their last sums are in cache. */
#include "gemm/epilogue.h"
#include "gemm/pack.h"
#include "gemm/plan.h"

/* A sweep reads as many rows abreast as prefetchers follow: half, if each has its own page. */
enum { SWEEP_ROWS = 8, PAGE_BYTES = 4096 };

typedef struct tile {
    const ik_gemm_plan *plan;
    char *buffers[IK_BUFFERS];
    ik_gemm_item first; /* the operands of its first item */
    int64_t row, column;
    int64_t items, rows, columns;
} tile;

static void supply_a(const tile *t, ik_product *product, int64_t row, int64_t start) {
    const ik_gemm_plan *plan = t->plan;
    char *buffer = t->buffers[IK_BUFFER_A];
    const int64_t m = product->m, k = product->k;
    if (plan->a.form == IK_PRODUCED) {
        const ik_panels panel = {
            .data = buffer, .dtype = plan->dtype, .rows = m, .columns = k, .width = k};
        plan->a.produce(plan->a.state, &(ik_gemm_request){.ctx = plan->ctx,
                                                          .data = t->first.a.data,
                                                          .offset = t->first.a_offset,
                                                          .row = row,
                                                          .column = start,
                                                          .to = panel});
        product->a = ik_dense(buffer, plan->dtype, m, k);
        return;
    }
    product->a = ik_at(t->first.a, row, start);
    if (buffer)
        product->a = ik_pack_stack(plan->ctx, buffer, plan->dtype, product->a, t->items, m, k);
}

static void supply_b(const tile *t, ik_product *product, int64_t start) {
    const ik_gemm_plan *plan = t->plan;
    char *buffer = t->buffers[IK_BUFFER_B];
    const int64_t k = product->k, n = t->columns, width = plan->panel_width;
    ik_panels panels = {.data = buffer,
                        .dtype = plan->dtype,
                        .rows = k,
                        .columns = n,
                        .width = width,
                        .step = k * width * plan->size};
    if (plan->b.form == IK_PACKED) {
        panels = ik_panels_of_b(plan->ctx, plan->args.out.dtype, plan->args.k, plan->args.n);
        panels.data = t->first.b.data;
        panels = ik_panels_part(panels, start, t->column, k, n);
    } else if (plan->b.form == IK_PRODUCED) {
        plan->b.produce(plan->b.state, &(ik_gemm_request){.ctx = plan->ctx,
                                                          .data = t->first.b.data,
                                                          .offset = t->first.b_offset,
                                                          .row = start,
                                                          .column = t->column,
                                                          .to = panels});
    } else {
        const ik_strided b = ik_at(t->first.b, start, t->column);
        if (!buffer) {
            product->b = b;
            return;
        }
        if (plan->path == IK_PATH_DOTS) {
            product->b =
                ik_pack_stack(plan->ctx, buffer, plan->dtype, ik_transposed(b), t->items, 1, k);
            return;
        }
        if (t->items > 1) {
            product->b = ik_pack_stack(plan->ctx, buffer, plan->dtype, b, t->items, k, n);
            return;
        }
        ik_pack(plan->ctx, &panels, &b);
    }
    product->b = ik_dense(panels.data, plan->dtype, k, width);
    product->panel_step = panels.step;
}

/* The chains wait in memory between one group of b's rows and the next. */
static void sweep(const tile *t, const ik_product *whole) {
    const ik_gemm_plan *plan = t->plan;
    const ik_strided chains =
        ik_dense(t->buffers[IK_BUFFER_CHAINS], plan->dtype, whole->m, t->columns);
    const int64_t depth = ik_abs(whole->b.row_step) >= PAGE_BYTES ? SWEEP_ROWS / 2 : SWEEP_ROWS;
    ik_product part = *whole;
    for (int64_t start = 0; start < whole->k; start += depth) {
        const bool last = start + depth >= whole->k;
        part.k = ik_min(depth, whole->k - start);
        part.a.data = ik_address(whole->a, 0, start);
        part.b.data = ik_address(whole->b, start, 0);
        part.sums = last ? whole->sums : chains;
        part.add = last && whole->add;
        plan->kernel->multiply(&part);
        part.chains = chains;
    }
}

static void multiply(const tile *t, const ik_product *product) {
    const ik_gemm_plan *plan = t->plan;
    switch (plan->path) {
    case IK_PATH_SWEEP: sweep(t, product); break;
    case IK_PATH_TRANSPOSED: plan->kernels->multiply_transposed(product); break;
    case IK_PATH_DOTS: plan->kernels->dots(product); break;
    default: plan->kernel->multiply(product);
    }
}

/* Takes product->m rows, from the tile's row `first`, through the pass that begins at `start`. */
static void compute_rows(const tile *t, ik_product *product, int64_t first, int64_t start) {
    const ik_gemm_plan *plan = t->plan;
    const int64_t row = t->row + first;
    const ik_strided out = ik_at(t->first.out, row, t->column);
    ik_strided sums = out;
    sums.dtype = plan->dtype;
    if (t->buffers[IK_BUFFER_SUMS]) {
        const bool one_pass = product->k == plan->args.k; /* all rows then reuse the same sums */
        sums = ik_dense(t->buffers[IK_BUFFER_SUMS], plan->dtype, one_pass ? product->m : t->rows,
                        t->columns);
        sums.data += one_pass ? 0 : first * sums.row_step;
        sums.batch_step = t->items * sums.item_step;
    }
    product->sums = sums;
    if (product->k > 0)
        supply_a(t, product, row, start);
    multiply(t, product);
    /* A complex b is a real matrix of twice the width, which each part of a multiplies in turn. */
    if (plan->parts == 2) {
        product->a.data += product->k > 0 ? plan->size / 2 : 0;
        product->sums.data += sums.batch_step;
        multiply(t, product);
    }
    if (start + product->k == plan->args.k)
        ik_run_epilogue(plan->ctx, &(ik_epilogue){.extents = {1, t->items, product->m, t->columns},
                                                  .out = out,
                                                  .sums = sums,
                                                  .c = ik_at(t->first.c, row, t->column),
                                                  .factors = plan->args.factors});
}

static void compute_tile(const tile *t) {
    const ik_gemm_plan *plan = t->plan;
    int64_t start = 0;
    do {
        ik_product product = {.items = t->items,
                              .n = t->columns * plan->parts,
                              .k = ik_min(plan->kc, plan->args.k - start),
                              .add = start > 0};
        if (product.k > 0)
            supply_b(t, &product, start);
        else /* nothing is read, but the kernel needs pointers to step */
            product.a.data = product.b.data = t->first.out.data;
        for (int64_t first = 0; first < t->rows; first += plan->mc) {
            product.m = ik_min(plan->mc, t->rows - first);
            compute_rows(t, &product, first, start);
        }
        start += plan->kc;
    } while (start < plan->args.k);
}

void ik_compute_tiles(void *data, ik_share share) {
    const ik_gemm_job *job = data;
    const ik_gemm_plan *plan = job->plan;
    tile t;
    t.plan = plan;
    for (int32_t i = 0; i < IK_BUFFERS; i++)
        t.buffers[i] = ik_gemm_buffer(plan, share.space, i);
    for (int64_t i = share.begin; i < share.end; i++) {
        int64_t number = i;
        t.column = ik_take_part(&plan->columns, &number, &t.columns);
        t.row = ik_take_part(&plan->rows, &number, &t.rows);
        const int64_t item = ik_take_part(&plan->items, &number, &t.items);
        ik_find_gemm_item(&t.first, job, number, item);
        compute_tile(&t);
    }
}
