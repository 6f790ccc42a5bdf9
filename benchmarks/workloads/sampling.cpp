// Random numbers.
#include "workload.h"

namespace bench {
namespace {

Workload draw(const char *name, decltype(ik_random_uniform) *op, const Operand &out) {
    return {.name = {name, out.dtype, text(out.shape)},
            .operands = {out, {IK_U32, {2}, 0, 0x1p32}},
            .call = [=](auto *ctx, auto *t) { return op(ctx, &t[0], &t[1], 0, 1); }};
}

} // namespace

void add_sampling(Workloads &list) {
    for (const int64_t n : {small, odd}) {
        list.add(draw("random_uniform", ik_random_uniform, {IK_F32, {n}}), "random");
        list.add(draw("random_normal", ik_random_normal, {IK_F32, {n}}), "random");
    }
    const Operand transposed = Operand{IK_F32, {256, 256}}.stored_as({1, 0});
    list.add(draw("random_uniform_transposed", ik_random_uniform, transposed));
    list.add({.name = {"random_split_batch", IK_U32, "16384x2"},
              .operands = {{IK_U32, {16384, 2, 2}}, {IK_U32, {16384, 2}, 0, 0x1p32}},
              .call = [](auto *ctx, auto *t) { return ik_random_split(ctx, &t[0], &t[1]); }});
}

} // namespace bench
