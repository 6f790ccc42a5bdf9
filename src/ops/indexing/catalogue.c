#include "core/catalogue.h"

#define PER_ITEM .serial = IK_ALL_DTYPES, .serial_when = "unless each dense row shares one index"
#define PER_SLICE .serial = IK_ALL_DTYPES, .serial_when = "unless each slice has dense rows"

static const ik_op_info ops[] = {
    {"gather", "ik_gather", IK_ALL_DTYPES, PER_ITEM},
    {"scatter", "ik_scatter", IK_ALL_DTYPES, PER_ITEM},
    {"scatter_add", "ik_scatter_add", IK_ALL_DTYPES, IK_NARROW_FLOATS, PER_ITEM},
    {"index_select", "ik_index_select", IK_ALL_DTYPES, PER_SLICE},
    {"index_add", "ik_index_add", IK_ALL_DTYPES, IK_NARROW_FLOATS, PER_SLICE},
};

const ik_family ik_indexing_family = {"indexing", ops, IK_COUNT(ops)};
