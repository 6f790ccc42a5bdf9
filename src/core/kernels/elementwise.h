#ifndef IK_CORE_KERNELS_ELEMENTWISE_H
#define IK_CORE_KERNELS_ELEMENTWISE_H

#include "core/kernels/run.h"
#include <isokern/elementwise.h>

/* The ops that have a function of their own are numbered after the binary ones. */
enum {
    IK_FIRST_BINARY_OP = IK_ADD,
    IK_END_OF_BINARY_OPS = IK_GELU_TANH_BACKWARD + 1,
    IK_OP_AFFINE = IK_END_OF_BINARY_OPS, /* params: mul and add, in the type that it computes in */
    IK_OP_ELU,                           /* params: alpha, likewise */
    IK_OP_WHERE,                         /* inputs: a bool, a and b */
    IK_ELEMENTWISE_OP_SLOTS
};

typedef struct ik_elementwise_kernels {
    /* By the inputs' dtype. IK_GT and IK_GE have none: they are IK_LT and IK_LE, mirrored. */
    ik_run_kernel *map[IK_OP_WHERE][IK_DTYPE_SLOTS];
    ik_run_kernel *where[IK_SIZE_SLOTS];
} ik_elementwise_kernels;

#endif
