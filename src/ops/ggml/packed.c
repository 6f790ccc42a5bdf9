/* Packed blocks: whole panels, and then the rows that are left over, as they were. So a handle has
 * exactly its source's bytes, in another order. */
#include "dispatch/entry.h"
#include "drivers/parallel.h"
#include "drivers/sequence.h"
#include "drivers/transfer.h"
#include "ops/ggml/panels.h"

static ik_block_matrix matrix_of(const ik_packed *weights) {
    const ik_ggml_traits *format = &ik_ggml_formats[weights->format];
    const int64_t k = weights->shape[0], n = weights->shape[1];
    ik_block_matrix w = ik_block_matrix_of(
        (ik_ggml_format)weights->format,
        ik_matrix(weights->data, IK_U8, k / format->length * format->bytes, 1), n, k);
    w.packed_rows = n - n % weights->width;
    return w;
}

static ik_status multiply(ik_call *call, const ik_tensor *out, const ik_tensor *x,
                          const ik_packed *weights, const ik_layer_options *layer) {
    const ik_block_matrix w = matrix_of(weights);
    return ik_multiply_packed_blocks(call, out, x, &w, layer);
}

/* Where block `first` lies, in the panel that starts at a row. */
static uint8_t *stretch_of(const ik_block_matrix *w, int64_t width, int64_t row, int64_t first) {
    return (uint8_t *)ik_address(w->bytes, row, width * first * w->format->bytes);
}

typedef struct packing {
    const ik_context *ctx;
    ik_block_matrix to, from;
    int64_t width;
} packing;

/* The items are panels. */
static void pack_panels(void *data, ik_share share) {
    const packing *job = data;
    for (int64_t row = share.begin * job->width; row < share.end * job->width; row += job->width) {
        for (int64_t first = 0; first < job->to.row_blocks; first += job->to.stretch_blocks) {
            uint8_t *to = stretch_of(&job->to, job->width, row, first);
            ik_interleave_stretch(job->ctx, to, &job->from, row, first, (uintptr_t)to);
        }
    }
}

static ik_status pack(ik_call *call, ik_packed **out, const ik_tensor *tensor,
                      ik_ggml_format format) {
    packing job = {call->ctx, .width = call->ctx->kernels->ggml.panel_rows};
    ik_view blocks, weights;
    IK_TRY(ik_check_pointer(call->name, out, "out"));
    IK_TRY(ik_view_input(call->name, &blocks, tensor, "blocks"));
    IK_TRY(ik_read_block_matrix(call->name, &job.from, &blocks, format));
    const ik_packed plan = {.multiply = multiply,
                            .tensor = {.dtype = IK_F32, .ndim = 2},
                            .shape = {job.from.k, job.from.n},
                            .width = job.width,
                            .format = format};
    IK_TRY(ik_view_shape(call->name, &weights, &(ik_tensor){NULL, IK_F32, 2, plan.shape},
                         "the weight matrix"));
    IK_TRY(ik_new_packed(call, out, &plan, blocks.count, 1));
    if (blocks.count == 0)
        return IK_OK;
    job.to = matrix_of(*out);
    const int64_t packed = job.to.packed_rows;
    ik_share_work(call->ctx, IK_COPY_NS_PER_BYTE * (double)blocks.count, packed / job.width,
                  pack_panels, &job);
    if (packed < job.to.n)
        ik_transfer(call->ctx, job.to.n - packed, blocks.shape[1], ik_at(job.to.bytes, packed, 0),
                    ik_at(job.from.bytes, packed, 0));
    return IK_OK;
}

typedef struct unpacking {
    ik_block_matrix w;
    int64_t width;
    ik_ggml_deinterleave_kernel *deinterleave;
    ik_sequence out;
    int64_t *positions; /* of the rows, or NULL for their own */
} unpacking;

static int64_t source_of(const unpacking *job, int64_t row) {
    return job->positions ? job->positions[row] : row;
}

/* Rows [begin, end) of the output all come from one panel. */
static void unpack_panel(const unpacking *job, int64_t panel, int64_t begin, int64_t end) {
    _Alignas(IK_CACHE_LINE) uint8_t rows[IK_PANEL_STRETCH_BYTES];
    const ik_block_matrix *w = &job->w;
    for (int64_t first = 0; first < w->row_blocks; first += w->stretch_blocks) {
        const int64_t count = ik_stretch_at(w, first), bytes = count * w->format->bytes;
        job->deinterleave(w->format, rows, bytes,
                          stretch_of(w, job->width, panel * job->width, first), count);
        for (int64_t i = begin; i < end; i++)
            ik_sequence_write(&job->out, i * w->bytes.row_step + first * w->format->bytes, bytes,
                              rows + source_of(job, i) % job->width * bytes);
    }
}

/* The items are the output's rows. */
static void unpack_rows(void *data, ik_share share) {
    const unpacking *job = data;
    const int64_t row_bytes = job->w.bytes.row_step;
    for (int64_t i = share.begin, end; i < share.end; i = end) {
        const int64_t source = source_of(job, i), panel = source / job->width;
        end = i + 1;
        if (source >= job->w.packed_rows) {
            ik_sequence_write(&job->out, i * row_bytes, row_bytes,
                              ik_address(job->w.bytes, source, 0));
            continue;
        }
        while (end < share.end && source_of(job, end) / job->width == panel)
            end++;
        unpack_panel(job, panel, i, end);
    }
}

static ik_status unpack(ik_call *call, const ik_tensor *tensor, const ik_packed *weights,
                        const ik_tensor *rows) {
    ik_view blocks;
    IK_TRY(ik_view_output(call->name, &blocks, tensor, "blocks"));
    IK_TRY(ik_check_pointer(call->name, weights, "weights"));
    if (!weights->format)
        return IK_FAIL(call->name, IK_INVALID_ARGUMENT, "the weights are not from ik_pack_ggml");
    IK_TRY(ik_check_packed(call, weights, false));
    unpacking job = {matrix_of(weights), weights->width, IK_KERNEL(call->ctx, ggml.deinterleave)};
    const int64_t row_bytes = job.w.bytes.row_step;
    ik_shape shape = {2, {job.w.n, row_bytes}};
    if (rows)
        IK_TRY(ik_shape_of_picked(call->name, &shape, rows));
    IK_TRY(ik_check_dtype(call->name, &blocks, IK_U8));
    IK_TRY(ik_check_shape(call->name, &blocks, shape.ndim, shape.extents));
    if (rows)
        IK_TRY(ik_read_picked(call, &job.positions, rows, job.w.n));
    if (blocks.count == 0)
        return IK_OK;
    ik_sequence_of(&job.out, call->ctx, &blocks, IK_IN_ROW_MAJOR_ORDER);
    const double reads = rows ? (double)job.width : 1; /* a picked row costs its whole panel */
    ik_share_work(call->ctx, IK_COPY_NS_PER_BYTE * (1 + reads) * (double)blocks.count,
                  blocks.count / row_bytes, unpack_rows, &job);
    return IK_OK;
}

ik_status ik_pack_ggml(const ik_context *ctx, ik_packed **out, const ik_tensor *blocks,
                       ik_ggml_format format) {
    ik_call call;
    IK_TRY(ik_call_begin(&call, ctx, __func__));
    return ik_call_end(&call, pack(&call, out, blocks, format));
}

ik_status ik_ggml_unpack(const ik_context *ctx, const ik_tensor *blocks, const ik_packed *weights,
                         const ik_tensor *rows) {
    ik_call call;
    IK_TRY(ik_call_begin(&call, ctx, __func__));
    return ik_call_end(&call, unpack(&call, blocks, weights, rows));
}
