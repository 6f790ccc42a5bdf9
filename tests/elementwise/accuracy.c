/* The catalogue's error bounds against MPFR, in f32 and f64, on every ISA. A unary or binary op
 * without a bound is held to half an ULP, so each one needs an oracle here. */
#include "core/kernels/elementwise.h"
#include "elementwise/ulps.h"
#include "support/harness.h"
#include <float.h>
#include <mpfr.h>
#include <stdio.h>
#include <stdlib.h>

#define NEAR MPFR_RNDN
#define REAL(name) MPFR_DECL_INIT(name, 100)

enum { SAMPLES = 4000 };
static const double ALPHA = 1.25;

static void sigmoid(mpfr_t y, const mpfr_t x) {
    mpfr_neg(y, x, NEAR);
    mpfr_exp(y, y, NEAR);
    mpfr_add_ui(y, y, 1, NEAR);
    mpfr_ui_div(y, 1, y, NEAR);
}

static void sigmoid_slope(mpfr_t y, const mpfr_t x) {
    mpfr_div_ui(y, x, 2, NEAR);
    mpfr_sech(y, y, NEAR);
    mpfr_sqr(y, y, NEAR);
    mpfr_div_ui(y, y, 4, NEAR);
}

/* x times the gate's distribution, which for silu is the sigmoid itself. */
static void gated(mpfr_t y, int32_t op, const mpfr_t x) {
    REAL(t);
    REAL(u);
    if (op == IK_GELU) {
        mpfr_sqrt_ui(t, 2, NEAR);
        mpfr_div(t, x, t, NEAR);
        mpfr_neg(t, t, NEAR);
        mpfr_erfc(t, t, NEAR);
        mpfr_div_ui(t, t, 2, NEAR);
    } else if (op == IK_GELU_TANH) {
        mpfr_const_pi(u, NEAR);
        mpfr_ui_div(u, 8, u, NEAR);
        mpfr_sqrt(u, u, NEAR);
        mpfr_pow_ui(t, x, 3, NEAR);
        mpfr_mul_ui(t, t, 44715, NEAR);
        mpfr_div_ui(t, t, 1000000, NEAR);
        mpfr_add(t, t, x, NEAR);
        mpfr_mul(t, t, u, NEAR);
        sigmoid(t, t);
    } else {
        sigmoid(t, x);
    }
    if (mpfr_zero_p(t))
        mpfr_set_zero(y, -1);
    else
        mpfr_mul(y, t, x, NEAR);
}

static void hardswish(mpfr_t y, const mpfr_t x) {
    mpfr_add_ui(y, x, 3, NEAR);
    if (mpfr_get_d(x, NEAR) <= -3) {
        mpfr_set_zero(y, -1);
        return;
    }
    if (mpfr_cmp_ui(y, 6) > 0)
        mpfr_set_ui(y, 6, NEAR);
    mpfr_mul(y, y, x, NEAR);
    mpfr_div_ui(y, y, 6, NEAR);
}

/* A central difference, so that no formula for the derivative is shared with the kernels. */
static void gated_slope(mpfr_t y, int32_t op, double x) {
    REAL(left);
    x = isnan(x) ? x : fmax(fmin(x, 50), -50);
    mpfr_set_d(y, x, NEAR);
    mpfr_sub_d(left, y, 0x1p-32, NEAR);
    mpfr_add_d(y, y, 0x1p-32, NEAR);
    gated(left, op, left);
    gated(y, op, y);
    mpfr_sub(y, y, left, NEAR);
    mpfr_mul_2ui(y, y, 31, NEAR);
}

/* Newton's method, from a guess that need only be near. */
static void erfinv(mpfr_t y, double x, double guess) {
    REAL(step);
    if (!(fabs(x) < 1) || x == 0) {
        mpfr_set_d(y, x == 0 ? x : fabs(x) == 1 ? x * INFINITY : NAN, NEAR);
        return;
    }
    mpfr_set_d(y, isfinite(guess) ? guess : 0, NEAR);
    for (int32_t i = 0; i < 2; i++) {
        const double at = mpfr_get_d(y, NEAR);
        if (fabs(x) < 0.5) {
            mpfr_erf(step, y, NEAR);
            mpfr_sub_d(step, step, x, NEAR);
        } else {
            mpfr_abs(step, y, NEAR);
            mpfr_erfc(step, step, NEAR);
            mpfr_d_sub(step, 1 - fabs(x), step, NEAR);
            mpfr_mul_d(step, step, copysign(1, x), NEAR);
        }
        mpfr_div_d(step, step, M_2_SQRTPI * exp(-at * at), NEAR);
        mpfr_sub(y, y, step, NEAR);
    }
}

static void logaddexp(mpfr_t y, double a, double b) {
    mpfr_set_d(y, a == b ? 0 : a < b ? a : b, NEAR);
    mpfr_sub_d(y, y, a == b ? 0 : a < b ? b : a, NEAR);
    mpfr_exp(y, y, NEAR);
    mpfr_log1p(y, y, NEAR);
    mpfr_add_d(y, y, fmax(a, b), NEAR);
}

/* Its definition rounds each step. */
static double rem_floor(ik_dtype dtype, double a, double b) {
    return dtype == IK_F32 ? (float)a - floorf((float)a / (float)b) * (float)b
                           : a - floor(a / b) * b;
}

static long double floored_remainder(double a, double b) {
    const long double rest = fmod(a, b);
    return rest == 0 ? copysign(0, b) : (rest < 0) == (b < 0) ? rest : rest + b;
}

static bool is_backward(int32_t op) {
    return strstr(ik_elementwise_family.ops[op].name, "_backward");
}

/* The bounds of these ops are for one factor of a product. */
static bool has_plain_factor(int32_t op) {
    return is_backward(op) || strstr(ik_elementwise_family.ops[op].name, "glu");
}

/* `other` is a binary op's second operand. Plain factors are 1. */
static long double exact(int32_t op, ik_dtype dtype, double value, double other, double guess) {
    REAL(x);
    REAL(y);
    mpfr_set_d(x, value, NEAR);
    mpfr_set_d(y, other, NEAR);
    switch (op) {
    case IK_EXP: mpfr_exp(y, x, NEAR); break;
    case IK_EXPM1: mpfr_expm1(y, x, NEAR); break;
    case IK_LOG: mpfr_log(y, x, NEAR); break;
    case IK_LOG2: mpfr_log2(y, x, NEAR); break;
    case IK_EXP2: mpfr_exp2(y, x, NEAR); break;
    case IK_LOG10: mpfr_log10(y, x, NEAR); break;
    case IK_LOG1P: mpfr_log1p(y, x, NEAR); break;
    case IK_SIN: mpfr_sin(y, x, NEAR); break;
    case IK_COS: mpfr_cos(y, x, NEAR); break;
    case IK_TANH: mpfr_tanh(y, x, NEAR); break;
    case IK_SQRT: mpfr_sqrt(y, x, NEAR); break;
    case IK_RSQRT: return 1 / sqrtl(value);
    case IK_RECIP: return 1.0L / value;
    case IK_ERF: mpfr_erf(y, x, NEAR); break;
    case IK_ERFINV: erfinv(y, value, guess); break;
    case IK_SIGMOID: sigmoid(y, x); break;
    case IK_SILU:
    case IK_GELU:
    case IK_GELU_TANH: gated(y, op, x); break;
    case IK_HARDSWISH: hardswish(y, x); break;
    case IK_FLOOR: mpfr_floor(y, x); break;
    case IK_CEIL: mpfr_ceil(y, x); break;
    case IK_TRUNC: mpfr_trunc(y, x); break;
    case IK_ROUND: mpfr_round(y, x); break;
    case IK_ROUND_EVEN: mpfr_rint(y, x, NEAR); break;
    case IK_NEG: return -value;
    case IK_ABS: return fabs(value);
    case IK_SQUARE: mpfr_sqr(y, x, NEAR); break;
    case IK_SIGN: return (value > 0) - (value < 0);
    case IK_RELU: return value == 0 || isnan(value) ? value : fmax(value, 0);
    case IK_CONJ: return value;

    case IK_ADD: mpfr_add(y, x, y, NEAR); break;
    case IK_SUB: mpfr_sub(y, x, y, NEAR); break;
    case IK_MUL: mpfr_mul(y, x, y, NEAR); break;
    case IK_DIV: mpfr_div(y, x, y, NEAR); break;
    case IK_MAXIMUM: return isnan(value) || value >= other ? value : other;
    case IK_MINIMUM: return isnan(value) || value <= other ? value : other;
    case IK_POW: mpfr_pow(y, x, y, NEAR); break;
    case IK_LOGADDEXP: logaddexp(y, value, other); break;
    case IK_REMAINDER: return floored_remainder(value, other);
    case IK_REM_FLOOR: return rem_floor(dtype, value, other);
    case IK_EQ: return value == other;
    case IK_NE: return value != other;
    case IK_LT: return value < other;
    case IK_LE: return value <= other;
    case IK_GT: return value > other;
    case IK_GE: return value >= other;
    case IK_RELU_BACKWARD: return !(value <= 0);
    case IK_SIGMOID_BACKWARD: sigmoid_slope(y, x); break;
    case IK_TANH_BACKWARD: return 4 * exact(IK_SIGMOID_BACKWARD, dtype, 2 * value, 0, 0);
    case IK_GELU_BACKWARD: gated_slope(y, IK_GELU, value); break;
    case IK_GELU_TANH_BACKWARD: gated_slope(y, IK_GELU_TANH, value); break;
    case IK_SILU_BACKWARD: gated_slope(y, IK_SILU, value); break;
    case IK_HARDSWISH_BACKWARD: return value <= -3 ? 0 : value >= 3 ? 1 : (2.0L * value + 3) / 6;
    case IK_SWIGLU: gated(y, IK_SILU, x); break;
    case IK_GEGLU: gated(y, IK_GELU, x); break;
    case IK_GEGLU_TANH: gated(y, IK_GELU_TANH, x); break;

    case IK_OP_ELU: return value > 0 ? value : ALPHA * exact(IK_EXPM1, dtype, value, 0, 0);
    default:
        ck_abort_msg("%s has no oracle: add one to exact()", ik_elementwise_family.ops[op].name);
    }
    return mpfr_get_ld(y, NEAR);
}

static double draw(ik_rng *rng, ik_dtype dtype, int64_t i) {
    const double largest = dtype == IK_F32 ? FLT_MAX : DBL_MAX;
    const double sign = ik_rng_one_in(rng, 2) ? -1 : 1, u = ik_rng_real(rng, 0, 1);
    switch (i % 8) {
    case 0: return sign * exp(log(largest) * (u * 2.16 - 1.16));
    case 1: return sign * u * 1.1 * log(largest);
    case 2: return sign * u * 40;
    case 3: return sign * u * 15;
    case 4: return sign * u * 4;
    case 5: return sign * u;
    case 6: return sign * (1 - exp2(-u * (ik_dtypes[dtype].mantissa_bits + 1)));
    default: return sign * log(largest) * (1 - exp2(-u * 50));
    }
}

/* Every pair of special values, then draws. Most powers are aimed at a finite result. */
static void fill(const ik_typed_op *op, void *x, void *other, int64_t n) {
    static const double specials[] = {0, 1, 2, 3, 0.5, INFINITY, NAN, 0x1p-149, FLT_MAX, DBL_MAX};
    const int64_t kinds = 2 * IK_COUNT(specials);
    ik_rng rng = {op->id};
    for (int64_t i = 0; i < n; i++) {
        double a = draw(&rng, op->dtype, i), b = draw(&rng, op->dtype, i / 8);
        if (i < kinds * kinds) {
            a = specials[i / kinds / 2] * (i / kinds % 2 ? -1 : 1);
            b = specials[i % kinds / 2] * (i % 2 ? -1 : 1);
        } else if (op->id == IK_POW && i / 64 % 4 == 0) { /* whole vectors of a simple power */
            b = (double[]){2, 3, -1, 0.5}[i / 256 % 4];
        } else if (op->id == IK_POW && i % 5) {
            a = fabs(op->dtype == IK_F32 ? (float)a : a);
            b /= log(a);
        }
        ik_set_real(x, op->dtype, i, a);
        ik_set_real(other, op->dtype, i, has_plain_factor(op->id) ? 1 : b);
    }
}

static ik_status call(const ik_context *ctx, int32_t op, const ik_tensor *out, const ik_tensor *x,
                      const ik_tensor *other) {
    if (ik_elementwise_family.ops[op].kind == IK_UNARY)
        return ik_unary(ctx, op, out, x);
    if (op == IK_OP_ELU)
        return ik_elu(ctx, out, x, ALPHA);
    return is_backward(op) ? ik_binary(ctx, op, out, other, x) : ik_binary(ctx, op, out, x, other);
}

static double worst_error(const ik_typed_op *op, int64_t n) {
    const ik_dtype dtype = op->dtype, result = ik_result_dtype(op->info, dtype);
    const double bound = fmax(op->info->ulps, 0.5);
    double *x = ik_must_allocate(3 * n * 8), *other = x + n, *out = other + n, worst = 0;
    long double *expected = ik_must_allocate(n * (int64_t)sizeof *expected);
    bool known = false;
    fill(op, x, other, n);
    FOR_EACH_LEVEL(level) {
        EXPECT_OK(call(context_for(level, 1), op->id, IK_DENSE(out, result, n),
                       IK_DENSE(x, dtype, n), IK_DENSE(other, dtype, n)));
        for (int64_t i = 0; i < n; i++) {
            const double a = ik_get_real(x, dtype, i), b = ik_get_real(other, dtype, i);
            const double actual = ik_get_real(out, result, i);
            if (!known)
                expected[i] = exact(op->id, dtype, a, b, actual);
            const double error = ulps_between(dtype, actual, expected[i], op->info->ulps_of_one);
            EXPECT(error <= bound, "%s %s on %s: (%a, %a) gives %a, not %La: %g ULP",
                   op->info->name, ik_dtype_name(dtype), ik_level_name(level), a, b, actual,
                   expected[i], error);
            worst = fmax(worst, error);
        }
        known = true;
    }
    free(x);
    free(expected);
    return worst;
}

START_TEST(bounds_hold) {
    FOR_EACH_OP(op) {
        if (op.family == &ik_elementwise_family &&
            (op.info->kind != IK_OWN_FUNCTION || op.info->ulps > 0) &&
            (op.dtype == IK_F32 || op.dtype == IK_F64))
            printf("%s %s: %.2f ULP\n", op.info->name, ik_dtype_name(op.dtype),
                   worst_error(&op, 400 + repeats(SAMPLES)));
    }
    mpfr_free_cache();
}
END_TEST

void ADD_TESTS(TCase *tests) { tcase_add_test(tests, bounds_hold); }
