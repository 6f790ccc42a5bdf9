#include "core/catalogue.h"

#include "core/kernels/pool.h"

static const ik_op_info ops[] = {
    [IK_OP_AVG_POOL] = {"avg_pool2d", "ik_avg_pool2d", IK_FLOATS},
    [IK_OP_MAX_POOL] = {"max_pool2d", "ik_max_pool2d", IK_REALS, .low = -100, .high = 100},
    [IK_OP_BILINEAR] = {"upsample_bilinear2d", "ik_upsample_bilinear2d", IK_FLOATS},
    [IK_OP_NEAREST_1D] = {"upsample_nearest1d", "ik_upsample_nearest1d", IK_ALL_DTYPES, .low = -100,
                          .high = 100},
    [IK_OP_NEAREST_2D] = {"upsample_nearest2d", "ik_upsample_nearest2d", IK_ALL_DTYPES, .low = -100,
                          .high = 100},
};

const ik_family ik_pool_family = {"pool", ops, IK_COUNT(ops)};
