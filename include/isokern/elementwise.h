/* Elementwise ops. Inputs broadcast to the output's shape by NumPy's rules. */
#ifndef ISOKERN_ELEMENTWISE_H
#define ISOKERN_ELEMENTWISE_H

#include <isokern/context.h>
#include <isokern/tensor.h>

/* Unary ops are numbered from 1 and binary ones from 101, so that a mix-up is an error. */
typedef enum ik_unary_op {
    IK_EXP = 1,
    IK_LOG = 3,
    IK_RELU = 26 /* keeps NaN and -0 */
} ik_unary_op;

typedef enum ik_binary_op {
    IK_ADD = 101,
    IK_SUB = 102,
    IK_MUL = 103,
    IK_DIV = 104,
    /* Backward ops take the gradient, then the forward op's input. */
    IK_RELU_BACKWARD = 117 /* 0 where the input is <= 0 */
} ik_binary_op;

IK_API ik_status ik_unary(const ik_context *ctx, ik_unary_op op, const ik_tensor *out,
                          const ik_tensor *x);

IK_API ik_status ik_binary(const ik_context *ctx, ik_binary_op op, const ik_tensor *out,
                           const ik_tensor *a, const ik_tensor *b);

/* The shape to which `count` tensors broadcast. Only their shapes are read. */
IK_API ik_status ik_broadcast_shape(ik_shape *out, int32_t count, const ik_tensor *tensors);

#endif
