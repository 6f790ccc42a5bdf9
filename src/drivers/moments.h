/* The means and variances of rows, which neither cancel nor overflow. */
#ifndef IK_DRIVERS_MOMENTS_H
#define IK_DRIVERS_MOMENTS_H

#include "drivers/rows.h"
#include <math.h>

/* The power of two that brings a magnitude into [1, 2), once that is clamped to [least, most]. */
double ik_factor_for(double magnitude, double least, double most);

/* For a row method. It sets the stats so that the deviations are from the mean, or from 0 unless
 * `centred`, and leaves the sum of their squares in the scale. */
void ik_measure_moments(const ik_row_plan *plan, ik_row_group *group, ik_row_stats *stats,
                        int64_t count, bool centred);

static inline double ik_row_mean(const ik_row_stats *stats, int64_t r) {
    const double shift = stats->shift[r];
    return isfinite(shift) ? (shift + stats->correction[r]) / stats->factor[r] : shift;
}

static inline double ik_row_variance(const ik_row_stats *stats, int64_t r, double divisor) {
    return stats->scale[r] / divisor / stats->factor[r] / stats->factor[r];
}

#endif
