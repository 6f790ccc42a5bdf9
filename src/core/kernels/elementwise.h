#ifndef IK_CORE_KERNELS_ELEMENTWISE_H
#define IK_CORE_KERNELS_ELEMENTWISE_H

#include "core/kernels/run.h"
#include <isokern/formula.h>

/* Unary ops are numbered from 1, binary ones from 101, and those with a function of their own from
 * here. */
enum {
    IK_OP_AFFINE = 201, /* params: mul and add, in the type that it computes in */
    IK_OP_ELU,          /* params: alpha, likewise */
    IK_OP_CLAMP,        /* inputs: x, low and high */
    IK_OP_FORMULA,      /* params: an ik_program */
    IK_OP_WHERE,        /* inputs: a bool, a and b */
    IK_ELEMENTWISE_OP_SLOTS
};

enum { IK_FORMULA_VALUES = IK_MAX_FORMULA_INPUTS + IK_MAX_FORMULA_STEPS };

typedef struct ik_checked_step {
    int32_t op;
    int32_t operands[3];   /* value 0 where the op takes none */
    ik_run_kernel *kernel; /* in the steps' type; NULL for a comparison or an IK_STEP */
    ik_c128 constant;
} ik_checked_step;

/* A formula that has been checked. */
typedef struct ik_program {
    int32_t inputs, values;
    ik_checked_step at[IK_FORMULA_VALUES]; /* by value, so those of the inputs are unused */
} ik_program;

typedef struct ik_elementwise_kernels {
    /* By the inputs' dtype. An op that the catalogue gives a mirror has none. */
    ik_run_kernel *map[IK_OP_WHERE][IK_DTYPE_SLOTS];
    ik_run_kernel *where[IK_SIZE_SLOTS];
} ik_elementwise_kernels;

#endif
