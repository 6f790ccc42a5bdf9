/* Softmax, its logarithm and their gradients, each as a sequence of passes. */
#include "core/catalogue.h"
#include "dispatch/entry.h"
#include "drivers/copy.h"
#include "ops/normalize/softmax_columns.h"
#include <isokern/normalize.h>

static void softmax(const ik_row_plan *plan, ik_row_group *group, ik_row_stats *stats,
                    int64_t count) {
    (void)plan;
    ik_measure_rows(group, IK_PASS_PEAK, stats->shift);
    ik_measure_rows(group, IK_PASS_EXP, stats->scale);
    for (int64_t r = 0; r < count; r++)
        stats->scale[r] = 1 / stats->scale[r];
    ik_write_rows(group, IK_PASS_SCALE);
}

static void log_softmax(const ik_row_plan *plan, ik_row_group *group, ik_row_stats *stats,
                        int64_t count) {
    (void)plan, (void)count;
    ik_measure_rows(group, IK_PASS_PEAK, stats->shift);
    ik_measure_rows(group, IK_PASS_EXP_SUM, stats->scale);
    ik_write_rows(group, IK_PASS_LOG_SHIFT);
}

/* Leaves in the scale the sums of grad, or those of grad * x. */
static void sum_grads(ik_row_group *group, ik_row_stats *stats, int64_t count, bool times_x) {
    double sums[IK_MOST_RESULTS];
    for (int64_t r = 0; r < count; r++)
        stats->scale[r] = 1;
    ik_measure_rows(group, IK_PASS_GRAD_SUMS, sums);
    for (int64_t r = 0; r < count; r++)
        stats->scale[r] = sums[times_x ? IK_MOST_ROWS + r : r];
}

static void softmax_backward(const ik_row_plan *plan, ik_row_group *group, ik_row_stats *stats,
                             int64_t count) {
    (void)plan;
    sum_grads(group, stats, count, true);
    ik_write_rows(group, IK_PASS_SOFTMAX_GRAD);
}

static void log_softmax_backward(const ik_row_plan *plan, ik_row_group *group, ik_row_stats *stats,
                                 int64_t count) {
    (void)plan;
    sum_grads(group, stats, count, false);
    ik_write_rows(group, IK_PASS_LOG_SOFTMAX_GRAD);
}

static ik_row_method *const methods[] = {[IK_SOFTMAX_OP] = softmax,
                                         [IK_LOG_SOFTMAX_OP] = log_softmax,
                                         [IK_SOFTMAX_BACKWARD_OP] = softmax_backward,
                                         [IK_LOG_SOFTMAX_BACKWARD_OP] = log_softmax_backward};

/* The views are valid, and share a dtype. grad may be NULL. */
static ik_status run_along(ik_call *call, int32_t op, const ik_view *out, ik_view *x, ik_view *grad,
                           int32_t axis) {
    const ik_op_info *info = &ik_normalize_family.ops[op];
    IK_TRY(ik_check_axis(call->name, &axis, x->ndim));
    IK_TRY(ik_check_shape(call->name, out, x->ndim, x->shape));
    if (grad)
        IK_TRY(ik_check_shape(call->name, grad, x->ndim, x->shape));
    IK_TRY(ik_check_supported(call->name, info, x->dtype));
    if (x->count == 0)
        return IK_OK;
    IK_TRY(ik_isolate_unless_in_place(call, x, out));
    if (grad)
        IK_TRY(ik_isolate_unless_in_place(call, grad, out));
    ik_row_plan plan = {methods[op],
                        out,
                        x,
                        grad,
                        ik_axis_bit(axis),
                        .cost = info->cost,
                        .keeps_exps = op == IK_SOFTMAX_OP};
    bool done;
    IK_TRY(ik_try_softmax_columns(call, &done, op, &plan));
    return done ? IK_OK : ik_run_rows(call, &plan);
}

static ik_status along_axis(ik_call *call, int32_t op, const ik_tensor *out, const ik_tensor *x,
                            int32_t axis) {
    ik_view to, from;
    IK_TRY(ik_view_pair(call->name, &to, &from, out, x, "x"));
    return run_along(call, op, &to, &from, NULL, axis);
}

static ik_status backward(ik_call *call, int32_t op, const ik_tensor *x_grad,
                          const ik_tensor *out_grad, const ik_tensor *out, int32_t axis) {
    ik_view to, grad, result;
    IK_TRY(ik_view_output(call->name, &to, x_grad, "x_grad"));
    IK_TRY(ik_view_input(call->name, &grad, out_grad, "out_grad"));
    IK_TRY(ik_view_input(call->name, &result, out, "out"));
    IK_TRY(ik_check_same_dtype(call->name, &to, &result));
    IK_TRY(ik_check_same_dtype(call->name, &grad, &result));
    return run_along(call, op, &to, &result, &grad, axis);
}

ik_status ik_softmax(const ik_context *ctx, const ik_tensor *out, const ik_tensor *x,
                     int32_t axis) {
    ik_call call;
    IK_TRY(ik_call_begin(&call, ctx, __func__));
    return ik_call_end(&call, along_axis(&call, IK_SOFTMAX_OP, out, x, axis));
}

ik_status ik_log_softmax(const ik_context *ctx, const ik_tensor *out, const ik_tensor *x,
                         int32_t axis) {
    ik_call call;
    IK_TRY(ik_call_begin(&call, ctx, __func__));
    return ik_call_end(&call, along_axis(&call, IK_LOG_SOFTMAX_OP, out, x, axis));
}

ik_status ik_softmax_backward(const ik_context *ctx, const ik_tensor *x_grad,
                              const ik_tensor *out_grad, const ik_tensor *out, int32_t axis) {
    ik_call call;
    IK_TRY(ik_call_begin(&call, ctx, __func__));
    return ik_call_end(&call, backward(&call, IK_SOFTMAX_BACKWARD_OP, x_grad, out_grad, out, axis));
}

ik_status ik_log_softmax_backward(const ik_context *ctx, const ik_tensor *x_grad,
                                  const ik_tensor *out_grad, const ik_tensor *out, int32_t axis) {
    ik_call call;
    IK_TRY(ik_call_begin(&call, ctx, __func__));
    return ik_call_end(&call,
                       backward(&call, IK_LOG_SOFTMAX_BACKWARD_OP, x_grad, out_grad, out, axis));
}
