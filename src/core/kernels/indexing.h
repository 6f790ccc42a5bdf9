#ifndef IK_CORE_KERNELS_INDEXING_H
#define IK_CORE_KERNELS_INDEXING_H

#include "core/dtype.h"
#include "core/install.h"

typedef struct ik_indexing_kernels {
    char none;
} ik_indexing_kernels;

#endif
