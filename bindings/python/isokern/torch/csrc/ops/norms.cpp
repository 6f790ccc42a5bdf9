// Layer, group, batch and weight norm. Instance norm and RMS norm are made of other ops.
#include "kernel.h"

namespace isokern {
namespace {

using Wanted = std::array<bool, 3>;

// How a norm looks to ik_normalize.
struct Geometry {
    Ints x, statistics, parameters;
};

// The dtype of the parameters and statistics: x's, or f32 beside narrow floats.
ScalarType parameter_type(const Tensor &x, Tensors parameters, at::IntArrayRef shape) {
    require_floats({x});
    require(x.numel() > 0, "some elements");
    std::optional<ScalarType> type;
    for (const Tensor &p : parameters) {
        if (!p.defined())
            continue;
        type = type.value_or(p.scalar_type());
        require(p.scalar_type() == type && (type == x.scalar_type() || type == wide(x)),
                "parameters of x's dtype, or f32");
        require(p.sizes() == shape, "parameters of the normalised shape");
    }
    return type.value_or(x.scalar_type());
}

void normalize(const Tensor &y, const Tensor &mean, const Tensor &spread, const Tensor &x,
               const Tensor &weight, const Tensor &bias, double eps, const Geometry &shapes,
               uint32_t flags) {
    const View gain = in(weight, shapes.parameters), offset = in(bias, shapes.parameters);
    const ik_normalize_options options = {sizeof options, gain, offset, eps, flags};
    const bool writes = !(flags & IK_NORMALIZE_GIVEN_STATISTICS);
    check(ik_normalize(context(), out(y, shapes.x), View(mean, writes, shapes.statistics),
                       View(spread, writes, shapes.statistics), in(x, shapes.x), &options));
}

// The result, with the mean and the inverse deviation that PyTorch saves in the shape `saved`.
Results normalized(const Tensor &x, const Tensor &weight, const Tensor &bias, double eps,
                   const Geometry &shapes, at::MemoryFormat format, at::IntArrayRef saved,
                   ScalarType type) {
    Results y;
    y.push_back(empty(x.sizes(), x.scalar_type(), format));
    y.push_back(empty(saved, type));
    y.push_back(empty(saved, type));
    normalize(y[0], y[1], y[2], x, weight, bias, eps, shapes, IK_NORMALIZE_WRITE_INVERSE_DEVIATION);
    return y;
}

// `shape` is that of the parameters as PyTorch has them.
Results gradients(const Tensor &g, const Tensor &x, const Tensor &mean,
                  const Tensor &inverse_deviation, const Tensor &weight, const Geometry &shapes,
                  at::IntArrayRef shape, at::MemoryFormat format, Wanted wanted,
                  uint32_t flags = 0) {
    require_floats({x, g});
    require(g.sizes() == x.sizes(), "a gradient of the result's shape");
    const ScalarType type = parameter_type(x, {weight}, shape);
    Results grads = {empty_if(wanted[0], x.sizes(), x.scalar_type(), format),
                     empty_if(wanted[1], shape, type), empty_if(wanted[2], shape, type)};
    const View gain = in(weight, shapes.parameters);
    const ik_normalize_options options = {.size = sizeof options, .weight = gain, .flags = flags};
    check(ik_normalize_backward(context(), out(grads[0], shapes.x),
                                out(grads[1], shapes.parameters), out(grads[2], shapes.parameters),
                                in(g, shapes.x), in(x, shapes.x), in(mean, shapes.statistics),
                                in(inverse_deviation, shapes.statistics), &options));
    return grads;
}

Geometry layers(const Tensor &x, const Ints &shape) {
    require(!shape.empty() && std::cmp_less_equal(shape.size(), x.dim()) &&
                x.sizes().slice(x.dim() - shape.size()) == at::IntArrayRef(shape) && x.numel() > 0,
            "a shape that ends x's");
    const int64_t n = c10::multiply_integers(shape);
    return {{x.numel() / n, n}, {x.numel() / n, 1}, {n}};
}

Results layer_norm(const Tensor &x, const Ints &shape, const Tensor &weight, const Tensor &bias,
                   double eps) {
    const ScalarType type = parameter_type(x, {weight, bias}, shape);
    const Geometry shapes = layers(x, shape);
    Ints kept(x.sizes());
    std::fill(kept.end() - shape.size(), kept.end(), 1);
    return normalized(x, weight, bias, eps, shapes, at::MemoryFormat::Contiguous, kept, type);
}

Results layer_norm_backward(const Tensor &g, const Tensor &x, const Ints &shape, const Tensor &mean,
                            const Tensor &inverse_deviation, const Tensor &weight,
                            const Tensor &bias, Wanted wanted) {
    Results grads = gradients(g, x, mean, inverse_deviation, weight, layers(x, shape), shape,
                              at::MemoryFormat::Contiguous, wanted);
    if (wanted[2] && bias.defined())
        grads[2] = grads[2].to(bias.scalar_type());
    return grads;
}

Geometry groups(const Tensor &x, int64_t n, int64_t channels, int64_t pixels, int64_t count) {
    require(count > 0 && channels % count == 0 && x.dim() >= 2 && x.size(0) == n &&
                x.size(1) == channels && x.numel() == n * channels * pixels,
            "groups that divide the channels");
    require(x.is_contiguous(x.suggest_memory_format()), "a dense input");
    return {{n, count, channels / count, pixels}, {n, count, 1, 1}, {count, channels / count, 1}};
}

Results group_norm(const Tensor &x, const Tensor &weight, const Tensor &bias, int64_t n,
                   int64_t channels, int64_t pixels, int64_t count, double eps) {
    const ScalarType type = parameter_type(x, {weight, bias}, {channels});
    // A weight tells isokern which axis has the channels, which it then measures side by side.
    const Tensor gain = weight.defined() ? weight : at::ones({channels}, type);
    return normalized(x, gain, bias, eps, groups(x, n, channels, pixels, count),
                      x.suggest_memory_format(), {n, count}, type);
}

Results group_norm_backward(const Tensor &g, const Tensor &x, const Tensor &mean,
                            const Tensor &inverse_deviation, const Tensor &weight, int64_t n,
                            int64_t channels, int64_t pixels, int64_t count, Wanted wanted) {
    return gradients(g, x, mean, inverse_deviation, weight, groups(x, n, channels, pixels, count),
                     {channels}, x.suggest_memory_format(), wanted);
}

Geometry channels_of(const Tensor &x) {
    require(x.dim() >= 2 && x.numel() > 0, "channels");
    const int64_t n = x.size(0), channels = x.size(1);
    return {{n, channels, x.numel() / (n * channels)}, {1, channels, 1}, {channels, 1}};
}

at::MemoryFormat batch_format(const Tensor &x) {
    using enum at::MemoryFormat;
    for (const at::MemoryFormat format : {Contiguous, ChannelsLast, ChannelsLast3d})
        if (x.is_contiguous(format))
            return format;
    return x.suggest_memory_format();
}

Results batch_norm(const Tensor &x, const Tensor &weight, const Tensor &bias,
                   const Tensor &running_mean, const Tensor &running_variance, bool training,
                   double momentum, double eps) {
    const Geometry shapes = channels_of(x);
    const int64_t channels = x.size(1);
    const ScalarType type =
        parameter_type(x, {weight, bias, running_mean, running_variance}, {channels});
    require(running_mean.defined() == running_variance.defined() &&
                (training || running_mean.defined()),
            "running statistics");
    const Tensor y = empty(x.sizes(), x.scalar_type(), batch_format(x));
    if (!training) {
        normalize(y, running_mean, running_variance, x, weight, bias, eps, shapes,
                  IK_NORMALIZE_GIVEN_STATISTICS);
        return {y, empty({0}, type), empty({0}, type)};
    }
    const Tensor mean = empty({channels}, wide(x)), variance = empty({channels}, wide(x));
    normalize(y, mean, variance, x, weight, bias, eps, shapes, 0);
    if (running_mean.defined()) {
        const double n = static_cast<double>(x.numel()) / static_cast<double>(channels);
        const auto update = [&](const Tensor &running, Expr seen) {
            evaluate(running, Expr(running) * (1 - momentum) + seen * momentum);
        };
        update(running_mean, mean);
        update(running_variance, Expr(variance) * (n / (n - 1)));
    }
    return {y, mean.to(type), evaluated(type, rsqrt(Expr(variance) + eps))};
}

Results batch_norm_backward(const Tensor &g, const Tensor &x, const Tensor &weight,
                            const Tensor &running_mean, const Tensor &running_variance,
                            const Tensor &mean, const Tensor &inverse_deviation, bool training,
                            double eps, Wanted wanted) {
    const Geometry shapes = channels_of(x);
    if (training)
        return gradients(g, x, mean, inverse_deviation, weight, shapes, {x.size(1)},
                         x.suggest_memory_format(), wanted);
    require(running_variance.defined(), "running statistics");
    return gradients(g, x, running_mean, evaluated(wide(x), rsqrt(Expr(running_variance) + eps)),
                     weight, shapes, {x.size(1)}, x.suggest_memory_format(), wanted,
                     IK_NORMALIZE_GIVEN_STATISTICS);
}

// The axes of v but `dim`, of which its magnitudes have one each.
std::vector<int32_t> direction_axes(const Tensor &v, const Tensor &magnitudes, int64_t dim) {
    require_floats({v, magnitudes});
    require(magnitudes.dim() == v.dim() && dim >= 0 && dim < v.dim() &&
                magnitudes.size(dim) == v.size(dim) && magnitudes.numel() == v.size(dim),
            "a magnitude for each direction");
    std::vector<int32_t> axes;
    for (int32_t i = 0; i < v.dim(); i++)
        if (i != dim)
            axes.push_back(i);
    return axes;
}

Results weight_norm(const Tensor &v, const Tensor &magnitudes, int64_t dim) {
    const std::vector<int32_t> axes = direction_axes(v, magnitudes, dim);
    const Tensor w = empty(v.sizes(), v.scalar_type()), norms = empty(magnitudes.sizes(), wide(v));
    check(ik_vector_norm(context(), out(norms), in(v), 2, static_cast<int32_t>(axes.size()),
                         axes.data(), IK_REDUCE_KEEP_DIMS));
    evaluate(w, Expr(v) * Expr(evaluated(wide(v), Expr(magnitudes) / Expr(norms))));
    return {w, norms};
}

Results weight_norm_backward(const Tensor &g, const Tensor &v, const Tensor &magnitudes,
                             const Tensor &norms, int64_t dim) {
    const std::vector<int32_t> axes = direction_axes(v, magnitudes, dim);
    const Tensor along = empty(magnitudes.sizes(), wide(v));
    check(ik_reduce(context(), IK_SUM, out(along), in(evaluated(wide(v), Expr(g) * Expr(v))),
                    static_cast<int32_t>(axes.size()), axes.data(), IK_REDUCE_KEEP_DIMS));
    Results grads = {empty(v.sizes(), v.scalar_type()), empty(magnitudes.sizes(), v.scalar_type())};
    const Expr norm = norms, projection = Expr(along) / norm;
    evaluate(grads[0], (Expr(g) - Expr(v) * (projection / norm)) * (Expr(magnitudes) / norm));
    evaluate(grads[1], projection);
    return grads;
}

} // namespace

void serve_norms() {
    serve("native_layer_norm", functional(layer_norm));
    serve("native_layer_norm_backward", functional(layer_norm_backward));
    serve("native_group_norm", functional(group_norm));
    serve("native_group_norm_backward", functional(group_norm_backward));
    serve("native_batch_norm", functional(batch_norm));
    serve("_native_batch_norm_legit", functional(batch_norm));
    serve("_native_batch_norm_legit.no_stats",
          functional([](const Tensor &x, const Tensor &weight, const Tensor &bias, bool training,
                        double momentum, double eps) {
              return batch_norm(x, weight, bias, {}, {}, training, momentum, eps);
          }));
    serve("native_batch_norm_backward", functional(batch_norm_backward));
    serve("_weight_norm_interface", functional(weight_norm));
    serve("_weight_norm_interface_backward", functional(weight_norm_backward));
}

} // namespace isokern
