/* tanh, erf and erfinv. SLEEF's tanh is slow, its erf changes between versions, and it has no
 * erfinv. Both pieces of a function are computed, and each lane takes one. */
#include "vector/elementwise/log_split.h"
#include "vector/exp_core.h"

IK_INLINE vec hyperbolic_tangent(vec x) {
    const vec a = at_most(absolute(x), 20), z = a * a;
    const exp_parts e = exp_split(a + a, NULL, 0);
    const vec near = fused(POLYNOMIAL(TANH_REST, z), a * z, a);
    const vec far = 1 - 2 / fused(e.power, e.excess, e.power + 1);
    return with_sign_of(SELECT(a < 0.625F, near, far), x);
}

IK_INLINE vec error_function(vec x) {
    const vec a = at_most(absolute(x), NUMBER_BITS == 32 ? 4 : 6);
    const vec near = fused(POLYNOMIAL(ERF_REST, a * a), a, a);
    const vec root = POLYNOMIAL(ERFC_ROOT, a - 2);
    return with_sign_of(SELECT(a < 1, near, fused(-root, root, splat(1))), x);
}

IK_INLINE vec minus_log(vec x) {
    const log_parts parts = log_split(x);
    const vec s = (1 - parts.mantissa) / (1 + parts.mantissa), z = s * s;
    return fused(parts.exponent, splat(-LN2_HIGH), fused(POLYNOMIAL(LOG_REST, z), s * z, s + s));
}

/* Of uniform inputs, one in 300 is in the tail, so most vectors skip it. */
IK_INLINE vec inverse_error_function(vec x) {
    const vec gap = fused(-x, x, splat(1)), w = minus_log(gap);
    vec ratio = POLYNOMIAL(ERFINV_MIDDLE, w);
    const vmask in_tail = (w >= 5) | (gap <= 0);
    if (ANY(in_tail)) {
        const vec tail = POLYNOMIAL(ERFINV_TAIL, TYPED(sqrt)(w) - (NUMBER_BITS == 32 ? 3 : 4));
        const vec beyond = SELECT(gap == 0, splat(INFINITY), splat(NAN));
        ratio = SELECT(in_tail, SELECT(gap > 0, tail, beyond), ratio);
    }
    return ratio * x;
}

static void tanh_run(const ik_run *run) { map1(run, hyperbolic_tangent); }
static void erf_run(const ik_run *run) { map1(run, error_function); }
static void erfinv_run(const ik_run *run) { map1(run, inverse_error_function); }

void INSTALL_KERNELS(ik_elementwise_kernels *table) {
    table->map[IK_TANH][DTYPE] = tanh_run;
    table->map[IK_ERF][DTYPE] = erf_run;
    table->map[IK_ERFINV][DTYPE] = erfinv_run;
}
