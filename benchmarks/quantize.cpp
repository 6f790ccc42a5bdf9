// Products with 4096 x 4096 weights in groups of 64. "nk" weights are transposed, "kn" are not.
#include "bench.h"

namespace {

constexpr int64_t side = 4096, group_size = 64;

void add_product(ik_dtype dtype, int32_t bits, int64_t m) {
    for (const uint32_t flags : {uint32_t{IK_QUANTIZE_TRANSPOSED}, 0U}) {
        const std::string size = std::to_string(m) + "x4096x4096_" + std::to_string(bits) +
                                 (flags ? "bit_nk" : "bit_kn");
        bench::add_per_isa("quantized_matmul", dtype, size, [=](auto &state, auto *ctx) {
            const ik_quantize_options options{sizeof options, bits, group_size};
            const bench::Tensor codes(IK_U32, {side, side * bits / 32}, 0, UINT32_MAX);
            const bench::Tensor scales(dtype, {side, side / group_size}, 0.01, 0.02);
            const bench::Tensor biases(dtype, {side, side / group_size});
            const bench::Tensor x(dtype, {m, side}), out(dtype, {m, side});
            bench::measure(state, {0, 2.0 * static_cast<double>(m * side * side)}, [&] {
                return ik_quantized_matmul(ctx, out, x, codes, scales, biases, &options, flags);
            });
        });
    }
}

const bench::Group group([] {
    for (const ik_dtype dtype : {IK_F32, IK_F16, IK_BF16})
        for (const int32_t bits : {4, 8})
            add_product(dtype, bits, 1);
    for (const int32_t bits : {2, 3, 6})
        add_product(IK_F32, bits, 1);
    for (const int64_t m : {2, 3, 4, 5, 8, 16, 256})
        add_product(IK_F32, 4, m);
});

} // namespace
