// Matmul and convolution, with epilogues and packed weights.
#include "layer.h"
#include "ndarray.h"
#include <nanobind/stl/optional.h>

namespace {

/* Packed weights */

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
    define(module, "pack_filters", pack_filters);

    define(module, "matmul", matmul);
    define(module, "packed_matmul", packed_matmul);
    define(module, "addmm", addmm);
    define(module, "conv", convolve);
    define(module, "packed_conv", packed_conv);
}
