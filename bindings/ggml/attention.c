/* Attention, fused and not. ALiBi's slopes and attention sinks are left to ggml. */
#include "stream.h"

enum { SCALE, MAX_BIAS, SOFT_CAP };      /* the parameters */
enum { Q, K, V, MASK, SINKS, KEY_ROWS }; /* the operands of fused attention */

/* ggml also lets a mask repeat. */
static bool mask_broadcasts(const node *mask, const node *x) {
    return !mask || ((mask->ne[2] == 1 || mask->ne[2] == x->ne[2]) &&
                     (mask->ne[3] == 1 || mask->ne[3] == x->ne[3]));
}

/* A mask may have rows to spare. */
static const ik_tensor *view_mask(view *v, const node *mask, const node *x) {
    const ik_tensor *tensor = view_inner(v, mask, GGML_MAX_DIMS);
    v->shape[2] = x->ne[1];
    return tensor;
}

static bool supports_attention(const node *op) {
    node *const *src = op->src;
    for (int32_t i = K; i <= V; i++)
        if (!is_float(src[i]) && !is_blocks(src[i]))
            return false;
    return src[Q]->type == GGML_TYPE_F32 && src[K]->ne[2] == src[V]->ne[2] && !src[SINKS] &&
           !src[KEY_ROWS] && float_param(op, MAX_BIAS) == 0 && mask_broadcasts(src[MASK], src[Q]);
}

/* A quantized cache is exact in f32. */
static ik_status view_cache(stream *s, view *v, const node *cache, temporary *t) {
    if (!is_blocks(cache)) {
        view_inner(v, cache, GGML_MAX_DIMS);
        return IK_OK;
    }
    TRY(reserve(t, ggml_nelements(cache) * sizeof(float)));
    return convert(s->ctx, view_dense(v, cache, GGML_TYPE_F32, t->data), GGML_TYPE_F32, VIEW(cache),
                   cache->type);
}

static ik_status compute_attention(stream *s, const node *op) {
    node *const *src = op->src;
    view k, v, mask, out;
    TRY(view_cache(s, &k, src[K], &s->temporaries[0]));
    TRY(view_cache(s, &v, src[V], &s->temporaries[1]));
    const double scale = float_param(op, SCALE);
    const ik_attention_options options = {.size = sizeof options,
                                          .mask = src[MASK] ? view_mask(&mask, src[MASK], src[Q])
                                                            : NULL,
                                          .scale = &scale,
                                          .soft_cap = float_param(op, SOFT_CAP)};
    view_inner(&out, op, GGML_MAX_DIMS); /* which has its heads within its queries */
    out = (view){out.tensor,
                 {out.shape[0], out.shape[2], out.shape[1], out.shape[3]},
                 {out.strides[0], out.strides[2], out.strides[1], out.strides[3]}};
    return ik_attention(s->ctx, &out.tensor, NULL, VIEW(src[Q]), &k.tensor, &v.tensor, &options);
}

const op_handler attention_handler = {supports_attention, compute_attention};

static bool supports_softmax(const node *op) {
    return op->type == GGML_TYPE_F32 && !op->src[2] && float_param(op, MAX_BIAS) == 0 &&
           mask_broadcasts(op->src[1], op);
}

static ik_status compute_softmax(stream *s, const node *op) {
    const ik_tensor *out = VIEW(op);
    view given;
    ik_tensor wide = {0};
    if (op->src[1]) { /* first, since ggml may have given the result the mask's memory */
        const ik_tensor *mask = view_mask(&given, op->src[1], op);
        TRY(reserve(s->temporaries, ggml_nelements(op->src[1]) * sizeof(float)));
        wide = (ik_tensor){s->temporaries->data, IK_F32, mask->ndim, mask->shape};
        TRY(ik_cast(s->ctx, &wide, mask, 0));
    }
    TRY(ik_binary(s->ctx, IK_MUL, out, VIEW(op->src[0]), IK_SCALAR(&op->op_params[SCALE], IK_F32)));
    if (op->src[1])
        TRY(ik_binary(s->ctx, IK_ADD, out, out, &wide));
    return ik_softmax(s->ctx, out, out, -1);
}

const op_handler softmax_handler = {supports_softmax, compute_softmax};
