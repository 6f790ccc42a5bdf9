#include "dispatch/entry.h"
#include "drivers/cast_route.h"
#include "drivers/map.h"
#include "drivers/range_check.h"

#define NS_PER_STEP 0.1F /* for an element, in each step of a route after the first */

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
        .kernel = follow_route, .params = &route, .cost = NS_PER_STEP * (float)(route.count - 1)};
    return ik_map_tensors(call, &map, views, (const ik_tensor *[]){out, x}, 2);
}

ik_status ik_cast(const ik_context *ctx, const ik_tensor *out, const ik_tensor *x, uint32_t flags) {
    ik_call call;
    IK_TRY(ik_call_begin(&call, ctx, __func__));
    return ik_call_end(&call, cast(&call, out, x, flags));
}

/* The bits of an integer's magnitude, or of a float's significand. */
static int64_t precision(ik_dtype dtype) {
    return ik_dtype_in(dtype, IK_INTEGERS) ? 8 * ik_size_of(dtype) - ik_dtype_in(dtype, IK_SIGNED)
                                           : ik_dtypes[dtype].mantissa_bits + 1;
}

bool ik_can_convert(ik_dtype from, ik_dtype to) {
    if (!ik_dtype_known(from) || !ik_dtype_known(to))
        return false;
    if (from == IK_BOOL || to == IK_BOOL)
        return from == IK_BOOL;
    if ((ik_dtype_in(from, IK_COMPLEX) && !ik_dtype_in(to, IK_COMPLEX)) ||
        (!ik_dtype_in(from, IK_UNSIGNED) && ik_dtype_in(to, IK_UNSIGNED)))
        return false;
    return ik_part_dtype(to) == IK_F64 ||
           (precision(from) <= precision(to) &&
            ik_dtypes[from].exponent_bits <= ik_dtypes[to].exponent_bits);
}
