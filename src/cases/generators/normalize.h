/* The optional operands of ik_normalize, and of its gradients. */
#ifndef IK_CASES_GENERATORS_NORMALIZE_H
#define IK_CASES_GENERATORS_NORMALIZE_H

#include "cases/case.h"

/* In the gradients, out is x_grad, the spread the inverse deviation, and the bias bias_grad. */
enum {
    IK_NORM_OUT,
    IK_NORM_X,
    IK_NORM_MEAN,
    IK_NORM_SPREAD,
    IK_NORM_WEIGHT,
    IK_NORM_BIAS,
    IK_NORM_WEIGHT_GRAD,
    IK_NORM_OUT_GRAD
};

/* An operand is left out if its bit is set in `absent`. */
typedef struct ik_norm {
    ik_shape x, statistics, weight, bias;
    uint32_t absent;
} ik_norm;

/* Adds the operands to a case that has its spec and flags. */
void ik_case_add_norm(ik_case *c, ik_rng *rng, const ik_norm *norm);

#endif
