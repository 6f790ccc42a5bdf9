// Losses and their gradients. Cross entropy, L1 and KL divergence are made of other ops.
#include "kernel.h"
#include <ATen/Dispatch.h>
#include <ATen/core/Reduction.h>
#include <span>

namespace isokern {
namespace {

using namespace at::meta;

// The dtype of a loss on x and a target, which has x's shape.
ScalarType loss_type(const Tensor &x, const Tensor &target, int64_t reduction) {
    require(is_float(x.scalar_type()) && is_float(target.scalar_type()), "real floats");
    require(x.sizes() == target.sizes(), "a target of the input's shape");
    require(reduction >= at::Reduction::None && reduction <= at::Reduction::Sum,
            "a known reduction");
    return at::promoteTypes(x.scalar_type(), target.scalar_type());
}

Tensor reduced(const Tensor &x, const Tensor &target, int64_t reduction, Expr loss) {
    const ScalarType type = loss_type(x, target, reduction);
    if (reduction == at::Reduction::None)
        return evaluated(type, loss);
    const auto count = static_cast<double>(reduction == at::Reduction::Mean ? x.numel() : 1);
    return evaluated(type, Expr(total(loss)) / count);
}

// PyTorch makes the results of some of these itself, and then calls their out= forms.
void loss_gradient(Call &call, const Tensor &g, const Tensor &x, const Tensor &target,
                   int64_t reduction, Expr derivative,
                   at::MemoryFormat format = at::MemoryFormat::Contiguous) {
    loss_type(x, target, reduction);
    require_floats({x, g});
    const bool is_given = !call.results.empty() && call.results[0].sizes() == x.sizes() &&
                          call.results[0].dtype() == x.dtype();
    const Tensor x_grad = is_given ? call.results[0] : at::empty_like(x, format);
    const auto count = static_cast<double>(reduction == at::Reduction::Mean ? x.numel() : 1);
    // A constant is cheaper than an operand that broadcasts.
    evaluate(x_grad, derivative * (g.dim() ? Expr(g) : Expr(g.item())) / count);
    deliver(call, {x_grad});
}

Expr error(const Tensor &x, const Tensor &target) { return Expr(x) - Expr(target); }

// Quadratic up to `delta`, and then linear.
Expr huber(Expr difference, double delta) {
    require(delta > 0, "a positive width");
    const Expr size = abs(difference), capped = clamp(size, {}, delta);
    return (capped * -0.5 + size) * capped;
}

Expr weighted(Expr x, const Tensor &weight) { return weight.defined() ? x * Expr(weight) : x; }

// PyTorch documents the floor of the logarithms.
Tensor cross_entropy(const Tensor &x, const Tensor &target, const Tensor &weight,
                     int64_t reduction) {
    require_floats({x, target, weight});
    for (const Tensor &p : Tensors{x, target})
        require(p.numel() == 0 ||
                    (reduced_to_number(IK_MIN, p) >= 0 && reduced_to_number(IK_MAX, p) <= 1),
                "probabilities");
    require(!weight.defined() || at::is_expandable_to(weight.sizes(), x.sizes()),
            "weights that broadcast");
    const Expr p = x, t = target;
    return reduced(
        x, target, reduction,
        weighted(clamp(log1p(-p), -100.0, {}) * (t - 1.0) - t * clamp(log(p), -100.0, {}), weight));
}

// The classes are on axis 1, or on the only one. A label picks one element, so there is nothing to
// vectorise, and the sums are chains in f64.
template <class T>
void pick_losses(const Results &y, const Tensor &x, const Tensor &labels, const Tensor &weight,
                 int64_t reduction, int64_t ignored) {
    const int64_t classes = x.size(x.dim() > 1), pixels = x.dim() == 4 ? x.size(2) * x.size(3) : 1;
    const T *scores = x.const_data_ptr<T>(),
            *weights = weight.defined() ? weight.const_data_ptr<T>() : nullptr;
    const bool keeps_each = reduction == at::Reduction::None && x.dim() > 1;
    const Tensor each = empty_if(keeps_each, labels.sizes(), x.scalar_type());
    T *kept = keeps_each ? each.mutable_data_ptr<T>() : nullptr;
    double sum = 0, count = 0;
    int64_t i = 0;
    for (const int64_t label : std::span(labels.const_data_ptr<int64_t>(), labels.numel())) {
        double loss = 0;
        if (label != ignored) {
            require(label >= 0 && label < classes, "labels that are classes");
            const double share = weights ? static_cast<double>(weights[label]) : 1;
            loss -= share * static_cast<double>(
                                scores[(i / pixels * classes + label) * pixels + i % pixels]);
            count += share;
        }
        sum += loss;
        if (kept)
            kept[i] = rounded<T>(loss);
        i++;
    }
    if (keeps_each)
        y[0].copy_(each);
    else
        *y[0].mutable_data_ptr<T>() =
            rounded<T>(reduction == at::Reduction::Mean ? sum / count : sum);
    *y[1].mutable_data_ptr<T>() = rounded<T>(keeps_each ? 0 : count);
}

void negative_likelihood(const Results &y, const Tensor &x, const Tensor &target,
                         const Tensor &weight, int64_t reduction, int64_t ignored) {
    require_floats({x, weight});
    require((target.scalar_type() == at::kLong || target.scalar_type() == at::kByte) &&
                target.numel() * x.size(x.dim() > 1) == x.numel(),
            "a label for each row");
    AT_DISPATCH_FLOATING_TYPES_AND2(at::kHalf, at::kBFloat16, x.scalar_type(), "nll_loss", [&] {
        pick_losses<scalar_t>(y, x.contiguous(), target.to(at::kLong).contiguous(),
                              weight.defined() ? weight.contiguous() : weight, reduction, ignored);
    });
}

Results negative_likelihood_2d(const Tensor &x, const Tensor &target, const Tensor &weight,
                               int64_t reduction, int64_t ignored) {
    require(x.dim() == 4 && target.scalar_type() == at::kLong &&
                target.sizes() == at::IntArrayRef{x.size(0), x.size(2), x.size(3)},
            "a class for each pixel");
    require(!weight.defined() || weight.sizes() == at::IntArrayRef{x.size(1)},
            "a weight for each class");
    Results y = {empty(reduction == at::Reduction::None ? target.sizes() : at::IntArrayRef(),
                       x.scalar_type()),
                 empty({}, x.scalar_type())};
    negative_likelihood(y, x, target, weight, reduction, ignored);
    return y;
}

} // namespace

void serve_losses() {
    serve("nll_loss_forward", structured<structured_nll_loss_forward>(negative_likelihood));
    serve("nll_loss2d_forward", functional(negative_likelihood_2d));

    serve("mse_loss", functional([](const Tensor &x, const Tensor &t, int64_t reduction) {
              return reduced(x, t, reduction, square(error(x, t)));
          }));
    serve("mse_loss_backward", with_call([](Call &call, const Tensor &g, const Tensor &x,
                                            const Tensor &t, int64_t reduction) {
              loss_gradient(call, g, x, t, reduction, error(x, t) * 2.0);
          }));
    serve("huber_loss",
          functional([](const Tensor &x, const Tensor &t, int64_t reduction, double delta) {
              return reduced(x, t, reduction, huber(error(x, t), delta));
          }));
    serve("huber_loss_backward", with_call([](Call &call, const Tensor &g, const Tensor &x,
                                              const Tensor &t, int64_t reduction, double delta) {
              loss_gradient(call, g, x, t, reduction, clamp(error(x, t), -delta, delta));
          }));
    serve("smooth_l1_loss",
          functional([](const Tensor &x, const Tensor &t, int64_t reduction, double beta) {
              return reduced(x, t, reduction,
                             beta == 0 ? abs(error(x, t)) : huber(error(x, t), beta) / beta);
          }));
    serve("smooth_l1_loss_backward", with_call([](Call &call, const Tensor &g, const Tensor &x,
                                                  const Tensor &t, int64_t reduction, double beta) {
              loss_gradient(call, g, x, t, reduction,
                            beta == 0 ? Expr(IK_SIGN, error(x, t))
                                      : clamp(error(x, t) / beta, -1.0, 1.0));
          }));
    serve("binary_cross_entropy", functional(cross_entropy));
    serve("binary_cross_entropy_backward",
          with_call([](Call &call, const Tensor &g, const Tensor &x, const Tensor &t,
                       const Tensor &weight, int64_t reduction) {
              const Expr p = x;
              loss_gradient(call, g, x, t, reduction,
                            weighted(error(x, t) / clamp((1.0 - p) * p, 1e-12, {}), weight),
                            at::MemoryFormat::Preserve);
          }));
}

} // namespace isokern
