/* The entry points that quantize and dequantize, and the checks of the format. */
#include "core/catalogue.h"
#include "core/options.h"
#include "core/overlap.h"
#include "dispatch/entry.h"
#include "drivers/copy.h"
#include "drivers/parallel.h"
#include "drivers/range_check.h"
#include "drivers/transfer.h"
#include "gemm/layer.h"
#include "ops/quantize/weights.h"
#include <inttypes.h>

enum { DEFAULT_BITS = 4, DEFAULT_GROUP_SIZE = 64 }; /* as in MLX */

static ik_status read_packing(const char *function, ik_packing *packing,
                              const ik_quantize_options *callers) {
    ik_quantize_options options;
    IK_TRY(ik_read_options(function, &options, sizeof options,
                           IK_SIZE_THROUGH(ik_quantize_options, group_size), callers));
    const int32_t bits = options.bits ? options.bits : DEFAULT_BITS;
    const int32_t size = options.group_size ? options.group_size : DEFAULT_GROUP_SIZE;
    if (bits < 1 || bits == 7 || bits > 8)
        return IK_FAIL(function, IK_INVALID_VALUE, "bits is %d but must be 1, 2, 3, 4, 5, 6 or 8",
                       bits);
    if (size != 32 && size != 64 && size != 128)
        return IK_FAIL(function, IK_INVALID_VALUE, "group_size is %d but must be 32, 64 or 128",
                       size);
    *packing = (ik_packing){bits, size};
    return IK_OK;
}

/* The shape of `view`, whose rows must be whole groups of `unit`, with `to_unit` for each group. */
static ik_status regroup(const char *function, ik_shape *shape, const ik_view *view, int64_t unit,
                         int64_t to_unit) {
    const int32_t last = view->ndim - 1;
    if (last < 0 || view->shape[last] % unit != 0)
        return IK_FAIL(function, IK_INVALID_SHAPE,
                       "%s is %s, but its last extent must be a multiple of %" PRId64
                       " to hold whole groups",
                       view->name, ik_shape_text(view).text, unit);
    shape->ndim = view->ndim;
    for (int32_t axis = 0; axis < last; axis++)
        shape->extents[axis] = view->shape[axis];
    if (__builtin_mul_overflow(view->shape[last] / unit, to_unit, &shape->extents[last]))
        return IK_FAIL(function, IK_INVALID_SHAPE, "%s is %s, which holds too many weights",
                       view->name, ik_shape_text(view).text);
    return IK_OK;
}

ik_status ik_unpacked_shape(const char *function, ik_shape *shape, const ik_tensor *codes,
                            const ik_quantize_options *options) {
    ik_packing packing;
    ik_view view;
    IK_TRY(read_packing(function, &packing, options));
    IK_TRY(ik_view_shape(function, &view, codes, "codes"));
    IK_TRY(ik_check_dtype(function, &view, IK_U32));
    return regroup(function, shape, &view, ik_group_words(packing), packing.group_size);
}

/* Checks the scales and biases against the codes and a float operand, and fetches the kernels. */
static ik_status match_parts(ik_call *call, int32_t op, ik_quantized *q, const ik_view *floats) {
    ik_shape groups;
    IK_TRY(regroup(call->name, &groups, &q->views[IK_CODES], ik_group_words(q->packing), 1));
    const ik_view *scales = &q->views[IK_SCALES];
    if (scales->ndim == groups.ndim &&
        scales->shape[groups.ndim - 1] != groups.extents[groups.ndim - 1])
        return IK_FAIL(call->name, IK_INVALID_SHAPE,
                       "scales is %s but must be %s, given that bits is %d and group_size is %d",
                       ik_shape_text(scales).text, ik_list_text(groups.ndim, groups.extents).text,
                       (int)q->packing.bits, (int)q->packing.group_size);
    IK_TRY(ik_check_same_dtype(call->name, scales, &q->views[IK_BIASES]));
    for (int32_t part = IK_SCALES; part <= IK_BIASES; part++)
        IK_TRY(ik_check_shape(call->name, &q->views[part], groups.ndim, groups.extents));
    if (op < IK_OP_QUANTIZED_MATMUL)
        IK_TRY(ik_check_same_dtype(call->name, floats, scales));
    IK_TRY(ik_check_supported(call->name, &ik_quantize_family.ops[op], scales->dtype));
    if (floats->dtype != scales->dtype && floats->dtype != IK_F32)
        return IK_FAIL(call->name, IK_UNSUPPORTED,
                       "dtypes differ: x is %s, scales is %s; only an x of f32 may differ",
                       ik_dtype_name(floats->dtype), ik_dtype_name(scales->dtype));
    q->dtype = floats->dtype;
    q->kernels = IK_KERNEL(call->ctx, quantize.groups[floats->dtype]);
    q->ctx = call->ctx;
    return IK_OK;
}

ik_status ik_read_quantized(ik_call *call, int32_t op, ik_quantized *q, const ik_view *out,
                            const ik_tensor *codes, const ik_tensor *scales,
                            const ik_tensor *biases, const ik_quantize_options *options) {
    IK_TRY(read_packing(call->name, &q->packing, options));
    IK_TRY(ik_unpacked_shape(call->name, &q->shape, codes, options));
    IK_TRY(ik_view_layer_input(call, &q->views[IK_CODES], codes, "codes"));
    IK_TRY(ik_view_layer_input(call, &q->views[IK_SCALES], scales, "scales"));
    IK_TRY(ik_view_layer_input(call, &q->views[IK_BIASES], biases, "biases"));
    IK_TRY(match_parts(call, op, q, out ? out : &q->views[IK_SCALES]));
    for (int32_t part = IK_CODES; out && part <= IK_BIASES; part++)
        IK_TRY(ik_isolate(call, &q->views[part], out));
    return IK_OK;
}

static int64_t item_step(const ik_quantized *q, int32_t part) {
    return q->views[part].steps[q->shape.ndim - 1];
}

int64_t ik_group_step(const ik_quantized *q, int32_t part) {
    return item_step(q, part) * ik_items_per_group(q, part);
}

/* If the items within a part's groups are not dense, points the part at `tile`, and returns where
 * it was: a row for each group. Otherwise that has no data. */
static ik_strided redirect(const ik_quantized *q, ik_weight_groups *groups, int32_t part,
                           void *tile) {
    const ik_dtype dtype = q->views[part].dtype;
    const int64_t items = ik_items_per_group(q, part);
    if (items == 1 || item_step(q, part) == ik_size_of(dtype))
        return ik_matrix(NULL, dtype, 0, 0);
    const ik_strided own =
        ik_matrix(groups->data[part], dtype, groups->steps[part], item_step(q, part));
    groups->data[part] = tile;
    groups->steps[part] = items * ik_size_of(dtype);
    return own;
}

/* Fills the tile of a part that has been redirected, or if `back`, empties it. */
static void move_part(const ik_quantized *q, const ik_weight_groups *groups, int32_t part,
                      ik_strided own, bool back) {
    const int64_t items = ik_items_per_group(q, part);
    const ik_strided tile = ik_dense(groups->data[part], own.dtype, groups->count, items);
    if (own.data)
        ik_transfer(q->ctx, groups->count, items, back ? own : tile, back ? tile : own);
}

void ik_stage_groups(const ik_quantized *q, ik_weight_groups *groups, ik_group_tile *tile) {
    if (item_step(q, IK_CODES) != sizeof *tile->words) {
        move_part(q, groups, IK_CODES, redirect(q, groups, IK_CODES, tile->words), false);
        groups->ahead = 0;
    }
    const ik_dtype stored = q->views[IK_SCALES].dtype;
    for (int32_t part = IK_SCALES; stored != q->dtype && part <= IK_BIASES; part++) {
        const ik_strided wide = ik_dense(tile->floats[part - IK_SCALES], IK_F32, 1, groups->count);
        ik_transfer(q->ctx, 1, groups->count, wide,
                    ik_matrix(groups->data[part], stored, 0, groups->steps[part]));
        groups->data[part] = wide.data;
        groups->steps[part] = wide.column_step;
    }
}

/* Quantizing or dequantizing all groups, in the order that the weights lie in memory. */
typedef struct conversion {
    const ik_quantized *q;
    int32_t op;
    ik_loop groups;
} conversion;

static void convert_tile(const ik_quantized *q, int32_t op, ik_weight_groups groups) {
    _Alignas(IK_CACHE_LINE) float weights_tile[IK_TILE_WEIGHTS];
    uint32_t words_tile[IK_TILE_WORDS];
    const ik_strided own[] = {[IK_WEIGHTS] = redirect(q, &groups, IK_WEIGHTS, weights_tile),
                              [IK_CODES] = redirect(q, &groups, IK_CODES, words_tile)};
    const bool packs = op == IK_OP_QUANTIZE;
    const int32_t input = packs ? IK_WEIGHTS : IK_CODES, output = packs ? IK_CODES : IK_WEIGHTS;
    move_part(q, &groups, input, own[input], false);
    (packs ? q->kernels->quantize : q->kernels->dequantize)(&groups);
    move_part(q, &groups, output, own[output], true);
}

static void convert_groups(void *data, ik_share share) {
    const conversion *job = data;
    const ik_loop_axis *run = &job->groups.axes[0];
    const int64_t most = IK_TILE_WEIGHTS / job->q->packing.group_size;
    while (share.begin < share.end) {
        ik_cursor at;
        ik_cursor_seek(&at, &job->groups, share.begin);
        ik_weight_groups groups = {job->q->packing, ik_min(ik_min(most, share.end - share.begin),
                                                           run->extent - at.index[0])};
        for (int32_t part = 0; part < IK_QUANTIZED_PARTS; part++) {
            groups.data[part] = job->q->views[part].data + at.offsets[part];
            groups.steps[part] = run->steps[part];
        }
        convert_tile(job->q, job->op, groups);
        share.begin += groups.count;
    }
}

static void convert(const ik_context *ctx, const ik_quantized *q, int32_t op) {
    conversion job = {q, op};
    ik_loop_init(&job.groups);
    for (int32_t i = q->shape.ndim - 1; i >= 0; i--) {
        ik_loop_axis axis = {q->views[IK_SCALES].shape[i]};
        for (int32_t part = 0; part < IK_QUANTIZED_PARTS; part++)
            axis.steps[part] =
                i == q->shape.ndim - 1 ? ik_group_step(q, part) : q->views[part].steps[i];
        ik_loop_push(&job.groups, &axis);
    }
    ik_loop_follow(&job.groups, IK_WEIGHTS);
    const double total_ns = (double)q->views[IK_WEIGHTS].count * ik_quantize_family.ops[op].cost;
    ik_share_work(ctx, total_ns, job.groups.count, convert_groups, &job);
}

static ik_status quantize(ik_call *call, const ik_tensor *codes, const ik_tensor *scales,
                          const ik_tensor *biases, const ik_tensor *x,
                          const ik_quantize_options *options) {
    ik_quantized q;
    ik_view *views = q.views, *weights = &q.views[IK_WEIGHTS];
    ik_shape words;
    IK_TRY(read_packing(call->name, &q.packing, options));
    IK_TRY(ik_view_output(call->name, &views[IK_CODES], codes, "codes"));
    IK_TRY(ik_view_output(call->name, &views[IK_SCALES], scales, "scales"));
    IK_TRY(ik_view_output(call->name, &views[IK_BIASES], biases, "biases"));
    IK_TRY(ik_view_input(call->name, weights, x, "x"));
    IK_TRY(regroup(call->name, &words, weights, q.packing.group_size, ik_group_words(q.packing)));
    IK_TRY(ik_check_shape(call->name, &views[IK_CODES], words.ndim, words.extents));
    IK_TRY(ik_unpacked_shape(call->name, &q.shape, codes, options));
    IK_TRY(match_parts(call, IK_OP_QUANTIZE, &q, weights));
    if (weights->count == 0)
        return IK_OK;
    for (int32_t part = IK_CODES; part <= IK_BIASES; part++) {
        IK_TRY(ik_check_apart(call->name, &views[part],
                              &views[part == IK_BIASES ? IK_CODES : part + 1]));
        IK_TRY(ik_isolate(call, weights, &views[part]));
    }
    IK_TRY(ik_check_castable(call, weights, weights->dtype));
    convert(call->ctx, &q, IK_OP_QUANTIZE);
    return IK_OK;
}

static ik_status dequantize(ik_call *call, const ik_tensor *out, const ik_tensor *codes,
                            const ik_tensor *scales, const ik_tensor *biases,
                            const ik_quantize_options *options) {
    ik_quantized q;
    ik_view *weights = &q.views[IK_WEIGHTS];
    IK_TRY(ik_view_output(call->name, weights, out, "out"));
    IK_TRY(ik_read_quantized(call, IK_OP_DEQUANTIZE, &q, weights, codes, scales, biases, options));
    IK_TRY(ik_check_shape(call->name, weights, q.shape.ndim, q.shape.extents));
    if (weights->count > 0)
        convert(call->ctx, &q, IK_OP_DEQUANTIZE);
    return IK_OK;
}

ik_status ik_quantize(const ik_context *ctx, const ik_tensor *codes, const ik_tensor *scales,
                      const ik_tensor *biases, const ik_tensor *x,
                      const ik_quantize_options *options) {
    ik_call call;
    IK_TRY(ik_call_begin(&call, ctx, __func__));
    return ik_call_end(&call, quantize(&call, codes, scales, biases, x, options));
}

ik_status ik_dequantize(const ik_context *ctx, const ik_tensor *out, const ik_tensor *codes,
                        const ik_tensor *scales, const ik_tensor *biases,
                        const ik_quantize_options *options) {
    ik_call call;
    IK_TRY(ik_call_begin(&call, ctx, __func__));
    return ik_call_end(&call, dequantize(&call, out, codes, scales, biases, options));
}

ik_status ik_quantize_shape(ik_shape *codes, ik_shape *scales, const ik_tensor *x,
                            const ik_quantize_options *options) {
    ik_packing packing;
    ik_view view;
    IK_TRY(ik_check_pointer(__func__, codes, "codes"));
    IK_TRY(ik_check_pointer(__func__, scales, "scales"));
    IK_TRY(read_packing(__func__, &packing, options));
    IK_TRY(ik_view_shape(__func__, &view, x, "x"));
    IK_TRY(regroup(__func__, codes, &view, packing.group_size, ik_group_words(packing)));
    return regroup(__func__, scales, &view, packing.group_size, 1);
}

ik_status ik_dequantize_shape(ik_shape *out, const ik_tensor *codes,
                              const ik_quantize_options *options) {
    ik_shape shape;
    IK_TRY(ik_check_pointer(__func__, out, "out"));
    IK_TRY(ik_unpacked_shape(__func__, &shape, codes, options));
    *out = shape;
    return IK_OK;
}
