#include "drivers/moments.h"

/* The squares of f32 values fit f64. Those of f64 values fit once a power of two has brought the
 * row, or sqrt(eps) if that is larger, close to 1. */
static void choose_factors(const ik_row_plan *plan, ik_row_group *group, ik_row_stats *stats,
                           int64_t count) {
    if (plan->dtype != IK_F64)
        return;
    double magnitudes[IK_MOST_ROWS];
    ik_measure_rows(group, IK_PASS_MAGNITUDE, magnitudes);
    const double least = fmax(sqrt(plan->eps), DBL_MIN);
    for (int64_t r = 0; r < count; r++)
        stats->factor[r] = ik_factor_for(magnitudes[r], least, 1 / DBL_MIN);
}

static void find_means(const ik_row_plan *plan, ik_row_group *group, double *means, int64_t count) {
    double sums[IK_MOST_ROWS];
    ik_measure_rows(group, IK_PASS_SUM, sums);
    for (int64_t r = 0; r < count; r++)
        means[r] = sums[r] / (double)plan->n;
}

void ik_measure_moments(const ik_row_plan *plan, ik_row_group *group, ik_row_stats *stats,
                        int64_t count, bool centred) {
    choose_factors(plan, group, stats, count);
    if (centred)
        find_means(plan, group, stats->shift, count);
    /* What an f64 mean loses in rounding may be as large as the deviations of f64 values. */
    if (centred && plan->dtype == IK_F64)
        find_means(plan, group, stats->correction, count);
    ik_measure_rows(group, IK_PASS_SQUARES, stats->scale);
}
