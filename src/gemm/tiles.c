/* Computes the output tile by tile. For each KC along k it packs the tile's part of b, then takes
 * the rows MC at a time, and finishes them while their last sums are in cache. */
#include "gemm/epilogue.h"
#include "gemm/pack.h"
#include "gemm/plan.h"
#include <string.h>

/* A sweep reads as many rows abreast as prefetchers follow. Those of CPUs with short vectors follow
 * half as many, if each has its own page. */
enum { SWEEP_ROWS = 8 };

/* A wider strip is slow enough for the hardware to fetch a streamed a. */
enum { FETCHED_PANELS = 4 };

typedef struct tile {
    const ik_gemm_plan *plan;
    char *buffers[IK_BUFFERS];
    ik_gemm_item first; /* the operands of its first item */
    int64_t row, column;
    int64_t items, rows, columns;
} tile;

/* Steps [start, start + k) of a tile's sums. */
typedef struct pass {
    int64_t start, k;
    ik_product product;
    bool a_is_safe, b_is_safe; /* for a microkernel with `prepare` */
} pass;

/* A spare half of a lane is -0 in a and +0 in b. Adding their product changes no float,
 * not even -0. */
static void supply_lanes_of_a(const tile *t, pass *p, ik_strided a) {
    const ik_microkernel *kernel = t->plan->kernel;
    const int64_t m = p->product.m, lanes = p->product.k;
    a = ik_pack_lanes(t->plan->ctx, t->buffers[IK_BUFFER_A], kernel->a_dtype, kernel->k_per_lane, a,
                      m, p->k);
    for (int64_t i = 0; kernel->a_dtype == IK_BF16 && p->k % 2 && i < m; i++)
        ((ik_bf16 *)ik_address(a, i, 0))[p->k] = 0x8000;
    p->a_is_safe = !kernel->prepare || kernel->prepare(a.data, m, lanes, a.row_step);
    p->product.a = a;
}

static void supply_a(const tile *t, pass *p, int64_t row) {
    const ik_gemm_plan *plan = t->plan;
    ik_product *product = &p->product;
    char *buffer = t->buffers[IK_BUFFER_A];
    const int64_t m = product->m, k = p->k;
    product->a = ik_at(t->first.a, row, p->start);
    if (plan->kernel->k_per_lane > 1)
        supply_lanes_of_a(t, p, product->a);
    else if (buffer)
        product->a = ik_pack_stack(plan->ctx, buffer, plan->dtype, product->a, t->items, m, k);
}

/* Has the kernel fetch the part of a packed b that comes after the one that it reads. */
static void look_ahead(const tile *t, pass *p, const ik_panels *whole, const ik_panels *read) {
    const ik_gemm_plan *plan = t->plan;
    const int64_t row_bytes = whole->width * ik_size_of(whole->dtype);
    /* A single strip leaves no time to spare, unless it takes just one line at each step. */
    if (t->rows <= (row_bytes == IK_CACHE_LINE ? 2 : plan->kernel->mr))
        return;
    const bool is_last = p->start + p->k == whole->rows;
    const int64_t next_column = ik_min(t->column + t->columns, whole->columns - 1);
    const ik_strided next = is_last
                                ? ik_panel_at(whole, 0, next_column / whole->width * whole->width)
                                : ik_panel_at(whole, p->start + p->k, t->column);
    p->product.ahead = (ik_lookahead){.offset = (intptr_t)next.data - (intptr_t)read->data,
                                      .row_bytes = ik_ceil_div(plan->kc * row_bytes, t->rows),
                                      .drift = (whole->step - read->step) / whole->width};
}

/* Returns the pass's part of a packed b: where it lies, or converted into `buffered`. */
static ik_panels find_packed(const tile *t, pass *p, const ik_panels *buffered) {
    const ik_gemm_plan *plan = t->plan;
    const ik_addmm_args *args = &plan->args;
    const ik_panels whole = ik_panels_of(t->first.b.data, args->b.dtype, args->k, args->n,
                                         plan->panel_width, plan->b.k_per_lane);
    const ik_panels part = ik_panels_part(whole, p->start, t->column, p->k, t->columns);
    look_ahead(t, p, &whole, buffered->data ? buffered : &part);
    if (!buffered->data)
        return part;
    for (int64_t j = 0; j < part.columns; j += part.width) {
        const ik_panels to =
            ik_panels_part(*buffered, 0, j, part.rows, ik_min(part.width, part.columns - j));
        const ik_strided from = ik_panel_at(&part, 0, j);
        ik_pack(plan->ctx, &to, &from);
    }
    return *buffered;
}

static bool prepare_panels(const ik_microkernel *kernel, const ik_panels *panels,
                           const ik_product *product) {
    bool safe = true;
    for (int64_t j = 0; j < panels->columns; j += panels->width)
        safe &= kernel->prepare(ik_panel_at(panels, 0, j).data, product->k,
                                ik_min(panels->width, panels->columns - j), product->b.row_step);
    return safe;
}

static void supply_b(const tile *t, pass *p) {
    const ik_gemm_plan *plan = t->plan;
    const ik_microkernel *kernel = plan->kernel;
    ik_product *product = &p->product;
    char *buffer = t->buffers[IK_BUFFER_B];
    const int64_t k = p->k, n = t->columns, width = plan->panel_width;
    ik_panels panels = ik_panels_of(buffer, plan->b_dtype, k, n, width, kernel->k_per_lane);
    if (plan->b.form == IK_GEMM_PACKED) {
        panels = find_packed(t, p, &panels);
    } else if (plan->b.form == IK_GEMM_PRODUCED) {
        plan->b.produce(plan->b.state, &(ik_gemm_request){.ctx = plan->ctx,
                                                          .offset = t->first.b_offset,
                                                          .row = p->start,
                                                          .column = t->column,
                                                          .to = panels});
    } else {
        const ik_strided b = ik_at(t->first.b, p->start, t->column);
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
        if (plan->pads_columns) /* stale memory might hold subnormals, which are slow */
            memset(ik_panel_at(&panels, 0, (n - 1) / width * width).data, 0,
                   k * width * plan->size);
        ik_pack(plan->ctx, &panels, &b);
    }
    product->b = ik_dense(panels.data, plan->b_dtype, product->k, width * kernel->k_per_lane);
    product->panel_step = panels.step;
    p->b_is_safe = !kernel->prepare || prepare_panels(kernel, &panels, product);
}

/* The chains wait in memory between one group of b's rows and the next. */
static void sweep(const tile *t, const ik_product *whole) {
    const ik_gemm_plan *plan = t->plan;
    const ik_strided chains =
        ik_dense(t->buffers[IK_BUFFER_CHAINS], plan->dtype, whole->m, t->columns);
    const bool short_vectors = plan->kernel->lanes * plan->size / plan->parts < IK_CACHE_LINE;
    const int64_t depth =
        SWEEP_ROWS >> (short_vectors && ik_abs(whole->b.row_step) >= IK_PAGE_BYTES);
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

static void multiply(const tile *t, const pass *p) {
    const ik_gemm_plan *plan = t->plan;
    const ik_product *product = &p->product;
    switch (plan->path) {
    case IK_PATH_SWEEP: sweep(t, product); break;
    case IK_PATH_TRANSPOSED: plan->kernels->multiply_transposed(product); break;
    case IK_PATH_DOTS: plan->kernels->dots(product); break;
    default:
        (p->a_is_safe && p->b_is_safe ? plan->kernel->multiply
                                      : plan->kernel->multiply_any)(product);
    }
}

/* Takes product.m rows, from the tile's row `first`, through the pass. */
static void compute_rows(const tile *t, pass *p, int64_t first) {
    const ik_gemm_plan *plan = t->plan;
    ik_product *product = &p->product;
    const int64_t row = t->row + first;
    const ik_strided out = ik_at(t->first.out, row, t->column);
    ik_strided sums = out;
    sums.dtype = plan->dtype;
    if (t->buffers[IK_BUFFER_SUMS]) {
        const bool one_pass = p->k == plan->args.k; /* all rows then reuse the same sums */
        sums = ik_dense(t->buffers[IK_BUFFER_SUMS], plan->dtype, one_pass ? product->m : t->rows,
                        ik_padded_columns(plan, t->columns));
        sums.data += one_pass ? 0 : first * sums.row_step;
        sums.batch_step = t->items * sums.item_step;
    }
    product->sums = sums;
    if (p->k > 0)
        supply_a(t, p, row);
    multiply(t, p);
    /* A complex b is a real matrix of twice the width, which each part of a multiplies in turn. */
    if (plan->parts == 2) {
        product->a.data += p->k > 0 ? plan->size / 2 : 0;
        product->sums.data += sums.batch_step;
        multiply(t, p);
    }
    if (p->start + p->k == plan->args.k)
        ik_run_epilogue(plan->ctx, &(ik_epilogue){.extents = {1, t->items, product->m, t->columns},
                                                  .out = out,
                                                  .sums = sums,
                                                  .bias = ik_at(plan->args.bias, row, t->column),
                                                  .c = ik_at(t->first.c, row, t->column),
                                                  .formula = plan->args.formula});
}

static void compute_tile(const tile *t) {
    const ik_gemm_plan *plan = t->plan;
    int64_t start = 0;
    do {
        const int64_t k = ik_min(plan->kc, plan->args.k - start);
        pass p = {
            start,
            k,
            {.items = t->items,
             .n = ik_padded_columns(plan, t->columns) * plan->parts,
             .k = ik_lanes_along(plan->kernel, k),
             .add = start > 0,
             .ahead.rows_of_a = plan->streams_a && t->columns <= FETCHED_PANELS * plan->kernel->nr},
            .a_is_safe = true,
            .b_is_safe = true};
        ik_product *product = &p.product;
        if (k > 0)
            supply_b(t, &p);
        else /* nothing is read, but the kernel needs pointers to step */
            product->a.data = product->b.data = t->first.out.data;
        for (int64_t first = 0; first < t->rows; first += plan->mc) {
            product->m = ik_min(plan->mc, t->rows - first);
            compute_rows(t, &p, first);
            product->ahead.offset += product->m * product->ahead.row_bytes;
        }
        start += plan->kc;
    } while (start < plan->args.k);
}

void ik_compute_tiles(void *data, ik_share share) {
    const ik_gemm_plan *plan = data;
    tile t;
    t.plan = plan;
    for (int32_t i = 0; i < IK_BUFFERS; i++)
        t.buffers[i] = ik_gemm_buffer(plan, share.space, i);
    for (int64_t i = share.begin; i < share.end; i++) {
        int64_t number = i;
        t.column = ik_take_part(&plan->columns, &number, &t.columns);
        t.row = ik_take_part(&plan->rows, &number, &t.rows);
        const int64_t item = ik_take_part(&plan->items, &number, &t.items);
        ik_find_gemm_item(&t.first, plan, number, item);
        compute_tile(&t);
    }
}
