#include "core/catalogue.h"

#include "core/kernels/rotary.h"

static const ik_op_info ops[] = {
    [IK_OP_ROTARY] = {"rotary", "ik_rotary", IK_FLOATS & ~IK_FLOAT8S, .cost = 0.05F},
};

const ik_family ik_rotary_family = {"rotary", ops, IK_COUNT(ops)};
