#ifndef IK_CORE_KERNELS_QUANTIZE_H
#define IK_CORE_KERNELS_QUANTIZE_H

#include "core/dtype.h"
#include "core/install.h"

typedef struct ik_quantize_kernels {
    char none;
} ik_quantize_kernels;

#endif
