/* The functions that SLEEF computes, with guards where it overflows or underflows too early. */
#include "core/kernels/elementwise.h"
#include "scalar/exp_core.h"
#include "scalar/sleef_calls.h"

static number exponential(number x) {
#if NUMBER_BITS == 64
    if (x > NEAR_OVERFLOW)
        return exp_near_overflow(fmin(x, 710), NULL);
#endif
    return SLEEF(exp, u10)(x);
}

static number binary_exponential(number x) { return SLEEF(exp2, u10)(x); }
static number exp_minus_one(number x) { return SLEEF(expm1, u10)(x); }
static number logarithm(number x) { return SLEEF(log, u10)(x); }
static number binary_logarithm(number x) { return SLEEF(log2, u10)(x); }
static number decimal_logarithm(number x) { return SLEEF(log10, u10)(x); }
static number sine(number x) { return SLEEF(sin, u10)(x); }
static number cosine(number x) { return SLEEF(cos, u10)(x); }

static number log_one_plus(number x) {
    if (MATH(fabs)(x) < 0x1p-100F)
        return x;
    return x > 0x1p100F ? logarithm(x) : SLEEF(log1p, u10)(x);
}

static number elu(number x, const number *alpha) { return x > 0 ? x : *alpha * exp_minus_one(x); }

static number log_add_exp(number a, number b) {
    const number gap = a == b ? 0 : -MATH(fabs)(a - b);
    return (a > b ? a : b) + log_one_plus(exp_core(gap));
}

static void exp_run(const ik_run *run) { map1(run, exponential); }
static void exp2_run(const ik_run *run) { map1(run, binary_exponential); }
static void expm1_run(const ik_run *run) { map1(run, exp_minus_one); }
static void log_run(const ik_run *run) { map1(run, logarithm); }
static void log2_run(const ik_run *run) { map1(run, binary_logarithm); }
static void log10_run(const ik_run *run) { map1(run, decimal_logarithm); }
static void log1p_run(const ik_run *run) { map1(run, log_one_plus); }
static void sin_run(const ik_run *run) { map1(run, sine); }
static void cos_run(const ik_run *run) { map1(run, cosine); }
static void elu_run(const ik_run *run) { map_with_params(run, elu); }
static void logaddexp_run(const ik_run *run) { map2(run, log_add_exp); }

void INSTALL_KERNELS(ik_elementwise_kernels *table) {
    table->map[IK_EXP][DTYPE] = exp_run;
    table->map[IK_EXP2][DTYPE] = exp2_run;
    table->map[IK_EXPM1][DTYPE] = expm1_run;
    table->map[IK_LOG][DTYPE] = log_run;
    table->map[IK_LOG2][DTYPE] = log2_run;
    table->map[IK_LOG10][DTYPE] = log10_run;
    table->map[IK_LOG1P][DTYPE] = log1p_run;
    table->map[IK_SIN][DTYPE] = sin_run;
    table->map[IK_COS][DTYPE] = cos_run;
    table->map[IK_OP_ELU][DTYPE] = elu_run;
    table->map[IK_LOGADDEXP][DTYPE] = logaddexp_run;
}
