/* scatter_add and index_add for narrow floats, whose slots sum in f32 and are rounded once. */
#ifndef IK_OPS_INDEXING_WIDE_ADD_H
#define IK_OPS_INDEXING_WIDE_ADD_H

#include "ops/indexing/indices.h"

/* It asks of `op` what ik_walk_indexed does. */
ik_status ik_add_in_f32(ik_call *call, const ik_indexed *op);

#endif
