#include "core/catalogue.h"

#include "core/kernels/attention.h"

static const ik_op_info ops[] = {
    [IK_OP_ATTENTION] = {"attention", "ik_attention", IK_FLOATS & ~IK_FLOAT8S},
    [IK_OP_ATTENTION_BACKWARD] = {"attention_backward", "ik_attention_backward",
                                  IK_FLOATS & ~IK_FLOAT8S},
};

const ik_family ik_attention_family = {"attention", ops, IK_COUNT(ops)};
