/* An average and a blend are weighted sums of windows, and so are their gradients: each pixel of x
 * gathers from the outputs that read it. */
#include "ops/pool/paths.h"
#include <string.h>

static ik_reach forward_reach(const ik_window_axis *axis, int64_t j, int64_t in, int64_t out) {
    return axis->kernel ? ik_pooling_reach(axis, j, in) : ik_bilinear_reach(axis, j, in, out);
}

/* The share of an output's i-th input. */
static double factor_of(const ik_window_axis *axis, const ik_reach *reach, int64_t i) {
    return axis->kernel ? 1 / reach->divisor : reach->count == 1 ? 1 : reach->weights[i];
}

/* Lists, for each of `in` pixels, the outputs from the first to the last that read it. */
static ik_status reverse_axis(ik_call *call, ik_window_axis *reversed, const ik_window_axis *axis,
                              int64_t in, int64_t out) {
    const int64_t gap = ik_max(axis->dilation, 1);
    ik_reach *reaches;
    IK_TRY(ik_scratch(call, &reaches, in, sizeof *reaches));
    memset(reaches, 0, in * sizeof *reaches);
    for (int64_t j = 0; j < out; j++) {
        const ik_reach read = forward_reach(axis, j, in, out);
        for (int64_t i = 0; i < read.count; i++) {
            ik_reach *reach = &reaches[read.first + i * gap];
            reach->first = reach->count ? reach->first : j;
            reach->count = j - reach->first + 1;
        }
    }
    int64_t total = 0;
    for (int64_t i = 0; i < in; i++)
        total += reaches[i].count;
    double *factors;
    IK_TRY(ik_scratch(call, &factors, total, sizeof *factors));
    memset(factors, 0, total * sizeof *factors);
    for (int64_t i = 0, at = 0; i < in; at += reaches[i++].count)
        reaches[i].factors = factors + at;
    for (int64_t j = 0; j < out; j++) {
        const ik_reach read = forward_reach(axis, j, in, out);
        for (int64_t i = 0; i < read.count; i++) {
            const ik_reach *reach = &reaches[read.first + i * gap];
            factors[reach->factors - factors + j - reach->first] = factor_of(axis, &read, i);
        }
    }
    *reversed = (ik_window_axis){.kernel = ik_ceil_div(total, in), .reaches = reaches};
    return IK_OK;
}

ik_status ik_run_window_gradient(ik_call *call, int32_t op, const ik_view views[2],
                                 const ik_window_axis axes[2]) {
    ik_window_axis reversed[2];
    for (int32_t d = 0; d < 2; d++)
        IK_TRY(reverse_axis(call, &reversed[d], &axes[d], views[IK_OUT].shape[HEIGHT + d],
                            views[IK_X].shape[HEIGHT + d]));
    return ik_run_windows(call, op, views, reversed);
}
