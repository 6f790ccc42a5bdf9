#ifndef IK_CORE_KERNELS_NORMALIZE_H
#define IK_CORE_KERNELS_NORMALIZE_H

#include "core/dtype.h"
#include "core/install.h"

typedef struct ik_normalize_kernels {
    char none;
} ik_normalize_kernels;

#endif
