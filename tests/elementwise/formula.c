/* Formulas, against their steps as separate calls. */
#include "cases/generators/elementwise.h"
#include "core/kernels/elementwise.h"
#include "support/naive.h"

static void lerp_each(const ik_tensor *result, const ik_tensor *from, const ik_tensor *to,
                      const ik_tensor *weight, int64_t n) {
    const ik_dtype dtype = result->dtype;
    for (int64_t i = 0; i < n; i++) {
        const double a = ik_get_real(from->data, dtype, i), b = ik_get_real(to->data, dtype, i),
                     w = ik_get_real(weight->data, dtype, i);
        const double start = fabs(w) < 0.5 ? a : b, share = fabs(w) < 0.5 ? w : w - 1;
        ik_set_real(result->data, dtype, i,
                    dtype == IK_F64 ? (b - a) * share + start
                                    : (float)(b - a) * (float)share + (float)start);
    }
}

/* `result` and the values are dense tensors of one shape and dtype. */
static void run_step(const ik_step *step, const ik_tensor *result, const ik_tensor *values,
                     void *bools, int64_t n) {
    const ik_context *ctx = context_for(IK_LEVEL_SCALAR, 1);
    const ik_tensor truths = {bools, IK_BOOL, result->ndim, result->shape};
    const ik_tensor *a = &values[step->operands[0]], *b = &values[step->operands[1]];
    if (step->op == IK_STEP_CONSTANT) {
        const double parts[] = {step->constant, step->imaginary};
        const bool is_complex = ik_dtype_in(result->dtype, IK_COMPLEX);
        EXPECT_OK(ik_cast(ctx, result, IK_SCALAR(parts, is_complex ? IK_C128 : IK_F64), 0));
    } else if (step->op == IK_STEP_LERP) {
        lerp_each(result, a, b, &values[step->operands[2]], n);
    } else if (step->op == IK_STEP_WHERE) {
        EXPECT_OK(ik_cast(ctx, &truths, a, 0));
        EXPECT_OK(ik_where(ctx, result, &truths, b, &values[step->operands[2]]));
    } else if (step->op >= IK_EQ && step->op <= IK_GE) {
        EXPECT_OK(ik_binary(ctx, step->op, &truths, a, b));
        EXPECT_OK(ik_cast(ctx, result, &truths, 0));
    } else {
        EXPECT_OK(step->op >= IK_ADD ? ik_binary(ctx, step->op, result, a, b)
                                     : ik_unary(ctx, step->op, result, a));
    }
}

static void separate_calls(void *expected, const ik_case *c, const void *actual) {
    (void)actual;
    const ik_shape *shape = &c->operands[0].shape;
    const int64_t n = ik_shape_count(shape);
    ik_step steps[IK_MAX_FORMULA_STEPS];
    const int32_t inputs = c->count - 1, count = inputs + ik_case_steps(steps, c);
    const bool is_complex = ik_dtype_in(c->operands[0].dtype, IK_COMPLEX);
    ik_dtype wide = is_complex ? IK_C64 : IK_F32;
    for (int32_t k = 0; k < c->count; k++)
        if (ik_part_dtype(c->operands[k].dtype) == IK_F64)
            wide = is_complex ? IK_C128 : IK_F64;
    ik_c128 *memory = ik_must_allocate((count + 1) * n * (int64_t)sizeof *memory);
    ik_tensor values[IK_FORMULA_VALUES];
    for (int32_t v = 0; v < count; v++) {
        values[v] = (ik_tensor){memory + v * n, wide, shape->ndim, shape->extents};
        if (v >= inputs) {
            run_step(&steps[v - inputs], &values[v], values, memory + count * n, n);
            continue;
        }
        const ik_operand *x = &c->operands[1 + v];
        EXPECT_OK(ik_cast(NULL, &values[v],
                          &(ik_tensor){x->values, x->dtype, x->shape.ndim, x->shape.extents}, 0));
    }
    for (int64_t i = 0; i < n; i++)
        set_value(expected, c->operands[0].dtype, i, get_value(memory + (count - 1) * n, wide, i));
    free(memory);
}

START_TEST(random_formulas) { check_against_oracle("ik_evaluate", separate_calls); }
END_TEST

/* Random formulas would seldom show a tie between zeros. */
START_TEST(each_op_on_every_pair_of_special_values) {
    ik_case c;
    ik_case_make(&c, &(ik_case_spec){.op = ik_op_named("formula", _i ? IK_F64 : IK_F32),
                                     .size = IK_SPECIAL_VALUES * IK_SPECIAL_VALUES,
                                     .distribution = IK_VALUES_SPECIALS});
    ik_outputs expected = {.values = {ik_must_allocate(ik_operand_bytes(&c.operands[0]))}};
    c.integer_count = 2;
    c.integers[1] = 0x020100;
    for (int32_t op = 0; op <= IK_STEP_LERP; op++) {
        if (op < IK_STEP_CONSTANT && (op >= IK_OP_AFFINE || !ik_elementwise_family.ops[op].name))
            continue;
        c.integers[0] = op;
        separate_calls(expected.values[0], &c, NULL);
        expect_on_every_level(&c, &expected, op);
    }
    ik_outputs_free(&expected);
    ik_case_free(&c);
}
END_TEST

/* A constant bound has instructions of its own. */
START_TEST(special_values_against_constant_bounds) {
    static const double bounds[] = {0.0, -0.0, 1, -INFINITY, NAN};
    ik_case c;
    ik_case_make(&c, &(ik_case_spec){.op = ik_op_named("formula", IK_F32),
                                     .size = IK_SPECIAL_VALUES * IK_SPECIAL_VALUES,
                                     .distribution = IK_VALUES_SPECIALS});
    ik_outputs expected = {.values = {ik_must_allocate(ik_operand_bytes(&c.operands[0]))}};
    const int64_t steps[] = {IK_STEP_CONSTANT, 0, _i ? IK_MAXIMUM : IK_MINIMUM, 0x0300};
    c.integer_count = IK_COUNT(steps);
    memcpy(c.integers, steps, sizeof steps);
    for (int32_t k = 0; k < IK_COUNT(bounds); k++) {
        c.reals[0] = bounds[k];
        separate_calls(expected.values[0], &c, NULL);
        expect_on_every_level(&c, &expected, k);
    }
    ik_outputs_free(&expected);
    ik_case_free(&c);
}
END_TEST

/* In bf16, 1 + 2^-8 would round back to 1 at each step. */
START_TEST(a_narrow_result_is_rounded_once) {
    const ik_step steps[] = {
        {IK_STEP_CONSTANT, .constant = 0x1p-8}, {IK_ADD, {0, 1}}, {IK_ADD, {2, 1}}};
    FOR_EACH_LEVEL(level) {
        uint16_t x = 0x3f80;
        const ik_tensor *in_place = IK_SCALAR(&x, IK_BF16);
        EXPECT_OK(ik_evaluate(context_for(level, 1), in_place, 1, in_place, 3, steps));
        ck_assert_uint_eq(x, 0x3f81);
    }
}
END_TEST

START_TEST(errors) {
    float a[6] = {0}, b[6] = {7};
    const ik_tensor *x = IK_DENSE(a, IK_F32, 2, 3), *out = IK_DENSE(b, IK_F32, 2, 3);
    const ik_step steps[] = {
        {IK_EXP, {0, -5, 99}}, {IK_ADD, {1, 2}}, {IK_OP_CLAMP}, {IK_NEG, {-1}}};
    EXPECT_ERROR(ik_evaluate(NULL, out, 1, x, 2, steps), IK_INVALID_ARGUMENT,
                 "step 1 takes value 2, but only 0 to 1 come before it");
    EXPECT_ERROR(ik_evaluate(NULL, out, 1, x, 1, &steps[2]), IK_INVALID_ARGUMENT,
                 "step 0 has the unknown op");
    EXPECT_ERROR(ik_evaluate(NULL, out, 1, x, 1, &steps[3]), IK_INVALID_ARGUMENT, "takes value -1");
    EXPECT_ERROR(ik_evaluate(NULL, out, 4, x, 1, steps), IK_INVALID_ARGUMENT,
                 "input_count is 4, but must be 1 to 3");
    EXPECT_ERROR(ik_evaluate(NULL, out, 1, x, 0, steps), IK_INVALID_ARGUMENT, "step_count is 0");
    EXPECT_ERROR(ik_evaluate(NULL, out, 1, x, 33, steps), IK_INVALID_ARGUMENT, "must be 1 to 32");
    EXPECT_ERROR(ik_evaluate(NULL, out, 1, NULL, 1, steps), IK_INVALID_ARGUMENT, "inputs is NULL");
    EXPECT_ERROR(ik_evaluate(NULL, out, 1, x, 1, NULL), IK_INVALID_ARGUMENT, "steps is NULL");
    EXPECT_ERROR(ik_evaluate(NULL, out, 1, IK_DENSE(a, IK_I32, 3), 1, steps), IK_UNSUPPORTED,
                 "formula does not support i32");
    EXPECT_ERROR(ik_evaluate(NULL, out, 1, IK_DENSE(a, IK_F32, 2), 1, steps), IK_INVALID_SHAPE,
                 "input 0 is [2], which does not broadcast");
    EXPECT(b[0] == 7, "a failed call wrote its output");
    EXPECT_OK(ik_evaluate(NULL, out, 1, x, 1, steps)); /* whose unused operands are not values */
    EXPECT(b[0] == 1, "exp(0) is %g", b[0]);
}
END_TEST

START_TEST(complex_errors) {
    float a[2] = {0}, b[2] = {7};
    const ik_tensor *z = IK_SCALAR(a, IK_C64), *x = IK_SCALAR(a, IK_F32);
    const ik_step unit = {IK_STEP_CONSTANT, .imaginary = 1};
    EXPECT_ERROR(ik_evaluate(NULL, IK_SCALAR(b, IK_F32), 1, z, 1, &(ik_step){IK_NEG}),
                 IK_INVALID_DTYPE, "input 0 is complex, but out is real");
    EXPECT_ERROR(ik_evaluate(NULL, IK_SCALAR(b, IK_F32), 1, x, 1, &unit), IK_INVALID_DTYPE,
                 "step 0 is complex, but out is real");
    const int32_t real_ops[] = {IK_EXP, IK_ABS, IK_MAXIMUM, IK_EQ, IK_STEP_WHERE, IK_STEP_LERP};
    for (int32_t k = 0; k < IK_COUNT(real_ops); k++)
        EXPECT_ERROR(ik_evaluate(NULL, IK_SCALAR(b, IK_C64), 1, z, 1, &(ik_step){real_ops[k]}),
                     IK_UNSUPPORTED, "which has no complex result");
    EXPECT(b[0] == 7, "a failed call wrote its output");
    EXPECT_OK(ik_evaluate(NULL, IK_SCALAR(b, IK_C64), 1, x, 1, &unit));
    EXPECT(b[0] == 0 && b[1] == 1, "i is %g + %g i", b[0], b[1]);
}
END_TEST

void ADD_TESTS(TCase *tests) {
    tcase_add_test(tests, random_formulas);
    tcase_add_loop_test(tests, each_op_on_every_pair_of_special_values, 0, 2);
    tcase_add_loop_test(tests, special_values_against_constant_bounds, 0, 2);
    tcase_add_test(tests, a_narrow_result_is_rounded_once);
    tcase_add_test(tests, errors);
    tcase_add_test(tests, complex_errors);
}
