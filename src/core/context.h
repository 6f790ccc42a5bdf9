/* What a context holds. dispatch/context.c makes them. */
#ifndef IK_CORE_CONTEXT_H
#define IK_CORE_CONTEXT_H

#include <isokern/context.h>

/* What served the calls on a context that has a trace. */
enum { IK_RAN_SCALAR = 1, IK_RAN_VECTOR = 2, IK_RAN_ONEDNN = 4 };

struct ik_context {
    ik_context_options options; /* with every default resolved */
    const struct ik_kernels *kernels, *reference_kernels;
    const char *level_name; /* of those kernels, for the log */
    bool verbose;
    bool may_use_onednn; /* it is there, and no ISA is pinned */

    /* The tests lower these to reach every path with small tensors. */
    double least_task_ns;       /* less work than this is not worth a thread */
    int64_t beyond_cache_bytes; /* a smaller output is written through the cache */
    uint32_t *trace;            /* NULL, or where to collect IK_RAN_ bits */
};

static inline void ik_trace(const ik_context *ctx, uint32_t ran) {
    if (ctx->trace)
        __atomic_fetch_or(ctx->trace, ran, __ATOMIC_RELAXED);
}

#endif
