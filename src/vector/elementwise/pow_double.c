/* f64 pow is SLEEF's, except around the largest finite number, where SLEEF 3.5 gives infinity too
 * early. There it is e^(y log x), with the exponent in two words. */
#include "vector/elementwise/log_split.h"
#include "vector/exp_core.h"
#include "vector/sleef_calls.h"

#define BASE_BITS 64
#include "vector/elementwise/simple_powers.h"

typedef struct wide {
    vec high, low;
} wide;

/* a * b + c, where c is zero or the larger term. */
static wide multiply_add(wide a, wide b, wide c) {
    const vec product = a.high * b.high, sum = c.high + product;
    const vec lost = fused(a.high, b.high, -product) + (a.high * b.low + a.low * b.high);
    return (wide){sum, (c.high - sum + product) + (lost + c.low)};
}

/* top / (bottom + bottom_low) */
static wide quotient(vec top, vec bottom, vec bottom_low) {
    const vec q = top / bottom;
    return (wide){q, (fused(-q, bottom, top) - q * bottom_low) / bottom};
}

/* By the series of 2 atanh(s). */
static wide wide_log(vec x) {
    const vmask tiny = x < LEAST_NORMAL;
    const log_parts parts = log_split(SELECT(tiny, x * 0x1p64, x));
    const vec zero = {0}, m = parts.mantissa, k = parts.exponent - only_where(tiny, splat(64));
    const wide none = {zero, zero}, s = quotient(m - 1, m + 1, m - (m + 1 - 1));
    const wide z = multiply_add(s, s, none), ln2 = {splat(LN2_HIGH), splat(LN2_LOW)};
    wide series = none;
    for (int32_t n = 27; n > 0; n -= 2)
        series = multiply_add(series, z, quotient(splat(2), splat(n), zero));
    return multiply_add(series, s, multiply_add((wide){k, zero}, ln2, none));
}

static vec mend_overflow(vec power, vec x, vec y) {
    const wide t = multiply_add(wide_log(absolute(x)), (wide){y}, (wide){0});
    const vmask finite = (absolute(x) > 0) & (absolute(x) < INFINITY);
    const vmask near = finite & (t.high > NEAR_OVERFLOW) & (t.high < 710);
    return SELECT(near, with_sign_of(exp_near_overflow(t.high, &t.low), power), power);
}

IK_INLINE vec any_power(vec x, vec y) {
    const vec p = SLEEF(pow, u10)(x, y);
    const vmask huge = absolute(p) > 0x1.ffp1023;
    return ANY(huge) ? SELECT(huge, mend_overflow(p, x, y), p) : p;
}

IK_INLINE vec power(vec x, vec y) { return power_by(any_power, x, y); }

static void pow_run(const ik_run *run) {
    if (!raise_simply(run))
        map2(run, power);
}

void INSTALL_KERNELS(ik_elementwise_kernels *table) { table->map[IK_POW][IK_F64] = pow_run; }
