/* Activations and their derivatives. The smooth ones work from the negative tail, at a = |x|, where
 * nothing cancels or overflows, and reach positive x by symmetry. "Raised" is as in exp_core.h. */
#include "core/constants/activations.h"
#include "core/kernels/elementwise.h"
#include "scalar/exp_core.h"

static number magnitude_up_to(number x, number limit) {
    return MATH(fabs)(x) > limit ? limit : MATH(fabs)(x);
}

/* x F(x) for a symmetric distribution F, given a F(-a), raised. */
static number gate(number x, number tail) { return fused(tail, -EXP_LOWER, x < 0 ? 0 : x); }

/* The gate's slope at x, given that at -a. */
static number gate_slope(number x, number slope) { return x < 0 ? slope : 1 - slope; }

static number one_plus(number raised) { return fused(raised, EXP_LOWER, 1); }

static number sigmoid(number x) {
    const number e = exp_core(-MATH(fabs)(x));
    return (x < 0 ? e : 1) / (1 + e);
}

/* e / (1 + e)^2 */
static number sigmoid_slope(number x) {
    const number e = exp_core(-MATH(fabs)(x));
    return e / fused(e, e + 2, 1);
}

static number silu(number x) {
    const number a = magnitude_up_to(x, -EXP_LEAST), e = exp_raised(-a, NULL);
    return gate(x, a * e / one_plus(e));
}

/* e^(-a^2 / 2), raised. Rounding the square would cost the tail a hundred ULP. */
static number bell(number a) {
    const number high = -a / 2 * a, low = fused(-a / 2, a, -high);
    return exp_raised(high, &low);
}

/* The normal distribution at -a is NORMAL_TAIL(q - 1/2) bell(a) / (a + 4). */
static number gelu(number x) {
    const number a = magnitude_up_to(x, GELU_LIMIT), q = a / (a + 4);
    return MATH(copysign)(gate(x, POLYNOMIAL(NORMAL_TAIL, q - 0.5F) * (q * bell(a))), x);
}

/* e^(-a (LINEAR + CUBIC a^2)), raised, with the exponent in two words for the same reason. */
static number cubic_decay(number a) {
    const number z = a * a, z_low = fused(a, a, -z), sum = fused(CUBIC_HIGH, z, LINEAR_HIGH);
    const number lost = fused(CUBIC_HIGH, z_low, fused(CUBIC_HIGH, z, LINEAR_HIGH - sum));
    const number sum_low = lost + fused(CUBIC_LOW, z, LINEAR_LOW);
    const number high = -a * sum, low = fused(-a, sum_low, fused(-a, sum, -high));
    return exp_raised(high, &low);
}

static number gelu_tanh(number x) {
    const number a = magnitude_up_to(x, GELU_TANH_LIMIT), e = cubic_decay(a);
    return gate(x, a * e / one_plus(e));
}

/* The sum, the product and the quotient cost under 1, 2/3 and 1/3 ULP. */
static number hardswish(number x) {
    if (x <= -3)
        return -0.0F;
    return x >= 3 ? x : x * (x + 3) / 6;
}

static number swiglu(number x, number up) { return silu(x) * up; }
static number geglu(number x, number up) { return gelu(x) * up; }
static number geglu_tanh(number x, number up) { return gelu_tanh(x) * up; }

static number sigmoid_backward(number gradient, number x) { return gradient * sigmoid_slope(x); }

static number tanh_backward(number gradient, number x) {
    return gradient * (4 * sigmoid_slope(2 * x));
}

static number gelu_backward(number gradient, number x) {
    const number a = magnitude_up_to(x, GELU_LIMIT);
    const number ratio = POLYNOMIAL(NORMAL_TAIL, a / (a + 4) - 0.5F) / (a + 4);
    return gradient * gate_slope(x, fused(a, -INVERSE_ROOT_2PI, ratio) * bell(a) * EXP_LOWER);
}

static number gelu_tanh_backward(number gradient, number x) {
    const number a = magnitude_up_to(x, GELU_TANH_LIMIT), e = cubic_decay(a), total = one_plus(e);
    const number rate = fused(a * a, 3 * CUBIC_HIGH, LINEAR_HIGH + LINEAR_LOW);
    return gradient * gate_slope(x, fused(-a, rate, total) * e / (total * total) * EXP_LOWER);
}

static number silu_backward(number gradient, number x) {
    const number a = magnitude_up_to(x, -EXP_LEAST), e = exp_raised(-a, NULL), total = one_plus(e);
    return gradient * gate_slope(x, (total - a) * e / (total * total) * EXP_LOWER);
}

static number hardswish_backward(number gradient, number x) {
    if (x <= -3)
        return 0;
    return x >= 3 ? gradient : gradient * (x / 3 + 0.5F);
}

static void sigmoid_run(const ik_run *run) { map1(run, sigmoid); }
static void silu_run(const ik_run *run) { map1(run, silu); }
static void gelu_run(const ik_run *run) { map1(run, gelu); }
static void gelu_tanh_run(const ik_run *run) { map1(run, gelu_tanh); }
static void hardswish_run(const ik_run *run) { map1(run, hardswish); }
static void swiglu_run(const ik_run *run) { map2(run, swiglu); }
static void geglu_run(const ik_run *run) { map2(run, geglu); }
static void geglu_tanh_run(const ik_run *run) { map2(run, geglu_tanh); }
static void sigmoid_backward_run(const ik_run *run) { map2(run, sigmoid_backward); }
static void tanh_backward_run(const ik_run *run) { map2(run, tanh_backward); }
static void gelu_backward_run(const ik_run *run) { map2(run, gelu_backward); }
static void gelu_tanh_backward_run(const ik_run *run) { map2(run, gelu_tanh_backward); }
static void silu_backward_run(const ik_run *run) { map2(run, silu_backward); }
static void hardswish_backward_run(const ik_run *run) { map2(run, hardswish_backward); }

void INSTALL_KERNELS(ik_elementwise_kernels *table) {
    table->map[IK_SIGMOID][DTYPE] = sigmoid_run;
    table->map[IK_SILU][DTYPE] = silu_run;
    table->map[IK_GELU][DTYPE] = gelu_run;
    table->map[IK_GELU_TANH][DTYPE] = gelu_tanh_run;
    table->map[IK_HARDSWISH][DTYPE] = hardswish_run;
    table->map[IK_SWIGLU][DTYPE] = swiglu_run;
    table->map[IK_GEGLU][DTYPE] = geglu_run;
    table->map[IK_GEGLU_TANH][DTYPE] = geglu_tanh_run;
    table->map[IK_SIGMOID_BACKWARD][DTYPE] = sigmoid_backward_run;
    table->map[IK_TANH_BACKWARD][DTYPE] = tanh_backward_run;
    table->map[IK_GELU_BACKWARD][DTYPE] = gelu_backward_run;
    table->map[IK_GELU_TANH_BACKWARD][DTYPE] = gelu_tanh_backward_run;
    table->map[IK_SILU_BACKWARD][DTYPE] = silu_backward_run;
    table->map[IK_HARDSWISH_BACKWARD][DTYPE] = hardswish_backward_run;
}
