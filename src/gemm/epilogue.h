/* The last step of every product: out = alpha * sums + beta * c, rounded once. */
#ifndef IK_GEMM_EPILOGUE_H
#define IK_GEMM_EPILOGUE_H

#include "core/context.h"
#include "core/kernels/matmul.h"

typedef struct ik_epilogue {
    int64_t extents[4];
    ik_strided out;
    /* In ik_factor_dtype, and dense along some axis. They may be out itself, and are overwritten.
     * Complex ones are a batch of two, as in ik_scaling, and extents[0] is then 1. */
    ik_strided sums;
    ik_strided c; /* absent, exactly out, or apart from it */
    ik_factors factors;
} ik_epilogue;

/* On the scalar ISA it can only round: there must be no c, alpha or complex sums. */
void ik_run_epilogue(const ik_context *ctx, const ik_epilogue *work);

#endif
