#ifndef IK_CORE_KERNELS_ELEMENTWISE_H
#define IK_CORE_KERNELS_ELEMENTWISE_H

#include "core/kernels/run.h"
#include <isokern/elementwise.h>

enum { IK_FIRST_BINARY_OP = 101, IK_ELEMENTWISE_OP_SLOTS = 200 };

typedef struct ik_elementwise_kernels {
    ik_run_kernel *map[IK_ELEMENTWISE_OP_SLOTS][IK_DTYPE_SLOTS];
} ik_elementwise_kernels;

#endif
