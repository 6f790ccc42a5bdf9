/* f32 pow, computed in f64 as 2^(y log2 x). */
#include "core/kernels/elementwise.h"
#include "scalar/elementwise/log_split.h"

typedef float base;
#include "scalar/elementwise/simple_powers.h"

static double positive_power(double x, double y) {
    const log_parts parts = log_split(x);
    const double s = (parts.mantissa - 1) / (parts.mantissa + 1);
    const double log2_x = fused(POLYNOMIAL(POW_LOG2, s * s), s, parts.exponent);
    const double t = fmax(fmin(y * log2_x, 200), -200);
    const double anchor = INTEGER_ANCHOR + EXPONENT_BIAS, whole = t + anchor - anchor;
    return ldexp(fused(POLYNOMIAL(POW_EXP2, t - whole), t - whole, 1), (int)whole);
}

static double power(double x, double y) {
    if (x == 0 || !isfinite(x) || !isfinite(y))
        return pow(canonical(x), canonical(y)); /* C fixes these results exactly */
    if (x > 0)
        return positive_power(x, y);
    if (y != rint(y))
        return NAN;
    return fmod(y, 2) == 0 ? positive_power(-x, y) : -positive_power(-x, y);
}

static void pow_run(const ik_run *run) {
    const float *x = run->in[0], *y = run->in[1];
    float *out = run->out;
    for (int64_t i = 0; i < run->n; i++)
        out[i] = (float)canonical(is_simple(y[i]) ? simple_power(x[i], y[i]) : power(x[i], y[i]));
}

void INSTALL_KERNELS(ik_elementwise_kernels *table) { table->map[IK_POW][IK_F32] = pow_run; }
