/* The product. A task quantizes the rows of x that its tiles need, and takes each panel of a tile
 * through all of k. Tasks that share rows each quantize them, which costs less than waiting. */
#include "core/catalogue.h"
#include "dispatch/entry.h"
#include "drivers/copy.h"
#include "drivers/cut.h"
#include "drivers/parallel.h"
#include "drivers/transfer.h"
#include "gemm/epilogue.h"
#include "ops/ggml/panels.h"
#include <inttypes.h>
#include <string.h>

enum {
    ROW_UNIT = 4,                /* rows of x that the microkernel takes at once */
    LEAST_TILE_ROWS = 32,        /* fewer do not repay the unpacking of a panel */
    MOST_TILE_ROWS = 128,        /* their totals stay in L1 */
    QUANTIZED_BYTES = 384 << 10, /* of a tile's rows of x, which stay in L2 */
    MOST_QUANTIZED_BYTES = 3 << 20,
    TILE_TOTALS = 2048,   /* between two epilogues */
    PREFETCH_BYTES = 4096 /* past the block that is being read, in packed weights */
};

#define WEIGHT_NS_PER_BYTE 0.1 /* to fetch weights from memory, and unpack them */

typedef struct product {
    const ik_context *ctx;
    const ik_block_matrix *w;
    ik_gemm gemm;
    ik_ggml_prepare_kernel *prepare;
    ik_ggml_multiply_kernel *multiply;
    ik_cut rows, columns;
    int64_t width;                             /* of the totals, in whole panels */
    int64_t quantized_at, totals_at, panel_at; /* in the workspace */
} product;

static void quantize_rows(const product *p, ik_ggml_activations *to, ik_strided x, int64_t rows) {
    _Alignas(IK_CACHE_LINE) float staged[IK_GGML_STRETCH];
    for (int64_t row = 0; row < rows; row++) {
        for (int64_t start = 0; start < p->w->k; start += IK_GGML_STRETCH) {
            const int64_t length = ik_min(IK_GGML_STRETCH, p->w->k - start);
            p->prepare(p->w->format, &to[start / IK_GGML_STRETCH * rows + row],
                       ik_fetch_run(p->ctx, ik_at(x, row, start), length, IK_F32, staged), length);
        }
    }
}

/* Rows that are not packed become a panel a stretch at a time. Both kernels fetch the next rows
 * meanwhile, half each, so that memory is never idle. */
static void multiply_panel(const product *p, ik_ggml_product work, int64_t row, uint8_t *room) {
    const ik_block_matrix *w = p->w;
    const int64_t panel_rows = p->ctx->kernels->ggml.panel_rows;
    const uint8_t *first = (const uint8_t *)ik_address(w->bytes, row, 0);
    if (row < w->packed_rows) {
        work.panel = first;
        work.ahead = (uintptr_t)first + panel_rows * w->format->bytes + PREFETCH_BYTES;
        p->multiply(&work);
        return;
    }
    uintptr_t ahead = (uintptr_t)first + (uintptr_t)panel_rows * w->bytes.row_step;
    work.panel = room;
    work.ahead_shift = 1;
    for (int64_t block = 0; block < w->row_blocks; block += w->stretch_blocks) {
        const int64_t count = ik_stretch_at(w, block),
                      half = panel_rows * count * w->format->bytes / 2;
        ik_interleave_stretch(p->ctx, room, w, row, block, ahead);
        work.k = count * w->format->length;
        work.ahead = ahead + half;
        p->multiply(&work);
        work.x += work.rows;
        ahead += 2 * half;
    }
}

/* Columns vary fastest among the tiles, so a task seldom quantizes twice. */
static void multiply_tiles(void *data, ik_share share) {
    const product *p = data;
    const ik_addmm_args *args = &p->gemm.args;
    const int64_t panel_rows = p->ctx->kernels->ggml.panel_rows;
    ik_ggml_activations *quantized = (ik_ggml_activations *)(share.space + p->quantized_at);
    float *totals = (float *)(share.space + p->totals_at);
    for (int64_t i = share.begin; i < share.end; i++) {
        int64_t number = i, rows, columns;
        const int64_t first = ik_take_part(&p->columns, &number, &columns), end = first + columns;
        const int64_t row = ik_take_part(&p->rows, &number, &rows);
        ik_cursor at;
        ik_cursor_seek(&at, &p->gemm.batch, number);
        if (i == share.begin || first == 0)
            quantize_rows(p, quantized, ik_at(ik_moved(args->a, at.offsets[IK_GEMM_A]), row, 0),
                          rows);
        for (int64_t column = first; column < end; column += p->width) {
            const int64_t count = ik_min(p->width, end - column),
                          stride = ik_round_up(count, panel_rows);
            memset(totals, 0, rows * stride * sizeof *totals);
            for (int64_t j = 0; j < count && args->k > 0; j += panel_rows)
                multiply_panel(p,
                               (ik_ggml_product){p->w->format, .x = quantized, .rows = rows,
                                                 .k = args->k, .totals = totals + j,
                                                 .totals_stride = stride},
                               column + j, (uint8_t *)share.space + p->panel_at);
            ik_run_epilogue(
                p->ctx, &(ik_epilogue){
                            .extents = {1, 1, rows, count},
                            .out = ik_at(ik_moved(args->out, at.offsets[IK_GEMM_OUT]), row, column),
                            .sums = ik_dense(totals, IK_F32, rows, stride),
                            .bias = ik_at(args->bias, 0, column),
                            .c = ik_at(ik_moved(args->c, at.offsets[IK_GEMM_C]), row, column),
                            .formula = args->formula});
        }
    }
}

/* Tasks take rows of their own while each gets enough, and then share the columns. */
static ik_workspace plan(product *p) {
    const ik_addmm_args *args = &p->gemm.args;
    const int64_t panel_rows = p->ctx->kernels->ggml.panel_rows, items = p->gemm.batch.count;
    const int64_t row_bytes =
        ik_max(ik_ceil_div(args->k, IK_GGML_STRETCH), 1) * (int64_t)sizeof(ik_ggml_activations);
    const double total_ns =
        ik_ggml_family.ops[IK_OP_GGML_MATMUL].cost * ik_gemm_flops(&p->gemm) / 2 +
        WEIGHT_NS_PER_BYTE * (double)(items * args->n) *
            (double)(p->w->row_blocks * p->w->format->bytes);
    ik_workspace space = {.tasks = ik_task_count(p->ctx,
                                                 items * ik_ceil_div(args->m, LEAST_TILE_ROWS) *
                                                     ik_ceil_div(args->n, panel_rows),
                                                 total_ns)};
    const int64_t fitting =
        ik_min(ik_max(QUANTIZED_BYTES / row_bytes, LEAST_TILE_ROWS), MOST_TILE_ROWS);
    p->rows = ik_cut_to_fit(args->m, ROW_UNIT, ik_min(fitting, MOST_QUANTIZED_BYTES / row_bytes));
    const int64_t even = ik_round_up(p->rows.count, space.tasks);
    if (items == 1 && args->m / even >= 2L * LEAST_TILE_ROWS)
        p->rows = ik_cut_into(args->m, ROW_UNIT, even);
    const bool balanced = ik_is_balanced(items * p->rows.count, space.tasks);
    p->columns = ik_cut_into(args->n, panel_rows, balanced ? 1 : space.tasks);
    p->width = ik_round_up(ik_min(TILE_TOTALS / p->rows.largest, p->columns.largest), panel_rows);
    p->quantized_at = ik_reserve(&space, p->rows.largest * row_bytes);
    p->totals_at = ik_reserve(&space, p->rows.largest * p->width * (int64_t)sizeof(float));
    p->panel_at = ik_reserve(&space, p->w->packed_rows < args->n ? IK_PANEL_STRETCH_BYTES : 0);
    return space;
}

/* The weights as the [k, n] operand of a matmul, and the shape of that. */
static ik_status view_weights(const char *function, ik_view *b, ik_shape *out, const ik_view *x,
                              const ik_block_matrix *w) {
    if (x->ndim == 0 || x->shape[x->ndim - 1] != w->k)
        return IK_FAIL(function, IK_INVALID_SHAPE,
                       "inner sizes differ: x is %s, but each row of %s blocks holds %" PRId64
                       " weights",
                       ik_shape_text(x).text, w->format->name, w->k);
    IK_TRY(ik_view_shape(function, b, &(ik_tensor){NULL, IK_U8, 2, (int64_t[]){w->k, w->n}},
                         "the weight matrix"));
    out->ndim = x->ndim;
    memcpy(out->extents, x->shape, x->ndim * sizeof *x->shape);
    out->extents[x->ndim - 1] = w->n;
    return IK_OK;
}

static ik_status multiply(ik_call *call, const ik_view *out, const ik_tensor *activations,
                          const ik_block_matrix *w, ik_layer_terms *layer) {
    ik_view x, b;
    ik_shape shape;
    IK_TRY(ik_view_layer_input(call, &x, activations, "x"));
    IK_TRY(ik_check_supported(call->name, &ik_ggml_family.ops[IK_OP_GGML_MATMUL], x.dtype));
    if (out->dtype != IK_F32)
        IK_TRY(ik_check_same_dtype(call->name, out, &x));
    IK_TRY(view_weights(call->name, &b, &shape, &x, w));
    IK_TRY(ik_check_shape(call->name, out, shape.ndim, shape.extents));
    IK_TRY(ik_check_layer(call, layer, out, w->n));
    if (out->count == 0)
        return ik_answer_query(call, 0);
    IK_TRY(ik_isolate(call, &x, out));

    product p;
    p.ctx = call->ctx;
    p.w = w;
    ik_describe_layer(&p.gemm, out, &x, &b, layer);
    ik_workspace space = plan(&p);
    if (call->query)
        return ik_answer_query(call, ik_heap_bytes(&space));
    IK_TRY(ik_allocate_workspace(call, &space));
    p.prepare = IK_KERNEL(p.ctx, ggml.prepare);
    p.multiply = IK_KERNEL(p.ctx, ggml.multiply[w->id]);
    ik_parallel_in(p.ctx, &space, p.gemm.batch.count * p.rows.count * p.columns.count,
                   multiply_tiles, &p);
    return IK_OK;
}

ik_status ik_multiply_packed_blocks(ik_call *call, const ik_tensor *out, const ik_tensor *x,
                                    const ik_block_matrix *w, const ik_layer_options *options) {
    ik_layer_terms layer;
    ik_view to;
    IK_TRY(ik_read_layer(call, &layer, options));
    IK_TRY(ik_view_layer_output(call, &to, out));
    return multiply(call, &to, x, w, &layer);
}

static ik_status multiply_rows(ik_call *call, const ik_tensor *out, const ik_tensor *x,
                               const ik_tensor *blocks, ik_ggml_format format,
                               const ik_layer_options *options) {
    ik_layer_terms layer;
    ik_view to, rows;
    ik_block_matrix w;
    IK_TRY(ik_read_layer(call, &layer, options));
    IK_TRY(ik_view_layer_output(call, &to, out));
    IK_TRY(ik_view_layer_input(call, &rows, blocks, "blocks"));
    IK_TRY(ik_isolate(call, &rows, &to));
    IK_TRY(ik_read_block_matrix(call->name, &w, &rows, format));
    return multiply(call, &to, x, &w, &layer);
}

ik_status ik_ggml_matmul(const ik_context *ctx, const ik_tensor *out, const ik_tensor *x,
                         const ik_tensor *blocks, ik_ggml_format format,
                         const ik_layer_options *layer) {
    ik_call call;
    IK_TRY(ik_call_begin(&call, ctx, __func__));
    return ik_call_end(&call, multiply_rows(&call, out, x, blocks, format, layer));
}

ik_status ik_ggml_matmul_shape(ik_shape *out, const ik_tensor *x, const ik_tensor *blocks,
                               ik_ggml_format format) {
    ik_view activations, rows, b;
    ik_block_matrix w;
    IK_TRY(ik_check_pointer(__func__, out, "out"));
    IK_TRY(ik_view_shape(__func__, &activations, x, "x"));
    IK_TRY(ik_view_shape(__func__, &rows, blocks, "blocks"));
    IK_TRY(ik_read_block_matrix(__func__, &w, &rows, format));
    return view_weights(__func__, &b, out, &activations, &w);
}
