// Pooling in two dimensions, of which PyTorch makes pooling in one.
#include "kernel.h"

namespace isokern {
namespace {

using namespace at::meta;

Tensor batched(const Tensor &x) { return x.dim() == 3 ? x.unsqueeze(0) : x; }

struct Windows : ik_pool2d_options {
    Windows(const Ints &extents, const Ints &steps, const Ints &margins, const Ints &gaps,
            bool ceil_mode)
        : ik_pool2d_options{.size = sizeof(ik_pool2d_options),
                            .flags = flag_if(ceil_mode, IK_POOL_CEIL_MODE)} {
        std::ranges::copy(pair_of(extents), kernel);
        std::ranges::copy(pair_of(steps.empty() ? extents : steps), stride);
        std::ranges::copy(pair_of(margins), padding);
        std::ranges::copy(pair_of(gaps), dilation);
    }
};

template <auto function>
void average(const Results &y, const Tensor &x, const Ints &kernel, const Ints &stride,
             const Ints &padding, bool ceil_mode, bool counts_padding,
             std::optional<int64_t> divisor) {
    require_floats({x});
    Windows windows(kernel, stride, padding, {1}, ceil_mode);
    windows.flags |= counts_padding ? 0 : IK_POOL_EXCLUDE_PADDING;
    windows.divisor = divisor.value_or(0);
    check(function(context(), out(batched(y[0])), in(batched(x)), &windows));
}

void average_backward(const Results &x_grad, const Tensor &g, const Tensor & /*x*/,
                      const Ints &kernel, const Ints &stride, const Ints &padding, bool ceil_mode,
                      bool counts_padding, std::optional<int64_t> divisor) {
    average<ik_avg_pool2d_backward>(x_grad, g, kernel, stride, padding, ceil_mode, counts_padding,
                                    divisor);
}

Ints adaptive_kernel(const Tensor &x, at::IntArrayRef extents) {
    require((x.dim() == 3 || x.dim() == 4) && extents.size() == 2 && x.numel() > 0, "images");
    Ints kernel;
    for (int64_t i = 0; i < 2; i++) {
        require(extents[i] > 0 && x.size(i - 2) % extents[i] == 0,
                "a size that divides the input's");
        kernel.push_back(x.size(i - 2) / extents[i]);
    }
    return kernel;
}

Tensor adaptive_average(const Tensor &x, const Ints &extents) {
    const Ints kernel = adaptive_kernel(x, extents);
    Ints shape(x.sizes());
    std::ranges::copy(extents, shape.end() - 2);
    const Results y = {empty(shape, x.scalar_type(), x.suggest_memory_format())};
    average<ik_avg_pool2d>(y, x, kernel, {}, {0}, false, true, {});
    return y[0];
}

Tensor adaptive_average_backward(const Tensor &g, const Tensor &x) {
    require(g.dim() == x.dim() && g.dim() > 2, "images");
    const Ints kernel = adaptive_kernel(x, g.sizes().slice(g.dim() - 2));
    const Results x_grad = {empty(x.sizes(), x.scalar_type(), x.suggest_memory_format())};
    average<ik_avg_pool2d_backward>(x_grad, g, kernel, {}, {0}, false, true, {});
    return x_grad[0];
}

void greatest(const Results &y, const Tensor &x, const Ints &kernel, const Ints &stride,
              const Ints &padding, const Ints &dilation, bool ceil_mode) {
    require_floats({x});
    const Windows windows(kernel, stride, padding, dilation, ceil_mode);
    check(ik_max_pool2d_with_indices(context(), out(batched(y[0])), out(batched(y[1])),
                                     in(batched(x)), &windows));
}

void greatest_backward(const Results &x_grad, const Tensor &g, const Tensor & /*x*/,
                       const Ints & /*kernel*/, const Ints & /*stride*/, const Ints & /*padding*/,
                       const Ints & /*dilation*/, bool /*ceil_mode*/, const Tensor &indices) {
    require_floats({g});
    check(ik_max_pool2d_backward(context(), out(batched(x_grad[0])), in(batched(g)),
                                 in(batched(indices))));
}

} // namespace

void serve_pooling() {
    serve("avg_pool2d", structured<structured_avg_pool2d>(average<ik_avg_pool2d>));
    serve("avg_pool2d_backward", structured<structured_avg_pool2d_backward>(average_backward));
    serve("_adaptive_avg_pool2d", functional(adaptive_average));
    serve("adaptive_avg_pool2d.out", functional(adaptive_average));
    serve("_adaptive_avg_pool2d_backward", functional(adaptive_average_backward));
    serve("max_pool2d_with_indices", structured<structured_max_pool2d_with_indices>(greatest));
    serve("max_pool2d_with_indices_backward",
          structured<structured_max_pool2d_with_indices_backward>(greatest_backward));
}

} // namespace isokern
