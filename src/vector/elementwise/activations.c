/* Activations and their derivatives. The smooth ones work from the negative tail, at a = |x|, where
 * nothing cancels or overflows, and reach positive x by symmetry. "Raised" is as in exp_core.h. */
#include "core/constants/activations.h"
#include "vector/elementwise/floats.h"
#include "vector/exp_core.h"

/* x F(x) for a symmetric distribution F, given a F(-a), raised. */
IK_INLINE vec gate(vec x, vec tail) { return fused(tail, splat(-EXP_LOWER), at_least(x, 0)); }

/* The gate's slope at x, given that at -a. */
IK_INLINE vec gate_slope(vec x, vec slope) { return SELECT(x < 0, slope, 1 - slope); }

IK_INLINE vec one_plus(vec raised) { return fused(raised, splat(EXP_LOWER), splat(1)); }

IK_INLINE vec sigmoid(vec x) {
    const vec e = exp_core(-absolute(x));
    return SELECT(x < 0, e, splat(1)) / (1 + e);
}

IK_INLINE vec sigmoid_slope(vec x) {
    const vec e = exp_core(-absolute(x));
    return e / fused(e, e + 2, splat(1));
}

IK_INLINE vec silu(vec x) {
    const vec a = at_most(absolute(x), -EXP_LEAST), e = exp_raised(-a, NULL);
    return gate(x, a * e / one_plus(e));
}

/* e^(-a^2 / 2), raised. Rounding the square would cost the tail a hundred ULP. */
IK_INLINE vec bell(vec a) {
    const vec half = a * -0.5F, high = half * a, low = fused(half, a, -high);
    return exp_raised(high, &low);
}

IK_INLINE vec gelu(vec x) {
    const vec a = at_most(absolute(x), GELU_LIMIT), q = a / (a + 4);
    return with_sign_of(gate(x, POLYNOMIAL(NORMAL_TAIL, q - 0.5F) * (q * bell(a))), x);
}

/* e^(-a (LINEAR + CUBIC a^2)), raised, with the exponent in two words for the same reason. */
IK_INLINE vec cubic_decay(vec a) {
    const vec cubic = splat(CUBIC_HIGH), z = a * a, sum = fused(cubic, z, splat(LINEAR_HIGH));
    const vec lost = fused(cubic, fused(a, a, -z), fused(cubic, z, LINEAR_HIGH - sum));
    const vec sum_low = lost + fused(splat(CUBIC_LOW), z, splat(LINEAR_LOW));
    const vec high = -a * sum, low = fused(-a, sum_low, fused(-a, sum, -high));
    return exp_raised(high, &low);
}

IK_INLINE vec gelu_tanh(vec x) {
    const vec a = at_most(absolute(x), GELU_TANH_LIMIT), e = cubic_decay(a);
    return gate(x, a * e / one_plus(e));
}

/* Clamping x, rather than x + 3, keeps -infinity from meeting 0. */
IK_INLINE vec hardswish(vec x) {
    const vec clamped = at_least(x, -3);
    return SELECT(x < 3, clamped * (clamped + 3) / 6, x);
}

IK_INLINE vec swiglu(vec x, vec up) { return silu(x) * up; }
IK_INLINE vec geglu(vec x, vec up) { return gelu(x) * up; }
IK_INLINE vec geglu_tanh(vec x, vec up) { return gelu_tanh(x) * up; }

IK_INLINE vec sigmoid_backward(vec gradient, vec x) { return gradient * sigmoid_slope(x); }
IK_INLINE vec tanh_backward(vec gradient, vec x) { return gradient * (4 * sigmoid_slope(x + x)); }

IK_INLINE vec gelu_backward(vec gradient, vec x) {
    const vec a = at_most(absolute(x), GELU_LIMIT);
    const vec ratio = POLYNOMIAL(NORMAL_TAIL, a / (a + 4) - 0.5F) / (a + 4);
    const vec slope = fused(a, splat(-INVERSE_ROOT_2PI), ratio) * bell(a) * EXP_LOWER;
    return gradient * gate_slope(x, slope);
}

IK_INLINE vec gelu_tanh_backward(vec gradient, vec x) {
    const vec a = at_most(absolute(x), GELU_TANH_LIMIT), e = cubic_decay(a), total = one_plus(e);
    const vec rate = fused(a * a, splat(3 * CUBIC_HIGH), splat(LINEAR_HIGH + LINEAR_LOW));
    const vec slope = fused(-a, rate, total) * e / (total * total) * EXP_LOWER;
    return gradient * gate_slope(x, slope);
}

IK_INLINE vec silu_backward(vec gradient, vec x) {
    const vec a = at_most(absolute(x), -EXP_LEAST), e = exp_raised(-a, NULL), total = one_plus(e);
    return gradient * gate_slope(x, (total - a) * e / (total * total) * EXP_LOWER);
}

IK_INLINE vec hardswish_backward(vec gradient, vec x) {
    return only_where(~(x <= -3), gradient * SELECT(x >= 3, splat(1), x / 3 + 0.5F));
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
