#ifndef IK_CORE_KERNELS_MATMUL_H
#define IK_CORE_KERNELS_MATMUL_H

#include "core/dtype.h"
#include "core/install.h"

typedef struct ik_matmul_kernels {
    char none;
} ik_matmul_kernels;

#endif
