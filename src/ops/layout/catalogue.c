#include "core/catalogue.h"

#define DIAGONAL .serial = IK_ALL_DTYPES, .serial_when = "along the diagonal"

static const ik_op_info ops[] = {
    {"copy", "ik_copy", IK_ALL_DTYPES},
    {"fill", "ik_fill", IK_ALL_DTYPES},
    {"copy2d", "ik_copy2d", IK_ALL_DTYPES},
    {"concatenate", "ik_concatenate", IK_ALL_DTYPES},
    {"slice_update", "ik_slice_update", IK_ALL_DTYPES},
    {"transpose", "ik_transpose", IK_ALL_DTYPES},
    {"reshape", "ik_reshape", IK_ALL_DTYPES},
    {"broadcast_in_dim", "ik_broadcast_in_dim", IK_ALL_DTYPES},
    {"extract_diagonal", "ik_extract_diagonal", IK_ALL_DTYPES, DIAGONAL},
    {"embed_diagonal", "ik_embed_diagonal", IK_ALL_DTYPES, DIAGONAL},
    {"tril", "ik_tril", IK_ALL_DTYPES},
    {"triu", "ik_triu", IK_ALL_DTYPES},
};

const ik_family ik_layout_family = {"layout", ops, IK_COUNT(ops)};
