#include "dispatch/entry.h"
#include "drivers/copy.h"
#include "ops/quantize/product.h"

/* Dequantizes a rectangle of the stored weights, widened to whole groups, into `tile`, and returns
 * the rectangle as a matrix. */
static ik_matrix unpack(const ik_quantized *q, const ik_cursor *item, void *tile, int64_t row,
                        int64_t column, int64_t rows, int64_t columns) {
    const ik_dtype dtype = q->views[IK_SCALES].dtype;
    const int64_t size = ik_size_of(dtype), group_size = q->packing.group_size;
    const int64_t skipped = column % group_size, count = ik_ceil_div(skipped + columns, group_size);
    const ik_matrix whole = {tile, dtype, count * group_size * size, size};
    uint32_t words[IK_PIECE_WORDS];
    for (int64_t i = 0; i < rows; i++) {
        ik_weight_groups groups = ik_groups_at(q, item, row + i, column, columns);
        groups.data[IK_WEIGHTS] = ik_matrix_from(whole, i, 0).data;
        groups.steps[IK_WEIGHTS] = group_size * size;
        ik_gather_words(q, &groups, words);
        q->kernels->dequantize(&groups);
    }
    return ik_matrix_from(whole, 0, skipped);
}

/* The GEMM's packer of b. Weights pass through a tile in L1, some of their rows at a time. */
static void pack_weights(const void *source, const ik_gemm_request *request) {
    enum { TILE_ROWS = 8, TILE_COLUMNS = 512 };
    _Alignas(IK_CACHE_LINE) float tile[TILE_ROWS * (TILE_COLUMNS + IK_LARGEST_GROUP)];
    const ik_quantized_product *p = source;
    const ik_panels *to = &request->to;
    const int64_t most_rows = p->transposed ? IK_MATMUL_BLOCK : TILE_ROWS;
    const int64_t most_columns = p->transposed ? TILE_ROWS : TILE_COLUMNS / to->width * to->width;
    ik_cursor item;
    ik_cursor_seek(&item, &p->weights_batch, request->item);
    for (int64_t i = 0; i < to->rows; i += most_rows) {
        for (int64_t j = 0; j < to->columns; j += most_columns) {
            const ik_panels part = ik_panels_part(to, i, j, ik_min(most_rows, to->rows - i),
                                                  ik_min(most_columns, to->columns - j));
            const int64_t k = request->row + i, n = request->column + j;
            const ik_matrix from =
                p->transposed
                    ? ik_transposed(unpack(&p->q, &item, tile, n, k, part.columns, part.rows))
                    : unpack(&p->q, &item, tile, k, n, part.rows, part.columns);
            ik_pack(request->ctx, &part, &from);
        }
    }
}

static ik_status product_shape(const char *function, ik_shape *out, const ik_view *x,
                               const ik_shape *weights, uint32_t flags) {
    IK_TRY(ik_check_flags(function, flags, IK_QUANTIZE_TRANSPOSED));
    if (x->ndim < 1 || weights->ndim < 2)
        return IK_FAIL(function, IK_INVALID_SHAPE,
                       "x needs an axis and the weights two, but their ranks are %d and %d",
                       x->ndim, weights->ndim);
    const int64_t *matrix = &weights->extents[weights->ndim - 2];
    const bool transposed = flags & IK_QUANTIZE_TRANSPOSED;
    const bool inner_sizes_agree = matrix[transposed] == x->shape[x->ndim - 1];
    *out = *weights;
    out->ndim -= 2;
    if (!inner_sizes_agree || !ik_shape_broadcast(out, (int32_t)ik_max(x->ndim - 2, 0), x->shape))
        return IK_FAIL(function, IK_INVALID_SHAPE, "%s: x is %s, the %sweights are %s",
                       inner_sizes_agree ? "batch axes do not broadcast" : "inner sizes differ",
                       ik_shape_text(x).text, transposed ? "transposed " : "",
                       ik_list_text(weights->ndim, weights->extents).text);
    if (x->ndim > 1)
        out->extents[out->ndim++] = x->shape[x->ndim - 2];
    out->extents[out->ndim++] = matrix[!transposed];
    return IK_OK;
}

/* Items that share their weights become more rows, if the strides allow. */
static bool fold_into_rows(ik_quantized_product *p, const ik_loop_axis *own,
                           const ik_loop_axis *weights) {
    if (weights->steps[IK_CODES] || weights->steps[IK_SCALES] || weights->steps[IK_BIASES])
        return false;
    if (p->m == 1) {
        p->out.row_step = own->steps[IK_GEMM_OUT];
        p->x.row_step = own->steps[IK_GEMM_A];
    } else if (own->steps[IK_GEMM_OUT] != p->m * p->out.row_step ||
               own->steps[IK_GEMM_A] != p->m * p->x.row_step) {
        return false;
    }
    p->m *= own->extent;
    return true;
}

static void plan_product(ik_quantized_product *p, const ik_view *out, const ik_view *x) {
    const int32_t matrix_axes = (int32_t)ik_min(x->ndim, 2);
    p->m = x->ndim > 1 ? x->shape[x->ndim - 2] : 1;
    p->k = x->shape[x->ndim - 1];
    p->n = out->shape[out->ndim - 1];
    p->out = (ik_matrix){out->data, out->dtype, ik_step_from_end(out, 2), ik_step_from_end(out, 1)};
    p->x = (ik_matrix){x->data, x->dtype, ik_step_from_end(x, 2), ik_step_from_end(x, 1)};
    ik_loop_init(&p->batch);
    ik_loop_init(&p->weights_batch);
    for (int32_t back = 1; back <= out->ndim - matrix_axes; back++) {
        ik_loop_axis weights = {out->shape[out->ndim - matrix_axes - back]}, own = weights;
        for (int32_t part = IK_CODES; part <= IK_BIASES; part++)
            weights.steps[part] = ik_step_from_end(&p->q.views[part], 2 + back);
        own.steps[IK_GEMM_OUT] = ik_step_from_end(out, matrix_axes + back);
        own.steps[IK_GEMM_A] = ik_step_from_end(x, 2 + back);
        if (!fold_into_rows(p, &own, &weights)) {
            ik_loop_push(&p->batch, &own);
            ik_loop_push(&p->weights_batch, &weights);
        }
    }
}

static ik_status fill_with_zeros(const ik_context *ctx, const ik_view *out) {
    ik_view zero;
    ik_view_dense(&zero, &(float){0}, out->dtype, 0, NULL);
    IK_TRY(ik_view_broadcast("ik_quantized_matmul", &zero, out));
    ik_copy_view(ctx, out, &zero);
    return IK_OK;
}

static ik_status quantized_matmul(ik_call *call, const ik_tensor *out, const ik_tensor *x,
                                  const ik_tensor *codes, const ik_tensor *scales,
                                  const ik_tensor *biases, const ik_quantize_options *options,
                                  uint32_t flags) {
    ik_quantized_product p;
    ik_view out_view, x_view;
    ik_shape shape;
    IK_TRY(ik_view_output(call->name, &out_view, out, "out"));
    IK_TRY(ik_view_input(call->name, &x_view, x, "x"));
    IK_TRY(ik_check_same_dtype(call->name, &out_view, &x_view));
    IK_TRY(ik_read_quantized(call, &p.q, &out_view, codes, scales, biases, options));
    IK_TRY(product_shape(call->name, &shape, &x_view, &p.q.shape, flags));
    IK_TRY(ik_check_shape(call->name, &out_view, shape.ndim, shape.extents));
    if (x_view.count == 0 || out_view.count == 0)
        return fill_with_zeros(call->ctx, &out_view);
    IK_TRY(ik_isolate(call, &x_view, &out_view));

    p.transposed = flags & IK_QUANTIZE_TRANSPOSED;
    plan_product(&p, &out_view, &x_view);
    /* With more rows, unpacking once into the GEMM's panels is the cheaper way. */
    const int64_t most_streamed_rows = p.transposed ? IK_BAND_ROWS : 2;
    if (p.m > most_streamed_rows && call->ctx->options.isa != IK_ISA_SCALAR)
        return ik_gemm_compute(call, &(ik_gemm){{p.m, p.n, p.k, p.out, p.x, {NULL, x->dtype}},
                                                &p.batch,
                                                .pack_b = pack_weights,
                                                .source = &p});
    ik_stream_product(call->ctx, &p);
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
    ik_view view;
    ik_shape weights, shape;
    IK_TRY(ik_check_pointer(__func__, out, "out"));
    IK_TRY(ik_view_shape(__func__, &view, x, "x"));
    IK_TRY(ik_unpacked_shape(__func__, &weights, codes, options));
    IK_TRY(product_shape(__func__, &shape, &view, &weights, flags));
    *out = shape;
    return IK_OK;
}
