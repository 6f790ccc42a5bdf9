// What all products share: packed weights and epilogues.
#pragma once

#include "promotion.h"
#include "result.h"
#include <memory>
#include <nanobind/stl/array.h>
#include <nanobind/stl/tuple.h>

using nb::handle;
using Pair = std::array<int64_t, 2>;

struct Packed {
    std::shared_ptr<ik_packed> weights;
    int64_t groups = 1; // of filters
    uint32_t flags = 0;
    bool is_quantized = false;
    int format = 0; // of GGML blocks

    const ik_tensor *tensor() const { return ik_packed_tensor(weights.get()); }
};

template <class Function, class... Args>
Packed pack_with(Function function, handle ctx, const Args &...args) {
    ik_packed *weights = nullptr;
    run(function, context_of(ctx), &weights, args...);
    return {{weights, ik_packed_destroy}};
}

// The bias, the residual, the activation, the flags, and None or the list that a query appends to.
using Terms = std::tuple<handle, handle, int, uint32_t, handle>;

class Layer {
  public:
    Layer(const Terms &terms, ik_dtype out, const ik_context *ctx)
        : bias(std::get<0>(terms), Operand::optional_input),
          residual(std::get<1>(terms), Operand::optional_input),
          answers(std::get<4>(terms)), options{sizeof options,
                                               bias,
                                               residual,
                                               static_cast<ik_unary_op>(std::get<2>(terms)),
                                               std::get<3>(terms),
                                               answers.is_none() ? nullptr : &scratch} {
        const bool is_float = kind_of(out) == Kind::floating, is_long = ik_dtype_size(out) == 8;
        const ik_dtype sum = is_float ? (is_long ? IK_F64 : IK_F32) : is_long ? IK_I64 : IK_I32;
        for (Operand *term : {&bias, &residual}) {
            const ik_dtype dtype = term->get().dtype;
            if (dtype &&
                (kind_of(dtype) < kind_of(sum) ||
                 (kind_of(dtype) == kind_of(sum) && ik_dtype_size(dtype) > ik_dtype_size(sum))))
                term->convert(sum, ctx);
        }
    }

    // Whether an op with no more than a bias will do, which oneDNN may serve.
    bool is_plain() const { return !options.residual && !options.activation && !options.query; }
    const ik_tensor *plain_bias() const { return options.bias; }

    template <class Function, class... Args>
    nb::object compute(const Result &result, Function function, const Args &...args) {
        nb::object value = result.compute(function, args..., &options);
        if (options.query)
            nb::cast<nb::list>(answers).append(scratch);
        return value;
    }

  private:
    Operand bias, residual;
    handle answers;
    size_t scratch = 0; // which a query writes
    ik_layer_options options;
};

// GGML's ops take f32, f16 and bf16. Other real numbers become f32.
inline ik_dtype as_ggml_floats(Operand &x, const ik_context *ctx) {
    if (x->dtype != IK_F16 && x->dtype != IK_BF16 && kind_of(x->dtype) != Kind::complex)
        x.convert(IK_F32, ctx);
    return x->dtype;
}

// The dtype of a GGML product: that of x, or f32 for a wider `out`.
inline ik_dtype ggml_result(Operand &x, handle out, const ik_context *ctx) {
    const ik_dtype dtype = as_ggml_floats(x, ctx);
    return widened(dtype, out) == dtype ? dtype : IK_F32;
}
