#ifndef IK_CORE_KERNELS_REDUCE_H
#define IK_CORE_KERNELS_REDUCE_H

#include "core/dtype.h"
#include "core/install.h"

typedef struct ik_reduce_kernels {
    char none;
} ik_reduce_kernels;

#endif
