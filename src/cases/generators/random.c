#include "cases/case.h"

/* Irregular cases take some leading axes as a batch of keys. Split adds a last axis of 2. */
static void draw_operands(ik_case *c, ik_rng *rng, bool split) {
    const ik_case_spec *spec = &c->spec;
    const int64_t size = split ? ik_ceil_div(spec->size, 2) : spec->size;
    ik_shape shape = {1, {size}}, keys = {0};
    if (spec->irregular) {
        keys = shape = ik_draw_shape(rng, size, split, true);
        const int64_t batch_ndim = ik_rng_one_in(rng, 2) ? 0 : ik_rng_between(rng, 0, shape.ndim);
        keys.ndim = split ? shape.ndim - 1 : (int32_t)batch_ndim;
    }
    keys.extents[keys.ndim++] = 2;
    if (split)
        shape.extents[shape.ndim++] = 2;
    ik_case_add(c, IK_OUTPUT, spec->op.dtype, &shape);
    ik_case_add(c, IK_INPUT, IK_U32, &keys);
}

static void draw_split(ik_case *c, ik_rng *rng) { draw_operands(c, rng, true); }
static void draw_bits(ik_case *c, ik_rng *rng) { draw_operands(c, rng, false); }

/* Every interval is wide enough to hold an f8 value. */
static void draw_uniform(ik_case *c, ik_rng *rng) {
    draw_operands(c, rng, false);
    c->reals[0] = c->spec.irregular ? ik_rng_real(rng, -4, 4) : 0;
    c->reals[1] = c->reals[0] + (c->spec.irregular ? ik_rng_real(rng, 1, 9) : 1);
}

/* A large deviation saturates the narrow floats. */
static void draw_normal(ik_case *c, ik_rng *rng) {
    draw_operands(c, rng, false);
    c->reals[1] = 1;
    if (c->spec.irregular) {
        c->reals[0] = ik_rng_real(rng, -4, 4);
        const double most = ik_rng_one_in(rng, 4) ? 1e5 : 4;
        c->reals[1] = ik_rng_real(rng, 0, most);
    }
}

/* The everyday case has a few rows, so that its draws say more than one would. */
static void draw_categorical(ik_case *c, ik_rng *rng) {
    const ik_case_spec *spec = &c->spec;
    const int64_t n =
        spec->irregular
            ? ik_rng_between(rng, 1,
                             ik_max(ik_rng_one_in(rng, 2) ? spec->size : ik_min(spec->size, 40), 1))
            : ik_ceil_div(ik_max(spec->size, 1), 4);
    ik_shape shape =
        spec->irregular ? ik_draw_shape(rng, spec->size / n, 0, true) : (ik_shape){1, {4}};
    ik_case_add(c, IK_OUTPUT, ik_draw_position_dtype(c, rng), &shape);
    shape.extents[shape.ndim++] = 2;
    ik_case_add(c, IK_INPUT, IK_U32, &shape);
    shape.extents[shape.ndim - 1] = n;
    ik_operand *logits = ik_case_add(c, IK_INPUT, spec->op.dtype, &shape);
    logits->high = spec->irregular && ik_rng_one_in(rng, 4) ? 100 : 4;
    logits->low = -logits->high;
}

static ik_status call_split(const ik_context *ctx, const ik_case *c, const ik_tensor *t) {
    (void)c;
    return ik_random_split(ctx, &t[0], &t[1]);
}

static ik_status call_bits(const ik_context *ctx, const ik_case *c, const ik_tensor *t) {
    (void)c;
    return ik_random_bits(ctx, &t[0], &t[1]);
}

static ik_status call_uniform(const ik_context *ctx, const ik_case *c, const ik_tensor *t) {
    return ik_random_uniform(ctx, &t[0], &t[1], c->reals[0], c->reals[1]);
}

static ik_status call_normal(const ik_context *ctx, const ik_case *c, const ik_tensor *t) {
    return ik_random_normal(ctx, &t[0], &t[1], c->reals[0], c->reals[1]);
}

static ik_status call_categorical(const ik_context *ctx, const ik_case *c, const ik_tensor *t) {
    (void)c;
    return ik_random_categorical(ctx, &t[0], &t[1], &t[2]);
}

const ik_generator ik_random_generators[] = {
    {"ik_random_split", draw_split, call_split},
    {"ik_random_bits", draw_bits, call_bits},
    {"ik_random_uniform", draw_uniform, call_uniform},
    {"ik_random_normal", draw_normal, call_normal},
    {"ik_random_categorical", draw_categorical, call_categorical},
    {0},
};
