#include "core/catalogue.h"

static const ik_op_info ops[] = {
    {"gather", "ik_gather", IK_ALL_DTYPES},
    {"scatter", "ik_scatter", IK_ALL_DTYPES},
    {"scatter_add", "ik_scatter_add", IK_ALL_DTYPES, IK_NARROW_FLOATS},
    {"index_select", "ik_index_select", IK_ALL_DTYPES},
    {"index_add", "ik_index_add", IK_ALL_DTYPES, IK_NARROW_FLOATS},
};

const ik_family ik_indexing_family = {"indexing", ops, IK_COUNT(ops)};
