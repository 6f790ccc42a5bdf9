/* A tensor of indices, and the axis that it addresses. */
#ifndef IK_OPS_INDEXING_INDICES_H
#define IK_OPS_INDEXING_INDICES_H

#include "drivers/index_check.h"

typedef struct ik_indexed {
    ik_view table; /* the tensor that the indices address */
    ik_view items; /* the elements that come from it or go to it */
    ik_view index;
    int32_t axis;
    uint32_t flags;
    bool plain; /* each index is known to be its own position */
} ik_indexed;

/* Sets op->plain, or names the first index that has no position. */
ik_status ik_check_indices(const ik_call *call, ik_indexed *op);

#endif
