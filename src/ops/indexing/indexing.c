/* The entry points. index_select and index_add are gather and scatter_add with an index that is
 * broadcast along every other axis. */
#include "core/rearrange.h"
#include "dispatch/entry.h"
#include "drivers/copy.h"
#include "ops/indexing/walk.h"
#include "ops/indexing/wide_add.h"
#include <isokern/indexing.h>

enum { KNOWN_FLAGS = IK_INDEX_SKIP_SENTINEL | IK_INDEX_WRAP_NEGATIVES | IK_INDEX_CLAMP };

/* Checks the index against the table, and gives `result` the shape that the items must have. */
typedef ik_status shape_rule(const char *function, ik_view *result, const ik_view *table,
                             const ik_view *index, int32_t axis);

static ik_status index_per_item(const char *function, ik_view *result, const ik_view *table,
                                const ik_view *index, int32_t axis) {
    if (index->ndim != table->ndim)
        return IK_FAIL(function, IK_INVALID_SHAPE, "ranks differ: %s is %s, index is %s",
                       table->name, ik_shape_text(table).text, ik_shape_text(index).text);
    for (int32_t other = 0; other < index->ndim; other++)
        if (other != axis && index->shape[other] > table->shape[other])
            return IK_FAIL(function, IK_INVALID_SHAPE, "index, %s, exceeds %s, %s, on axis %d",
                           ik_shape_text(index).text, table->name, ik_shape_text(table).text,
                           other);
    *result = *index;
    return IK_OK;
}

static ik_status index_per_slice(const char *function, ik_view *result, const ik_view *table,
                                 const ik_view *index, int32_t axis) {
    if (index->ndim != 1)
        return IK_FAIL(function, IK_INVALID_SHAPE, "index is %s but must have rank 1",
                       ik_shape_text(index).text);
    int64_t shape[IK_MAX_NDIM];
    for (int32_t i = 0; i < table->ndim; i++)
        shape[i] = i == axis ? index->shape[0] : table->shape[i];
    return ik_view_shape(function, result,
                         &(ik_tensor){NULL, table->dtype, table->ndim, shape, NULL},
                         "the selection");
}

static ik_status check_index_dtype(const char *function, const ik_view *index) {
    if (!ik_dtype_in(index->dtype, IK_INTEGERS))
        return IK_FAIL(function, IK_INVALID_DTYPE, "index is %s but must be an integer dtype",
                       ik_dtype_name(index->dtype));
    return IK_OK;
}

static ik_status index_op(ik_call *call, ik_indexed_action action, shape_rule *rule,
                          const ik_tensor *out, const ik_tensor *input, const ik_tensor *index,
                          int32_t axis, uint32_t flags) {
    const bool reads = action == IK_READ_SLOTS;
    ik_indexed op;
    ik_view *to = reads ? &op.items : &op.table, *from = reads ? &op.table : &op.items, shape;
    IK_TRY(ik_check_flags(call->name, flags, KNOWN_FLAGS));
    IK_TRY(ik_view_pair(call->name, to, from, out, input, reads ? "x" : "updates"));
    IK_TRY(ik_view_input(call->name, &op.index, index, "index"));
    IK_TRY(check_index_dtype(call->name, &op.index));
    IK_TRY(ik_check_axis(call->name, &axis, op.table.ndim));
    IK_TRY(rule(call->name, &shape, &op.table, &op.index, axis));
    IK_TRY(reads ? ik_check_shape(call->name, &op.items, shape.ndim, shape.shape)
                 : ik_view_broadcast(call->name, &op.items, &shape));
    op.axis = axis;
    op.flags = flags;
    IK_TRY(ik_check_indices(call, &op));

    if (op.items.count == 0 || op.table.count == 0) {
        if (reads)
            ik_fill_view(call->ctx, to, NULL); /* every index is a sentinel */
        return IK_OK;
    }
    IK_TRY(ik_isolate(call, from, to));
    IK_TRY(ik_isolate(call, &op.index, to));
    if (op.index.ndim < shape.ndim)
        IK_TRY(ik_view_broadcast_in_dim(call->name, &op.index, &shape, 1, &axis));
    if (action == IK_ADD_TO_SLOTS && ik_dtype_in(op.table.dtype, IK_NARROW_FLOATS))
        return ik_add_in_f32(call, &op);
    ik_walk_indexed(call->ctx, &op, action);
    return IK_OK;
}

ik_status ik_gather(const ik_context *ctx, const ik_tensor *out, const ik_tensor *x,
                    const ik_tensor *index, int32_t axis, uint32_t flags) {
    ik_call call;
    IK_TRY(ik_call_begin(&call, ctx, __func__));
    return ik_call_end(&call,
                       index_op(&call, IK_READ_SLOTS, index_per_item, out, x, index, axis, flags));
}

ik_status ik_scatter(const ik_context *ctx, const ik_tensor *out, const ik_tensor *updates,
                     const ik_tensor *index, int32_t axis, uint32_t flags) {
    ik_call call;
    IK_TRY(ik_call_begin(&call, ctx, __func__));
    return ik_call_end(
        &call, index_op(&call, IK_WRITE_SLOTS, index_per_item, out, updates, index, axis, flags));
}

ik_status ik_scatter_add(const ik_context *ctx, const ik_tensor *out, const ik_tensor *updates,
                         const ik_tensor *index, int32_t axis, uint32_t flags) {
    ik_call call;
    IK_TRY(ik_call_begin(&call, ctx, __func__));
    return ik_call_end(
        &call, index_op(&call, IK_ADD_TO_SLOTS, index_per_item, out, updates, index, axis, flags));
}

ik_status ik_index_select(const ik_context *ctx, const ik_tensor *out, const ik_tensor *x,
                          const ik_tensor *index, int32_t axis, uint32_t flags) {
    ik_call call;
    IK_TRY(ik_call_begin(&call, ctx, __func__));
    return ik_call_end(&call,
                       index_op(&call, IK_READ_SLOTS, index_per_slice, out, x, index, axis, flags));
}

ik_status ik_index_add(const ik_context *ctx, const ik_tensor *out, const ik_tensor *updates,
                       const ik_tensor *index, int32_t axis, uint32_t flags) {
    ik_call call;
    IK_TRY(ik_call_begin(&call, ctx, __func__));
    return ik_call_end(
        &call, index_op(&call, IK_ADD_TO_SLOTS, index_per_slice, out, updates, index, axis, flags));
}

ik_status ik_index_select_shape(ik_shape *out, const ik_tensor *x, const ik_tensor *index,
                                int32_t axis) {
    ik_view table, indices, result;
    IK_TRY(ik_view_shape(__func__, &table, x, "x"));
    IK_TRY(ik_view_shape(__func__, &indices, index, "index"));
    IK_TRY(check_index_dtype(__func__, &indices));
    IK_TRY(ik_check_axis(__func__, &axis, table.ndim));
    IK_TRY(index_per_slice(__func__, &result, &table, &indices, axis));
    return ik_write_shape(__func__, out, &result);
}
