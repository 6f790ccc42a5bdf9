/* f32 pow, computed in f64, whose spare bits do the work of SLEEF's slower double-word steps. */
#include "vector/elementwise/log_split.h"
#include "vector/exp_core.h"

#define BASE_BITS 32
#include "vector/elementwise/simple_powers.h"

/* For positive finite x and finite y. */
IK_INLINE vec positive_power(vec x, vec y) {
    const log_parts parts = log_split(x);
    const vec s = (parts.mantissa - 1) / (parts.mantissa + 1);
    const vec log2_x = fused(POLYNOMIAL(POW_LOG2, s * s), s, parts.exponent);
    const vec t = at_least(at_most(y * log2_x, 200), -200);
    const vec anchor = splat(INTEGER_ANCHOR + EXPONENT_BIAS), anchored = t + anchor;
    const vec r = t - (anchored - anchor), power = (vec)((vbits)anchored << MANTISSA_BITS);
    return fused(POLYNOMIAL(POW_EXP2, r), r * power, power);
}

IK_INLINE vf32 upper(vf32 v) { return (vf32)vec_upper_half((vu8)v); }

/* C's rules for a negative x, and for zeros, infinities and NaNs. */
static vf32 apply_special_cases(vf32 power, vf32 x, vf32 y) {
    const vf32 a = vf32_abs(x), one = SPLAT(vf32, 1.0F), nan = SPLAT(vf32, NAN);
    const vi32 x_at_limit = (a == 0) | (a == INFINITY), y_whole = vf32_rint(y) == y;
    const vi32 y_odd = y_whole & (vf32_rint(y / 2) * 2 != y);
    const vf32 limit = (vf32)(((a > 1) ^ (y < 0)) & (vi32)SPLAT(vf32, INFINITY));
    power = SELECT(x_at_limit | (vf32_abs(y) == INFINITY), SELECT(a == 1, one, limit), power);
    power = (vf32)((vi32)power | ((vi32)x & y_odd & INT32_MIN));
    power =
        SELECT(vf32_is_nan(x) | vf32_is_nan(y) | ((x < 0) & ~x_at_limit & ~y_whole), nan, power);
    return SELECT((x == 1) | (y == 0), one, power);
}

IK_INLINE vf32 any_power(vf32 x, vf32 y) {
    const vf32 a = vf32_abs(x);
    const vf32 p = vf64_pack(positive_power(vf32_widen(a), vf32_widen(y)),
                             positive_power(vf32_widen(upper(a)), vf32_widen(upper(y))));
    return ANY(~((x > 0) & (x + vf32_abs(y) < INFINITY))) ? apply_special_cases(p, x, y) : p;
}

IK_INLINE void pow_step(const ik_run *run, int64_t i, int64_t n) {
    const int64_t bytes = n * (int64_t)sizeof(float);
    const vf32 x = (vf32)vec_load((const float *)run->in[0] + i, bytes);
    const vf32 y = (vf32)vec_load((const float *)run->in[1] + i, bytes);
    vec_store((float *)run->out + i, (vu8)vf32_canonical(power_by(any_power, x, y)), bytes);
}

static void pow_run(const ik_run *run) {
    if (!raise_simply(run))
        for_each_vector(run, LANES32, pow_step);
}

void INSTALL_KERNELS(ik_elementwise_kernels *table) { table->map[IK_POW][IK_F32] = pow_run; }
