/* The functions that SLEEF computes, with guards where it overflows or underflows too early. */
#define BATCH 1 /* no vector survives a call in a register */
#include "vector/elementwise/floats.h"
#include "vector/exp_core.h"
#include "vector/sleef_calls.h"

IK_INLINE vec exponential(vec x) {
    const vec y = SLEEF(exp, u10)(x);
#if NUMBER_BITS == 64
    if (ANY(x > NEAR_OVERFLOW))
        return SELECT(x > NEAR_OVERFLOW, exp_near_overflow(at_most(x, 710), NULL), y);
#endif
    return y;
}

IK_INLINE vec binary_exponential(vec x) { return SLEEF(exp2, u10)(x); }
IK_INLINE vec exp_minus_one(vec x) { return SLEEF(expm1, u10)(x); }
IK_INLINE vec logarithm(vec x) { return SLEEF(log, u10)(x); }
IK_INLINE vec binary_logarithm(vec x) { return SLEEF(log2, u10)(x); }
IK_INLINE vec decimal_logarithm(vec x) { return SLEEF(log10, u10)(x); }
IK_INLINE vec sine(vec x) { return SLEEF(sin, u10)(x); }
IK_INLINE vec cosine(vec x) { return SLEEF(cos, u10)(x); }

IK_INLINE vec log_one_plus(vec x) {
    const vec y = SLEEF(log1p, u10)(x);
    if (!ANY((absolute(x) < 0x1p-100F) | (x > 0x1p100F)))
        return y;
    const vec mended = SELECT(absolute(x) < 0x1p-100F, x, y);
    return ANY(x > 0x1p100F) ? SELECT(x > 0x1p100F, logarithm(x), mended) : mended;
}

IK_INLINE vec elu(vec x, const number *alpha) {
    return SELECT(x > 0, x, *alpha * exp_minus_one(x));
}

IK_INLINE vec log_add_exp(vec a, vec b) {
    const vec gap = only_where(a != b, -absolute(a - b));
    return TYPED(max)(a, b) + log_one_plus(exp_core(gap));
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
