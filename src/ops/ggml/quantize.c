/* Between weights and blocks. A row is a whole number of blocks, so both operands are taken as one
 * sequence, a tile at a time. A tile is staged only if it is not a run of f32, or of bytes. */
#include "core/catalogue.h"
#include "dispatch/entry.h"
#include "drivers/copy.h"
#include "drivers/parallel.h"
#include "drivers/range_check.h"
#include "drivers/sequence.h"
#include "drivers/transfer.h"
#include "ops/ggml/blocks.h"
#include <inttypes.h>

enum { TILE = IK_TILE_BYTES / sizeof(float) }; /* weights */

typedef struct tiles {
    _Alignas(IK_CACHE_LINE) float wide[TILE];
    uint16_t narrow[TILE];
    uint8_t blocks[TILE / IK_GGML_STRETCH * IK_GGML_MOST_BYTES];
} tiles;

/* The items are blocks. */
typedef struct conversion {
    const ik_ggml_traits *format;
    ik_sequence weights, blocks;
    int64_t row_blocks;
    bool by_rows; /* no tile may span two */
    ik_ggml_quantize_kernel *quantize;
    const float *importance;
    ik_ggml_dequantize_kernel *dequantize;
    int64_t *positions; /* of the rows, or NULL for their own */
} conversion;

static int64_t blocks_in_tile(const conversion *job, ik_share share) {
    const int64_t count = ik_min(share.end - share.begin, TILE / job->format->length);
    return job->by_rows ? ik_min(count, job->row_blocks - share.begin % job->row_blocks) : count;
}

static const float *fetch_weights(const ik_sequence *x, int64_t first, int64_t n, tiles *staged) {
    const void *own =
        ik_sequence_fetch(x, first, n, x->dtype == IK_F32 ? (void *)staged->wide : staged->narrow);
    return ik_fetch_run(x->ctx, ik_dense((void *)own, x->dtype, 1, n), n, IK_F32, staged->wide);
}

static void quantize_share(void *data, ik_share share) {
    const conversion *job = data;
    const int64_t length = job->format->length, bytes = job->format->bytes;
    tiles staged;
    for (int64_t count; share.begin < share.end; share.begin += count) {
        count = blocks_in_tile(job, share);
        uint8_t *run = ik_sequence_run(&job->blocks, share.begin * bytes, count * bytes);
        job->quantize(
            job->format, run ? run : staged.blocks,
            fetch_weights(&job->weights, share.begin * length, count * length, &staged), count,
            job->importance ? job->importance + share.begin % job->row_blocks * length : NULL);
        if (!run)
            ik_sequence_write(&job->blocks, share.begin * bytes, count * bytes, staged.blocks);
    }
}

static void dequantize_share(void *data, ik_share share) {
    const conversion *job = data;
    const ik_sequence *out = &job->weights;
    const int64_t length = job->format->length, bytes = job->format->bytes;
    const bool narrow = out->dtype != IK_F32;
    tiles staged;
    for (int64_t count; share.begin < share.end; share.begin += count) {
        count = blocks_in_tile(job, share);
        const int64_t n = count * length;
        const int64_t source =
            job->positions ? job->positions[share.begin / job->row_blocks] * job->row_blocks +
                                 share.begin % job->row_blocks
                           : share.begin;
        void *run = ik_sequence_run(out, share.begin * length, n);
        void *to = run ? run : narrow ? (void *)staged.narrow : staged.wide;
        job->dequantize(
            job->format, narrow ? staged.wide : to,
            ik_sequence_fetch(&job->blocks, source * bytes, count * bytes, staged.blocks), count);
        if (narrow)
            ik_transfer(out->ctx, 1, n, ik_dense(to, out->dtype, 1, n),
                        ik_dense(staged.wide, IK_F32, 1, n));
        if (!run)
            ik_sequence_write(out, share.begin * length, n, to);
    }
}

/* Such a call, as for a row of a KV cache, goes straight to its kernel. */
static bool is_one_tile(const ik_view *weights, const ik_view *blocks) {
    return weights->dtype == IK_F32 && weights->dense && blocks->dense && weights->count <= TILE;
}

static void convert(const ik_context *ctx, conversion *job, const ik_op_info *op,
                    const ik_view *weights, const ik_view *blocks, ik_share_fn *run) {
    job->row_blocks = weights->shape[weights->ndim - 1] / job->format->length;
    ik_sequence_of(&job->weights, ctx, weights, IK_IN_ROW_MAJOR_ORDER);
    ik_sequence_of(&job->blocks, ctx, blocks, IK_IN_ROW_MAJOR_ORDER);
    ik_share_work(ctx, op->cost * (double)weights->count, weights->count / job->format->length, run,
                  job);
}

/* Copies it to scratch memory. */
static ik_status read_importance(ik_call *call, conversion *job, const ik_tensor *tensor,
                                 int64_t k) {
    ik_view importance, copy;
    IK_TRY(ik_view_input(call->name, &importance, tensor, "importance"));
    IK_TRY(ik_check_dtype(call->name, &importance, IK_F32));
    IK_TRY(ik_check_shape(call->name, &importance, 1, &k));
    if (!job->format->searches)
        return IK_FAIL(call->name, IK_INVALID_ARGUMENT,
                       "%s takes no importance; only Q2_K to Q6_K, IQ4_NL and IQ4_XS do",
                       job->format->name);
    IK_TRY(ik_scratch(call, &job->importance, k, sizeof(float)));
    ik_view_dense(&copy, (void *)job->importance, IK_F32, 1, &k);
    ik_copy_view(call->ctx, &copy, &importance);
    for (int64_t i = 0; i < k; i++)
        if (!(job->importance[i] >= 0 && job->importance[i] < INFINITY))
            return IK_FAIL(call->name, IK_INVALID_VALUE,
                           "importance%s, but must be finite and not negative",
                           ik_describe_element(call->ctx, &copy, i).text);
    return IK_OK;
}

static ik_status quantize(ik_call *call, const ik_tensor *out, const ik_tensor *weights,
                          ik_ggml_format format, const ik_tensor *importance) {
    conversion job;
    ik_view blocks, x;
    ik_shape shape;
    IK_TRY(ik_view_output(call->name, &blocks, out, "blocks"));
    IK_TRY(ik_view_input(call->name, &x, weights, "x"));
    IK_TRY(ik_find_ggml_format(call->name, &job.format, format));
    const ik_op_info *op =
        &ik_ggml_family.ops[job.format->searches ? IK_OP_GGML_SEARCH : IK_OP_GGML_QUANTIZE];
    IK_TRY(ik_check_supported(call->name, &ik_ggml_family.ops[IK_OP_GGML_QUANTIZE], x.dtype));
    IK_TRY(ik_shape_of_blocks(call->name, &shape, &x, job.format));
    IK_TRY(ik_check_dtype(call->name, &blocks, IK_U8));
    IK_TRY(ik_check_shape(call->name, &blocks, shape.ndim, shape.extents));
    job.importance = NULL;
    job.by_rows = importance;
    if (importance)
        IK_TRY(read_importance(call, &job, importance, x.shape[x.ndim - 1]));
    if (x.count == 0)
        return IK_OK;
    IK_TRY(ik_check_castable(call, &x, IK_F32));
    IK_TRY(ik_isolate(call, &x, &blocks));
    job.quantize = IK_KERNEL(call->ctx, ggml.quantize[format]);
    if (!job.format->searches && is_one_tile(&x, &blocks))
        job.quantize(job.format, (uint8_t *)blocks.data, (const float *)x.data,
                     x.count / job.format->length, NULL);
    else
        convert(call->ctx, &job, op, &x, &blocks, quantize_share);
    return IK_OK;
}

static ik_status dequantized_shape(const char *function, ik_shape *shape, const ik_view *blocks,
                                   const ik_ggml_traits *format, const ik_tensor *rows) {
    IK_TRY(ik_shape_of_weights(function, shape, blocks, format));
    if (!rows)
        return IK_OK;
    IK_TRY(ik_check_block_matrix(function, blocks));
    return ik_shape_of_picked(function, shape, rows);
}

static ik_status dequantize(ik_call *call, const ik_tensor *weights, const ik_tensor *input,
                            ik_ggml_format format, const ik_tensor *rows) {
    const ik_op_info *op = &ik_ggml_family.ops[IK_OP_GGML_DEQUANTIZE];
    conversion job;
    ik_view out, blocks;
    ik_shape shape;
    IK_TRY(ik_view_output(call->name, &out, weights, "out"));
    IK_TRY(ik_view_input(call->name, &blocks, input, "blocks"));
    IK_TRY(ik_find_ggml_format(call->name, &job.format, format));
    IK_TRY(ik_check_supported(call->name, op, out.dtype));
    IK_TRY(dequantized_shape(call->name, &shape, &blocks, job.format, rows));
    IK_TRY(ik_check_shape(call->name, &out, shape.ndim, shape.extents));
    job.positions = NULL;
    job.by_rows = rows;
    if (rows)
        IK_TRY(ik_read_picked(call, &job.positions, rows, blocks.shape[0]));
    if (out.count == 0)
        return IK_OK;
    IK_TRY(ik_isolate(call, &blocks, &out));
    job.dequantize = IK_KERNEL(call->ctx, ggml.dequantize[format]);
    if (!rows && is_one_tile(&out, &blocks))
        job.dequantize(job.format, (float *)out.data, (const uint8_t *)blocks.data,
                       out.count / job.format->length);
    else
        convert(call->ctx, &job, op, &out, &blocks, dequantize_share);
    return IK_OK;
}

ik_status ik_ggml_quantize(const ik_context *ctx, const ik_tensor *blocks, const ik_tensor *x,
                           ik_ggml_format format, const ik_tensor *importance) {
    ik_call call;
    IK_TRY(ik_call_begin(&call, ctx, __func__));
    return ik_call_end(&call, quantize(&call, blocks, x, format, importance));
}

ik_status ik_ggml_dequantize(const ik_context *ctx, const ik_tensor *out, const ik_tensor *blocks,
                             ik_ggml_format format, const ik_tensor *rows) {
    ik_call call;
    IK_TRY(ik_call_begin(&call, ctx, __func__));
    return ik_call_end(&call, dequantize(&call, out, blocks, format, rows));
}

ik_status ik_ggml_quantize_shape(ik_shape *blocks, const ik_tensor *x, ik_ggml_format format) {
    const ik_ggml_traits *traits;
    ik_view view;
    ik_shape shape;
    IK_TRY(ik_check_pointer(__func__, blocks, "blocks"));
    IK_TRY(ik_view_shape(__func__, &view, x, "x"));
    IK_TRY(ik_find_ggml_format(__func__, &traits, format));
    IK_TRY(ik_shape_of_blocks(__func__, &shape, &view, traits));
    *blocks = shape;
    return IK_OK;
}

ik_status ik_ggml_dequantize_shape(ik_shape *out, const ik_tensor *blocks, ik_ggml_format format,
                                   const ik_tensor *rows) {
    const ik_ggml_traits *traits;
    ik_view view;
    ik_shape shape;
    IK_TRY(ik_check_pointer(__func__, out, "out"));
    IK_TRY(ik_view_shape(__func__, &view, blocks, "blocks"));
    IK_TRY(ik_find_ggml_format(__func__, &traits, format));
    IK_TRY(dequantized_shape(__func__, &shape, &view, traits, rows));
    *out = shape;
    return IK_OK;
}
