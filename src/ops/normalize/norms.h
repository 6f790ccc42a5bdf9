/* What the norms and their gradient share. Where all rows have one weight, as in layer norm, they
 * go by rows: a row is written as soon as it has been measured, while it is in cache. Otherwise, as
 * in batch and group norm, they go by coefficients: the statistics and the parameters are gathered
 * in planes, and a last pass applies them in the order of memory. */
#ifndef IK_OPS_NORMALIZE_NORMS_H
#define IK_OPS_NORMALIZE_NORMS_H

#include "drivers/rows.h"
#include "drivers/transfer.h"
#include <isokern/normalize.h>

enum { IK_LEAST_PART = 128 }; /* elements of a row, to repay partial sums of their own */

/* A tensor that broadcasts to x, with x's rank. An absent one varies along no axis. */
typedef struct ik_parameter {
    bool present;
    ik_axis_set varying; /* the axes along which its extent is not 1 */
    ik_view view;
} ik_parameter;

/* A NULL tensor is absent. Any other must be of floats. */
ik_status ik_view_parameter(const char *function, ik_parameter *parameter, const ik_tensor *tensor,
                            const char *name, const ik_view *x, bool is_output);

/* The same for a weight or a bias, which must also fit the kernels' dtype. */
ik_status ik_view_weight(const char *function, ik_parameter *parameter, const ik_tensor *tensor,
                         const char *name, const ik_view *x);

/* The mean, which the flags may rule out, and the statistic that goes with it. */
ik_status ik_view_statistics(const char *function, ik_parameter statistics[2],
                             const ik_tensor *mean, const ik_tensor *spread, const char *name,
                             const ik_view *x, uint32_t flags, bool are_outputs);

ik_status ik_read_normalize_options(const char *function, ik_normalize_options *options,
                                    const ik_normalize_options *callers);

/* The axes along which x's extent is not 1. */
ik_axis_set ik_long_axes(const ik_view *x);

/* Whether rows along these axes suit parameters that vary along those. */
bool ik_goes_by_rows(const ik_view *x, ik_axis_set rows, ik_axis_set parameters);

/* Points *dense at a weight or bias as the passes over such rows read it, or at NULL. */
ik_status ik_spread_along_row(ik_call *call, const char **dense, ik_parameter *parameter,
                              const ik_view *out, ik_axis_set rows, char local[IK_TILE_BYTES]);

/* Runs IK_PASS_APPLY, or with a gradient IK_PASS_APPLY_GRAD. The first IK_WEIGHT planes of
 * `statistics` hold the coefficients in f64, but a bias takes the place of the offset. */
ik_status ik_apply_statistics(ik_call *call, const ik_view *out, const ik_view *x,
                              const ik_view *grad, const ik_planes *statistics,
                              const ik_parameter *weight, const ik_parameter *bias);

/* Splits an f64 mean in two, for passes in f32. */
static inline void ik_split_shift(double *shift, double *correction) {
    const double mean = *shift;
    *shift = (float)mean;
    *correction = __builtin_isinf(*shift) ? 0 : mean - *shift;
}

#endif
