#include "core/catalogue.h"

#include "core/kernels/conv.h"

static const ik_op_info ops[] = {
    [IK_OP_CONV_1D] = {"conv1d", "ik_conv1d", IK_REALS},
    [IK_OP_CONV_2D] = {"conv2d", "ik_conv2d", IK_REALS},
    [IK_OP_CONV_TRANSPOSE_1D] = {"conv_transpose1d", "ik_conv_transpose1d", IK_REALS},
    [IK_OP_CONV_TRANSPOSE_2D] = {"conv_transpose2d", "ik_conv_transpose2d", IK_REALS},
    [IK_OP_FUSED_CONV] = {"fused_conv", "ik_fused_conv", IK_REALS},
    [IK_OP_PACKED_CONV] = {"packed_conv", "ik_packed_conv", IK_REALS},
    [IK_OP_CONV_BACKWARD] = {"conv_backward", "ik_conv_backward", IK_FLOATS},
};

const ik_family ik_conv_family = {"conv", ops, IK_COUNT(ops)};
