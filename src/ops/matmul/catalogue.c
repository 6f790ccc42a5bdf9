#include "core/catalogue.h"

static const ik_op_info ops[] = {
    {"matmul", "ik_matmul", IK_NUMBERS},
    {"addmm", "ik_addmm", IK_NUMBERS},
};

const ik_family ik_matmul_family = {"matmul", ops, IK_COUNT(ops)};
