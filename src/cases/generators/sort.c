#include "cases/case.h"

static void draw_operands(ik_case *c, ik_rng *rng, ik_dtype out_dtype) {
    const ik_case_spec *spec = &c->spec;
    const ik_shape shape =
        spec->irregular ? ik_draw_shape(rng, spec->size, 1, true) : (ik_shape){1, {spec->size}};
    ik_case_add(c, IK_OUTPUT, out_dtype, &shape);
    ik_operand *x = ik_case_add(c, IK_INPUT, spec->op.dtype, &shape);
    ik_case_add_integer(c, ik_rng_between(rng, -shape.ndim, shape.ndim - 1));
    const bool many_ties = spec->irregular && ik_rng_one_in(rng, 3);
    if (many_ties || ik_dtype_in(x->dtype, IK_NARROW_FLOATS)) {
        x->low = -40;
        x->high = 40;
    }
}

static void draw_sort(ik_case *c, ik_rng *rng) { draw_operands(c, rng, c->spec.op.dtype); }

static void draw_argsort(ik_case *c, ik_rng *rng) {
    const ik_dtype_set choices = IK_SET(IK_U32) | IK_SET(IK_I32) | IK_SET(IK_I64);
    draw_operands(c, rng, c->spec.irregular ? ik_draw_dtype(c, rng, choices) : IK_I64);
}

static ik_status call_sort(const ik_context *ctx, const ik_case *c, const ik_tensor *t) {
    return ik_sort(ctx, &t[0], &t[1], (int32_t)c->integers[0]);
}

static ik_status call_argsort(const ik_context *ctx, const ik_case *c, const ik_tensor *t) {
    return ik_argsort(ctx, &t[0], &t[1], (int32_t)c->integers[0]);
}

const ik_generator ik_sort_generators[] = {
    {"ik_sort", draw_sort, call_sort},
    {"ik_argsort", draw_argsort, call_argsort},
    {0},
};
