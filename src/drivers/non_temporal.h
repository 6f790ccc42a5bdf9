/* When to write an output past the cache, which saves reading each line that is overwritten. */
#ifndef IK_DRIVERS_NON_TEMPORAL_H
#define IK_DRIVERS_NON_TEMPORAL_H

#include "core/kernels/table.h"

/* The partial lines at the ends of a run go through the cache, so it needs a few whole ones. */
enum { IK_LEAST_NON_TEMPORAL_RUN = 4 * IK_CACHE_LINE };

/* For an output of `bytes` that is written in dense runs of `run_bytes`. Ask only if it is no input
 * as well, whose lines would be read anyway. Each task must fence such writes, as with
 * `layout.fence`. */
static inline bool ik_writes_non_temporal(const ik_context *ctx, int64_t bytes, int64_t run_bytes) {
    return bytes >= ctx->beyond_cache_bytes && run_bytes >= IK_LEAST_NON_TEMPORAL_RUN &&
           ctx->kernels->layout.copy_non_temporal;
}

#endif
