/* Where a convolution finds its filters: in a tensor, or packed. */
#ifndef IK_OPS_CONV_FILTERS_H
#define IK_OPS_CONV_FILTERS_H

#include "core/kernels/conv.h"
#include "gemm/packed.h"

/* The convolution must have its `groups`, and know whether it is transposed. */
void ik_attach_filters(ik_conv *conv, const ik_view *weight);
void ik_attach_packed_filters(ik_conv *conv, const ik_packed *weights);

#endif
