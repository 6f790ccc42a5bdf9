// Quantized weights, and their products.
#include "layer.h"
#include "ndarray.h"

namespace {

/* Affine */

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
    for (int number = 0; number < 64; number++) { // as many as the enum can hold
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

void define_quantized(nb::module_ &module) {
    define(module, "quantize", quantize);
    define(module, "dequantize", dequantize);
    define(module, "pack_quantized", pack_quantized);
    define(module, "quantized_matmul", quantized_matmul);

    module.def("ggml_formats", ggml_formats);
    define(module, "ggml_quantize", ggml_quantize);
    define(module, "ggml_dequantize", ggml_dequantize);
    define(module, "ggml_matmul", ggml_matmul);
    define(module, "pack_ggml", pack_ggml);
    define(module, "ggml_unpack", ggml_unpack);
}
