/* The integer is the window. The reals are the scale, or 0, and the soft cap. */
#include "cases/generators/attention.h"

#include "cases/values.h"
#include "core/kernels/attention.h"
#include <math.h>

/* A case has about this many products for each unit of its size. */
enum { PRODUCTS = 24 };

typedef struct sizes {
    ik_shape batch;
    int64_t kv_heads, group, queries, keys, depth, width;
} sizes;

int32_t ik_case_q(const ik_case *c) {
    return c->spec.op.id == IK_OP_ATTENTION_BACKWARD ? 4 : c->operands[1].role == IK_OUTPUT ? 2 : 1;
}

ik_attention_options ik_case_attention_options(const ik_case *c, const ik_tensor *tensors) {
    const int32_t mask = ik_case_q(c) + 3;
    return (ik_attention_options){.size = sizeof(ik_attention_options),
                                  .mask = c->count > mask ? &tensors[mask] : NULL,
                                  .scale = c->reals[0] != 0 ? &c->reals[0] : NULL,
                                  .soft_cap = c->reals[1],
                                  .window = c->integers[0],
                                  .flags = c->flags};
}

static sizes draw_sizes(ik_rng *rng, int64_t size) {
    int64_t left = PRODUCTS * size;
    sizes s;
    s.depth = ik_draw_share(rng, &left,
                            ik_rng_one_in(rng, 12)  ? 300
                            : ik_rng_one_in(rng, 2) ? 70
                                                    : 9);
    s.width = ik_rng_one_in(rng, 2) ? s.depth : ik_rng_between(rng, 1, s.depth + 20);
    s.group = ik_draw_share(rng, &left,
                            ik_rng_one_in(rng, 16)  ? 140
                            : ik_rng_one_in(rng, 2) ? 4
                                                    : 1);
    s.queries = ik_draw_share(rng, &left, ik_rng_one_in(rng, 2) ? 3 : ik_min(left / 8, 150));
    s.kv_heads = ik_draw_share(rng, &left, ik_rng_one_in(rng, 2) ? 3 : 1);
    s.batch = ik_draw_shape(rng, ik_draw_share(rng, &left, ik_rng_one_in(rng, 3) ? 3 : 1), 0, true);
    s.keys = ik_min(ik_max(left, 1), size);
    int64_t *const may_be_empty[] = {&s.kv_heads, &s.group, &s.queries,
                                     &s.keys,     &s.depth, &s.width};
    if (ik_rng_one_in(rng, 16))
        *may_be_empty[ik_rng_between(rng, 0, IK_COUNT(may_be_empty) - 1)] = 0;
    return s;
}

static ik_shape heads_of(ik_shape batch, int64_t heads, int64_t rows, int64_t columns) {
    return ik_with_matrix(ik_with_axis(batch, heads), rows, columns);
}

static ik_dtype draw_narrower(const ik_case *c, ik_rng *rng, ik_dtype widest) {
    const ik_dtype dtype =
        c->spec.irregular && ik_rng_one_in(rng, 2) ? ik_draw_dtype(c, rng, IK_FLOATS) : widest;
    return ik_size_of(dtype) < ik_size_of(widest) ? dtype : widest;
}

static void draw_options(ik_case *c, ik_rng *rng, const sizes *s) {
    c->flags = (uint32_t)ik_rng_between(rng, 0, IK_ATTENTION_CAUSAL | IK_ATTENTION_BOTTOM_RIGHT);
    c->integers[0] = ik_rng_one_in(rng, 4) ? ik_rng_between(rng, 1, s->keys + 2) : 0;
    c->reals[0] = ik_rng_one_in(rng, 3) ? ik_rng_real(rng, -1, 3) : 0;
    c->reals[1] = ik_rng_one_in(rng, 4) ? 7.5 : 0;
    if (ik_rng_one_in(rng, 2)) {
        const ik_shape scores = heads_of(s->batch, s->kv_heads * s->group, s->queries, s->keys);
        const ik_shape mask = ik_draw_broadcast(rng, &scores);
        ik_case_add(c, IK_INPUT,
                    ik_rng_one_in(rng, 2) ? IK_BOOL
                                          : draw_narrower(c, rng, ik_f32_or_f64(c->spec.op.dtype)),
                    &mask);
    }
}

/* The everyday case is causal, with two query heads of 64 for each of k. */
static void draw(ik_case *c, ik_rng *rng) {
    const ik_case_spec *spec = &c->spec;
    const int64_t length = ik_min((int64_t)sqrt((double)spec->size / 8) + 1, 512);
    const sizes s =
        spec->irregular ? draw_sizes(rng, spec->size) : (sizes){{0}, 1, 2, length, length, 64, 64};
    const int64_t heads = s.kv_heads * s.group;
    ik_dtype dtypes[3] = {spec->op.dtype, draw_narrower(c, rng, spec->op.dtype)};
    dtypes[2] = ik_rng_one_in(rng, 4) ? draw_narrower(c, rng, spec->op.dtype) : dtypes[1];
    const ik_shape shapes[] = {heads_of(s.batch, heads, s.queries, s.depth),
                               heads_of(s.batch, s.kv_heads, s.keys, s.depth),
                               heads_of(s.batch, s.kv_heads, s.keys, s.width)};
    ik_shape out = heads_of(s.batch, heads, s.queries, s.width);
    const bool is_backward = spec->op.id == IK_OP_ATTENTION_BACKWARD;
    for (int32_t i = 0; is_backward && i < 3; i++)
        ik_case_add(c, IK_OUTPUT, dtypes[i], &shapes[i]);
    ik_case_add(c, is_backward ? IK_INPUT : IK_OUTPUT, spec->op.dtype, &out);
    out.ndim--;
    if (!is_backward && spec->irregular && ik_rng_one_in(rng, 2))
        ik_case_add(c, IK_OUTPUT, ik_f32_or_f64(spec->op.dtype), &out);
    for (int32_t i = 0; i < 3; i++) /* wild keys would make nearly everything NaN */
        ik_case_add(c, IK_INPUT, dtypes[i], &shapes[i])->tame = i == 1 && spec->seed % 2;
    ik_case_add_integer(c, 0);
    c->flags = IK_ATTENTION_CAUSAL;
    if (spec->irregular)
        draw_options(c, rng, &s);
    c->flops = (is_backward ? 2.5 : 1) * (double)ik_shape_count(&out) * (double)s.keys *
               (double)(s.depth + s.width);
}

/* Gives a mask runs of hidden and of clear keys, as long as whole blocks. */
static void add_runs_to_mask(ik_case *c, ik_rng *rng) {
    ik_operand *mask = &c->operands[c->count - 1];
    if (c->count == ik_case_q(c) + 3 || mask->shape.ndim == 0)
        return;
    const int64_t keys = mask->shape.extents[mask->shape.ndim - 1],
                  period = ik_rng_between(rng, 1, keys / 2 + 1);
    const uint64_t kinds = ik_rng_next(rng);
    for (int64_t i = 0; i < ik_shape_count(&mask->shape); i++) {
        const uint64_t kind = kinds >> i % keys / period % 32 * 2 & 3;
        const bool hidden = kind == 0 || (kind == 1 && ik_rng_one_in(rng, 2));
        if (kind < 3)
            ik_set_real(mask->values, mask->dtype, i,
                        mask->dtype == IK_BOOL ? !hidden
                        : hidden               ? -INFINITY
                                               : 0);
    }
}

static ik_status call_forward(const ik_context *ctx, const ik_case *c, const ik_tensor *t) {
    const ik_attention_options options = ik_case_attention_options(c, t);
    const ik_tensor *q = &t[ik_case_q(c)];
    return ik_attention(ctx, &t[0], q == &t[2] ? &t[1] : NULL, q, q + 1, q + 2, &options);
}

static ik_status call_backward(const ik_context *ctx, const ik_case *c, const ik_tensor *t) {
    const ik_attention_options options = ik_case_attention_options(c, t);
    return ik_attention_backward(ctx, &t[0], &t[1], &t[2], &t[3], &t[4], &t[5], &t[6], &options);
}

const ik_generator ik_attention_generators[] = {
    {"ik_attention", draw, call_forward, .adjust = add_runs_to_mask},
    {"ik_attention_backward", draw, call_backward, .adjust = add_runs_to_mask},
    {0},
};
