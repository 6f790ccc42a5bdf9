/* The signature of every kernel that maps elements to elements. */
#ifndef IK_CORE_KERNELS_RUN_H
#define IK_CORE_KERNELS_RUN_H

#include "core/dtype.h"
#include "core/kernels/install.h"

enum { IK_RUN_INPUTS = 3 };

/* n consecutive elements of each operand. `out` may be exactly an input. */
typedef struct ik_run {
    int64_t n;
    void *out;
    const void *in[IK_RUN_INPUTS];
    const void *params;
    bool non_temporal; /* `out` starts a cache line, and the kernel may write it past the cache */
} ik_run;

typedef void ik_run_kernel(const ik_run *run);

#endif
