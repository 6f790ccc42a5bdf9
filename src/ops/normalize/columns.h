/* The gradients of parameters that vary along every normalised axis, as those of layer norm do. */
#ifndef IK_OPS_NORMALIZE_COLUMNS_H
#define IK_OPS_NORMALIZE_COLUMNS_H

#include "drivers/planes.h"

/* Plane 0 of `sums` gets the sums of grad, and plane 1 those of grad * z, in row-major order:
 * chains of 8 along the last axis that is summed over, added up in f64. `statistics` holds the
 * coefficients of z. All planes are of f64, and x is not empty. */
ik_status ik_sum_columns(ik_call *call, const ik_planes *sums, const ik_view *x,
                         const ik_view *grad, const ik_planes *statistics);

#endif
