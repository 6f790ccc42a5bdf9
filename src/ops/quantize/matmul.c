/* The entry point of quantized matmul, and the producer of its weights for the GEMM engine. */
#include "dispatch/entry.h"
#include "drivers/copy.h"
#include "gemm/describe.h"
#include "gemm/pack.h"
#include "ops/quantize/product.h"

/* few_rows.c unpacks weights [n, k] again for every four rows, and [k, n] for every row. Past these
 * counts it costs less to dequantize them once, into panels. */
static int64_t most_few_rows(const ik_quantized_product *p) {
    if (p->transposed)
        return 2 * IK_FEW_ROWS;
    return p->gemm.args.a.dtype == IK_F32 ? 4 : 2; /* narrower weights cost two roundings each */
}

/* Dequantizes a rectangle of the stored weights, widened to whole groups, into `tile`, and returns
 * the rectangle as a matrix. */
static ik_strided unpack(const ik_quantized *q, const ik_cursor *item, void *tile, int64_t row,
                         int64_t column, int64_t rows, int64_t columns) {
    const ik_dtype dtype = q->views[IK_SCALES].dtype;
    const int64_t size = ik_size_of(dtype), group_size = q->packing.group_size;
    const int64_t skipped = column % group_size, count = ik_ceil_div(skipped + columns, group_size);
    const ik_strided whole = ik_dense(tile, dtype, rows, count * group_size);
    uint32_t words[IK_TILE_WORDS];
    for (int64_t i = 0; i < rows; i++) {
        ik_weight_groups groups = ik_groups_at(q, item, row + i, column, columns);
        groups.data[IK_WEIGHTS] = ik_at(whole, i, 0).data;
        groups.steps[IK_WEIGHTS] = group_size * size;
        ik_gather_words(q, &groups, words);
        q->kernels->dequantize(&groups);
    }
    return ik_at(whole, 0, skipped);
}

/* Weights pass through a tile in L1, some of their rows at a time. */
static void produce_weights(const void *state, const ik_gemm_request *request) {
    enum { TILE_ROWS = 8, TILE_COLUMNS = 512 };
    _Alignas(IK_CACHE_LINE) float tile[TILE_ROWS * (TILE_COLUMNS + IK_LARGEST_GROUP)];
    const ik_quantized_product *p = state;
    const ik_panels *to = &request->to;
    const int64_t most_rows = p->transposed ? IK_MATMUL_BLOCK : TILE_ROWS;
    const int64_t most_columns = p->transposed ? TILE_ROWS : TILE_COLUMNS / to->width * to->width;
    ik_cursor item;
    ik_seek_weights(&item, p, request->offset);
    for (int64_t i = 0; i < to->rows; i += most_rows) {
        for (int64_t j = 0; j < to->columns; j += most_columns) {
            const ik_panels part = ik_panels_part(*to, i, j, ik_min(most_rows, to->rows - i),
                                                  ik_min(most_columns, to->columns - j));
            const int64_t k = request->row + i, n = request->column + j;
            const ik_strided from =
                p->transposed
                    ? ik_transposed(unpack(&p->q, &item, tile, n, k, part.columns, part.rows))
                    : unpack(&p->q, &item, tile, k, n, part.rows, part.columns);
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

static void describe(ik_quantized_product *p, const ik_view *out, const ik_view *x) {
    ik_view *parts = p->q.views, *b = &parts[IK_WEIGHTS];
    const int32_t batch_ndim = b->ndim - 2;
    ik_loop_over(&p->matrices, parts, IK_QUANTIZED_PARTS, ik_all_axes(batch_ndim));
    /* Items that share their weights can then become more rows. */
    for (int32_t i = 0; i < batch_ndim; i++)
        if (!parts[IK_CODES].steps[i] && !parts[IK_SCALES].steps[i] && !parts[IK_BIASES].steps[i])
            b->steps[i] = 0;
    ik_describe_gemm(&p->gemm, out, x, b, NULL);
    p->gemm.b = (ik_gemm_source){IK_PRODUCED, produce_weights, p};
}

static ik_status quantized_matmul(ik_call *call, const ik_tensor *out, const ik_tensor *x,
                                  const ik_tensor *codes, const ik_tensor *scales,
                                  const ik_tensor *biases, const ik_quantize_options *options,
                                  uint32_t flags) {
    ik_quantized_product p;
    ik_view out_view, x_view;
    ik_shape shape;
    IK_TRY(ik_view_pair(call->name, &out_view, &x_view, out, x, "x"));
    IK_TRY(ik_read_quantized(call, IK_OP_QUANTIZED_MATMUL, &p.q, &out_view, codes, scales, biases,
                             options));
    IK_TRY(view_weights(call->name, &p.q.views[IK_WEIGHTS], &shape, &x_view, p.q.shape, flags));
    IK_TRY(ik_check_shape(call->name, &out_view, shape.ndim, shape.extents));
    if (x_view.count == 0 || out_view.count == 0) {
        ik_fill_view(call->ctx, &out_view, NULL);
        return IK_OK;
    }
    IK_TRY(ik_isolate(call, &x_view, &out_view));

    p.transposed = flags & IK_QUANTIZE_TRANSPOSED;
    describe(&p, &out_view, &x_view);
    const char *path;
    if (p.gemm.args.m > most_few_rows(&p) && call->ctx->options.isa != IK_ISA_SCALAR)
        return ik_compute_gemm(call, &p.gemm, &path);
    ik_multiply_few_rows(&p);
    return IK_OK;
}

ik_status ik_quantized_matmul(const ik_context *ctx, const ik_tensor *out, const ik_tensor *x,
                              const ik_tensor *codes, const ik_tensor *scales,
                              const ik_tensor *biases, const ik_quantize_options *options,
                              uint32_t flags) {
    ik_call call;
    IK_TRY(ik_call_begin(&call, ctx, __func__));
    return ik_call_end(&call,
                       quantized_matmul(&call, out, x, codes, scales, biases, options, flags));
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
