// What the catalogue's benchmarks leave out: flags, odd lengths and a transposed source.
#include "bench.h"

namespace {

void add_cast(const std::string &name, ik_dtype from, ik_dtype to, uint32_t flags, int64_t size) {
    bench::add_per_isa(name, from, std::to_string(size), [=](auto &state, auto *ctx) {
        const bench::Tensor out(to, {size}), x(from, {size});
        bench::measure(state, {out.bytes() + x.bytes()},
                       [&] { return ik_cast(ctx, out, x, flags); });
    });
}

const bench::Group group([] {
    add_cast("cast_checked_to_i32", IK_F32, IK_I32, IK_CAST_CHECKED, bench::small);
    add_cast("cast_saturating_to_i8", IK_I32, IK_I8, IK_CAST_SATURATE_INTEGERS, bench::small);
    add_cast("cast_saturating_to_f8e5m2", IK_F32, IK_F8E5M2, IK_CAST_SATURATE_FLOATS, bench::small);
    add_cast("cast_to_bf16", IK_F32, IK_BF16, 0, 1023);
    bench::add_per_isa("cast_transposed_to_bf16", IK_F32, "256x256", [](auto &state, auto *ctx) {
        const bench::Tensor out(IK_BF16, {256, 256});
        const bench::Tensor x = bench::Tensor(IK_F32, {256, 256}).permuted({1, 0});
        bench::measure(state, {out.bytes() + x.bytes()}, [&] { return ik_cast(ctx, out, x, 0); });
    });
});

} // namespace
