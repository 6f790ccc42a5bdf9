/* The last step of every product: its formula, applied to the sums and rounded once. */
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
    ik_strided bias; /* absent, or apart from out */
    ik_strided c;    /* absent, exactly out, or apart from it */
    ik_formula formula;
} ik_epilogue;

/* On the scalar ISA the sums must be real. */
void ik_run_epilogue(const ik_context *ctx, const ik_epilogue *work);

#endif
