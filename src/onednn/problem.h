/* A matmul or convolution in oneDNN's terms. */
#ifndef IK_ONEDNN_PROBLEM_H
#define IK_ONEDNN_PROBLEM_H

#include "onednn/engine.h"
#include <oneapi/dnnl/dnnl_types.h>

typedef enum ik_onednn_kind {
    IK_ONEDNN_MATMUL,
    IK_ONEDNN_CONVOLUTION,
    IK_ONEDNN_DECONVOLUTION
} ik_onednn_kind;

/* dst = alpha * (src, weights and bias) + beta * addend */
typedef enum ik_onednn_role {
    IK_ONEDNN_SRC,
    IK_ONEDNN_WEIGHTS,
    IK_ONEDNN_BIAS,
    IK_ONEDNN_DST,
    IK_ONEDNN_ADDEND,
    IK_ONEDNN_ROLES
} ik_onednn_role;

typedef struct ik_onednn_operand {
    ik_dtype dtype;
    int32_t ndim; /* 0 if the operand is absent */
    dnnl_dims_t extents;
    dnnl_dims_t strides; /* in elements; anything on an axis of extent 1 */
} ik_onednn_operand;

/* Adds an innermost axis. Its step is in bytes. */
static inline void ik_onednn_add_axis(ik_onednn_operand *operand, int64_t extent, int64_t step) {
    operand->extents[operand->ndim] = extent;
    operand->strides[operand->ndim++] = step / ik_size_of(operand->dtype);
}

/* Also the key of the cache, compared as bytes: it has no padding, and starts zeroed. */
typedef struct ik_onednn_problem {
    ik_onednn_kind kind;
    uint32_t in_place;    /* a bit for each role that oneDNN should try to use where it lies */
    uint32_t adds_to_dst; /* beta scales what dst holds, and there is no addend */
    uint32_t grouped;     /* a convolution's weights start with an axis of groups */
    float alpha, beta;
    ik_onednn_operand operands[IK_ONEDNN_ROLES];
    /* Of a convolution, for each spatial axis. A gap is a dilation less one. */
    dnnl_dims_t strides, gaps, padding_before, padding_after;
} ik_onednn_problem;

/* A problem, or the share of one that a task solves, and where its operands lie. */
typedef struct ik_onednn_part {
    ik_onednn_problem problem;
    char *data[IK_ONEDNN_ROLES];
} ik_onednn_part;

/* Solves the problem on the context's threads, or declines. */
ik_status ik_onednn_solve(ik_call *call, ik_onednn_answer *answer, const ik_onednn_part *whole,
                          double flops);

#define IK_ONEDNN_IS_SLOWER "it is slower on this shape"

/* Records why a call is declined. Always IK_OK. */
ik_status ik_onednn_decline(ik_onednn_answer *answer, const char *reason);

#endif
