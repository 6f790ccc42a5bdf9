#include "ops/catalogue.h"

#include <isokern/elementwise.h>

#define FIRST_DTYPES (IK_SET(IK_F32) | IK_SET(IK_BF16))

static const ik_op_info ops[] = {
    [IK_EXP] = {"exp", "ik_unary", FIRST_DTYPES, IK_NARROW_FLOATS, .low = -20, .high = 20,
                .ulps = 1, .cost = 0.5F},
    [IK_LOG] = {"log", "ik_unary", FIRST_DTYPES, IK_NARROW_FLOATS, .low = 0, .high = 100, .ulps = 1,
                .cost = 1},
    [IK_ADD] = {"add", "ik_binary", FIRST_DTYPES},
    [IK_SUB] = {"sub", "ik_binary", FIRST_DTYPES},
    [IK_MUL] = {"mul", "ik_binary", FIRST_DTYPES},
    [IK_DIV] = {"div", "ik_binary", FIRST_DTYPES},
};

const ik_family ik_elementwise_family = {"elementwise", ops, IK_COUNT(ops)};
