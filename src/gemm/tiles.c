/* Computes the output block by block. For each pass along k it packs the block's part of b, then
 * takes the rows a group at a time, and finishes each group while its last sums are in cache. */
#include "drivers/parallel.h"
#include "gemm/pack.h"

/* As many streams as prefetchers follow well. Rows a page or more apart get half as many. */
enum { SWEEP_DEPTH = 8, PAGE_BYTES = 4096 };

typedef struct job {
    const ik_gemm_plan *plan;
    char *memory;
} job;

typedef struct block {
    const ik_gemm_plan *plan;
    char *buffers[IK_BUFFERS];
    ik_addmm_args args; /* moved to the first item */
    int64_t position;   /* of that item in the caller's batch loop */
    int64_t row, column;
    ik_stack_shape shape;
} block;

static void request(const block *at, ik_gemm_packer *packer, const ik_matrix *operand, int64_t row,
                    int64_t column, const ik_panels *to) {
    packer(at->plan->gemm->source,
           &(ik_gemm_request){at->plan->ctx, at->position, operand->data, row, column, *to});
}

static void supply_a(const block *at, ik_product *product, int64_t row, int64_t start) {
    const ik_gemm_plan *plan = at->plan;
    char *buffer = at->buffers[IK_BUFFER_A];
    const int64_t m = product->m, k = product->k;
    if (plan->gemm->pack_a) {
        request(at, plan->gemm->pack_a, &at->args.a, row, start,
                &(ik_panels){buffer, plan->dtype, m, k, k, 0});
        product->a = ik_dense_stack(buffer, plan->dtype, m, k);
        return;
    }
    product->a = ik_matrix_from(at->args.a, row, start);
    if (buffer)
        product->a = ik_stage(plan, buffer, &product->a, (ik_stack_shape){product->items, m, k});
}

static void supply_b(const block *at, ik_product *product, int64_t start) {
    const ik_gemm_plan *plan = at->plan;
    char *buffer = at->buffers[IK_BUFFER_B];
    const int64_t k = product->k, n = at->shape.columns, width = plan->panel_width;
    const ik_panels panels = {buffer, plan->dtype, k, n, width, k * width * plan->size};
    if (plan->gemm->pack_b) {
        request(at, plan->gemm->pack_b, &at->args.b, start, at->column, &panels);
    } else {
        product->b = ik_matrix_from(at->args.b, start, at->column);
        if (!buffer)
            return;
        if (plan->path == IK_PATH_DOTS) {
            const ik_matrix row = ik_transposed(product->b);
            product->b = ik_stage(plan, buffer, &row, (ik_stack_shape){product->items, 1, k});
            return;
        }
        if (product->items > 1) {
            product->b =
                ik_stage(plan, buffer, &product->b, (ik_stack_shape){product->items, k, n});
            return;
        }
        ik_pack(plan->ctx, &panels, &product->b);
    }
    product->b = ik_dense_stack(buffer, plan->dtype, k, width);
    product->panel_step = panels.step;
}

/* The chains wait in memory between one group of b's rows and the next. */
static void sweep(const block *at, const ik_product *whole) {
    const ik_gemm_plan *plan = at->plan;
    const ik_matrix chains =
        ik_dense_stack(at->buffers[IK_BUFFER_CHAINS], plan->dtype, whole->m, at->shape.columns);
    const int64_t depth = SWEEP_DEPTH / (ik_abs(whole->b.row_step) >= PAGE_BYTES ? 2 : 1);
    ik_product part = *whole;
    for (int64_t start = 0; start < whole->k; start += depth) {
        const bool last = start + depth >= whole->k;
        part.k = ik_min(depth, whole->k - start);
        part.a = ik_matrix_from(whole->a, 0, start);
        part.b = ik_matrix_from(whole->b, start, 0);
        part.sums = last ? whole->sums : chains;
        part.add = last && whole->add;
        plan->kernels->multiply(&part);
        part.chains = chains;
    }
}

static void multiply(const block *at, const ik_product *product) {
    const ik_gemm_kernels *kernels = at->plan->kernels;
    switch (at->plan->path) {
    case IK_PATH_SWEEP: sweep(at, product); break;
    case IK_PATH_TRANSPOSED: kernels->multiply_transposed(product); break;
    case IK_PATH_DOTS: kernels->dots(product); break;
    default: (at->plan->gemm->in_pairs ? kernels->multiply_pairs : kernels->multiply)(product);
    }
}

/* A complex b is a real matrix of twice the width, which each part of a multiplies in turn. */
static void multiply_parts(const block *at, ik_product *product, int64_t part_step) {
    multiply(at, product);
    if (at->plan->parts == 2) {
        product->a.data += at->plan->size / 2;
        product->sums.data += part_step;
        multiply(at, product);
    }
}

static void compute_group(const block *at, ik_product product, int64_t first, int64_t start) {
    const ik_gemm_plan *plan = at->plan;
    const int64_t row = at->row + first;
    ik_finishing work = {{product.items, product.m, at->shape.columns},
                         ik_matrix_from(at->args.out, row, at->column)};
    work.sums = work.out;
    if (at->buffers[IK_BUFFER_SUMS]) {
        /* A single pass reuses the sums of one group. */
        const bool one_pass = product.k == at->args.k;
        work.sums = ik_dense_stack(at->buffers[IK_BUFFER_SUMS], plan->dtype,
                                   one_pass ? product.m : at->shape.rows, at->shape.columns);
        work.sums.data += one_pass ? 0 : first * work.sums.row_step;
        work.part_step = product.items * work.sums.item_step;
    }
    product.sums = work.sums;
    if (product.k > 0)
        supply_a(at, &product, row, start);
    multiply_parts(at, &product, work.part_step);
    if (start + product.k < at->args.k)
        return;
    if (at->args.c.data)
        work.c = ik_matrix_from(at->args.c, row, at->column);
    ik_finish(plan, at->buffers[IK_BUFFER_FINISH], &work);
}

static void compute_block(const block *at) {
    const ik_gemm_plan *plan = at->plan;
    int64_t start = 0;
    do {
        ik_product product = {.items = at->shape.items,
                              .n = at->shape.columns * plan->parts,
                              .k = ik_min(plan->depth, at->args.k - start),
                              .add = start > 0};
        if (product.k > 0)
            supply_b(at, &product, start);
        else /* nothing is read, but the kernel needs pointers to step */
            product.a.data = product.b.data = at->args.out.data;
        for (int64_t first = 0; first < at->shape.rows; first += plan->group_rows) {
            product.m = ik_min(plan->group_rows, at->shape.rows - first);
            compute_group(at, product, first, start);
        }
        start += plan->depth;
    } while (start < at->args.k);
}

/* Takes the lowest digit off a block's number, and gives that block of the cut. */
static int64_t take_block(const ik_cut *cut, int64_t *number, int64_t *extent) {
    if (cut->count == 1) {
        *extent = cut->extent;
        return 0;
    }
    const int64_t index = *number % cut->count, start = ik_cut_start(cut, index);
    *number /= cut->count;
    *extent = ik_cut_start(cut, index + 1) - start;
    return start;
}

static void compute_blocks(void *data, int32_t task, int64_t begin, int64_t end) {
    const job *work = data;
    const ik_gemm_plan *plan = work->plan;
    block at;
    at.plan = plan;
    for (int32_t i = 0; i < IK_BUFFERS; i++)
        at.buffers[i] = ik_gemm_buffer(plan, work->memory, task, i);
    for (int64_t i = begin; i < end; i++) {
        int64_t number = i;
        at.column = take_block(&plan->columns, &number, &at.shape.columns);
        at.row = take_block(&plan->rows, &number, &at.shape.rows);
        const int64_t item = take_block(&plan->items, &number, &at.shape.items);
        at.position = number * plan->items.extent + item;
        at.args = ik_gemm_item(plan, number, item);
        compute_block(&at);
    }
}

void ik_gemm_run_blocks(const ik_gemm_plan *plan, char *memory) {
    ik_parallel(plan->ctx, plan->tasks, plan->blocks, compute_blocks, &(job){plan, memory});
}
