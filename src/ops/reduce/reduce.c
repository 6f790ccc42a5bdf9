/* Validates reductions, and chooses the kernels for each op and pair of dtypes. */
#include "core/catalogue.h"
#include "dispatch/entry.h"
#include "drivers/cast_route.h"
#include "drivers/copy.h"
#include "ops/reduce/checks.h"
#include "ops/reduce/fold.h"
#include <inttypes.h>
#include <math.h>

enum {
    ARG_FLAGS = IK_REDUCE_KEEP_DIMS | IK_REDUCE_IGNORE_NAN | IK_REDUCE_EMPTY_IS_ZERO,
    ALL_FLAGS = ARG_FLAGS | IK_REDUCE_ALL_AXES,
};

/* The float dtype, among those with kernels, that holds an element. */
static ik_dtype as_float(ik_dtype dtype) {
    return ik_dtype_in(dtype, IK_FLOATS & ~IK_FLOAT8S) ? dtype : ik_f32_or_f64(dtype);
}

/* On bytes, "or" is the maximum and "and" the minimum. The way out makes them 0 or 1. */
static ik_fold_plan plan_logic(bool any, ik_dtype x, ik_dtype out) {
    return (ik_fold_plan){.kind = IK_FOLD_EXTREME,
                          .input = x == IK_U8 || x == IK_I8 ? IK_U8 : IK_BOOL,
                          .result = out == IK_BOOL ? IK_U8 : IK_BOOL,
                          .ranking = {.greatest = any, .is_unsigned = true}};
}

static ik_fold_plan plan_sum(bool averages, ik_dtype x, ik_dtype out) {
    if (ik_dtype_in(x, IK_COMPLEX))
        return (ik_fold_plan){IK_FOLD_SUM, x, IK_C128, .averages = averages};
    if (!ik_dtype_in(out, IK_INTEGERS))
        return (ik_fold_plan){IK_FOLD_SUM, as_float(x), IK_F64, .averages = averages};
    return (ik_fold_plan){averages ? IK_FOLD_EXACT_SUM : IK_FOLD_SUM, x == IK_BOOL ? IK_U8 : x,
                          IK_U64, .averages = averages};
}

static ik_fold_plan plan_product(ik_dtype x, ik_dtype out) {
    if (ik_dtype_in(out, IK_INTEGERS))
        return (ik_fold_plan){IK_FOLD_PRODUCT, IK_U64, IK_U64};
    if (ik_dtype_in(x, IK_COMPLEX))
        return (ik_fold_plan){IK_FOLD_PRODUCT, IK_C128, IK_C128};
    return (ik_fold_plan){IK_FOLD_PRODUCT, ik_f32_or_f64(x), IK_F64};
}

static ik_fold_plan plan_ranked(ik_fold_kind kind, bool greatest, ik_dtype x, uint32_t flags) {
    const bool is_float = ik_dtype_in(x, IK_FLOATS);
    const ik_dtype input = is_float ? as_float(x) : x == IK_BOOL ? IK_U8 : x;
    const ik_dtype value = is_float ? ik_f32_or_f64(x) : x;
    return (ik_fold_plan){.kind = kind,
                          .input = input,
                          .result = kind == IK_FOLD_SEARCH ? IK_I64 : value,
                          .ranking = {.greatest = greatest,
                                      .skip_nan = flags & IK_REDUCE_IGNORE_NAN,
                                      .is_unsigned = ik_dtype_in(input, IK_UNSIGNED)}};
}

static ik_fold_plan plan_op(int32_t op, ik_dtype x, ik_dtype out, uint32_t flags) {
    const bool is_logic = op == IK_ANY || op == IK_ALL || out == IK_BOOL ||
                          (x == IK_BOOL && (op == IK_MAX || op == IK_MIN || op == IK_PROD));
    if (is_logic)
        return plan_logic(op == IK_ANY || op == IK_SUM || op == IK_MAX, x, out);
    switch (op) {
    case IK_SUM:
    case IK_MEAN: return plan_sum(op == IK_MEAN, x, out);
    case IK_PROD: return plan_product(x, out);
    case IK_MAX:
    case IK_MIN: return plan_ranked(IK_FOLD_EXTREME, op == IK_MAX, x, flags);
    case IK_ARGMAX:
    case IK_ARGMIN: return plan_ranked(IK_FOLD_SEARCH, op == IK_ARGMAX, x, flags);
    default: return (ik_fold_plan){IK_FOLD_LOGSUMEXP, ik_f32_or_f64(ik_part_dtype(out)), IK_F64};
    }
}

/* False if the op has no result for no elements. */
static bool result_of_nothing(ik_c128 *value, int32_t op, ik_dtype out, uint32_t flags) {
    *value = (ik_c128){0, 0};
    if (flags & IK_REDUCE_EMPTY_IS_ZERO)
        return true;
    switch (op) {
    case IK_SUM:
    case IK_ANY: return true;
    case IK_PROD:
    case IK_ALL: value->re = 1; return true;
    case IK_LOGSUMEXP: value->re = -INFINITY; return true;
    case IK_MEAN: *value = (ik_c128){NAN, NAN}; return ik_dtype_in(out, IK_FLOATS | IK_COMPLEX);
    default: return false;
    }
}

static ik_status reduce_nothing(ik_call *call, int32_t op, const ik_view *x, const ik_view *out,
                                uint32_t flags) {
    ik_c128 value, element;
    if (!result_of_nothing(&value, op, out->dtype, flags))
        return IK_FAIL(
            call->name, IK_INVALID_SHAPE, "x is %s, and the %s of no elements has no value in %s",
            ik_shape_text(x).text, ik_reduce_family.ops[op].name, ik_dtype_name(out->dtype));
    ik_cast_one(call->ctx, out->dtype, &element, IK_C128, &value);
    ik_fill_view(call->ctx, out, &element);
    return IK_OK;
}

/* The dtypes suit the op. */
static ik_status reduce_views(ik_call *call, const ik_op_info *info, ik_view views[2],
                              ik_axis_set axes, uint32_t flags) {
    const int32_t op = (int32_t)(info - ik_reduce_family.ops);
    ik_view *x = &views[IK_X], *out = &views[IK_OUT];
    ik_shape shape;
    ik_reduced_shape(&shape, x, axes, flags);
    IK_TRY(ik_check_shape(call->name, out, shape.ndim, shape.extents));
    IK_TRY(ik_check_supported(call->name, info, x->dtype));
    for (int32_t axis = 0; axis < x->ndim; axis++)
        if (x->shape[axis] == 0 && axes & ik_axis_bit(axis))
            return reduce_nothing(call, op, x, out, flags);
    if (x->count == 0)
        return IK_OK;
    IK_TRY(ik_isolate(call, x, out));
    ik_restore_axes(out, x->ndim, axes);
    ik_fold_plan plan = plan_op(op, x->dtype, out->dtype, flags);
    plan.cost = info->cost;
    return ik_fold_views(call, &plan, views, axes);
}

static ik_status reduce(ik_call *call, ik_reduce_op op, const ik_tensor *out, const ik_tensor *x,
                        int32_t naxes, const int32_t *axes, uint32_t flags) {
    const ik_op_info *info;
    ik_view views[2];
    ik_axis_set set;
    IK_TRY(ik_find_op(call->name, &info, &ik_reduce_family, IK_REDUCTION, op));
    IK_TRY(ik_check_flags(call->name, flags, ALL_FLAGS));
    if (flags & IK_REDUCE_IGNORE_NAN && op != IK_MAX && op != IK_MIN)
        return IK_FAIL(call->name, IK_INVALID_ARGUMENT, "IK_REDUCE_IGNORE_NAN does not apply to %s",
                       info->name);
    IK_TRY(ik_view_output(call->name, &views[IK_OUT], out, "out"));
    IK_TRY(ik_view_input(call->name, &views[IK_X], x, "x"));
    IK_TRY(ik_find_reduced_axes(call->name, &set, x->ndim, naxes, axes, flags));
    if (op != IK_ANY && op != IK_ALL)
        IK_TRY(ik_check_widens(call->name, &views[IK_X], &views[IK_OUT]));
    else if (out->dtype == IK_BOOL || out->dtype == IK_U8)
        views[IK_OUT].dtype = IK_BOOL;
    else
        return IK_FAIL(call->name, IK_INVALID_DTYPE, "out is %s but must be bool or u8",
                       ik_dtype_name(out->dtype));
    return reduce_views(call, info, views, set, flags);
}

static ik_status check_index_dtype(const char *function, const ik_view *out, int64_t extent) {
    const ik_dtype dtype = out->dtype;
    IK_TRY(ik_check_position_dtype(function, out));
    if (dtype != IK_I64 && extent - 1 > (dtype == IK_U32 ? (int64_t)UINT32_MAX : INT32_MAX))
        return IK_FAIL(function, IK_INVALID_DTYPE,
                       "out is %s, which cannot index an axis of extent %" PRId64,
                       ik_dtype_name(dtype), extent);
    return IK_OK;
}

static ik_status arg_reduce(ik_call *call, ik_arg_reduce_op op, const ik_tensor *out,
                            const ik_tensor *x, int32_t axis, uint32_t flags) {
    const ik_op_info *info;
    ik_view views[2];
    IK_TRY(ik_find_op(call->name, &info, &ik_reduce_family, IK_ARG_REDUCTION, op));
    IK_TRY(ik_check_flags(call->name, flags, ARG_FLAGS));
    IK_TRY(ik_view_output(call->name, &views[IK_OUT], out, "out"));
    IK_TRY(ik_view_input(call->name, &views[IK_X], x, "x"));
    IK_TRY(ik_check_axis(call->name, &axis, x->ndim));
    IK_TRY(check_index_dtype(call->name, &views[IK_OUT], x->shape[axis]));
    return reduce_views(call, info, views, ik_axis_bit(axis), flags);
}

ik_status ik_reduce(const ik_context *ctx, ik_reduce_op op, const ik_tensor *out,
                    const ik_tensor *x, int32_t naxes, const int32_t *axes, uint32_t flags) {
    ik_call call;
    IK_TRY(ik_call_begin(&call, ctx, __func__));
    return ik_call_end(&call, reduce(&call, op, out, x, naxes, axes, flags));
}

ik_status ik_arg_reduce(const ik_context *ctx, ik_arg_reduce_op op, const ik_tensor *out,
                        const ik_tensor *x, int32_t axis, uint32_t flags) {
    ik_call call;
    IK_TRY(ik_call_begin(&call, ctx, __func__));
    return ik_call_end(&call, arg_reduce(&call, op, out, x, axis, flags));
}

ik_status ik_reduce_shape(ik_shape *out, const ik_tensor *x, int32_t naxes, const int32_t *axes,
                          uint32_t flags) {
    ik_view view;
    ik_axis_set set;
    IK_TRY(ik_check_pointer(__func__, out, "out"));
    IK_TRY(ik_check_flags(__func__, flags, ALL_FLAGS));
    IK_TRY(ik_view_shape(__func__, &view, x, "x"));
    IK_TRY(ik_find_reduced_axes(__func__, &set, view.ndim, naxes, axes, flags));
    ik_reduced_shape(out, &view, set, flags);
    return IK_OK;
}
