// GGML's blocks: products with constant weights, and the conversions.
#include "workload.h"

namespace bench {

namespace {

int64_t row_bytes(ik_ggml_format format, int64_t k) {
    return k / ik_ggml_block_length(format) * ik_ggml_block_bytes(format);
}

// Bytes from this range make every kind of scale a normal number.
Operand blocks_of(ik_ggml_format format, int64_t n, int64_t k) {
    return {IK_U8, {n, row_bytes(format, k)}, 0x20, 0x40};
}

Name name_of(const char *op, ik_ggml_format format, const std::string &size) {
    return {op, IK_F32, ik_ggml_format_name(format) + ("_" + size)};
}

Workload quantize(ik_ggml_format format, int64_t n, int64_t k) {
    return {.name = name_of("ggml_quantize", format, text({n, k})),
            .operands = {blocks_of(format, n, k), {IK_F32, {n, k}}},
            .call = [=](auto *ctx, auto *t) {
                return ik_ggml_quantize(ctx, &t[0], &t[1], format, nullptr);
            }};
}

Workload dequantize(ik_ggml_format format, int64_t n, int64_t k) {
    return {.name = name_of("ggml_dequantize", format, text({n, k})),
            .operands = {{IK_F32, {n, k}}, blocks_of(format, n, k)},
            .call = [=](auto *ctx, auto *t) {
                return ik_ggml_dequantize(ctx, &t[0], &t[1], format, nullptr);
            }};
}

} // namespace

Workload ggml_linear(ik_ggml_format format, const Extents &s, bool packed) {
    Workload w{
        .name =
            name_of("ggml_matmul", format, text({s.m, s.k, s.n}) + (packed ? "_packed" : "_nk")),
        .operands = {{IK_F32, {s.m, s.n}}, {IK_F32, {s.m, s.k}}, blocks_of(format, s.n, s.k)},
        .call = [=](auto *ctx,
                    auto *t) { return ik_ggml_matmul(ctx, &t[0], &t[1], &t[2], format, nullptr); },
        .flops = s.m == 1 ? 0 : 2 * s.m * s.k * s.n,
        .parameters = {{"qtype", int64_t{format}}},
        .tolerance = 2e-2};
    if (packed) {
        w.pack = [=](auto *ctx, auto **out, auto *t) {
            return ik_pack_ggml(ctx, out, &t[2], format);
        };
        w.packed_call = [](auto *ctx, auto *t, auto *weights) {
            return ik_packed_matmul(ctx, &t[0], &t[1], weights, nullptr);
        };
    }
    return w;
}

void add_ggml(Workloads &list) {
    constexpr int64_t k = 2048, beyond_cache = 64 << 20; // bytes
    for (const ik_ggml_format format :
         {IK_GGML_Q4_0, IK_GGML_Q4_1, IK_GGML_Q5_0, IK_GGML_Q5_1, IK_GGML_Q8_0, IK_GGML_IQ4_NL,
          IK_GGML_MXFP4, IK_GGML_Q2_K, IK_GGML_Q3_K, IK_GGML_Q4_K, IK_GGML_Q5_K, IK_GGML_Q6_K,
          IK_GGML_IQ4_XS}) {
        for (const int64_t m : {8, 128})
            list.add(ggml_linear(format, {m, k, 1024}, true),
                     ik_ggml_block_length(format) == 32 ? "ggml-short" : "ggml-long");
        list.add(quantize(format, 32, k));
        list.add(dequantize(format, 32, k));
    }
    for (const ik_ggml_format format : {IK_GGML_Q4_0, IK_GGML_Q8_0, IK_GGML_Q4_K, IK_GGML_Q6_K}) {
        const int64_t n = beyond_cache / row_bytes(format, k) / 64 * 64;
        for (const bool packed : {true, false})
            list.add(ggml_linear(format, {1, k, n}, packed), "ggml-one");
        list.add(ggml_linear(format, {128, k, 1024}, false));
    }
    // What a small model's decode step does many times.
    list.add(ggml_linear(IK_GGML_Q4_0, {1, 576, 576}, true));
    list.add(quantize(IK_GGML_Q8_0, 1, 192));
}

} // namespace bench
