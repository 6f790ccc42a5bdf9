// Reductions, scans, softmax and sorting.
#include "kernel.h"
#include <ATen/WrapDimUtilsMulti.h>

namespace isokern {
namespace {

using namespace at::meta;

// No axes, as in PyTorch, mean all.
struct Axes {
    Axes(const Tensor &x, const Ints &dims, bool keep) : flags(keep ? IK_REDUCE_KEEP_DIMS : 0) {
        const auto chosen = at::dim_list_to_bitset(dims, x.dim());
        for (int32_t i = 0; i < x.dim(); i++)
            if (dims.empty() || chosen[i])
                list.push_back(i);
    }

    int32_t count() const { return static_cast<int32_t>(list.size()); }

    Tensor result(const Tensor &x) const {
        ik_shape shape;
        check(ik_reduce_shape(&shape, in(x), count(), list.data(), flags));
        return empty({shape.extents, static_cast<size_t>(shape.ndim)}, x.scalar_type());
    }

    c10::SmallVector<int32_t, 8> list;
    uint32_t flags;
};

// PyTorch converts to the result's dtype first. That takes no copy where it is exact.
Tensor summand(const Tensor &x, const Tensor &y) {
    const bool is_exact = is_float(x.scalar_type()) &&
                          ik_can_convert(dtype_of(x.scalar_type()), dtype_of(y.scalar_type()));
    return is_exact ? x : x.to(y.scalar_type());
}

template <ik_reduce_op op>
void reduce(const Results &y, const Tensor &x, const Ints &dims, bool keep) {
    const Axes axes(x, dims, keep);
    check(ik_reduce(context(), op, out(y[0]), in(summand(x, y[0])), axes.count(), axes.list.data(),
                    axes.flags));
}

template <ik_reduce_op op> Results reduce_all(const Tensor &x, ScalarType type) {
    Results y = {empty({}, type)};
    reduce<op>(y, x, {}, false);
    return y;
}

void vector_norm(const Results &y, const Tensor &x, double order, const Ints &dims, bool keep) {
    require_floats({x});
    const Axes axes(x, dims, keep);
    check(ik_vector_norm(context(), out(y[0]), in(summand(x, y[0])), order, axes.count(),
                         axes.list.data(), axes.flags));
}

void norm(const Results &y, const Tensor &x, const std::optional<Scalar> &order, const Ints &dims,
          bool keep) {
    vector_norm(y, x, order.value_or(2).toDouble(), dims, keep);
}

auto spread(bool takes_root, bool with_mean) {
    return [=](const Tensor &x, const Ints &dims, const std::optional<Scalar> &given, bool keep) {
        require_floats({x});
        const Axes axes(x, dims, keep);
        const Tensor y = axes.result(x), mean = with_mean ? at::empty_like(y) : Tensor();
        const double correction = given.value_or(1).toDouble();
        require(static_cast<double>(x.numel()) > correction * static_cast<double>(y.numel()) &&
                    x.numel(),
                "more elements than the correction");
        // The square may overflow where its root does not.
        const Tensor variance = takes_root ? empty(y.sizes(), at::kDouble) : y;
        check(ik_variance(context(), out(variance), out(mean), in(x), axes.count(),
                          axes.list.data(), correction, axes.flags));
        if (takes_root)
            evaluate(y, sqrt(variance));
        return with_mean ? Results{y, mean} : Results{y};
    };
}

Tensor log_cumulative_sum(const Tensor &x, int64_t dim) {
    require_floats({x});
    Tensor y = empty(x.sizes(), x.scalar_type());
    check(ik_scan(context(), IK_SCAN_LOGADDEXP, out(with_axis(y)), in(with_axis(x)),
                  axis_of(x, dim), 0));
    return y;
}

template <auto function>
void softmax(const Results &y, const Tensor &x, int64_t dim, bool half_to_float) {
    require_floats({x});
    require(!half_to_float, "one dtype");
    check(function(context(), out(with_axis(y[0])), in(with_axis(x)), axis_of(x, dim)));
}

template <auto function>
void softmax_backward(const Results &x_grad, const Tensor &g, const Tensor &y, int64_t dim) {
    require_floats({y, g});
    check(function(context(), out(with_axis(x_grad[0])), in(with_axis(g)), in(with_axis(y)),
                   axis_of(y, dim)));
}

void top_k(const Results &y, const Tensor &x, int64_t dim, bool largest) {
    check(ik_top_k(context(), out(with_axis(y[0])), out(with_axis(y[1])), in(with_axis(x)),
                   axis_of(x, dim), largest ? 0 : IK_TOP_K_SMALLEST));
}

} // namespace

void serve_reductions() {
    serve("sum.dim_IntList", structured<structured_sum_dim_IntList>(reduce<IK_SUM>));
    serve("mean.dim", structured<structured_mean_dim>(reduce<IK_MEAN>));
    serve("amax", structured<structured_amax>(reduce<IK_MAX>));
    serve("amin", structured<structured_amin>(reduce<IK_MIN>));
    serve("aminmax", structured<structured_aminmax>([](const Results &y, const Tensor &x,
                                                       std::optional<int64_t> dim, bool keep) {
              const Ints dims = dim ? Ints{*dim} : Ints();
              reduce<IK_MIN>({y[0]}, x, dims, keep);
              reduce<IK_MAX>({y[1]}, x, dims, keep);
          }));
    serve("prod.dim_int", structured<structured_prod_dim_int>(
                              [](const Results &y, const Tensor &x, int64_t dim, bool keep) {
                                  reduce<IK_PROD>(y, x, {dim}, keep);
                              }));
    serve("prod", functional([](const Tensor &x, std::optional<ScalarType> type) {
              return reduce_all<IK_PROD>(x, type.value_or(x.scalar_type()));
          }));
    serve("max",
          functional([](const Tensor &x) { return reduce_all<IK_MAX>(x, x.scalar_type()); }));
    serve("min",
          functional([](const Tensor &x) { return reduce_all<IK_MIN>(x, x.scalar_type()); }));

    serve("linalg_vector_norm", structured<structured_linalg_vector_norm>(vector_norm));
    serve("norm.ScalarOpt_dim", structured<structured_norm_ScalarOpt_dim>(norm));
    serve("norm.ScalarOpt_dim_dtype", structured<structured_norm_ScalarOpt_dim_dtype>(norm));
    serve("var.correction", functional(spread(false, false)));
    serve("std.correction", functional(spread(true, false)));
    serve("var_mean.correction", functional(spread(false, true)));
    serve("std_mean.correction", functional(spread(true, true)));
    serve("_logcumsumexp", functional(log_cumulative_sum));

    serve("_softmax", structured<structured__softmax>(softmax<ik_softmax>));
    serve("_log_softmax", structured<structured__log_softmax>(softmax<ik_log_softmax>));
    serve("_softmax_backward_data",
          structured<structured__softmax_backward_data>(softmax_backward<ik_softmax_backward>));
    serve("_log_softmax_backward_data", structured<structured__log_softmax_backward_data>(
                                            softmax_backward<ik_log_softmax_backward>));

    // PyTorch leaves the order of ties open.
    serve("sort.stable", even_on_integers(structured<structured_sort_stable>(
                             [](const Results &y, const Tensor &x, std::optional<bool> /*stable*/,
                                int64_t dim, bool descending) { top_k(y, x, dim, descending); })));
    serve("topk",
          even_on_integers(structured<structured_topk>(
              [](const Results &y, const Tensor &x, int64_t /*k*/, int64_t dim, bool largest) {
                  require(x.scalar_type() != at::kBool, "numbers");
                  top_k(y, x, dim, largest);
              })));
}

} // namespace isokern
