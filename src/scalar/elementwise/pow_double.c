/* f64 pow is SLEEF's, except around the largest finite number, where SLEEF 3.5 gives infinity too
 * early. There it is e^(y log x), with the exponent in two words. */
#include "core/kernels/elementwise.h"
#include "scalar/elementwise/log_split.h"
#include "scalar/sleef_calls.h"

typedef double base;
#include "scalar/elementwise/simple_powers.h"

typedef struct wide {
    double high, low;
} wide;

/* a * b + c, where c is zero or the larger term. */
static wide multiply_add(wide a, wide b, wide c) {
    const double product = a.high * b.high, sum = c.high + product;
    const double lost = fma(a.high, b.high, -product) + (a.high * b.low + a.low * b.high);
    return (wide){sum, (c.high - sum + product) + (lost + c.low)};
}

static wide quotient(double top, wide bottom) {
    const double q = top / bottom.high;
    return (wide){q, (fma(-q, bottom.high, top) - q * bottom.low) / bottom.high};
}

/* By the series of 2 atanh(s). */
static wide wide_log(double x) {
    const log_parts parts = log_split(x);
    const double m = parts.mantissa;
    const wide none = {0}, s = quotient(m - 1, (wide){m + 1, m - (m + 1 - 1)});
    const wide z = multiply_add(s, s, none), ln2 = {LN2_HIGH, LN2_LOW};
    wide series = none;
    for (int32_t n = 27; n > 0; n -= 2)
        series = multiply_add(series, z, quotient(2, (wide){n}));
    return multiply_add(series, s, multiply_add((wide){parts.exponent}, ln2, none));
}

static double power(double x, double y) {
    if (is_simple(y))
        return simple_power(x, y);
    const double p = SLEEF(pow, u10)(x, y);
    if (!(fabs(p) > 0x1.ffp1023) || x == 0 || isinf(x))
        return p;
    const wide t = multiply_add(wide_log(fabs(x)), (wide){y}, (wide){0});
    const bool near = t.high > NEAR_OVERFLOW && t.high < 710;
    return near ? copysign(exp_near_overflow(t.high, &t.low), p) : p;
}

static void pow_run(const ik_run *run) { map2(run, power); }

void INSTALL_KERNELS(ik_elementwise_kernels *table) { table->map[IK_POW][IK_F64] = pow_run; }
