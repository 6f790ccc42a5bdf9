#include "core/catalogue.h"

#include "core/kernels/pool.h"

#define NARROW_INTEGERS (IK_SET(IK_U8) | IK_SET(IK_I8) | IK_SET(IK_U16) | IK_SET(IK_I16))

static const ik_op_info ops[] = {
    [IK_OP_AVG_POOL] = {"avg_pool2d", "ik_avg_pool2d", IK_FLOATS},
    [IK_OP_MAX_POOL] = {"max_pool2d", "ik_max_pool2d", IK_REALS, .low = -100, .high = 100},
    [IK_OP_BILINEAR] = {"upsample_bilinear2d", "ik_upsample_bilinear2d", IK_FLOATS},
    [IK_OP_NEAREST_1D] = {"upsample_nearest1d", "ik_upsample_nearest1d", IK_ALL_DTYPES, .low = -100,
                          .high = 100},
    [IK_OP_NEAREST_2D] = {"upsample_nearest2d", "ik_upsample_nearest2d", IK_ALL_DTYPES, .low = -100,
                          .high = 100},
    [IK_OP_MAX_POOL_WITH_INDICES] = {"max_pool2d_indices", "ik_max_pool2d_with_indices", IK_REALS,
                                     NARROW_INTEGERS, .low = -100, .high = 100},
    [IK_OP_MAX_POOL_BACKWARD] = {"max_pool2d_backward", "ik_max_pool2d_backward", IK_FLOATS,
                                 .scalar_only = IK_FLOATS,
                                 .scalar_reason =
                                     "the indices of one vector may name the same pixel"},
    [IK_OP_AVG_POOL_BACKWARD] = {"avg_pool2d_backward", "ik_avg_pool2d_backward", IK_FLOATS},
    [IK_OP_BILINEAR_BACKWARD] = {"bilinear2d_backward", "ik_upsample_bilinear2d_backward",
                                 IK_FLOATS},
};

const ik_family ik_pool_family = {"pool", ops, IK_COUNT(ops)};
