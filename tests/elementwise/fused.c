/* Ops that do in one pass what several would: gated activations and clamp. */
#include "support/naive.h"

/* The element of an input that broadcasts to element i of the output. */
static int64_t source_of(const ik_case *c, int32_t operand, int64_t i) {
    return broadcast_element(&c->operands[operand].shape, &c->operands[0].shape, i);
}

/* The unary op, whose bounds elementwise/accuracy checks, and then C's own product. */
static void gated_oracle(void *expected, const ik_case *c) {
    const ik_operand *gate = &c->operands[1], *up = &c->operands[2];
    const ik_dtype dtype = gate->dtype, wide = ik_f32_or_f64(dtype);
    const int32_t id = c->spec.op.id;
    const ik_unary_op op = id == IK_SWIGLU ? IK_SILU : id == IK_GEGLU ? IK_GELU : IK_GELU_TANH;
    for (int64_t i = 0; i < ik_shape_count(&c->operands[0].shape); i++) {
        double activation;
        ik_set_real(&activation, wide, 0, ik_get_real(gate->values, dtype, source_of(c, 1, i)));
        EXPECT_OK(ik_unary(context_for(IK_LEVEL_SCALAR, 1), op, IK_SCALAR(&activation, wide),
                           IK_SCALAR(&activation, wide)));
        const double y =
            ik_get_real(&activation, wide, 0) * ik_get_real(up->values, dtype, source_of(c, 2, i));
        set_value(expected, dtype, i, (value){0, wide == IK_F32 ? (float)y : y, 0});
    }
}

START_TEST(gated_activations_round_once) {
    uint64_t seed = 0;
    FOR_EACH_OP(op) {
        for (int64_t i = 0; strstr(op.info->name, "glu") && i < repeats(9); i++, seed++) {
            ik_case c;
            ik_case_make(&c, &(ik_case_spec){.op = op,
                                             .irregular = i > 2,
                                             .size = 700,
                                             .distribution = (ik_distribution)(i % 3),
                                             .seed = seed});
            ik_outputs expected = {.values = {ik_must_allocate(ik_operand_bytes(&c.operands[0]))}};
            gated_oracle(expected.values[0], &c);
            expect_on_every_level(&c, &expected, seed);
            ik_outputs_free(&expected);
            ik_case_free(&c);
        }
    }
}
END_TEST

static void clamp_oracle(void *expected, const ik_case *c, const void *actual) {
    (void)actual;
    const ik_dtype dtype = c->spec.op.dtype;
    const int64_t size = ik_size_of(dtype);
    for (int64_t i = 0; i < ik_shape_count(&c->operands[0].shape); i++) {
        const char *kept = (const char *)c->operands[1].values + source_of(c, 1, i) * size;
        for (int32_t k = 2; k < c->count; k++) {
            const char *bound = (const char *)c->operands[k].values + source_of(c, k, i) * size;
            const value a = get_value(kept, dtype, 0), b = get_value(bound, dtype, 0);
            const bool is_high = c->count == 4 ? k == 3 : c->flags;
            if (!isnan(a.re) && (isnan(b.re) || compare(a, b, true) == (is_high ? 1 : -1)))
                kept = bound;
        }
        if (dtype == IK_BOOL)
            ((uint8_t *)expected)[i] = *kept != 0;
        else
            memcpy((char *)expected + i * size, kept, size);
    }
}

START_TEST(clamp_moves_the_right_operand) { check_against_oracle("ik_clamp", clamp_oracle); }
END_TEST

START_TEST(clamp_with_nans_and_crossed_bounds) {
    const float x[] = {-3, 0.5F, 3, NAN, 0, 0, 0, -0.0F};
    const float low[] = {-1, -1, -1, -1, NAN, -1, 2, 0}, high[] = {1, 1, 1, 1, 1, NAN, 1, 0};
    const float expected[] = {-1, 0.5F, 1, NAN, NAN, NAN, 1, -0.0F};
    FOR_EACH_LEVEL(level) {
        uint32_t out[8];
        EXPECT_OK(ik_clamp(context_for(level, 1), IK_DENSE(out, IK_F32, 8), IK_DENSE(x, IK_F32, 8),
                           IK_DENSE(low, IK_F32, 8), IK_DENSE(high, IK_F32, 8)));
        EXPECT_BYTES(out, (const void *)expected, sizeof out);
    }
}
END_TEST

START_TEST(errors) {
    double a[6] = {0}, b[6] = {0};
    const ik_tensor *x = IK_DENSE(a, IK_F32, 2, 3), *out = IK_DENSE(b, IK_F32, 2, 3);
    EXPECT_ERROR(ik_clamp(NULL, out, x, NULL, IK_SCALAR(a, IK_F64)), IK_INVALID_DTYPE,
                 "high is f64, x is f32");
    EXPECT_ERROR(ik_clamp(NULL, out, x, IK_DENSE(a, IK_F32, 2), x), IK_INVALID_SHAPE,
                 "low is [2], which does not broadcast");
    EXPECT_ERROR(ik_clamp(NULL, IK_DENSE(b, IK_C64, 3), IK_DENSE(a, IK_C64, 3), NULL, NULL),
                 IK_UNSUPPORTED, "clamp does not support c64");
    EXPECT_ERROR(ik_binary(NULL, IK_SWIGLU, IK_SCALAR(b, IK_I32), IK_SCALAR(a, IK_I32),
                           IK_SCALAR(a, IK_I32)),
                 IK_UNSUPPORTED, "swiglu does not support i32");
}
END_TEST

void ADD_TESTS(TCase *tests) {
    tcase_add_test(tests, gated_activations_round_once);
    tcase_add_test(tests, clamp_moves_the_right_operand);
    tcase_add_test(tests, clamp_with_nans_and_crossed_bounds);
    tcase_add_test(tests, errors);
}
