/* The entry point of casts. */
#include "dispatch/entry.h"
#include "drivers/cast_route.h"
#include "drivers/map.h"
#include "drivers/range_check.h"

#define NS_PER_HOP 0.1F /* for an element, in each hop of a route after the first */

static void follow_route(const ik_run *run) {
    ik_cast_run(run->params, run->n, run->out, run->in[0]);
}

/* A wrong shape is reported before a wrong value, and the value by its index in x. */
static ik_status check_values(const ik_call *call, const ik_tensor *out, const ik_tensor *x) {
    ik_view to, from;
    IK_TRY(ik_view_output(call->name, &to, out, "out"));
    IK_TRY(ik_view_input(call->name, &from, x, "x"));
    ik_view broadcast = from;
    IK_TRY(ik_view_broadcast(call->name, &broadcast, &to));
    return to.count > 0 ? ik_check_castable(call, &from, to.dtype) : IK_OK;
}

static ik_status cast(ik_call *call, const ik_tensor *out, const ik_tensor *x, uint32_t flags) {
    ik_view views[2];
    IK_TRY(ik_check_flags(call->name, flags,
                          IK_CAST_SATURATE_INTEGERS | IK_CAST_SATURATE_FLOATS | IK_CAST_CHECKED));
    IK_TRY(ik_view_dtype(call->name, &views[IK_OUT], out, "out"));
    IK_TRY(ik_view_dtype(call->name, &views[IK_X], x, "x"));
    if (flags & IK_CAST_CHECKED)
        IK_TRY(check_values(call, out, x));
    ik_cast_route route;
    ik_plan_cast(&route, call->ctx, x->dtype, out->dtype, flags);
    const ik_map map = {
        .kernel = follow_route, .params = &route, .cost = NS_PER_HOP * (float)(route.count - 1)};
    return ik_map_tensors(call, &map, views, (const ik_tensor *[]){out, x}, 2);
}

ik_status ik_cast(const ik_context *ctx, const ik_tensor *out, const ik_tensor *x, uint32_t flags) {
    ik_call call;
    IK_TRY(ik_call_begin(&call, ctx, __func__));
    return ik_call_end(&call, cast(&call, out, x, flags));
}
