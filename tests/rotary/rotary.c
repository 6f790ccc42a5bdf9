/* Rotary embedding against its formula, an element at a time. */
#include "support/naive.h"

/* A double has over twice f32's digits, so rounding through it changes no product or sum. */
static double rounded(double x, ik_dtype dtype) { return dtype == IK_F64 ? x : (float)x; }

static void oracle(void *expected, const ik_case *c, const void *actual) {
    (void)actual;
    const ik_operand *x = &c->operands[1], *cos = &c->operands[2], *sin = &c->operands[3];
    const ik_dtype dtype = x->dtype;
    const bool interleaved = c->flags & IK_ROTARY_INTERLEAVED;
    const int64_t length = x->shape.extents[x->shape.ndim - 1];
    const int64_t pairs = cos->shape.extents[cos->shape.ndim - 1];
    ik_shape tables = x->shape;
    tables.extents[tables.ndim - 1] = pairs;
    memcpy(expected, x->values, ik_operand_bytes(x));
    for (int64_t i = 0; i < ik_shape_count(&x->shape); i++) {
        const int64_t d = i % length;
        if (d >= 2 * pairs)
            continue;
        const bool is_second = interleaved ? d % 2 : d >= pairs;
        const int64_t entry = i / length * pairs + (interleaved ? d / 2 : d % pairs);
        const int64_t gap = interleaved ? 1 : pairs;
        const double partner = is_second ? ik_get_real(x->values, dtype, i - gap)
                                         : -ik_get_real(x->values, dtype, i + gap);
        const double along =
            ik_get_real(x->values, dtype, i) *
            ik_get_real(cos->values, cos->dtype, broadcast_element(&cos->shape, &tables, entry));
        const double across = partner * ik_get_real(sin->values, sin->dtype,
                                                    broadcast_element(&sin->shape, &tables, entry));
        set_value(expected, dtype, i,
                  (value){0, rounded(rounded(along, dtype) + rounded(across, dtype), dtype), 0});
    }
}

START_TEST(random_shapes_and_layouts) { check_against_oracle("ik_rotary", oracle); }
END_TEST

START_TEST(a_quarter_turn_and_a_half_turn) {
    const float x[] = {1, 2, 3, 4, 5}, cos[] = {0, -1}, sin[] = {1, 0};
    const float expected[2][5] = {{-3, -2, 1, -4, 5}, {-2, 1, -3, -4, 5}};
    FOR_EACH_LEVEL(level) {
        for (int32_t interleaved = 0; interleaved < 2; interleaved++) {
            float out[5];
            EXPECT_OK(ik_rotary(context_for(level, 1), IK_DENSE(out, IK_F32, 5),
                                IK_DENSE(x, IK_F32, 5), IK_DENSE(cos, IK_F32, 2),
                                IK_DENSE(sin, IK_F32, 2), interleaved ? IK_ROTARY_INTERLEAVED : 0));
            for (int32_t i = 0; i < 5; i++)
                EXPECT(out[i] == expected[interleaved][i], "element %d is %g", i, out[i]);
        }
    }
}
END_TEST

START_TEST(errors) {
    double a[8] = {0}, b[8] = {0};
    const ik_tensor *x = IK_DENSE(a, IK_F32, 2, 4), *out = IK_DENSE(b, IK_F32, 2, 4);
    const ik_tensor *table = IK_DENSE(a, IK_F32, 2), *too_long = IK_DENSE(a, IK_F32, 4);
    const ik_tensor *narrow = IK_DENSE(a, IK_F16, 2);
    EXPECT_ERROR(ik_rotary(NULL, out, x, too_long, too_long, 0), IK_INVALID_SHAPE,
                 "each of 4 pairs, but the rows of x have 4 elements");
    EXPECT_ERROR(ik_rotary(NULL, out, x, table, IK_DENSE(a, IK_F32, 1), 0), IK_INVALID_SHAPE,
                 "last extents differ: cos is [2], sin is [1]");
    EXPECT_ERROR(ik_rotary(NULL, out, x, table, IK_DENSE(a, IK_F32, 3, 2), 0), IK_INVALID_SHAPE,
                 "sin is [3, 2], which does not broadcast to the pairs of x, [2, 2]");
    EXPECT_ERROR(ik_rotary(NULL, out, x, IK_SCALAR(a, IK_F32), table, 0), IK_INVALID_SHAPE,
                 "cos has rank 0");
    EXPECT_ERROR(ik_rotary(NULL, out, x, narrow, narrow, 0), IK_INVALID_DTYPE,
                 "x is f32, cos is f16");
    EXPECT_ERROR(ik_rotary(NULL, out, x, table, narrow, 0), IK_INVALID_DTYPE,
                 "cos is f32, sin is f16");
    EXPECT_ERROR(ik_rotary(NULL, out, x, table, table, 2), IK_INVALID_ARGUMENT, "unknown flags");
    EXPECT_ERROR(
        ik_rotary(NULL, IK_DENSE(b, IK_F8E4M3, 4), IK_DENSE(a, IK_F8E4M3, 4), table, table, 0),
        IK_UNSUPPORTED, "rotary does not support");
}
END_TEST

void ADD_TESTS(TCase *tests) {
    tcase_add_test(tests, random_shapes_and_layouts);
    tcase_add_test(tests, a_quarter_turn_and_a_half_turn);
    tcase_add_test(tests, errors);
}
