#include "core/catalogue.h"

#include "core/kernels/normalize.h"

/* The error bounds are not plain counts of ULPs; docs/ops/normalize.md states them. */
static const ik_op_info ops[] = {
    [IK_SOFTMAX_OP] = {"softmax", "ik_softmax", IK_FLOATS, IK_NARROW_FLOATS, .low = -10, .high = 10,
                       .cost = 0.45F},
    [IK_LOG_SOFTMAX_OP] = {"log_softmax", "ik_log_softmax", IK_FLOATS, IK_NARROW_FLOATS, .low = -10,
                           .high = 10, .cost = 0.45F},
    [IK_LAYER_NORM_OP] = {"layer_norm", "ik_layer_norm", IK_FLOATS, IK_NARROW_FLOATS, .cost = 0.3F},
    [IK_RMS_NORM_OP] = {"rms_norm", "ik_rms_norm", IK_FLOATS, IK_NARROW_FLOATS, .cost = 0.25F},
};

const ik_family ik_normalize_family = {"normalize", ops, IK_COUNT(ops)};
