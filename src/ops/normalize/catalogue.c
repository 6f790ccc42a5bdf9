#include "core/catalogue.h"

#include "core/kernels/normalize.h"

/* The error bounds are not plain counts of ULPs; docs/ops/normalize.md states them. */
static const ik_op_info ops[] = {
    [IK_SOFTMAX_OP] = {"softmax", "ik_softmax", IK_FLOATS, IK_NARROW_FLOATS, .low = -10, .high = 10,
                       .cost = 0.45F},
    [IK_LOG_SOFTMAX_OP] = {"log_softmax", "ik_log_softmax", IK_FLOATS, IK_FLOAT8S, .low = -10,
                           .high = 10, .cost = 0.45F},
    [IK_LAYER_NORM_OP] = {"layer_norm", "ik_layer_norm", IK_FLOATS, IK_FLOAT8S, .cost = 0.3F},
    [IK_RMS_NORM_OP] = {"rms_norm", "ik_rms_norm", IK_FLOATS, IK_FLOAT8S, .cost = 0.25F},
    [IK_SOFTMAX_BACKWARD_OP] = {"softmax_backward", "ik_softmax_backward", IK_FLOATS, IK_FLOAT8S,
                                .cost = 0.3F},
    [IK_LOG_SOFTMAX_BACKWARD_OP] = {"log_softmax_backward", "ik_log_softmax_backward", IK_FLOATS,
                                    IK_FLOAT8S, .cost = 0.4F},
    [IK_NORMALIZE_OP] = {"normalize", "ik_normalize", IK_FLOATS, IK_FLOAT8S, .cost = 0.3F},
    [IK_NORMALIZE_BACKWARD_OP] = {"normalize_backward", "ik_normalize_backward", IK_FLOATS,
                                  IK_FLOAT8S, .cost = 0.35F},
};

const ik_family ik_normalize_family = {"normalize", ops, IK_COUNT(ops)};
