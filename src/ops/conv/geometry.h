/* Checks the shapes and options of a convolution. */
#ifndef IK_OPS_CONV_GEOMETRY_H
#define IK_OPS_CONV_GEOMETRY_H

#include "core/kernels/conv.h"
#include "core/view.h"
#include <isokern/conv.h>

/* x has rank 3 or 4, conv->transposed is set, and conv->groups is 0 or those of packed weights.
 * Fills in conv's extents and axes, and out's shape. */
ik_status ik_find_geometry(const char *function, ik_conv *conv, ik_shape *out, const ik_view *x,
                           const ik_view *weight, const ik_conv_options *options);

#endif
