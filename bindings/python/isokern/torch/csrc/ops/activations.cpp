// Activations and their gradients. `g` is the gradient of the result.
#include "kernel.h"

namespace isokern {
namespace {

using namespace at::meta;

bool is_tanh(std::string_view approximation) {
    require(approximation == "tanh" || approximation == "none", "a known approximation");
    return approximation == "tanh";
}

Expr softplus(Expr x) { return log1p(exp(x)); }

void glu(const Results &y, const Tensor &x, int64_t dim) {
    require_floats({x, y[0]});
    const std::vector<Tensor> halves = x.chunk(2, dim);
    evaluate(y[0], Expr(halves[0]) * sigmoid(halves[1]));
}

Tensor glu_backward(const Tensor &g, const Tensor &x, int64_t dim) {
    require_floats({x, g});
    require(x.dim() > 0 && x.size(dim) % 2 == 0 && x.size(dim) > 0, "an even extent");
    Tensor x_grad = empty(x.sizes(), x.scalar_type());
    const std::vector<Tensor> halves = x.chunk(2, dim), grads = x_grad.chunk(2, dim);
    require(g.sizes() == halves[0].sizes(), "a gradient of the result's shape");
    evaluate(grads[0], Expr(g) * sigmoid(halves[1]));
    evaluate(grads[1], Expr(IK_SIGMOID_BACKWARD, Expr(g) * Expr(halves[0]), halves[1]));
    return x_grad;
}

// The second result is exp(-|x|), for the gradient. A narrow one is too coarse for the first.
Results log_sigmoid(const Tensor &x) {
    require_floats({x});
    const Tensor y = empty(x.sizes(), x.scalar_type()), saved = at::empty_like(y);
    const Expr tail = exp(-abs(x));
    evaluate(saved, tail);
    evaluate(y, clamp(x, {}, 0.0) - log1p(x.scalar_type() == wide(x) ? saved : tail));
    return {y, saved};
}

Tensor log_sigmoid_backward(const Tensor &g, const Tensor &x, const Tensor &saved) {
    require_floats({x, g, saved});
    Tensor x_grad = at::empty_like(g);
    const Expr tail = saved;
    evaluate(x_grad, where(Expr(x) < 0.0, 1.0, tail) / (tail + 1.0) * Expr(g));
    return x_grad;
}

void serve_gradients() {
    serve("elu_backward",
          pointwise<structured_elu_backward>([](Expr g, double alpha, double scale, double slope,
                                                bool is_result, Expr x) {
              const Expr curve = is_result ? x + alpha * scale : exp(x * slope) * (alpha * scale);
              return g * where(x <= 0.0, curve * slope, scale);
          }));
    serve("gelu_backward",
          pointwise<structured_gelu_backward>([](Expr g, Expr x, std::string_view approximation) {
              return Expr(is_tanh(approximation) ? IK_GELU_TANH_BACKWARD : IK_GELU_BACKWARD, g, x);
          }));
    serve("glu_backward", functional(glu_backward));
    serve("hardsigmoid_backward", pointwise<structured_hardsigmoid_backward>([](Expr g, Expr x) {
              return where(abs(x) >= 3.0, 0.0, g / 6.0);
          }));
    serve("hardswish_backward", pointwise<Binary>(binary(IK_HARDSWISH_BACKWARD)));
    serve("hardtanh_backward", pointwise<Binary>([](Expr g, Expr x, double low, double high) {
              return where(x <= low, 0.0, where(x >= high, 0.0, g));
          }));
    serve("log_sigmoid_backward", functional(log_sigmoid_backward));
    serve("mish_backward", pointwise<Binary>([](Expr g, Expr x) {
              const Expr gate(IK_TANH, softplus(x));
              return g * (gate + x * sigmoid(x) * (1.0 - square(gate)));
          }));
    serve("sigmoid_backward",
          pointwise<structured_sigmoid_backward>([](Expr g, Expr y) { return g * (1.0 - y) * y; }));
    serve("silu_backward", pointwise<structured_silu_backward>(binary(IK_SILU_BACKWARD)));
    serve("softplus_backward", pointwise<structured_softplus_backward>(
                                   [](Expr g, Expr x, double beta, double threshold) {
                                       const Expr z = x * beta;
                                       return where(z > threshold, g, g * sigmoid(z));
                                   }));
    serve("tanh_backward", pointwise<structured_tanh_backward>(
                               [](Expr g, Expr y) { return g * (1.0 - square(y)); }));
}

} // namespace

void serve_activations() {
    serve("elu", pointwise<structured_elu>([](Expr x, double alpha, double scale, double slope) {
              return where(x > 0.0, x * scale, Expr(IK_EXPM1, x * slope) * (alpha * scale));
          }));
    serve("gelu", pointwise<structured_gelu>([](Expr x, std::string_view approximation) {
              return Expr(is_tanh(approximation) ? IK_GELU_TANH : IK_GELU, x);
          }));
    serve("glu", structured<structured_glu>(glu));
    serve("hardsigmoid",
          pointwise<structured_hardsigmoid>([](Expr x) { return clamp(x + 3.0, 0.0, 6.0) / 6.0; }));
    serve("hardswish", pointwise<Unary>(unary(IK_HARDSWISH)));
    serve("log_sigmoid_forward", functional(log_sigmoid));
    serve("mish",
          pointwise<structured_mish>([](Expr x) { return x * Expr(IK_TANH, softplus(x)); }));
    serve("relu", pointwise<Unary>(unary(IK_RELU)));
    serve("sigmoid", pointwise<structured_sigmoid>(unary(IK_SIGMOID)));
    serve("silu", pointwise<structured_silu>(unary(IK_SILU)));
    serve("softplus", pointwise<structured_softplus>([](Expr x, double beta, double threshold) {
              const Expr z = x * beta;
              return where(z > threshold, x, softplus(z) / beta);
          }));
    serve("tanh", pointwise<structured_tanh>(unary(IK_TANH)));
    serve_gradients();
}

} // namespace isokern
