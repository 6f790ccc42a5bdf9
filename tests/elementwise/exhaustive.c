/* Every 8- and 16-bit input of each unary op, and every pair of 8-bit inputs of each binary op. */
#include "core/kernels/elementwise.h"
#include "support/harness.h"
#include <string.h>

enum { N = 1 << 16 };

static uint16_t words[N], expected[N], actual[N];
static uint8_t lows[N], highs[N];

static void fill_inputs(void) {
    for (int32_t i = 0; i < N; i++) {
        words[i] = (uint16_t)i;
        lows[i] = (uint8_t)i;
        highs[i] = (uint8_t)(i >> 8);
    }
}

static void compute(void *out, const ik_typed_op *op, ik_level level) {
    const ik_context *ctx = context_for(level, 1);
    const ik_dtype dtype = op->dtype;
    const ik_dtype result = ik_result_dtype(op->info, dtype);
    const int64_t n = op->info->kind == IK_UNARY && ik_size_of(dtype) == 1 ? 256 : N;
    const ik_tensor *x = IK_DENSE(ik_size_of(dtype) == 1 ? (void *)lows : words, dtype, n);
    memset(out, 0, sizeof actual);
    EXPECT_OK(op->info->kind == IK_UNARY
                  ? ik_unary(ctx, op->id, IK_DENSE(out, result, n), x)
                  : ik_binary(ctx, op->id, IK_DENSE(out, result, n), x, IK_DENSE(highs, dtype, n)));
}

START_TEST(vector_kernels_equal_scalar) {
    fill_inputs();
    FOR_EACH_OP(op) {
        if (op.family != &ik_elementwise_family || op.info->kind == IK_OWN_FUNCTION ||
            ik_size_of(op.dtype) > (op.info->kind == IK_UNARY ? 2 : 1))
            continue;
        compute(expected, &op, IK_LEVEL_SCALAR);
        FOR_EACH_LEVEL(level) {
            if (level == IK_LEVEL_SCALAR)
                continue;
            compute(actual, &op, level);
            EXPECT(memcmp(actual, expected, sizeof actual) == 0, "%s %s differs on %s",
                   op.info->name, ik_dtype_name(op.dtype), ik_level_name(level));
        }
    }
}
END_TEST

/* The oracle is C's own arithmetic on wider integers. */
static int64_t integer_result(int32_t op, int64_t a, int64_t b, int64_t least) {
    switch (op) {
    case IK_ADD: return a + b;
    case IK_SUB: return a - b;
    case IK_MUL: return a * b;
    case IK_DIV: return b ? a / b : a > 0 ? least + 255 : a < 0 ? least : 0;
    case IK_MAXIMUM: return ik_max(a, b);
    case IK_MINIMUM: return ik_min(a, b);
    case IK_REMAINDER: return b ? (a % b + b) % b : 0;
    case IK_EQ: return a == b;
    case IK_NE: return a != b;
    case IK_LT: return a < b;
    case IK_LE: return a <= b;
    case IK_GT: return a > b;
    default: return a >= b;
    }
}

START_TEST(byte_arithmetic_is_right) {
    fill_inputs();
    FOR_EACH_OP(op) {
        if (op.family != &ik_elementwise_family || op.id < IK_ADD || op.id > IK_GE ||
            (op.dtype != IK_U8 && op.dtype != IK_I8))
            continue;
        compute(actual, &op, IK_LEVEL_SCALAR);
        for (int32_t i = 0; i < N; i++) {
            const int64_t a = (int64_t)ik_get_real(lows, op.dtype, i);
            const int64_t b = (int64_t)ik_get_real(highs, op.dtype, i);
            const int64_t least = op.dtype == IK_I8 ? -128 : 0;
            EXPECT(((uint8_t *)actual)[i] == (uint8_t)integer_result(op.id, a, b, least),
                   "%s of %ld and %ld", op.info->name, a, b);
        }
    }
}
END_TEST

/* Widening, the f32 op and one rounding, done here with the casts that tests/cast proves. */
START_TEST(narrow_floats_round_once) {
    static float wide[N];
    fill_inputs();
    FOR_EACH_OP(op) {
        /* An op that takes more than floats, and does not widen, works on their bits. */
        const bool computes =
            op.info->dtypes == IK_FLOATS || ik_dtype_in(op.dtype, op.info->via_f32);
        if (op.info->kind != IK_UNARY || op.info->result != IK_LIKE_INPUT || !computes ||
            (op.dtype != IK_F16 && op.dtype != IK_BF16))
            continue;
        const ik_tensor *f32 = IK_DENSE(wide, IK_F32, N);
        EXPECT_OK(ik_cast(NULL, f32, IK_DENSE(words, op.dtype, N), 0));
        EXPECT_OK(ik_unary(NULL, op.id, f32, f32));
        EXPECT_OK(ik_cast(NULL, IK_DENSE(expected, op.dtype, N), f32, 0));
        compute(actual, &op, IK_LEVEL_SCALAR);
        EXPECT(memcmp(actual, expected, sizeof actual) == 0, "%s %s", op.info->name,
               ik_dtype_name(op.dtype));
    }
}
END_TEST

void ADD_TESTS(TCase *tests) {
    tcase_add_test(tests, vector_kernels_equal_scalar);
    tcase_add_test(tests, byte_arithmetic_is_right);
    tcase_add_test(tests, narrow_floats_round_once);
}
