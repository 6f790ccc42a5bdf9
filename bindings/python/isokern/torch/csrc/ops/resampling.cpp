// Linear, bilinear and bicubic resizing.
#include "kernel.h"

namespace isokern {
namespace {

using namespace at::meta;
using Scale = std::optional<double>;

template <auto function>
void bilinear(const Tensor &to, const Tensor &from, bool align_corners, Scale height, Scale width) {
    require_floats({from});
    const auto given = [](Scale scale) { return std::max(scale.value_or(0), 0.0); };
    const ik_upsample_options options = {sizeof options,
                                         {given(height), given(width)},
                                         flag_if(align_corners, IK_UPSAMPLE_ALIGN_CORNERS)};
    const auto images = [](const Tensor &x) { return x.dim() == 3 ? x.unsqueeze(2) : x; };
    check(function(context(), out(images(to)), in(images(from)), &options));
}

// The four pixels that each output blends along one axis, by Keys' cubic with a = -3/4.
class CubicTaps {
  public:
    static constexpr int64_t COUNT = 4;

    CubicTaps(const Tensor &x, int64_t outputs, int32_t axis, bool align_corners, Scale scale)
        : axis(axis), indices(empty({COUNT, outputs}, at::kLong)),
          weights(empty({COUNT, outputs}, at::kDouble)) {
        const auto inputs = static_cast<double>(x.size(axis)), count = static_cast<double>(outputs);
        const double step = align_corners ? (inputs - 1) / std::max(count - 1, 1.0)
                            : scale > 0   ? 1 / *scale
                                          : inputs / count;
        const double centre = align_corners ? 0 : 0.5;
        for (int64_t j = 0; j < outputs; j++) {
            const double position = (static_cast<double>(j) + centre) * step - centre;
            for (int64_t tap = 0; tap < COUNT; tap++) {
                const double pixel = std::floor(position) + static_cast<double>(tap - 1);
                indices.accessor<int64_t, 2>()[tap][j] =
                    static_cast<int64_t>(std::clamp(pixel, 0.0, inputs - 1));
                weights.accessor<double, 2>()[tap][j] = cubic(std::abs(position - pixel));
            }
        }
        weights = weights.to(wide(x));
        if (axis == -2)
            weights = weights.unsqueeze(2);
    }

    // Into y, or into a new tensor of the wide dtype.
    Tensor blend(const Tensor &x, const Tensor &y = {}) const {
        Ints shape(x.sizes());
        shape[x.dim() + axis] = indices.size(1);
        const Tensor pixels = empty(shape, x.scalar_type(), x.suggest_memory_format());
        Tensor sum =
            y.defined() && y.scalar_type() == wide(x) ? y : at::empty_like(pixels, wide(x));
        for (int64_t tap = 0; tap < COUNT; tap++) {
            check(ik_index_select(context(), out(pixels), in(x), in(indices[tap]), axis, 0));
            const Expr term = Expr(pixels) * Expr(weights[tap]);
            evaluate(tap == COUNT - 1 && y.defined() ? y : sum, tap ? term + Expr(sum) : term);
        }
        return sum;
    }

    // The gradient of `blend`, which has `extent` inputs.
    Tensor spread(const Tensor &g, int64_t extent) const {
        Ints shape(g.sizes());
        shape[g.dim() + axis] = extent;
        Tensor sums = at::zeros(shape, wide(g));
        for (int64_t tap = 0; tap < COUNT; tap++)
            check(ik_index_add(context(), out(sums),
                               in(evaluated(wide(g), Expr(g) * Expr(weights[tap]))),
                               in(indices[tap]), axis, 0));
        return sums;
    }

  private:
    static double cubic(double distance) {
        constexpr double A = -0.75;
        const double d = distance;
        return d <= 1 ? ((A + 2) * d - (A + 3)) * d * d + 1 : (((d - 5) * d + 8) * d - 4) * A;
    }

    int32_t axis;
    Tensor indices, weights;
};

void bicubic(const Results &y, const Tensor &x, const Ints &size, bool align_corners, Scale height,
             Scale width) {
    require_floats({x});
    const CubicTaps across(x, size[1], -1, align_corners, width),
        down(x, size[0], -2, align_corners, height);
    // Dense channels stay in one part.
    const int64_t axis = x.suggest_memory_format() == at::MemoryFormat::Contiguous ? 1 : 0;
    const int64_t each =
        at::divup(PART_ELEMENTS * x.size(axis), std::max<int64_t>(y[0].numel(), 1));
    for (int64_t first = 0; first < x.size(axis); first += each)
        down.blend(across.blend(x.slice(axis, first, first + each)),
                   y[0].slice(axis, first, first + each));
}

void bicubic_backward(const Results &x_grad, const Tensor &g, const Ints &size, const Ints &shape,
                      bool align_corners, Scale height, Scale width) {
    require_floats({g});
    const Tensor rows =
        CubicTaps(x_grad[0], size[0], -2, align_corners, height).spread(g, shape[2]);
    x_grad[0].copy_(CubicTaps(x_grad[0], size[1], -1, align_corners, width).spread(rows, shape[3]));
}

} // namespace

void serve_resampling() {
    serve("upsample_linear1d",
          structured<structured_upsample_linear1d>([](const Results &y, const Tensor &x,
                                                      const Ints & /*size*/, bool align_corners,
                                                      Scale width) {
              bilinear<ik_upsample_bilinear2d>(y[0], x, align_corners, {}, width);
          }));
    serve("upsample_linear1d_backward",
          structured<structured_upsample_linear1d_backward>(
              [](const Results &x_grad, const Tensor &g, const Ints & /*size*/,
                 const Ints & /*shape*/, bool align_corners, Scale width) {
                  bilinear<ik_upsample_bilinear2d_backward>(x_grad[0], g, align_corners, {}, width);
              }));
    serve("upsample_bilinear2d",
          structured<structured_upsample_bilinear2d>([](const Results &y, const Tensor &x,
                                                        const Ints & /*size*/, bool align_corners,
                                                        Scale height, Scale width) {
              bilinear<ik_upsample_bilinear2d>(y[0], x, align_corners, height, width);
          }));
    serve("upsample_bilinear2d_backward",
          structured<structured_upsample_bilinear2d_backward>(
              [](const Results &x_grad, const Tensor &g, const Ints & /*size*/,
                 const Ints & /*shape*/, bool align_corners, Scale height, Scale width) {
                  bilinear<ik_upsample_bilinear2d_backward>(x_grad[0], g, align_corners, height,
                                                            width);
              }));
    serve("upsample_bicubic2d", structured<structured_upsample_bicubic2d>(bicubic));
    serve("upsample_bicubic2d_backward",
          structured<structured_upsample_bicubic2d_backward>(bicubic_backward));
}

} // namespace isokern
