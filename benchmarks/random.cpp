// What the catalogue's benchmarks leave out: batches of keys, and outputs that are not row-major.
#include "bench.h"

namespace {

const bench::Group group([] {
    bench::add_per_isa("random_split_batch", IK_U32, "16384x2", [](auto &state, auto *ctx) {
        const bench::Tensor out(IK_U32, {16384, 2, 2}, 0, 1), keys(IK_U32, {16384, 2}, 0, 1e9);
        bench::measure(state, {out.bytes()}, [&] { return ik_random_split(ctx, out, keys); });
    });
    bench::add_per_isa("random_uniform_transposed", IK_F32, "256x256", [](auto &state, auto *ctx) {
        const bench::Tensor out = bench::Tensor(IK_F32, {256, 256}).permuted({1, 0});
        const bench::Tensor key(IK_U32, {2}, 0, 1e9);
        bench::measure(state, {out.bytes()},
                       [&] { return ik_random_uniform(ctx, out, key, 0, 1); });
    });
});

} // namespace
