/* The statistics of norms over channels, such as batch and group norm. */
#ifndef IK_OPS_NORMALIZE_CHANNELS_H
#define IK_OPS_NORMALIZE_CHANNELS_H

#include "drivers/planes.h"

/* Adds the means of x to plane `first`, if `centred`, and its variances to the next. Those are of
 * f64 and hold zeros, and x is neither f64 nor empty. A row is measured in parts where `parameters`
 * vary along it, so that a group's channels can each take a lane when they lie side by side. */
ik_status ik_measure_channels(ik_call *call, const ik_planes *statistics, int32_t first,
                              const ik_view *x, ik_axis_set parameters, bool centred);

#endif
