#include "core/catalogue.h"

#include "core/kernels/sort.h"

#define SORT                                        \
    .low = -1e6, .high = 1e6, .serial = IK_ORDERED, \
    .serial_when = "in the radix passes of long rows"

static const ik_op_info ops[] = {
    [IK_OP_SORT] = {"sort", "ik_sort", IK_ORDERED, SORT, .cost = 3},
    [IK_OP_ARGSORT] = {"argsort", "ik_argsort", IK_ORDERED, SORT, .cost = 5},
};

const ik_family ik_sort_family = {"sort", ops, IK_COUNT(ops)};
