/* The entry points of quantized matmul, and the producer of its weights for the GEMM engine. */
#include "dispatch/entry.h"
#include "drivers/copy.h"
#include "gemm/describe.h"
#include "gemm/pack.h"
#include "ops/quantize/panels.h"

/* few_rows.c unpacks weights [n, k] again for every four rows, and [k, n] for every row. Past these
 * counts it costs less to dequantize them once, into panels. */
static int64_t most_few_rows(const ik_quantized_product *p) {
    if (p->q.dtype != IK_F32) /* narrower weights cost two roundings each */
        return p->transposed ? IK_FEW_ROWS : 2;
    /* The widest vectors unpack about as fast as they store. */
    return p->q.kernels->panel_rows >= 64 ? 2 * IK_FEW_ROWS : IK_FEW_ROWS;
}

static void produce_transposed(const void *state, const ik_gemm_request *request) {
    const ik_quantized_product *p = state;
    const ik_panels *to = &request->to;
    ik_cursor item;
    ik_seek_weights(&item, p, request->offset);
    for (int64_t j = 0; j < to->columns; j += p->q.kernels->panel_rows) {
        ik_panel_reader reader;
        ik_open_panel(&reader, p, &item, request->column + j, request->row,
                      request->row + to->rows);
        const ik_code_panel panel = ik_read_block(&reader);
        const ik_panels part = ik_panels_part(*to, 0, j, to->rows, reader.rows);
        p->q.kernels->unpack_panel(&part, &panel);
    }
}

/* Dequantizes a rectangle of the stored weights, widened to whole groups, into `tile`, and returns
 * the rectangle as a matrix. */
static ik_strided unpack(const ik_quantized *q, const ik_cursor *item, void *tile, int64_t row,
                         int64_t column, int64_t rows, int64_t columns) {
    const int64_t size = ik_size_of(q->dtype), group_size = q->packing.group_size;
    const int64_t skipped = column % group_size, count = ik_ceil_div(skipped + columns, group_size);
    const ik_strided whole = ik_dense(tile, q->dtype, rows, count * group_size);
    ik_group_tile staged;
    for (int64_t i = 0; i < rows; i++) {
        ik_weight_groups groups = ik_groups_at(q, item, row + i, column, columns);
        groups.data[IK_WEIGHTS] = ik_at(whole, i, 0).data;
        groups.steps[IK_WEIGHTS] = group_size * size;
        ik_stage_groups(q, &groups, &staged);
        q->kernels->dequantize(&groups);
    }
    return ik_at(whole, 0, skipped);
}

/* Weights [k, n] pass through a tile in L1, some of their rows at a time. */
static void produce_plain(const void *state, const ik_gemm_request *request) {
    enum { TILE_ROWS = 8, TILE_COLUMNS = 512 };
    _Alignas(IK_CACHE_LINE) float tile[TILE_ROWS * (TILE_COLUMNS + IK_LARGEST_GROUP)];
    const ik_quantized_product *p = state;
    const ik_panels *to = &request->to;
    ik_cursor item;
    ik_seek_weights(&item, p, request->offset);
    for (int64_t i = 0; i < to->rows; i += TILE_ROWS) {
        for (int64_t j = 0; j < to->columns; j += TILE_COLUMNS) {
            const ik_panels part = ik_panels_part(*to, i, j, ik_min(TILE_ROWS, to->rows - i),
                                                  ik_min(TILE_COLUMNS, to->columns - j));
            const ik_strided from = unpack(&p->q, &item, tile, request->row + i,
                                           request->column + j, part.rows, part.columns);
            ik_pack(request->ctx, &part, &from);
        }
    }
}

/* The weights as the [..., k, n] operand of a matmul, and the shape of that. */
static ik_status view_weights(const char *function, ik_view *b, ik_shape *out, const ik_view *x,
                              ik_shape weights, uint32_t flags) {
    IK_TRY(ik_check_flags(function, flags, IK_QUANTIZE_TRANSPOSED));
    const int32_t ndim = weights.ndim;
    if (x->ndim < 1 || ndim < 2)
        return IK_FAIL(function, IK_INVALID_SHAPE,
                       "x needs an axis and the weights two, but their ranks are %d and %d",
                       x->ndim, ndim);
    const bool transposed = flags & IK_QUANTIZE_TRANSPOSED;
    const int64_t k = x->shape[x->ndim - 1], *last_two = &weights.extents[ndim - 2];
    if (last_two[transposed] != k && last_two[!transposed] == k)
        return IK_FAIL(function, IK_INVALID_SHAPE,
                       "inner sizes differ: x is %s, the weights are %s; they would agree %s the "
                       "transpose flag",
                       ik_shape_text(x).text, ik_list_text(ndim, weights.extents).text,
                       transposed ? "without" : "with");
    if (transposed) {
        const int64_t n = weights.extents[ndim - 2];
        weights.extents[ndim - 2] = weights.extents[ndim - 1];
        weights.extents[ndim - 1] = n;
    }
    IK_TRY(ik_view_shape(function, b, &(ik_tensor){NULL, IK_U8, ndim, weights.extents},
                         transposed ? "the weights' transpose" : "the weight matrix"));
    return ik_product_shape(function, out, x, b);
}

static void describe(ik_quantized_product *p, const ik_view *out, const ik_view *x,
                     const ik_layer_terms *layer) {
    ik_view *parts = p->q.views, *b = &parts[IK_WEIGHTS];
    const int32_t batch_ndim = b->ndim - 2;
    ik_loop_over(&p->matrices, parts, IK_QUANTIZED_PARTS, ik_all_axes(batch_ndim));
    /* Items that share their weights can then become more rows. */
    for (int32_t i = 0; i < batch_ndim; i++)
        if (!parts[IK_CODES].steps[i] && !parts[IK_SCALES].steps[i] && !parts[IK_BIASES].steps[i])
            b->steps[i] = 0;
    ik_describe_layer(&p->gemm, out, x, b, layer);
    if (b->count > 0)
        p->gemm.b = p->transposed ? (ik_gemm_source){IK_GEMM_PRODUCED, produce_transposed, p,
                                                     .columns = p->q.kernels->panel_rows}
                                  : (ik_gemm_source){IK_GEMM_PRODUCED, produce_plain, p};
}

ik_status ik_multiply_quantized(ik_call *call, const ik_quantized_call *given) {
    ik_quantized_product p;
    ik_layer_terms layer;
    ik_view out, x;
    ik_shape shape;
    IK_TRY(ik_read_layer(call, &layer, given->layer));
    IK_TRY(ik_view_layer_output(call, &out, given->out));
    IK_TRY(ik_view_layer_input(call, &x, given->x, "x"));
    IK_TRY(ik_check_same_dtype(call->name, &out, &x));
    IK_TRY(ik_read_quantized(call, IK_OP_QUANTIZED_MATMUL, &p.q, &out, given->codes, given->scales,
                             given->biases, given->options));
    IK_TRY(view_weights(call->name, &p.q.views[IK_WEIGHTS], &shape, &x, p.q.shape, given->flags));
    IK_TRY(ik_check_shape(call->name, &out, shape.ndim, shape.extents));
    IK_TRY(ik_check_layer(call, &layer, &out, shape.extents[shape.ndim - 1]));
    IK_TRY(ik_isolate(call, &x, &out));

    p.transposed = given->flags & IK_QUANTIZE_TRANSPOSED;
    p.in_panels = given->in_panels;
    describe(&p, &out, &x, &layer);
    const bool is_empty = x.count == 0 || out.count == 0;
    const char *path;
    if (is_empty || (p.gemm.args.m > most_few_rows(&p) && call->ctx->options.isa != IK_ISA_SCALAR))
        return ik_compute_gemm(call, &p.gemm, &path);
    if (!call->query)
        ik_multiply_few_rows(&p);
    return ik_answer_query(call, 0);
}

ik_status ik_quantized_matmul(const ik_context *ctx, const ik_tensor *out, const ik_tensor *x,
                              const ik_tensor *codes, const ik_tensor *scales,
                              const ik_tensor *biases, const ik_quantize_options *options,
                              uint32_t flags) {
    ik_call call;
    IK_TRY(ik_call_begin(&call, ctx, __func__));
    return ik_call_end(&call,
                       ik_multiply_quantized(&call, &(ik_quantized_call){out, x, codes, scales,
                                                                         biases, options, flags}));
}

ik_status ik_fused_quantized_matmul(const ik_context *ctx, const ik_tensor *out, const ik_tensor *x,
                                    const ik_tensor *codes, const ik_tensor *scales,
                                    const ik_tensor *biases, const ik_quantize_options *options,
                                    uint32_t flags, const ik_layer_options *layer) {
    ik_call call;
    IK_TRY(ik_call_begin(&call, ctx, __func__));
    return ik_call_end(
        &call, ik_multiply_quantized(&call, &(ik_quantized_call){out, x, codes, scales, biases,
                                                                 options, flags, layer}));
}

ik_status ik_quantized_matmul_shape(ik_shape *out, const ik_tensor *x, const ik_tensor *codes,
                                    const ik_quantize_options *options, uint32_t flags) {
    ik_view view, b;
    ik_shape weights, shape;
    IK_TRY(ik_check_pointer(__func__, out, "out"));
    IK_TRY(ik_view_shape(__func__, &view, x, "x"));
    IK_TRY(ik_unpacked_shape(__func__, &weights, codes, options));
    IK_TRY(view_weights(__func__, &b, &shape, &view, weights, flags));
    *out = shape;
    return IK_OK;
}
