#include "ops/random/catalogue.h"

/* The domain is that of a key's words. */
static const ik_op_info ops[] = {
    [IK_RANDOM_SPLIT] = {"random_split", "ik_random_split", IK_SET(IK_U32), .high = UINT32_MAX},
    [IK_RANDOM_BITS] = {"random_bits", "ik_random_bits", IK_UNSIGNED, .high = UINT32_MAX},
    [IK_RANDOM_UNIFORM] = {"random_uniform", "ik_random_uniform", IK_FLOATS, IK_NARROW_FLOATS,
                           .high = UINT32_MAX, .cost = 0.1F},
    [IK_RANDOM_NORMAL] = {"random_normal", "ik_random_normal", IK_FLOATS, IK_NARROW_FLOATS,
                          .high = UINT32_MAX, .cost = 1},
    [IK_RANDOM_CATEGORICAL] = {"random_categorical", "ik_random_categorical", IK_FLOATS,
                               IK_NARROW_FLOATS, .high = UINT32_MAX, .cost = 0.5F},
};

const ik_family ik_random_family = {"random", ops, IK_COUNT(ops)};
