/* The pass that checks every index before anything is written. */
#ifndef IK_DRIVERS_INDEX_CHECK_H
#define IK_DRIVERS_INDEX_CHECK_H

#include "drivers/range_check.h"

enum { IK_INDEX_TILE = 2048 }; /* how many indices become positions at a time */

typedef struct ik_index_findings {
    bool valid, plain;     /* whether each index has a position, and whether it is its own */
    ik_element_text fault; /* the first that has none */
} ik_index_findings;

/* For an axis of this extent, under the flags of indexing.h. */
void ik_scan_indices(const ik_context *ctx, ik_index_findings *findings, const ik_view *indices,
                     int64_t extent, uint32_t flags);

#endif
