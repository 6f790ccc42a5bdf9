// The fused kernel of scaled_dot_product_attention. docs/pytorch.md says when PyTorch composes it
// of products and a softmax instead.
#include "kernel.h"

namespace isokern {
namespace {

class AttentionOptions {
  public:
    AttentionOptions(double dropout, bool is_causal, const Tensor &given_mask,
                     const std::optional<double> &scale)
        : mask(in(given_mask)), options{.size = sizeof options,
                                        .mask = mask,
                                        .scale = scale ? &*scale : nullptr,
                                        .flags = flag_if(is_causal, IK_ATTENTION_CAUSAL)} {
        require(dropout == 0, "no dropout");
        require(!given_mask.defined() || is_float(given_mask.scalar_type()), "a mask of floats");
    }
    operator const ik_attention_options *() const { return &options; }

  private:
    View mask;
    ik_attention_options options;
};

// [B, H, L, ...], laid out so that joining the heads is a view.
Tensor with_heads_inside(at::IntArrayRef shape, ScalarType type) {
    Ints swapped(shape);
    std::swap(swapped[1], swapped[2]);
    return empty(swapped, type).transpose(1, 2);
}

Results attend(const Tensor &q, const Tensor &k, const Tensor &v, double dropout, bool is_causal,
               const Tensor &mask, const std::optional<double> &scale) {
    require_floats({q, k, v});
    require(q.dim() == 4, "four axes");
    const Tensor y = at::empty_like(q),
                 logsumexp = with_heads_inside(q.sizes().slice(0, 3), wide(q));
    check(ik_attention(context(), out(y), out(logsumexp), in(q), in(k), in(v),
                       AttentionOptions(dropout, is_causal, mask, scale)));
    // PyTorch's own gradient would make NaN of a row that sees nothing.
    if (mask.defined())
        logsumexp.nan_to_num_(NAN, INFINITY, 0);
    return {y, logsumexp};
}

Results attend_backward(const Tensor &g, const Tensor &q, const Tensor &k, const Tensor &v,
                        const Tensor & /*y*/, const Tensor & /*logsumexp*/, double dropout,
                        bool is_causal, const Tensor &mask, const std::optional<double> &scale) {
    require_floats({q, k, v, g});
    require(q.dim() == 4 && k.dim() == 4 && v.dim() == 4, "four axes");
    Results grads;
    for (const Tensor &x : {q, k, v})
        grads.push_back(with_heads_inside(x.sizes(), x.scalar_type()));
    check(ik_attention_backward(context(), out(grads[0]), out(grads[1]), out(grads[2]), in(g),
                                in(q), in(k), in(v),
                                AttentionOptions(dropout, is_causal, mask, scale)));
    return grads;
}

} // namespace

void serve_attention() {
    serve("_scaled_dot_product_flash_attention_for_cpu", functional(attend));
    serve("_scaled_dot_product_flash_attention_for_cpu_backward", functional(attend_backward));
}

} // namespace isokern
