/* Errors in units of the last place. */
#ifndef IK_TESTS_ELEMENTWISE_ULPS_H
#define IK_TESTS_ELEMENTWISE_ULPS_H

#include "core/dtype.h"
#include <math.h>

/* The spacing of f32 or f64 at a value's magnitude. */
static inline long double ulp_at(ik_dtype dtype, long double value) {
    const int least_exponent = dtype == IK_F32 ? -126 : -1022;
    const int exponent = value == 0 ? least_exponent : ilogbl(value);
    return ldexpl(1, (int)ik_max(exponent, least_exponent) - ik_dtypes[dtype].mantissa_bits);
}

/* Against the spacing at `exact`, or at `least` if that is larger. An infinity counts as the first
 * power of two that overflows. A NaN or a sign on one side alone is infinitely wrong. */
static inline double ulps_between(ik_dtype dtype, double actual, long double exact, double least) {
    if (isnan(actual) || isnan(exact))
        return isnan(actual) && isnan(exact) ? 0 : INFINITY;
    if (least == 0 && !signbit(actual) != !signbit(exact))
        return INFINITY;
    const long double overflow = ldexpl(1, dtype == IK_F32 ? 128 : 1024);
    const long double a = fminl(fmaxl(actual, -overflow), overflow);
    const long double e = fminl(fmaxl(exact, -overflow), overflow);
    return (double)(fabsl(a - e) / ulp_at(dtype, fmaxl(fminl(fabsl(e), overflow * 0.75L), least)));
}

#endif
