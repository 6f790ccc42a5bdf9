#ifndef IK_CORE_KERNELS_POOL_H
#define IK_CORE_KERNELS_POOL_H

#include "core/dtype.h"
#include "core/install.h"

typedef struct ik_pool_kernels {
    char none;
} ik_pool_kernels;

#endif
