// Convolution in one and two dimensions, plain and transposed.
#include "kernel.h"
#include <ATen/native/ConvUtils.h>

namespace isokern {
namespace {

struct Convolution {
    Convolution(const Tensor &x, const Tensor &weight, const Tensor &bias,
                const std::array<Ints, 4> &given, bool transposed, int64_t groups)
        : flags(transposed ? IK_CONV_TRANSPOSED : 0) {
        const auto &[stride, padding, dilation, output_padding] = given;
        const auto symbolic = [](const Ints &values) { return c10::fromIntArrayRefSlow(values); };
        // This makes PyTorch's checks.
        const auto stock = at::native::select_conv_backend(
            x, weight, bias, symbolic(stride), symbolic(padding), symbolic(dilation), transposed,
            symbolic(output_padding), groups, std::nullopt);
        require(x.dim() <= 4, "one or two spatial axes");
        require_floats({x, weight, bias});
        format = x.dim() == 4 ? at::native::_determine_backend_memory_format(x, weight, stock)
                              : at::MemoryFormat::Contiguous;
        std::ranges::transform(given, lists.begin(), pair_of);
        options = {sizeof options,
                   lists[0].data(),
                   lists[1].data(),
                   lists[2].data(),
                   transposed ? lists[3].data() : nullptr,
                   groups};
    }

    std::array<std::array<int64_t, 2>, 4> lists{};
    ik_conv_options options;
    uint32_t flags;
    at::MemoryFormat format;
};

Tensor convolve(const Tensor &x, const Tensor &weight, const Tensor &bias, const Ints &stride,
                const Ints &padding, const Ints &dilation, bool transposed,
                const Ints &output_padding, int64_t groups) {
    const Convolution c(x, weight, bias, {stride, padding, dilation, output_padding}, transposed,
                        groups);
    const View images = in(x), filters = in(weight), offsets = in(bias);
    ik_shape shape;
    check((transposed ? ik_conv_transpose_shape : ik_conv_shape)(&shape, images, filters,
                                                                 &c.options));
    Tensor y = empty({shape.extents, static_cast<size_t>(shape.ndim)}, x.scalar_type(), c.format);
    const auto function = transposed ? (x.dim() == 4 ? ik_conv_transpose2d : ik_conv_transpose1d)
                                     : (x.dim() == 4 ? ik_conv2d : ik_conv1d);
    check(function(context(), out(y), images, filters, offsets, &c.options));
    return y;
}

Results convolve_backward(const Tensor &g, const Tensor &x, const Tensor &weight,
                          const Ints & /*bias_shape*/, const Ints &stride, const Ints &padding,
                          const Ints &dilation, bool transposed, const Ints &output_padding,
                          int64_t groups, std::array<bool, 3> wanted) {
    const Convolution c(x, weight, {}, {stride, padding, dilation, output_padding}, transposed,
                        groups);
    require_floats({x, g});
    require(g.dim() == x.dim(), "a gradient of the result's shape");
    const ScalarType type = x.scalar_type();
    Results grads = {empty_if(wanted[0], x.sizes(), type, c.format),
                     empty_if(wanted[1], weight.sizes(), type, c.format),
                     empty_if(wanted[2], {g.size(1)}, type)};
    check(ik_conv_backward(context(), out(grads[0]), out(grads[1]), out(grads[2]), in(g), in(x),
                           in(weight), &c.options, c.flags));
    return grads;
}

} // namespace

void serve_convolutions() {
    serve("convolution", functional(convolve));
    serve("_convolution", functional(convolve)); // which traced models call
    serve("convolution_backward", functional(convolve_backward));
}

} // namespace isokern
