/* The driver of all indexing ops. */
#ifndef IK_OPS_INDEXING_WALK_H
#define IK_OPS_INDEXING_WALK_H

#include "ops/indexing/indices.h"

typedef enum ik_indexed_action { IK_READ_SLOTS, IK_WRITE_SLOTS, IK_ADD_TO_SLOTS } ik_indexed_action;

/* The indices must be checked and have the items' shape. No view may be empty, or overlap the one
 * that is written. */
void ik_walk_indexed(const ik_context *ctx, const ik_indexed *op, ik_indexed_action action);

#endif
