#include "core/catalogue.h"

#include "core/kernels/matmul.h"

static const ik_op_info ops[] = {
    [IK_OP_MATMUL] = {"matmul", "ik_matmul", IK_NUMBERS},
    [IK_OP_ADDMM] = {"addmm", "ik_addmm", IK_NUMBERS},
    [IK_OP_FUSED_MATMUL] = {"fused_matmul", "ik_fused_matmul", IK_REALS},
    [IK_OP_PACKED_MATMUL] = {"packed_matmul", "ik_packed_matmul", IK_REALS},
    [IK_OP_UNPACK_MATRIX] = {"unpack_matrix", "ik_unpack_matrix", IK_REALS},
};

const ik_family ik_matmul_family = {"matmul", ops, IK_COUNT(ops)};
