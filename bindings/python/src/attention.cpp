// Attention and its gradients, on operands that the Python layer has promoted.
#include "result.h"
#include <nanobind/stl/optional.h>
#include <nanobind/stl/tuple.h>

namespace {

using nb::handle;

// The mask, the scale, the soft cap, the window and the flags.
using Settings = std::tuple<handle, std::optional<double>, double, int64_t, uint32_t>;

// It points into both arguments.
ik_attention_options options_of(const Settings &settings, const Operand &mask) {
    const auto &[unused, scale, soft_cap, window, flags] = settings;
    return {sizeof(ik_attention_options), mask, scale ? &*scale : nullptr, soft_cap, window, flags};
}

nb::object attention(handle context, handle out, handle query, handle key, handle value,
                     const Settings &settings, bool with_logsumexp) {
    const ik_context *ctx = context_of(context);
    const Operand q(query), k(key), v(value), mask(std::get<0>(settings), Operand::optional_input);
    const ik_attention_options options = options_of(settings, mask);
    ik_shape shape = shape_from(ik_attention_shape, q, k, v);
    const Result result(ctx, out, q->dtype, shape);
    if (!with_logsumexp)
        return result.compute(ik_attention, nullptr, q, k, v, &options);
    shape.ndim--;
    const Result logsumexp(ctx, nb::none(), q->dtype == IK_F64 ? IK_F64 : IK_F32, shape);
    const nb::object finished = result.compute(ik_attention, logsumexp, q, k, v, &options);
    return nb::make_tuple(finished, logsumexp.finish());
}

nb::tuple attention_backward(handle context, handle gradient, handle query, handle key,
                             handle value, const Settings &settings) {
    const ik_context *ctx = context_of(context);
    const Operand q(query), k(key), v(value), mask(std::get<0>(settings), Operand::optional_input);
    const Operand out_grad(gradient, q->dtype, ctx);
    const ik_attention_options options = options_of(settings, mask);
    const Result q_grad(ctx, nb::none(), q->dtype, q.shape()),
        k_grad(ctx, nb::none(), k->dtype, k.shape()), v_grad(ctx, nb::none(), v->dtype, v.shape());
    run(ik_attention_backward, ctx, q_grad, k_grad, v_grad, out_grad, q, k, v, &options);
    return nb::make_tuple(q_grad.finish(), k_grad.finish(), v_grad.finish());
}

} // namespace

void define_attention(nb::module_ &module) {
    define(module, "attention", attention);
    define(module, "attention_backward", attention_backward);
}
