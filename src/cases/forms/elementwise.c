#include "cases/case.h"

static void draw_operands(ik_case *c, ik_rng *rng, int32_t inputs) {
    const ik_recipe *recipe = &c->recipe;
    const ik_shape shape = recipe->irregular ? ik_draw_shape(rng, recipe->size, 0, true)
                                             : (ik_shape){1, {recipe->size}};
    ik_case_add(c, IK_OUTPUT, recipe->cell.dtype, &shape);
    for (int32_t k = 0; k < inputs; k++) {
        const ik_shape own = recipe->irregular ? ik_draw_broadcast(rng, &shape) : shape;
        ik_case_add(c, IK_INPUT, recipe->cell.dtype, &own);
    }
}

static void draw_unary(ik_case *c, ik_rng *rng) { draw_operands(c, rng, 1); }
static void draw_binary(ik_case *c, ik_rng *rng) { draw_operands(c, rng, 2); }

static ik_status call_unary(const ik_context *ctx, const ik_case *c, const ik_tensor *t) {
    return ik_unary(ctx, c->recipe.cell.op, &t[0], &t[1]);
}

static ik_status call_binary(const ik_context *ctx, const ik_case *c, const ik_tensor *t) {
    return ik_binary(ctx, c->recipe.cell.op, &t[0], &t[1], &t[2]);
}

const ik_form ik_elementwise_forms[] = {
    {"ik_unary", draw_unary, call_unary, NULL},
    {"ik_binary", draw_binary, call_binary, NULL},
    {0},
};
