/* The entry points of attention. */
#include "core/catalogue.h"
#include "core/kernels/table.h"
#include "core/options.h"
#include "dispatch/entry.h"
#include "drivers/copy.h"
#include "ops/attention/problem.h"
#include <float.h>
#include <inttypes.h>
#include <isokern/attention.h>
#include <math.h>
#include <string.h>

enum { LARGEST_HEAD = 1 << 16 };

/* An extent of the last three axes: heads, rows and columns. */
static int64_t extent(const ik_view *view, int32_t back) { return view->shape[view->ndim - back]; }

/* q's shape, with another last extent. */
static ik_shape rows_of_q(const ik_view *q, int64_t columns) {
    ik_shape shape = {q->ndim};
    memcpy(shape.extents, q->shape, q->ndim * sizeof *q->shape);
    shape.extents[q->ndim - 1] = columns;
    return shape;
}

static ik_status check_shapes(const char *function, const ik_view *q, const ik_view *k,
                              const ik_view *v) {
    const int32_t ndim = q->ndim;
    const char *fault = NULL;
    if (ndim < 3 || k->ndim != ndim || v->ndim != ndim)
        fault = "each must be [..., heads, length, size], of one rank";
    else if (memcmp(q->shape, k->shape, (ndim - 3) * sizeof *q->shape) != 0)
        fault = "the leading axes of q and k differ";
    else if (memcmp(k->shape, v->shape, (ndim - 1) * sizeof *k->shape) != 0)
        fault = "k and v differ before their last axis";
    else if (extent(q, 1) != extent(k, 1))
        fault = "the head sizes of q and k differ";
    else if (extent(k, 3) ? extent(q, 3) % extent(k, 3) != 0 : extent(q, 3) != 0)
        fault = "the heads of k do not divide those of q";
    if (fault)
        return IK_FAIL(function, IK_INVALID_SHAPE, "%s: q is %s, k is %s, v is %s", fault,
                       ik_shape_text(q).text, ik_shape_text(k).text, ik_shape_text(v).text);
    if (ik_max(extent(k, 1), extent(v, 1)) > LARGEST_HEAD || extent(k, 2) > INT32_MAX)
        return IK_FAIL(function, IK_UNSUPPORTED,
                       "the limits are a head size of 65536 and 2^31 - 1 keys: k is %s, v is %s",
                       ik_shape_text(k).text, ik_shape_text(v).text);
    return IK_OK;
}

static ik_status check_narrower(const char *function, const ik_view *view, const ik_view *q) {
    if (view->dtype == q->dtype ||
        (ik_dtype_in(view->dtype, IK_FLOATS) && ik_size_of(view->dtype) < ik_size_of(q->dtype)))
        return IK_OK;
    return IK_FAIL(function, IK_UNSUPPORTED,
                   "%s is %s but must be %s, as q is, or a narrower float", view->name,
                   ik_dtype_name(view->dtype), ik_dtype_name(q->dtype));
}

static ik_status read_mask(const char *function, ik_attention_problem *p, const ik_tensor *tensor) {
    ik_view *mask = &p->views[IK_MASK], scores;
    IK_TRY(ik_view_input(function, mask, tensor, "mask"));
    if (mask->dtype != IK_BOOL && ik_check_fits_in(function, mask, p->dtype) != IK_OK)
        return IK_FAIL(function, IK_INVALID_DTYPE,
                       "mask is %s but must be bool, or a float no wider than %s",
                       ik_dtype_name(mask->dtype), ik_dtype_name(p->dtype));
    const ik_shape shape = rows_of_q(&p->views[IK_Q], p->first.keys);
    IK_TRY(ik_view_shape(function, &scores, &(ik_tensor){NULL, IK_BOOL, shape.ndim, shape.extents},
                         "the matrix of scores"));
    return ik_view_broadcast(function, mask, &scores);
}

static ik_status read_options(const char *function, ik_attention_problem *p,
                              const ik_attention_options *callers) {
    ik_attention_options options;
    IK_TRY(ik_read_options(function, &options, sizeof options,
                           IK_SIZE_THROUGH(ik_attention_options, reserved), callers));
    IK_TRY(
        ik_check_flags(function, options.flags, IK_ATTENTION_CAUSAL | IK_ATTENTION_BOTTOM_RIGHT));
    IK_TRY(ik_check_reserved(function, options.reserved));
    ik_head_group *g = &p->first;
    g->scale = options.scale ? *options.scale : 1 / sqrt((double)ik_max(g->depth, 1));
    g->soft_cap = options.soft_cap;
    const double largest = p->dtype == IK_F32 ? FLT_MAX : DBL_MAX;
    if (!(fabs(g->scale) <= largest))
        return IK_FAIL(function, IK_INVALID_VALUE, "scale is %g but must be finite in %s", g->scale,
                       ik_dtype_name(p->dtype));
    if (g->soft_cap != 0 &&
        !(g->soft_cap > 0 && g->soft_cap <= largest && fabs(g->scale / g->soft_cap) <= largest))
        return IK_FAIL(function, IK_INVALID_VALUE,
                       "soft_cap is %g but must not be negative, and it and scale / soft_cap must "
                       "be finite in %s",
                       g->soft_cap, ik_dtype_name(p->dtype));
    if (options.window < 0)
        return IK_FAIL(function, IK_INVALID_VALUE, "window is %" PRId64 " but must not be negative",
                       options.window);
    const int64_t position = options.flags & IK_ATTENTION_BOTTOM_RIGHT ? g->keys - g->queries : 0;
    const int64_t all = ik_max(g->keys, g->queries),
                  furthest = options.window ? ik_min(options.window - 1, all) : all;
    g->least_offset = position - furthest;
    g->most_offset = position + (options.flags & IK_ATTENTION_CAUSAL ? 0 : furthest);
    return options.mask ? read_mask(function, p, options.mask) : IK_OK;
}

static ik_status read_inputs(const ik_call *call, int32_t op, ik_attention_problem *p,
                             const ik_tensor *const tensors[3],
                             const ik_attention_options *options) {
    static const char *const names[] = {"q", "k", "v"};
    for (int32_t i = 0; i < IK_ATTENTION_OPERANDS; i++)
        p->views[i].data = NULL;
    for (int32_t i = IK_Q; i <= IK_V; i++)
        IK_TRY(ik_view_input(call->name, &p->views[i], tensors[i], names[i]));
    const ik_view *q = &p->views[IK_Q], *k = &p->views[IK_K], *v = &p->views[IK_V];
    IK_TRY(check_shapes(call->name, q, k, v));
    IK_TRY(ik_check_supported(call->name, &ik_attention_family.ops[op], q->dtype));
    IK_TRY(check_narrower(call->name, k, q));
    IK_TRY(check_narrower(call->name, v, q));
    p->ctx = call->ctx;
    p->dtype = ik_f32_or_f64(q->dtype);
    p->size = ik_size_of(p->dtype);
    p->steps = IK_KERNEL(call->ctx, attention.steps[p->dtype]);
    p->groups = 1;
    for (int32_t axis = 0; axis < k->ndim - 2; axis++)
        p->groups *= k->shape[axis];
    p->first = (ik_head_group){.heads = extent(q, 3) / ik_max(extent(k, 3), 1),
                               .queries = extent(q, 2),
                               .keys = extent(k, 2),
                               .depth = extent(k, 1),
                               .width = extent(v, 1),
                               .tanh = call->ctx->kernels->elementwise.map[IK_TANH][p->dtype]};
    return read_options(call->name, p, options);
}

static ik_status check_like(const char *function, const ik_view *view, ik_dtype dtype, int32_t ndim,
                            const int64_t *shape) {
    IK_TRY(ik_check_dtype(function, view, dtype));
    return ik_check_shape(function, view, ndim, shape);
}

static ik_status isolate_inputs(ik_call *call, ik_attention_problem *p, int32_t results) {
    for (int32_t r = IK_RESULT; r < IK_RESULT + results; r++)
        for (int32_t other = IK_RESULT; other < r; other++)
            IK_TRY(ik_check_apart(call->name, &p->views[other], &p->views[r]));
    for (int32_t r = IK_RESULT; r < IK_RESULT + results; r++)
        for (int32_t i = 0; i < IK_RESULT; i++)
            if (p->views[i].data)
                IK_TRY(ik_isolate(call, &p->views[i], &p->views[r]));
    return IK_OK;
}

static ik_status forward(ik_call *call, const ik_tensor *out, const ik_tensor *logsumexp,
                         const ik_tensor *const inputs[3], const ik_attention_options *options) {
    ik_attention_problem p;
    IK_TRY(read_inputs(call, IK_OP_ATTENTION, &p, inputs, options));
    ik_view *results = &p.views[IK_RESULT];
    const ik_shape shape = rows_of_q(&p.views[IK_Q], p.first.width);
    IK_TRY(ik_view_output(call->name, &results[0], out, "out"));
    IK_TRY(check_like(call->name, &results[0], p.views[IK_Q].dtype, shape.ndim, shape.extents));
    if (logsumexp) {
        IK_TRY(ik_view_output(call->name, &results[1], logsumexp, "logsumexp"));
        IK_TRY(check_like(call->name, &results[1], p.dtype, shape.ndim - 1, shape.extents));
        results[1].steps[shape.ndim - 1] = 0; /* as a matrix of one column */
    }
    if (results[logsumexp ? 1 : 0].count == 0)
        return IK_OK;
    IK_TRY(isolate_inputs(call, &p, logsumexp ? 2 : 1));
    return ik_attend(call, &p);
}

static ik_status backward(ik_call *call, const ik_tensor *const grads[3], const ik_tensor *out_grad,
                          const ik_tensor *const inputs[3], const ik_attention_options *options) {
    static const char *const names[] = {"q_grad", "k_grad", "v_grad"};
    ik_attention_problem p;
    IK_TRY(read_inputs(call, IK_OP_ATTENTION_BACKWARD, &p, inputs, options));
    const ik_shape shape = rows_of_q(&p.views[IK_Q], p.first.width);
    IK_TRY(ik_view_input(call->name, &p.views[IK_OUT_GRAD], out_grad, "out_grad"));
    IK_TRY(check_like(call->name, &p.views[IK_OUT_GRAD], p.views[IK_Q].dtype, shape.ndim,
                      shape.extents));
    bool is_empty = true;
    for (int32_t i = IK_Q; i <= IK_V; i++) {
        const ik_view *input = &p.views[i];
        IK_TRY(ik_view_output(call->name, &p.views[IK_RESULT + i], grads[i], names[i]));
        IK_TRY(check_like(call->name, &p.views[IK_RESULT + i], input->dtype, input->ndim,
                          input->shape));
        is_empty &= input->count == 0;
    }
    IK_TRY(isolate_inputs(call, &p, 3));
    return is_empty ? IK_OK : ik_differentiate_attention(call, &p);
}

ik_status ik_attention(const ik_context *ctx, const ik_tensor *out, const ik_tensor *logsumexp,
                       const ik_tensor *q, const ik_tensor *k, const ik_tensor *v,
                       const ik_attention_options *options) {
    ik_call call;
    IK_TRY(ik_call_begin(&call, ctx, __func__));
    return ik_call_end(&call,
                       forward(&call, out, logsumexp, (const ik_tensor *[]){q, k, v}, options));
}

ik_status ik_attention_backward(const ik_context *ctx, const ik_tensor *q_grad,
                                const ik_tensor *k_grad, const ik_tensor *v_grad,
                                const ik_tensor *out_grad, const ik_tensor *q, const ik_tensor *k,
                                const ik_tensor *v, const ik_attention_options *options) {
    ik_call call;
    IK_TRY(ik_call_begin(&call, ctx, __func__));
    return ik_call_end(&call, backward(&call, (const ik_tensor *[]){q_grad, k_grad, v_grad},
                                       out_grad, (const ik_tensor *[]){q, k, v}, options));
}

ik_status ik_attention_shape(ik_shape *out, const ik_tensor *q, const ik_tensor *k,
                             const ik_tensor *v) {
    ik_view views[3];
    IK_TRY(ik_check_pointer(__func__, out, "out"));
    IK_TRY(ik_view_shape(__func__, &views[IK_Q], q, "q"));
    IK_TRY(ik_view_shape(__func__, &views[IK_K], k, "k"));
    IK_TRY(ik_view_shape(__func__, &views[IK_V], v, "v"));
    IK_TRY(check_shapes(__func__, &views[IK_Q], &views[IK_K], &views[IK_V]));
    *out = rows_of_q(&views[IK_Q], extent(&views[IK_V], 1));
    return IK_OK;
}
