// Linear layers, x @ weights, whose weights are constants that each library may keep in its best
// form.
#include "workload.h"

namespace bench {

namespace {

ik_status multiply_packed(const ik_context *ctx, const ik_tensor *t, const ik_packed *weights) {
    return ik_packed_matmul(ctx, &t[0], &t[1], weights, nullptr);
}

void add_quantized(Workloads &list, const std::string &form) {
    const auto layer = [&](ik_dtype dtype, int32_t bits, int64_t m) {
        return quantized_linear(dtype, bits, {m, 4096, 4096}, form);
    };
    for (const int32_t bits : {4, 8}) {
        list.add(layer(IK_F32, bits, 1), form == "kn" ? "quantized-kn" : "quantized-nk");
        for (const ik_dtype dtype : {IK_F16, IK_BF16})
            list.add(layer(dtype, bits, 1));
    }
    for (const int32_t bits : {2, 3, 6})
        list.add(layer(IK_F32, bits, 1));
    for (const int64_t m : {5, 6, 8, 12, 16})
        list.add(layer(IK_F32, 4, m), "quantized-rows");
    for (const int64_t m : {2, 3, 4, 256})
        list.add(layer(IK_F32, 4, m));
}

} // namespace

Workload linear(ik_dtype x, ik_dtype weights, const Extents &s, const std::string &form) {
    const bool of_bytes = x == IK_I8 || x == IK_U8;
    const Operand stored{weights, {s.k, s.n}, of_bytes ? -128.0 : -1.0, of_bytes ? 128.0 : 1.0};
    Workload w{
        .name = {"linear", weights,
                 (x == weights ? "" : std::string(ik_dtype_name(x)) + "_") + text({s.m, s.k, s.n}) +
                     "_" + form},
        .operands = {{of_bytes ? IK_I32 : x, {s.m, s.n}},
                     {x, {s.m, s.k}, x == IK_U8 ? 0 : stored.low, x == IK_U8 ? 256 : stored.high},
                     form == "kn" ? stored : stored.stored_as({1, 0})},
        .call = [](auto *ctx, auto *t) { return ik_matmul(ctx, &t[0], &t[1], &t[2]); },
        .flops = 2 * s.m * s.k * s.n,
        .tolerance = of_bytes      ? 0
                     : x == IK_F32 ? 1e-5
                                   : 2e-2};
    if (form == "packed") {
        w.pack = [](auto *ctx, auto **out, auto *t) { return ik_pack_matrix(ctx, out, &t[2]); };
        w.packed_call = multiply_packed;
    }
    return w;
}

Workload quantized_linear(ik_dtype dtype, int32_t bits, const Extents &s, const std::string &form) {
    const ik_quantize_options options{sizeof options, bits, quantized_group};
    const bool transposed = form != "kn";
    const uint32_t flags = transposed ? IK_QUANTIZE_TRANSPOSED : 0;
    const int64_t rows = transposed ? s.n : s.k, row = transposed ? s.k : s.n;
    const Operand codes{IK_U32, {rows, row * bits / 32}, 0, 0x1p32};
    const Operand biases{dtype, {rows, row / quantized_group}},
        scales{dtype, biases.shape, 0.01, 0.02};
    Workload w{
        .name = {"quantized_matmul", dtype,
                 text({s.m, s.k, s.n}) + "_" + std::to_string(bits) + "bit_" + form},
        .operands = {{dtype, {s.m, s.n}}, {dtype, {s.m, s.k}}, codes, scales, biases},
        .call =
            [=](auto *ctx, auto *t) {
                return ik_quantized_matmul(ctx, &t[0], &t[1], &t[2], &t[3], &t[4], &options, flags);
            },
        .flops = 2 * s.m * s.k * s.n,
        .parameters = {{"bits", bits}, {"group_size", quantized_group}, {"transposed", transposed}},
        .tolerance = 1e-4};
    if (form == "packed") {
        w.pack = [=](auto *ctx, auto **out, auto *t) {
            return ik_pack_quantized(ctx, out, &t[2], &t[3], &t[4], &options, flags);
        };
        w.packed_call = multiply_packed;
    }
    return w;
}

void add_layers(Workloads &list) {
    for (const char *form : {"nk", "kn", "packed"})
        add_quantized(list, form);
    // One that only memory holds, and one that fits the last cache.
    for (const auto &[k, n] : {std::pair{4096, 4096}, {768, 3072}}) {
        for (const int64_t m : {1, 2, 4, 8, 12, 16})
            list.add(linear(IK_F32, IK_F32, {m, k, n}, "packed"), "linear-few");
        for (const int64_t m : {128, 512})
            list.add(linear(IK_F32, IK_F32, {m, k, n}, "packed"), "linear-many");
        for (const char *form : {"packed", "nk"}) {
            for (const ik_dtype dtype : {IK_F16, IK_BF16})
                list.add(linear(dtype, dtype, {1, k, n}, form), "linear-narrow");
            list.add(linear(IK_BF16, IK_BF16, {200, k, n}, form), "linear-bf16");
            list.add(linear(IK_I8, IK_I8, {200, k, n}, form), "linear-i8");
        }
        for (const int64_t m : {1, 8, 200}) {
            for (const ik_dtype dtype : {IK_F16, IK_BF16, IK_F8E4M3})
                list.add(linear(IK_F32, dtype, {m, k, n}, "packed"));
            list.add(linear(IK_U8, IK_I8, {m, k, n}, "packed"));
        }
    }
}

} // namespace bench
