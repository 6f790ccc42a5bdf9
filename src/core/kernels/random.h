#ifndef IK_CORE_KERNELS_RANDOM_H
#define IK_CORE_KERNELS_RANDOM_H

#include "core/dtype.h"
#include "core/install.h"

typedef struct ik_random_kernels {
    char none;
} ik_random_kernels;

#endif
