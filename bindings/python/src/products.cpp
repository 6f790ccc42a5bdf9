// Matmul, convolution and quantization, with epilogues and packed weights.
#include "ndarray.h"
#include "promotion.h"
#include "result.h"
#include <memory>
#include <nanobind/stl/array.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/tuple.h>

namespace {

using nb::handle;
using Pair = std::array<int64_t, 2>;

/* Packed weights */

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

Packed pack_matrix(handle ctx, handle b) { return pack_with(ik_pack_matrix, ctx, Operand(b)); }

Packed pack_filters(handle ctx, handle weight, int64_t groups, uint32_t flags) {
    return {pack_with(ik_pack_filters, ctx, Operand(weight), groups, flags).weights, groups, flags};
}

nb::tuple shape_of(const Packed &packed) {
    nb::list extents;
    for (int32_t axis = 0; axis < packed.tensor()->ndim; axis++)
        extents.append(packed.tensor()->shape[axis]);
    return nb::tuple(extents);
}

/* Epilogues */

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

/* Matmul and convolution */

// The library takes factors that are narrower than their sum, but not of another kind.
ik_dtype factor_dtype(ik_dtype dtype, ik_dtype sum) {
    return kind_of(dtype) == kind_of(sum) ? dtype : sum;
}

// Whether the library multiplies these as they are, with the bits of converting both to `common`.
bool mix(ik_dtype a, ik_dtype b, ik_dtype common) {
    if (common == IK_I16)
        return a != b && (a == IK_U8 || a == IK_I8) && (b == IK_U8 || b == IK_I8);
    return common == IK_F32 && a == IK_F32 && is_narrow(b);
}

// Weights, which are b, are copied only if they must be.
void convert_factors(Operand &a, Operand &b, ik_dtype common, const ik_context *ctx) {
    if (!mix(a->dtype, b->dtype, common))
        a.convert(common, ctx);
    if (!mix(a->dtype, b->dtype, common))
        b.convert(common, ctx);
}

// Converts what multiplies packed weights, and returns the dtype that they meet in.
ik_dtype meet_packed(Operand &x, const Packed &packed, const ik_context *ctx) {
    Promotion promotion;
    promotion.add(x);
    promotion.add(packed.tensor()->dtype);
    if (!mix(x->dtype, packed.tensor()->dtype, promotion.dtype()))
        x.convert(promotion.dtype(), ctx);
    return promotion.dtype();
}

// GGML's ops take f32, f16 and bf16. Other real numbers become f32.
ik_dtype as_ggml_floats(Operand &x, const ik_context *ctx) {
    if (x->dtype != IK_F16 && x->dtype != IK_BF16 && kind_of(x->dtype) != Kind::complex)
        x.convert(IK_F32, ctx);
    return x->dtype;
}

// The dtype of a GGML product: that of x, or f32 for a wider `out`.
ik_dtype ggml_result(Operand &x, handle out, const ik_context *ctx) {
    const ik_dtype dtype = as_ggml_floats(x, ctx);
    return widened(dtype, out) == dtype ? dtype : IK_F32;
}

nb::object packed_matmul(handle context, handle out, handle value, const Packed &packed,
                         handle accumulator, const Terms &terms) {
    const ik_context *ctx = context_of(context);
    Operand a(value);
    const ik_dtype dtype =
        packed.format ? ggml_result(a, out, ctx) : widened(meet_packed(a, packed, ctx), out);
    const ik_dtype sum = accumulator.is_none() ? dtype : dtype_from_numpy(accumulator);
    if (packed.is_quantized) // whose x has the dtype of the result
        a.convert(sum, ctx);
    return Layer(terms, sum, ctx)
        .compute(Result(ctx, out, sum, shape_from(ik_matmul_shape, a, packed.tensor())),
                 ik_packed_matmul, a, packed.weights.get());
}

// `accumulator` is None, or the result's dtype: the operands' or a wider one of their kind.
nb::object matmul(handle context, handle out, handle first, handle second, handle accumulator,
                  const std::optional<Terms> &terms) {
    const ik_context *ctx = context_of(context);
    Operand a(first), b(second);
    const ik_shape shape = shape_from(ik_matmul_shape, a, b);
    const ik_dtype dtype = Promotion(a, b).dtype();
    const ik_dtype sum =
        accumulator.is_none() ? widened(dtype, out) : dtype_from_numpy(accumulator);
    if (dtype == IK_BOOL && !terms) {
        convert_factors(a, b, IK_F32, ctx);
        const Operand counts(Result(ctx, nb::none(), IK_F32, shape).compute(ik_matmul, a, b));
        return Result(ctx, out, IK_BOOL, shape).compute(ik_cast, counts, 0);
    }
    convert_factors(a, b, factor_dtype(dtype, sum), ctx);
    const Result result(ctx, out, sum, shape);
    return terms ? Layer(*terms, sum, ctx).compute(result, ik_fused_matmul, a, b)
                 : result.compute(ik_matmul, a, b);
}

nb::object addmm(handle context, handle out, handle first, handle second, handle addend,
                 handle product_scale, handle addend_scale, uint32_t flags) {
    const ik_context *ctx = context_of(context);
    Operand a(first), b(second), c(addend, Operand::promoted_input);
    Operand alpha(product_scale, Operand::promoted_input),
        beta(addend_scale, Operand::promoted_input);
    Promotion promotion(a, b);
    for (const Operand *operand : {&c, &alpha, &beta})
        promotion.add(*operand);
    const ik_dtype dtype = promotion.dtype(), result = widened(dtype, out);
    // c has the sum's dtype, so a number that the result's would round needs a sum in f32.
    const ik_dtype sum = c.is_rounded_by(result, ctx) ? IK_F32 : result;
    convert_factors(a, b, factor_dtype(dtype, sum), ctx);
    for (Operand *scale : {&alpha, &beta})
        scale->convert(is_narrow(sum) ? IK_F32 : sum, ctx);
    c.convert(sum, ctx);
    const ik_shape shape = shape_from(ik_matmul_shape, a, b);
    const Result destination(ctx, out, result, shape);
    if (sum == result)
        return destination.compute(ik_addmm, a, b, c, alpha, beta, flags);
    const Operand wide(
        Result(ctx, nb::none(), sum, shape).compute(ik_addmm, a, b, c, alpha, beta, flags));
    return destination.compute(ik_cast, wide, 0);
}

// The stride, padding, dilation and output padding. In 1-D, the second of each pair is unused.
using Steps = std::array<Pair, 4>;

ik_conv_options conv_options(const Steps &steps, int64_t groups) {
    return {sizeof(ik_conv_options), steps[0].data(), steps[1].data(),
            steps[2].data(),         steps[3].data(), groups};
}

Result conv_result(const ik_context *ctx, handle out, ik_dtype sum, const Operand &x,
                   const ik_tensor *weight, const ik_conv_options &options, uint32_t flags) {
    return {ctx, out, sum,
            shape_from(flags ? ik_conv_transpose_shape : ik_conv_shape, x, weight, &options),
            if_channels_last(x)};
}

// x has been promoted with the bias.
nb::object convolve(handle context, handle out, handle value, handle filters, const Steps &steps,
                    int64_t groups, uint32_t flags, const Terms &terms) {
    const ik_context *ctx = context_of(context);
    Operand x(value), weight(filters);
    const ik_dtype dtype = Promotion(x, weight).dtype(), sum = widened(dtype, out);
    convert_factors(x, weight, factor_dtype(dtype, sum), ctx);
    const ik_conv_options options = conv_options(steps, groups);
    const Result result = conv_result(ctx, out, sum, x, weight, options, flags);
    Layer layer(terms, sum, ctx);
    if (!layer.is_plain())
        return layer.compute(result, ik_fused_conv, x, weight, &options, flags);
    const auto in_1d = flags ? ik_conv_transpose1d : ik_conv1d,
               in_2d = flags ? ik_conv_transpose2d : ik_conv2d;
    return result.compute(x->ndim == 3 ? in_1d : in_2d, x, weight, layer.plain_bias(), &options);
}

nb::object packed_conv(handle context, handle out, handle value, const Packed &packed,
                       const Steps &steps, int64_t groups, uint32_t flags, const Terms &terms) {
    if (flags != packed.flags)
        fail(PyExc_ValueError, "the weights must be packed with transposed=%s",
             flags ? "True" : "False");
    const ik_context *ctx = context_of(context);
    Operand x(value);
    const ik_dtype sum = widened(meet_packed(x, packed, ctx), out);
    const ik_conv_options options = conv_options(steps, groups == 1 ? packed.groups : groups);
    return Layer(terms, sum, ctx)
        .compute(conv_result(ctx, out, sum, x, packed.tensor(), options, flags), ik_packed_conv, x,
                 packed.weights.get(), &options);
}

/* Quantization */

// C would take 0 for the default.
ik_quantize_options quantize_options(int32_t group_size, int32_t bits) {
    if (group_size == 0 || bits == 0)
        fail(PyExc_ValueError, "group_size is %d and bits is %d, but neither may be 0", group_size,
             bits);
    return {sizeof(ik_quantize_options), bits, group_size};
}

nb::tuple quantize(handle context, std::array<handle, 3> out, handle value, int32_t group_size,
                   int32_t bits) {
    const ik_context *ctx = context_of(context);
    const Operand x(value);
    const ik_quantize_options options = quantize_options(group_size, bits);
    ik_shape codes_shape, scales_shape;
    check(ik_quantize_shape(&codes_shape, &scales_shape, x, &options));
    const Result codes(ctx, out[0], IK_U32, codes_shape);
    const Result scales(ctx, out[1], x->dtype, scales_shape),
        biases(ctx, out[2], x->dtype, scales_shape);
    run(ik_quantize, ctx, codes, scales, biases, x, &options);
    return nb::make_tuple(codes.finish(), scales.finish(), biases.finish());
}

nb::object dequantize(handle ctx, handle out, handle packed, handle steps, handle anchors,
                      int32_t group_size, int32_t bits) {
    const Operand codes(packed), scales(steps), biases(anchors);
    const ik_quantize_options options = quantize_options(group_size, bits);
    return Result(context_of(ctx), out, scales->dtype,
                  shape_from(ik_dequantize_shape, codes, &options))
        .compute(ik_dequantize, codes, scales, biases, &options);
}

nb::object quantized_matmul(handle context, handle out, handle value, handle packed, handle steps,
                            handle anchors, int32_t group_size, int32_t bits, uint32_t flags,
                            const Terms &terms) {
    const ik_context *ctx = context_of(context);
    const Operand x(value), codes(packed), scales(steps), biases(anchors);
    const ik_quantize_options options = quantize_options(group_size, bits);
    const Result result(ctx, out, x->dtype,
                        shape_from(ik_quantized_matmul_shape, x, codes, &options, flags));
    return Layer(terms, x->dtype, ctx)
        .compute(result, ik_fused_quantized_matmul, x, codes, scales, biases, &options, flags);
}

Packed pack_quantized(handle ctx, handle codes, handle scales, handle biases, int32_t group_size,
                      int32_t bits, uint32_t flags) {
    const ik_quantize_options options = quantize_options(group_size, bits);
    Packed packed = pack_with(ik_pack_quantized, ctx, Operand(codes), Operand(scales),
                              Operand(biases), &options, flags);
    packed.is_quantized = true;
    return packed;
}

/* GGML's blocks */

// The name, number, block length and block bytes of each.
nb::list ggml_formats() {
    nb::list formats;
    for (int number = 0; number <= IK_GGML_MXFP4; number++) {
        const auto format = static_cast<ik_ggml_format>(number);
        if (const char *name = ik_ggml_format_name(format))
            formats.append(nb::make_tuple(name, number, ik_ggml_block_length(format),
                                          ik_ggml_block_bytes(format)));
    }
    return formats;
}

nb::object ggml_quantize(handle context, handle out, handle value, int number, handle weights) {
    const ik_context *ctx = context_of(context);
    const auto format = static_cast<ik_ggml_format>(number);
    Operand x(value);
    const Operand importance(weights, Operand::optional_input);
    as_ggml_floats(x, ctx);
    return Result(ctx, out, IK_U8, shape_from(ik_ggml_quantize_shape, x, format))
        .compute(ik_ggml_quantize, x, format, importance);
}

nb::object ggml_dequantize(handle ctx, handle out, handle bytes, int number, handle picks,
                           handle dtype) {
    const auto format = static_cast<ik_ggml_format>(number);
    const Operand blocks(bytes), rows(picks, Operand::optional_input);
    return Result(context_of(ctx), out, dtype_from_numpy(dtype),
                  shape_from(ik_ggml_dequantize_shape, blocks, format, rows))
        .compute(ik_ggml_dequantize, blocks, format, rows);
}

nb::object ggml_matmul(handle context, handle out, handle value, handle bytes, int number,
                       const Terms &terms) {
    const ik_context *ctx = context_of(context);
    const auto format = static_cast<ik_ggml_format>(number);
    Operand x(value);
    const Operand blocks(bytes);
    const ik_dtype dtype = ggml_result(x, out, ctx);
    const Result result(ctx, out, dtype, shape_from(ik_ggml_matmul_shape, x, blocks, format));
    return Layer(terms, dtype, ctx).compute(result, ik_ggml_matmul, x, blocks, format);
}

Packed pack_ggml(handle ctx, handle blocks, int number) {
    Packed packed =
        pack_with(ik_pack_ggml, ctx, Operand(blocks), static_cast<ik_ggml_format>(number));
    packed.format = number;
    return packed;
}

nb::object ggml_unpack(handle ctx, handle out, const Packed &packed, handle picks) {
    if (!packed.format)
        fail(PyExc_ValueError, "the weights are not from %s", "isokern.ggml.pack");
    const auto format = static_cast<ik_ggml_format>(packed.format);
    const Operand rows(picks, Operand::optional_input);
    const int64_t *extents = packed.tensor()->shape;
    const int64_t row_bytes =
        extents[0] / ik_ggml_block_length(format) * ik_ggml_block_bytes(format);
    const Pair stored{extents[1], row_bytes};
    const ik_tensor blocks{nullptr, IK_U8, 2, stored.data()};
    ik_shape shape = shape_from(ik_ggml_dequantize_shape, &blocks, format, rows);
    shape.extents[shape.ndim - 1] = row_bytes;
    return Result(context_of(ctx), out, IK_U8, shape)
        .compute(ik_ggml_unpack, packed.weights.get(), rows);
}

} // namespace

void define_products(nb::module_ &module) {
    nb::class_<Packed>(module, "Packed", "Weights in the order that the kernels read them.")
        .def_prop_ro("shape", shape_of, "That of a matrix is (k, n).")
        .def_prop_ro(
            "dtype", [](const Packed &packed) { return numpy_dtype(packed.tensor()->dtype); },
            "That of the weights, or of their scales.")
        .def_prop_ro(
            "nbytes", [](const Packed &packed) { return ik_packed_bytes(packed.weights.get()); },
            "The memory that they hold.");
    define(module, "pack_matrix", pack_matrix);
    define(module, "pack_quantized", pack_quantized);
    define(module, "pack_filters", pack_filters);

    define(module, "matmul", matmul);
    define(module, "packed_matmul", packed_matmul);
    define(module, "addmm", addmm);
    define(module, "conv", convolve);
    define(module, "packed_conv", packed_conv);

    define(module, "quantize", quantize);
    define(module, "dequantize", dequantize);
    define(module, "quantized_matmul", quantized_matmul);

    module.def("ggml_formats", ggml_formats);
    define(module, "ggml_quantize", ggml_quantize);
    define(module, "ggml_dequantize", ggml_dequantize);
    define(module, "ggml_matmul", ggml_matmul);
    define(module, "pack_ggml", pack_ggml);
    define(module, "ggml_unpack", ggml_unpack);
}
