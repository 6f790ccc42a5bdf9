#include "core/catalogue.h"

#include "core/kernels/sort.h"

#define SORT                                        \
    .low = -1e6, .high = 1e6, .serial = IK_ORDERED, \
    .serial_when = "in the radix passes of long rows"

static const ik_op_info ops[] = {
    [IK_OP_SORT] = {"sort", "ik_sort", IK_ORDERED, SORT, .cost = 3},
    [IK_OP_ARGSORT] = {"argsort", "ik_argsort", IK_ORDERED, SORT, .cost = 5},
    [IK_OP_SORT_DESCENDING] = {"sort_descending", "ik_sort_descending", IK_ORDERED, SORT,
                               .cost = 3},
    [IK_OP_ARGSORT_DESCENDING] = {"argsort_descending", "ik_argsort_descending", IK_ORDERED, SORT,
                                  .cost = 5},
    [IK_OP_TOP_K] = {"top_k", "ik_top_k", IK_ORDERED, SORT, .cost = 5},
};

const ik_family ik_sort_family = {"sort", ops, IK_COUNT(ops)};
