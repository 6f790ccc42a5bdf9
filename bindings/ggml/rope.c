/* Rotary embedding. Its angles are found in f64 through isokern, since libm's bits differ between
 * systems. The scaling is that of YaRN (Peng et al., 2023), with ggml's parameters. */
#include "stream.h"

#include <math.h>

enum {
    ROTATED = 1,
    MODE,
    KEEPS_FRACTIONS,
    TRAINED_LENGTH,
    BASE,
    FREQUENCY_SCALE,
    EXTRAPOLATION,
    MAGNITUDE,
    BETA_FAST,
    BETA_SLOW,
    OFFSET = 15
};
enum { X, POSITIONS, DIVISORS };

static bool supports_rope(const node *op) {
    const int32_t mode = op->op_params[MODE];
    return is_float(op) && (mode == GGML_ROPE_TYPE_NORMAL || mode == GGML_ROPE_TYPE_NEOX);
}

static double logarithm(const ik_context *ctx, double x) {
    ik_unary(ctx, IK_LOG, IK_SCALAR(&x, IK_F64), IK_SCALAR(&x, IK_F64));
    return x;
}

/* The pair that makes so many turns in the length that the model was trained on. */
static double pair_of_turns(const ik_context *ctx, const node *op, double turns) {
    return op->op_params[ROTATED] *
           logarithm(ctx, op->op_params[TRAINED_LENGTH] / (2 * M_PI * turns)) /
           (2 * logarithm(ctx, float_param(op, BASE)));
}

static ik_status find_frequencies(const ik_context *ctx, const node *op, double *frequencies,
                                  int64_t pairs) {
    const ik_tensor *all = IK_DENSE(frequencies, IK_F64, pairs);
    for (int64_t i = 0; i < pairs; i++)
        frequencies[i] = (double)-i / (double)pairs;
    TRY(ik_binary(ctx, IK_POW, all, IK_SCALAR(&(double){float_param(op, BASE)}, IK_F64), all));
    const double extrapolation = float_param(op, EXTRAPOLATION);
    double first = pair_of_turns(ctx, op, float_param(op, BETA_FAST)),
           last = pair_of_turns(ctx, op, float_param(op, BETA_SLOW));
    first = fmax(op->op_params[KEEPS_FRACTIONS] ? first : floor(first), 0);
    last = fmin(op->op_params[KEEPS_FRACTIONS] ? last : ceil(last), op->op_params[ROTATED] - 1);
    for (int64_t i = 0; i < pairs; i++) {
        const double ramp = fmin(fmax(((double)i - first) / fmax(last - first, 0.001), 0), 1);
        const double unscaled = extrapolation != 0 ? (1 - ramp) * extrapolation : 0;
        frequencies[i] *= float_param(op, FREQUENCY_SCALE) * (1 - unscaled) + unscaled;
        if (op->src[DIVISORS])
            frequencies[i] /= ((const float *)op->src[DIVISORS]->data)[i];
    }
    return IK_OK;
}

/* The cosines of all tokens and pairs, and then the sines. */
static ik_status fill_table(stream *s, const node *op, float *table, int64_t tokens,
                            int64_t pairs) {
    const int64_t count = tokens * pairs;
    TRY(reserve(s->temporaries, (2 * count + pairs) * sizeof(double)));
    double *angles = s->temporaries->data, *frequencies = angles + 2 * count;
    TRY(find_frequencies(s->ctx, op, frequencies, pairs));
    for (int64_t token = 0; token < tokens; token++)
        for (int64_t i = 0; i < pairs; i++)
            angles[token * pairs + i] =
                ((const int32_t *)op->src[POSITIONS]->data)[token] * frequencies[i];
    const ik_tensor *first = IK_DENSE(angles, IK_F64, count),
                    *both = IK_DENSE(angles, IK_F64, 2 * count);
    TRY(ik_unary(s->ctx, IK_SIN, IK_DENSE(angles + count, IK_F64, count), first));
    TRY(ik_unary(s->ctx, IK_COS, first, first));
    double magnitude = float_param(op, MAGNITUDE);
    if (float_param(op, EXTRAPOLATION) != 0)
        magnitude *= 1 - 0.1 * logarithm(s->ctx, float_param(op, FREQUENCY_SCALE));
    TRY(ik_binary(s->ctx, IK_MUL, both, both, IK_SCALAR(&magnitude, IK_F64)));
    return ik_cast(s->ctx, IK_DENSE(table, IK_F32, 2 * count), both, 0);
}

static bool has_same_angles(const node *a, const node *b) {
    return a->src[POSITIONS] == b->src[POSITIONS] && a->src[DIVISORS] == b->src[DIVISORS] &&
           memcmp(a->op_params, b->op_params, sizeof a->op_params) == 0;
}

static ik_status find_table(stream *s, const node *op, const float **table, int64_t tokens,
                            int64_t pairs) {
    for (int32_t i = 0; i < ROTARY_TABLES; i++) {
        *table = s->tables[i].memory.data;
        if (s->tables[i].op && has_same_angles(s->tables[i].op, op))
            return IK_OK;
    }
    struct rotary_table *oldest = &s->tables[s->oldest_table];
    s->oldest_table = (s->oldest_table + 1) % ROTARY_TABLES;
    TRY(reserve(&oldest->memory, 2 * tokens * pairs * sizeof(float)));
    oldest->op = op;
    *table = oldest->memory.data;
    return fill_table(s, op, oldest->memory.data, tokens, pairs);
}

static ik_status compute_rope(stream *s, const node *op) {
    const int64_t tokens = op->ne[2], pairs = op->op_params[ROTATED] / 2,
                  offset = op->op_params[OFFSET];
    const float *table;
    TRY(find_table(s, op, &table, tokens, pairs));
    view out, x;
    view_inner(&out, op, GGML_MAX_DIMS);
    view_inner(&x, op->src[X], GGML_MAX_DIMS);
    if (offset > 0) { /* what comes before it is only moved */
        TRY(ik_copy(s->ctx, &out.tensor, &x.tensor));
        out.tensor.data = (char *)op->data + offset * op->nb[0];
        out.shape[GGML_MAX_DIMS - 1] -= offset;
    }
    return ik_rotary(s->ctx, &out.tensor, offset > 0 ? &out.tensor : &x.tensor,
                     IK_DENSE(table, IK_F32, tokens, 1, pairs),
                     IK_DENSE(table + tokens * pairs, IK_F32, tokens, 1, pairs),
                     op->op_params[MODE] == GGML_ROPE_TYPE_NORMAL ? IK_ROTARY_INTERLEAVED : 0);
}

const op_handler rope_handler = {supports_rope, compute_rope};
