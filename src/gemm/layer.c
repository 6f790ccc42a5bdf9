#include "gemm/layer.h"

#include "core/kernels/table.h"
#include "core/options.h"
#include "drivers/copy.h"
#include "gemm/describe.h"

ik_status ik_read_layer(ik_call *call, ik_layer_terms *layer, const ik_layer_options *callers) {
    IK_TRY(ik_read_options(call->name, &layer->options, sizeof layer->options,
                           IK_SIZE_THROUGH(ik_layer_options, query), callers));
    call->query = layer->options.query;
    return ik_check_flags(call->name, layer->options.flags, IK_LAYER_RESIDUAL_FIRST);
}

/* In a query, a tensor's own address stands in for missing data. So one that is given twice still
 * coincides with itself. */
static const ik_tensor *with_data(const ik_call *call, const ik_tensor *tensor, ik_tensor *copy) {
    if (!call->query || !tensor || tensor->data)
        return tensor;
    *copy = *tensor;
    copy->data = (void *)tensor;
    return copy;
}

ik_status ik_view_layer_input(const ik_call *call, ik_view *view, const ik_tensor *tensor,
                              const char *name) {
    ik_tensor copy;
    return ik_view_input(call->name, view, with_data(call, tensor, &copy), name);
}

ik_status ik_view_layer_output(const ik_call *call, ik_view *view, const ik_tensor *tensor) {
    ik_tensor copy;
    return ik_view_output(call->name, view, with_data(call, tensor, &copy), "out");
}

static ik_status find_activation(const ik_call *call, ik_layer_terms *layer, ik_dtype out) {
    const ik_unary_op op = layer->options.activation;
    const ik_op_info *info;
    if (ik_find_op(call->name, &info, &ik_elementwise_family, IK_UNARY, op) != IK_OK)
        return IK_FAIL(call->name, IK_INVALID_ARGUMENT, "activation is %d, which is no unary op",
                       (int)op);
    if (op == IK_NEG) /* it would give a NaN a sign */
        return IK_FAIL(call->name, IK_UNSUPPORTED, "neg is no activation; negate the weights");
    if (!ik_dtype_in(out, IK_FLOATS))
        return IK_FAIL(call->name, IK_UNSUPPORTED, "an activation needs floats, but out is %s",
                       ik_dtype_name(out));
    layer->formula.activation =
        IK_KERNEL(call->ctx, elementwise.map[op][ik_accumulator_dtype(out)]);
    layer->formula.activates_first = !(layer->options.flags & IK_LAYER_RESIDUAL_FIRST);
    return IK_OK;
}

static ik_status view_term(const ik_call *call, ik_view *view, const ik_tensor *tensor,
                           const char *name, const ik_view *out) {
    IK_TRY(ik_view_layer_input(call, view, tensor, name));
    return ik_check_fits_in(call->name, view, ik_accumulator_dtype(out->dtype));
}

ik_status ik_check_layer(ik_call *call, ik_layer_terms *layer, const ik_view *out,
                         int64_t features) {
    const ik_layer_options *options = &layer->options;
    layer->formula = (ik_formula){0};
    if (options->activation)
        IK_TRY(find_activation(call, layer, out->dtype));
    if (options->bias) {
        IK_TRY(view_term(call, &layer->bias, options->bias, "bias", out));
        IK_TRY(ik_check_shape(call->name, &layer->bias, 1, &features));
        IK_TRY(ik_isolate(call, &layer->bias, out));
    }
    if (options->residual) {
        IK_TRY(view_term(call, &layer->residual, options->residual, "residual", out));
        IK_TRY(ik_view_broadcast(call->name, &layer->residual, out));
        IK_TRY(ik_isolate_unless_in_place(call, &layer->residual, out));
    }
    return IK_OK;
}

void ik_describe_layer(ik_gemm *gemm, const ik_view *out, const ik_view *a, const ik_view *b,
                       const ik_layer_terms *layer) {
    ik_describe_gemm(gemm, out, a, b, layer->options.residual ? &layer->residual : NULL);
    if (layer->options.bias)
        gemm->args.bias = ik_matrix(layer->bias.data, layer->bias.dtype, 0, layer->bias.steps[0]);
    gemm->args.formula = layer->formula;
}
