/* The operands are out, then x or updates, then index. The one integer is the axis. */
#include "cases/case.h"

#include <string.h>

enum { OUT, INPUT, INDEX };

/* The everyday table: rows of up to 1,024 for an index per item, and of 64 for one per slice. */
static ik_shape everyday_shape(int64_t size, int64_t row) {
    return (ik_shape){2, {ik_ceil_div(size, row), ik_min(size, row)}};
}

static void draw_op(ik_case *c, ik_rng *rng, bool reads, bool per_slice) {
    const bool irregular = c->spec.irregular;
    const int64_t size = ik_max(c->spec.size, 1);
    const ik_shape items =
        irregular ? ik_draw_shape(rng, size, 1, true) : everyday_shape(size, per_slice ? 64 : 1024);
    const int32_t axis = irregular ? (int32_t)ik_rng_between(rng, 0, items.ndim - 1) : !per_slice;
    ik_shape table = items, input = items;
    ik_dtype index_dtype = IK_I64;
    if (irregular) {
        table.extents[axis] = ik_rng_between(rng, 1, 2 * items.extents[axis] + 1);
        if (!per_slice && ik_rng_one_in(rng, 3))
            table.extents[ik_rng_between(rng, 0, table.ndim - 1)]++;
        if (ik_rng_one_in(rng, 3))
            input = ik_draw_broadcast(rng, &items);
        index_dtype = ik_rng_one_in(rng, 3) ? IK_I64 : ik_draw_dtype(c, rng, IK_INTEGERS);
        c->flags = ik_rng_one_in(rng, 2) ? 0 : (uint32_t)ik_rng_between(rng, 1, 7);
    }
    ik_case_add_integer(c, irregular && ik_rng_one_in(rng, 3) ? axis - items.ndim : axis);

    const ik_dtype dtype = c->spec.op.dtype;
    ik_case_add(c, reads ? IK_OUTPUT : IK_UPDATED, dtype, reads ? &items : &table);
    ik_case_add(c, IK_INPUT, dtype, reads ? &table : &input);
    ik_operand *index = ik_case_add(c, IK_INPUT, index_dtype,
                                    per_slice ? &(ik_shape){1, {items.extents[axis]}} : &items);
    const double extent = (double)table.extents[axis];
    const double beyond = c->flags & IK_INDEX_CLAMP ? 2 : 0;
    index->low = (c->flags & IK_INDEX_WRAP_NEGATIVES ? -extent : 0) - beyond;
    index->high = extent - 1 + beyond;
    index->tame = !(c->flags & IK_INDEX_CLAMP);
}

static void add_sentinels(ik_case *c, ik_rng *rng) {
    const ik_operand *index = &c->operands[INDEX];
    const int64_t size = ik_size_of(index->dtype);
    const uint64_t sentinel = UINT64_MAX >> (64 - 8 * size + ik_dtype_in(index->dtype, IK_SIGNED));
    for (int64_t i = 0; c->flags & IK_INDEX_SKIP_SENTINEL && i < ik_shape_count(&index->shape); i++)
        if (ik_rng_one_in(rng, 5))
            memcpy((char *)index->values + i * size, &sentinel, size);
}

static void draw_gather(ik_case *c, ik_rng *rng) { draw_op(c, rng, true, false); }
static void draw_scatter(ik_case *c, ik_rng *rng) { draw_op(c, rng, false, false); }
static void draw_index_select(ik_case *c, ik_rng *rng) { draw_op(c, rng, true, true); }
static void draw_index_add(ik_case *c, ik_rng *rng) { draw_op(c, rng, false, true); }

static ik_status call_gather(const ik_context *ctx, const ik_case *c, const ik_tensor *t) {
    return ik_gather(ctx, &t[OUT], &t[INPUT], &t[INDEX], (int32_t)c->integers[0], c->flags);
}

static ik_status call_scatter(const ik_context *ctx, const ik_case *c, const ik_tensor *t) {
    return ik_scatter(ctx, &t[OUT], &t[INPUT], &t[INDEX], (int32_t)c->integers[0], c->flags);
}

static ik_status call_scatter_add(const ik_context *ctx, const ik_case *c, const ik_tensor *t) {
    return ik_scatter_add(ctx, &t[OUT], &t[INPUT], &t[INDEX], (int32_t)c->integers[0], c->flags);
}

static ik_status call_index_select(const ik_context *ctx, const ik_case *c, const ik_tensor *t) {
    return ik_index_select(ctx, &t[OUT], &t[INPUT], &t[INDEX], (int32_t)c->integers[0], c->flags);
}

static ik_status call_index_add(const ik_context *ctx, const ik_case *c, const ik_tensor *t) {
    return ik_index_add(ctx, &t[OUT], &t[INPUT], &t[INDEX], (int32_t)c->integers[0], c->flags);
}

const ik_generator ik_indexing_generators[] = {
    {"ik_gather", draw_gather, call_gather, .adjust = add_sentinels},
    {"ik_scatter", draw_scatter, call_scatter, .adjust = add_sentinels},
    {"ik_scatter_add", draw_scatter, call_scatter_add, .adjust = add_sentinels},
    {"ik_index_select", draw_index_select, call_index_select, .adjust = add_sentinels},
    {"ik_index_add", draw_index_add, call_index_add, .adjust = add_sentinels},
    {0},
};
