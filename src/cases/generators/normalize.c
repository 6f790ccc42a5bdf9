/* Operands: out, x, then the weight and the bias that the flags name. The integer is the axis, and
 * the real is eps. A regular case has rows of at most about 8,192 elements. */
#include "core/kernels/normalize.h"
#include "cases/case.h"

enum { HAS_WEIGHT = 1, HAS_BIAS = 2, LONGEST_REGULAR_ROW = 8193, USUAL_ROW = 1024 };

static ik_shape add_rows(ik_case *c, ik_rng *rng) {
    const ik_case_spec *spec = &c->spec;
    const int64_t n = spec->size > LONGEST_REGULAR_ROW ? USUAL_ROW : ik_max(spec->size, 1);
    const ik_shape shape = spec->irregular ? ik_draw_shape(rng, spec->size, 1, true)
                                           : (ik_shape){2, {spec->size / n, n}};
    ik_case_add(c, IK_OUTPUT, spec->op.dtype, &shape);
    ik_case_add(c, IK_INPUT, spec->op.dtype, &shape);
    return shape;
}

static void draw_softmax(ik_case *c, ik_rng *rng) {
    const int32_t ndim = add_rows(c, rng).ndim;
    ik_case_add_integer(c, c->spec.irregular ? ik_rng_between(rng, -ndim, ndim - 1) : -1);
}

static void draw_norm(ik_case *c, ik_rng *rng) {
    static const double epsilons[] = {1e-5, 0, 1e-300, 2.5};
    const ik_shape shape = add_rows(c, rng), row = {1, {shape.extents[shape.ndim - 1]}};
    c->flags = HAS_WEIGHT | (c->spec.op.id == IK_LAYER_NORM_OP ? HAS_BIAS : 0);
    c->reals[0] = epsilons[0];
    if (c->spec.irregular) {
        c->flags = (uint32_t)ik_rng_between(rng, 0, HAS_WEIGHT | HAS_BIAS);
        c->reals[0] = epsilons[ik_rng_between(rng, 0, IK_COUNT(epsilons) - 1)];
    }
    for (int32_t k = 0; k < __builtin_popcount(c->flags); k++)
        ik_case_add(c, IK_INPUT, c->spec.op.dtype, &row);
}

static ik_status call_softmax(const ik_context *ctx, const ik_case *c, const ik_tensor *t) {
    return (c->spec.op.id == IK_SOFTMAX_OP ? ik_softmax : ik_log_softmax)(ctx, &t[0], &t[1],
                                                                          (int32_t)c->integers[0]);
}

static ik_status call_norm(const ik_context *ctx, const ik_case *c, const ik_tensor *t) {
    const ik_tensor *weight = c->flags & HAS_WEIGHT ? &t[2] : NULL;
    const ik_tensor *bias = c->flags & HAS_BIAS ? &t[c->count - 1] : NULL;
    return (c->spec.op.id == IK_LAYER_NORM_OP ? ik_layer_norm : ik_rms_norm)(
        ctx, &t[0], &t[1], weight, bias, c->reals[0]);
}

const ik_generator ik_normalize_generators[] = {
    {"ik_softmax", draw_softmax, call_softmax},
    {"ik_log_softmax", draw_softmax, call_softmax},
    {"ik_layer_norm", draw_norm, call_norm},
    {"ik_rms_norm", draw_norm, call_norm},
    {0},
};
