#include "cases/case.h"

static void draw_cast(ik_case *c, ik_rng *rng) {
    const ik_case_spec *spec = &c->spec;
    ik_shape shape = {1, {spec->size}}, own = shape;
    if (spec->irregular) {
        shape = ik_draw_shape(rng, spec->size, 0, true);
        own = ik_draw_broadcast(rng, &shape);
        c->flags = ik_rng_next(rng) & (IK_CAST_SATURATE_INTEGERS | IK_CAST_SATURATE_FLOATS);
        c->flags |= ik_rng_one_in(rng, 5) ? IK_CAST_CHECKED : 0;
    }
    ik_case_add(c, IK_OUTPUT, (ik_dtype)spec->op.id, &shape);
    ik_operand *x = ik_case_add(c, IK_INPUT, spec->op.dtype, &own);
    if (c->flags & IK_CAST_CHECKED) {
        x->tame = true;
        x->low = 0;
        x->high = 100;
    }
}

static ik_status call_cast(const ik_context *ctx, const ik_case *c, const ik_tensor *t) {
    return ik_cast(ctx, &t[0], &t[1], c->flags);
}

const ik_generator ik_cast_generators[] = {{"ik_cast", draw_cast, call_cast}, {0}};
