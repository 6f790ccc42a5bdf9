#include "ops/indexing/indices.h"

#include <inttypes.h>
#include <isokern/indexing.h>

ik_status ik_check_indices(const ik_call *call, ik_indexed *op) {
    const int64_t extent = op->table.shape[op->axis];
    op->plain = false;
    if (op->index.count == 0 || (op->flags & IK_INDEX_CLAMP && extent > 0))
        return IK_OK;
    ik_index_findings found;
    ik_scan_indices(call->ctx, &found, &op->index, extent, op->flags);
    op->plain = found.plain;
    if (!found.valid)
        return IK_FAIL(call->name, IK_INVALID_INDEX,
                       "index%s, but axis %d of %s has extent %" PRId64, found.fault.text, op->axis,
                       op->table.name, extent);
    return IK_OK;
}
