#ifndef IK_CORE_KERNELS_CAST_H
#define IK_CORE_KERNELS_CAST_H

#include "core/kernels/run.h"

typedef struct ik_cast_kernels {
    /* [from][to]. Each narrow float has a kernel to f32 and one from it. */
    ik_run_kernel *convert[IK_DTYPE_SLOTS][IK_DTYPE_SLOTS];
} ik_cast_kernels;

#endif
