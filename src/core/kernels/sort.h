#ifndef IK_CORE_KERNELS_SORT_H
#define IK_CORE_KERNELS_SORT_H

#include "core/dtype.h"
#include "core/install.h"

typedef struct ik_sort_kernels {
    char none;
} ik_sort_kernels;

#endif
