/* How every op starts and ends:
 *
 *     ik_call call;
 *     IK_TRY(ik_call_begin(&call, ctx, __func__));
 *     return ik_call_end(&call, do_the_work(&call, ...)); */
#ifndef IK_DISPATCH_ENTRY_H
#define IK_DISPATCH_ENTRY_H

#include "core/call.h"

/* Replaces NULL by the default context, which fails if the environment is bad. */
ik_status ik_resolve_context(const char *function, const ik_context **ctx);

static inline ik_status ik_call_begin(ik_call *call, const ik_context *ctx, const char *function) {
    if (!ctx)
        IK_TRY(ik_resolve_context(function, &ctx));
    *call = (ik_call){.name = function, .ctx = ctx, .callers_mode = ik_float_mode_enter()};
    return IK_OK;
}

static inline ik_status ik_call_end(ik_call *call, ik_status status) {
    ik_float_mode_leave(call->callers_mode);
    if (call->scratch)
        ik_scratch_release(call);
    return status;
}

#endif
