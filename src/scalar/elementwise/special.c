/* tanh, erf and erfinv. scripts/fit-polynomials defines each polynomial. */
#include "core/kernels/elementwise.h"
#include "scalar/elementwise/log_split.h"

static number hyperbolic_tangent(number x) {
    const number a = MATH(fabs)(x);
    if (a < 0.625F)
        return MATH(copysign)(fused(POLYNOMIAL(TANH_REST, a * a), a * (a * a), a), x);
    if (a > 20)
        return MATH(copysign)(1, x);
    const exp_parts e = exp_split(2 * a, NULL, 0);
    return MATH(copysign)(1 - 2 / fused(e.power, e.excess, e.power + 1), x);
}

static number error_function(number x) {
    const number a = MATH(fabs)(x);
    if (a < 1)
        return fused(POLYNOMIAL(ERF_REST, x * x), x, x);
    if (a > (NUMBER_BITS == 32 ? 4 : 6))
        return MATH(copysign)(1, x);
    const number root = POLYNOMIAL(ERFC_ROOT, a - 2);
    return MATH(copysign)(fused(-root, root, 1), x);
}

/* log m is 2 atanh((m - 1) / (m + 1)). */
static number minus_log(number x) {
    const log_parts parts = log_split(x);
    const number s = (1 - parts.mantissa) / (1 + parts.mantissa), z = s * s;
    return fused(parts.exponent, -LN2_HIGH, fused(POLYNOMIAL(LOG_REST, z), s * z, 2 * s));
}

/* erfinv(x) / x is smooth in w = -log(1 - x^2), and in its root further out (Giles, 2010). */
static number inverse_error_function(number x) {
    const number gap = fused(-x, x, 1);
    if (!(gap > 0))
        return gap == 0 ? x * INFINITY : NAN;
    const number w = minus_log(gap);
    if (w < 5)
        return POLYNOMIAL(ERFINV_MIDDLE, w) * x;
    return POLYNOMIAL(ERFINV_TAIL, MATH(sqrt)(w) - (NUMBER_BITS == 32 ? 3 : 4)) * x;
}

static void tanh_run(const ik_run *run) { map1(run, hyperbolic_tangent); }
static void erf_run(const ik_run *run) { map1(run, error_function); }
static void erfinv_run(const ik_run *run) { map1(run, inverse_error_function); }

void INSTALL_KERNELS(ik_elementwise_kernels *table) {
    table->map[IK_TANH][DTYPE] = tanh_run;
    table->map[IK_ERF][DTYPE] = erf_run;
    table->map[IK_ERFINV][DTYPE] = erfinv_run;
}
