#include "kernel.h"

namespace isokern {

void set_result(Call &call, size_t index, at::IntArrayRef shape, at::IntArrayRef strides,
                at::TensorOptions options) {
    call.results.resize(std::max(call.results.size(), index + 1));
    Tensor &result = call.results[index];
    if (call.form == Call::Form::functional) {
        result = strides.empty() ? at::detail::empty_cpu(shape, options)
                                 : at::detail::empty_strided_cpu(shape, strides, options);
        return;
    }
    require(result.dtype() == options.dtype() && result.is_cpu(),
            "an output of the result's dtype");
    if (call.form == Call::Form::in_place) {
        require(result.sizes() == shape, "an output of the result's shape");
    } else if (at::native::resize_output(result, shape)) {
        if (!strides.empty())
            result.as_strided_(shape, strides);
        else if (options.has_memory_format())
            result.unsafeGetTensorImpl()->empty_tensor_restride(*options.memory_format_opt());
    }
}

void deliver(Call &call, Results results) {
    if (call.form == Call::Form::functional) {
        call.results = std::move(results);
        return;
    }
    for (size_t i = 0; i < results.size(); i++)
        set_result(call, i, results[i].sizes(), results[i].strides(), results[i].options());
    for (size_t i = 0; i < results.size(); i++)
        call.results[i].copy_(results[i]);
}

Promoted::Promoted(Arguments arguments, ScalarType type) : given(arguments) {
    const double largest = type == at::kHalf ? 65504
                           : c10::toRealValueType(type) == at::kDouble
                               ? INFINITY
                               : std::numeric_limits<float>::max();
    for (size_t i = 0; i < given.size(); i++) {
        const c10::IValue &x = given[i];
        if (x.isDouble() || x.isInt()) { // some ops refuse a larger one, and some do not
            const double size = std::abs(x.toScalar().toDouble());
            require(!(size > largest) || std::isinf(size), "numbers that the dtype can hold");
        }
        if (x.isTensor() && x.toTensor().defined() && x.toTensor().scalar_type() != type) {
            if (converted.empty())
                converted = given.vec();
            converted[i] = x.toTensor().to(type);
        }
    }
}

} // namespace isokern
