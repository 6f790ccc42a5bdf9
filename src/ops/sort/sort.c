/* The entry points of sorts and top-k. A sort is the top-k of whole rows, with one output. */
#include "core/kernels/sort.h"
#include "core/catalogue.h"
#include "dispatch/entry.h"
#include "drivers/copy.h"
#include "ops/sort/rows.h"
#include <inttypes.h>
#include <isokern/sort.h>
#include <string.h>

static ik_status check_positions(const char *function, const ik_view *out, const ik_view *x,
                                 int32_t axis) {
    IK_TRY(ik_check_position_dtype(function, out));
    if (x->count > 0 && x->shape[axis] - 1 > INT32_MAX &&
        (out->dtype != IK_I64 || ik_size_of(x->dtype) < 8))
        return IK_FAIL(
            function, IK_UNSUPPORTED,
            "axis %d has %" PRId64 " elements; over 2^31 need 64-bit dtypes, but x is %s "
            "and %s is %s",
            axis, x->shape[axis], ik_dtype_name(x->dtype), out->name, ik_dtype_name(out->dtype));
    return IK_OK;
}

/* The shapes have been checked. */
static ik_status check_and_run(ik_call *call, int32_t op, ik_sort_request *request,
                               ik_view views[IK_SORT_OPERANDS]) {
    const ik_op_info *info = &ik_sort_family.ops[op];
    ik_view *x = &views[IK_X];
    if (request->writes[IK_VALUES])
        IK_TRY(ik_check_same_dtype(call->name, &views[IK_VALUES], x));
    if (request->writes[IK_INDICES])
        IK_TRY(check_positions(call->name, &views[IK_INDICES], x, request->axis));
    IK_TRY(ik_check_supported(call->name, info, x->dtype));
    if (x->count == 0 || request->k == 0)
        return IK_OK;
    for (int32_t output = IK_VALUES; output <= IK_INDICES; output++)
        if (request->writes[output])
            IK_TRY(ik_isolate_unless_in_place(call, x, &views[output]));
    if (!request->writes[IK_VALUES] || !request->writes[IK_INDICES])
        views[request->writes[IK_VALUES] ? IK_INDICES : IK_VALUES] = *x;
    request->cost = info->cost;
    return ik_sort_rows(call, request, views);
}

static ik_status sort(ik_call *call, int32_t op, const ik_tensor *out, const ik_tensor *x,
                      int32_t axis) {
    const int32_t output = op == IK_OP_SORT || op == IK_OP_SORT_DESCENDING ? IK_VALUES : IK_INDICES;
    ik_view views[IK_SORT_OPERANDS];
    IK_TRY(ik_view_output(call->name, &views[output], out, "out"));
    IK_TRY(ik_view_input(call->name, &views[IK_X], x, "x"));
    IK_TRY(ik_check_axis(call->name, &axis, x->ndim));
    IK_TRY(ik_check_shape(call->name, &views[output], x->ndim, x->shape));
    ik_sort_request request = {.axis = axis,
                               .k = x->shape[axis],
                               .descending =
                                   op == IK_OP_SORT_DESCENDING || op == IK_OP_ARGSORT_DESCENDING};
    request.writes[output] = true;
    return check_and_run(call, op, &request, views);
}

static ik_status top_k(ik_call *call, const ik_tensor *values, const ik_tensor *indices,
                       const ik_tensor *x, int32_t axis, uint32_t flags) {
    ik_view views[IK_SORT_OPERANDS];
    if (!values && !indices)
        return IK_FAIL(call->name, IK_INVALID_ARGUMENT, "values and indices are both NULL");
    if (values)
        IK_TRY(ik_view_output(call->name, &views[IK_VALUES], values, "values"));
    if (indices)
        IK_TRY(ik_view_output(call->name, &views[IK_INDICES], indices, "indices"));
    IK_TRY(ik_view_input(call->name, &views[IK_X], x, "x"));
    IK_TRY(ik_check_axis(call->name, &axis, x->ndim));
    IK_TRY(ik_check_flags(call->name, flags, IK_TOP_K_SMALLEST));

    const ik_view *first = &views[values ? IK_VALUES : IK_INDICES];
    if (first->ndim != x->ndim)
        return IK_FAIL(call->name, IK_INVALID_SHAPE, "ranks differ: %s is %s, x is %s", first->name,
                       ik_shape_text(first).text, ik_shape_text(&views[IK_X]).text);
    const int64_t n = x->shape[axis], k = first->shape[axis];
    if (k > n)
        return IK_FAIL(call->name, IK_INVALID_SHAPE,
                       "k is %" PRId64 ", but axis %d of x has %" PRId64 " elements", k, axis, n);
    int64_t shape[IK_MAX_NDIM];
    memcpy(shape, x->shape, x->ndim * sizeof *shape);
    shape[axis] = k;
    IK_TRY(ik_check_shape(call->name, first, x->ndim, shape));
    if (values && indices) {
        IK_TRY(ik_check_shape(call->name, &views[IK_INDICES], x->ndim, shape));
        IK_TRY(ik_check_apart(call->name, &views[IK_VALUES], &views[IK_INDICES]));
    }
    /* Keys carry their positions even if the caller wants none. */
    if (!indices && k < n && n - 1 > INT32_MAX && ik_size_of(x->dtype) < 8)
        return IK_FAIL(call->name, IK_UNSUPPORTED,
                       "axis %d has %" PRId64
                       " elements; over 2^31 need a 64-bit dtype, but x is %s",
                       axis, n, ik_dtype_name(x->dtype));
    ik_sort_request request = {
        .axis = axis,
        .k = k,
        .descending = !(flags & IK_TOP_K_SMALLEST),
        .writes = {[IK_VALUES] = values != NULL, [IK_INDICES] = indices != NULL}};
    return check_and_run(call, IK_OP_TOP_K, &request, views);
}

ik_status ik_sort(const ik_context *ctx, const ik_tensor *out, const ik_tensor *x, int32_t axis) {
    ik_call call;
    IK_TRY(ik_call_begin(&call, ctx, __func__));
    return ik_call_end(&call, sort(&call, IK_OP_SORT, out, x, axis));
}

ik_status ik_argsort(const ik_context *ctx, const ik_tensor *out, const ik_tensor *x,
                     int32_t axis) {
    ik_call call;
    IK_TRY(ik_call_begin(&call, ctx, __func__));
    return ik_call_end(&call, sort(&call, IK_OP_ARGSORT, out, x, axis));
}

ik_status ik_sort_descending(const ik_context *ctx, const ik_tensor *out, const ik_tensor *x,
                             int32_t axis) {
    ik_call call;
    IK_TRY(ik_call_begin(&call, ctx, __func__));
    return ik_call_end(&call, sort(&call, IK_OP_SORT_DESCENDING, out, x, axis));
}

ik_status ik_argsort_descending(const ik_context *ctx, const ik_tensor *out, const ik_tensor *x,
                                int32_t axis) {
    ik_call call;
    IK_TRY(ik_call_begin(&call, ctx, __func__));
    return ik_call_end(&call, sort(&call, IK_OP_ARGSORT_DESCENDING, out, x, axis));
}

ik_status ik_top_k(const ik_context *ctx, const ik_tensor *values, const ik_tensor *indices,
                   const ik_tensor *x, int32_t axis, uint32_t flags) {
    ik_call call;
    IK_TRY(ik_call_begin(&call, ctx, __func__));
    return ik_call_end(&call, top_k(&call, values, indices, x, axis, flags));
}
