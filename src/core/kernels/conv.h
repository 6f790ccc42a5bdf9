#ifndef IK_CORE_KERNELS_CONV_H
#define IK_CORE_KERNELS_CONV_H

#include "core/dtype.h"
#include "core/install.h"

typedef struct ik_conv_kernels {
    char none;
} ik_conv_kernels;

#endif
