/* The means and variances of rows, which neither cancel nor overflow. */
#ifndef IK_DRIVERS_MOMENTS_H
#define IK_DRIVERS_MOMENTS_H

#include "drivers/rows.h"
#include <float.h>
#include <math.h>

/* The power of two that brings a number in [DBL_MIN, 1 / DBL_MIN] into [1, 2). */
static inline double ik_inverse_power(double x) {
    union {
        double value;
        uint64_t bits;
    } power = {x};
    enum { BIAS = DBL_MAX_EXP - 1, FRACTION_BITS = DBL_MANT_DIG - 1 };
    const int64_t exponent = (int64_t)(power.bits >> FRACTION_BITS) - BIAS;
    power.bits = (uint64_t)(BIAS - exponent) << FRACTION_BITS;
    return power.value;
}

/* The same for a magnitude, once that is clamped to [least, most]. */
static inline double ik_factor_for(double magnitude, double least, double most) {
    return ik_inverse_power(magnitude > most ? most : magnitude > least ? magnitude : least);
}

/* For a row method. It sets the stats so that the deviations are from the mean, or from 0 unless
 * `centred`, and leaves the sum of their squares in the scale. */
void ik_measure_moments(const ik_row_plan *plan, ik_row_group *group, ik_row_stats *stats,
                        int64_t count, bool centred);

static inline double ik_unscaled(const ik_row_stats *stats, int64_t r, double value) {
    return value * ik_inverse_power(stats->factor[r]);
}

static inline double ik_row_mean(const ik_row_stats *stats, int64_t r) {
    const double shift = stats->shift[r];
    return isfinite(shift) ? ik_unscaled(stats, r, shift + stats->correction[r]) : shift;
}

static inline double ik_row_variance(const ik_row_stats *stats, int64_t r, double divisor) {
    return ik_unscaled(stats, r, ik_unscaled(stats, r, stats->scale[r] / divisor));
}

#endif
