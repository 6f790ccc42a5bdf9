#include "cases/generators/elementwise.h"

static ik_shape add_output(ik_case *c, ik_rng *rng, ik_dtype dtype) {
    const ik_shape shape = c->spec.irregular ? ik_draw_shape(rng, c->spec.size, 0, true)
                                             : (ik_shape){1, {c->spec.size}};
    ik_case_add(c, IK_OUTPUT, dtype, &shape);
    return shape;
}

static ik_operand *add_input(ik_case *c, ik_rng *rng, ik_dtype dtype, const ik_shape *full) {
    const ik_shape shape = c->spec.irregular ? ik_draw_broadcast(rng, full) : *full;
    return ik_case_add(c, IK_INPUT, dtype, &shape);
}

static void draw_unary(ik_case *c, ik_rng *rng) {
    const ik_dtype dtype = c->spec.op.dtype;
    const ik_shape shape = add_output(c, rng, ik_result_dtype(c->spec.op.info, dtype));
    add_input(c, rng, dtype, &shape);
}

static void draw_binary(ik_case *c, ik_rng *rng) {
    const ik_dtype dtype = c->spec.op.dtype;
    ik_dtype result = dtype;
    if (c->spec.op.info->result == IK_TRUTH)
        result = c->spec.irregular && ik_rng_one_in(rng, 2) ? IK_U8 : IK_BOOL;
    const ik_shape shape = add_output(c, rng, result);
    add_input(c, rng, dtype, &shape);
    add_input(c, rng, dtype, &shape);
}

/* Wild scalars would turn too many cases into nothing but NaNs. */
static void draw_affine(ik_case *c, ik_rng *rng) {
    draw_unary(c, rng);
    for (int32_t k = 0; k < 2; k++)
        ik_case_add(c, IK_INPUT, c->spec.op.dtype, &(ik_shape){0})->tame = !ik_rng_one_in(rng, 4);
}

static void draw_elu(ik_case *c, ik_rng *rng) {
    draw_unary(c, rng);
    c->reals[0] = ik_rng_real(rng, -1, 3);
}

/* Of a lone bound, the flags say whether it is the upper one. */
static void draw_clamp(ik_case *c, ik_rng *rng) {
    draw_unary(c, rng);
    for (int32_t k = 0; k < 2; k++)
        if (!c->spec.irregular || !ik_rng_one_in(rng, 4))
            add_input(c, rng, c->spec.op.dtype, &c->operands[0].shape);
    c->flags = ik_rng_one_in(rng, 2);
}

static void draw_where(ik_case *c, ik_rng *rng) {
    const ik_dtype dtype = c->spec.op.dtype;
    const ik_shape shape = add_output(c, rng, dtype);
    const ik_dtype_set truths = IK_SET(IK_BOOL) | (c->spec.irregular ? IK_INTEGERS : 0);
    ik_operand *condition = add_input(c, rng, ik_draw_dtype(c, rng, truths), &shape);
    condition->low = 0;
    condition->high = 1;
    add_input(c, rng, dtype, &shape);
    add_input(c, rng, dtype, &shape);
}

/* The ranges are spelled out, so that a new op leaves the digests alone. */
static int32_t draw_step_op(ik_rng *rng, bool is_complex) {
    static const int32_t complex_ops[] = {IK_NEG, IK_SQUARE, IK_SIGN, IK_CONJ,         IK_ADD,
                                          IK_SUB, IK_MUL,    IK_DIV,  IK_STEP_CONSTANT};
    if (is_complex)
        return complex_ops[ik_rng_between(rng, 0, IK_COUNT(complex_ops) - 1)];
    static const int32_t ranges[][2] = {{IK_EXP, IK_EXP2},
                                        {IK_POW, IK_HARDSWISH_BACKWARD},
                                        {IK_NEG, IK_SQUARE},
                                        {IK_ADD, IK_MUL},
                                        {IK_ADD, IK_MINIMUM},
                                        {IK_EQ, IK_GE},
                                        {IK_STEP_CONSTANT, IK_STEP_LERP}};
    const int32_t *range = ranges[ik_rng_between(rng, 0, IK_COUNT(ranges) - 1)];
    return (int32_t)ik_rng_between(rng, range[0], range[1]);
}

/* A step is two integers: its op, and its operands a byte each. An everyday formula is a lerp. */
static void draw_formula(ik_case *c, ik_rng *rng) {
    static const int64_t lerp[] = {IK_SUB, 0x0001, IK_MUL, 0x0203, IK_ADD, 0x0400};
    const bool irregular = c->spec.irregular, mixes = irregular && ik_rng_one_in(rng, 3);
    const ik_dtype dtype = c->spec.op.dtype;
    const ik_shape shape = add_output(c, rng, dtype);
    const bool is_complex = ik_dtype_in(dtype, IK_COMPLEX);
    const ik_dtype_set others = IK_FLOATS | (is_complex ? IK_COMPLEX : 0);
    const int64_t inputs = ik_rng_between(rng, irregular ? 1 : 3, IK_MAX_FORMULA_INPUTS);
    for (int64_t k = 0; k < inputs; k++)
        add_input(c, rng, mixes ? ik_draw_dtype(c, rng, others) : dtype, &shape);
    for (int32_t k = 0; !irregular && k < IK_COUNT(lerp); k++)
        ik_case_add_integer(c, lerp[k]);
    const int64_t most = ik_rng_one_in(rng, 4) ? IK_MAX_FORMULA_STEPS : 6;
    const int64_t values = irregular ? inputs + ik_rng_between(rng, 1, most) : 0;
    for (int64_t v = inputs; v < values; v++) {
        int64_t operands = 0;
        for (int32_t k = 0; k < 3; k++)
            operands =
                operands << 8 | (ik_rng_one_in(rng, 2) ? v - 1 : ik_rng_between(rng, 0, v - 1));
        ik_case_add_integer(c, draw_step_op(rng, is_complex));
        ik_case_add_integer(c, operands);
    }
    for (int32_t k = 0; k < IK_CASE_REALS; k++)
        c->reals[k] = ik_rng_real(rng, -2, 2);
}

int32_t ik_case_steps(ik_step *steps, const ik_case *c) {
    const int32_t count = c->integer_count / 2;
    const bool is_complex = ik_dtype_in(c->spec.op.dtype, IK_COMPLEX);
    for (int64_t k = 0; k < count; k++) {
        const uint64_t operands = c->integers[2 * k + 1];
        steps[k] =
            (ik_step){(int32_t)c->integers[2 * k],
                      {(uint8_t)operands, (uint8_t)(operands >> 8), (uint8_t)(operands >> 16)},
                      c->reals[k % IK_CASE_REALS],
                      is_complex ? c->reals[(k + 1) % IK_CASE_REALS] : 0};
    }
    return count;
}

static ik_status call_unary(const ik_context *ctx, const ik_case *c, const ik_tensor *t) {
    return ik_unary(ctx, c->spec.op.id, &t[0], &t[1]);
}

static ik_status call_binary(const ik_context *ctx, const ik_case *c, const ik_tensor *t) {
    return ik_binary(ctx, c->spec.op.id, &t[0], &t[1], &t[2]);
}

static ik_status call_affine(const ik_context *ctx, const ik_case *c, const ik_tensor *t) {
    (void)c;
    return ik_affine(ctx, &t[0], &t[1], &t[2], &t[3]);
}

static ik_status call_elu(const ik_context *ctx, const ik_case *c, const ik_tensor *t) {
    return ik_elu(ctx, &t[0], &t[1], c->reals[0]);
}

static ik_status call_clamp(const ik_context *ctx, const ik_case *c, const ik_tensor *t) {
    if (c->count == 4)
        return ik_clamp(ctx, &t[0], &t[1], &t[2], &t[3]);
    const ik_tensor *bound = c->count == 3 ? &t[2] : NULL;
    return ik_clamp(ctx, &t[0], &t[1], c->flags ? NULL : bound, c->flags ? bound : NULL);
}

static ik_status call_where(const ik_context *ctx, const ik_case *c, const ik_tensor *t) {
    (void)c;
    return ik_where(ctx, &t[0], &t[1], &t[2], &t[3]);
}

static ik_status call_evaluate(const ik_context *ctx, const ik_case *c, const ik_tensor *t) {
    ik_step steps[IK_MAX_FORMULA_STEPS];
    const int32_t count = ik_case_steps(steps, c);
    return ik_evaluate(ctx, &t[0], c->count - 1, &t[1], count, steps);
}

const ik_generator ik_elementwise_generators[] = {
    {"ik_unary", draw_unary, call_unary},    {"ik_binary", draw_binary, call_binary},
    {"ik_affine", draw_affine, call_affine}, {"ik_elu", draw_elu, call_elu},
    {"ik_clamp", draw_clamp, call_clamp},    {"ik_evaluate", draw_formula, call_evaluate},
    {"ik_where", draw_where, call_where},    {0},
};
