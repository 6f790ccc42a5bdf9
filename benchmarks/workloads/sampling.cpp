// Random numbers, and choosing among logits.
#include "workload.h"

namespace bench {
namespace {

Workload draw(const char *name, decltype(ik_random_uniform) *op, const Operand &out) {
    return {.name = {name, out.dtype, text(out.shape)},
            .operands = {out, {IK_U32, {2}, 0, 0x1p32}},
            .call = [=](auto *ctx, auto *t) { return op(ctx, &t[0], &t[1], 0, 1); }};
}

Workload top_k(const Operand &x, int64_t k, const char *note = "") {
    const Shape top{x.shape[0], k};
    return {.name = {"top_k", x.dtype, text(x.shape) + "_k" + std::to_string(k) + note},
            .operands = {{x.dtype, top}, {IK_I64, top}, x},
            .call = [](auto *ctx, auto *t) { return ik_top_k(ctx, &t[0], &t[1], &t[2], 1, 0); }};
}

Workload categorical(const Operand &logits) {
    const int64_t rows = logits.shape[0];
    return {
        .name = {"random_categorical", logits.dtype, text(logits.shape)},
        .operands = {{IK_I64, {rows}}, {IK_U32, {rows, 2}, 0, 0x1p32}, logits},
        .call = [](auto *ctx, auto *t) { return ik_random_categorical(ctx, &t[0], &t[1], &t[2]); }};
}

void add_choices(Workloads &list) {
    const Shape vocabulary{1, 150'000};
    for (const int64_t k : {1, 40, 1000, 9000, 10'000, 75'000, 150'000})
        list.add(top_k({IK_F32, vocabulary}, k));
    list.add(top_k({IK_BF16, vocabulary}, 40));
    list.add(
        top_k({.dtype = IK_F32, .shape = vocabulary, .order = Order::ascending}, 40, "_ascending"));
    list.add(top_k({IK_F32, vocabulary, 0, 0}, 40, "_equal"));
    for (const int64_t experts : {64, 256, 1024})
        list.add(top_k({IK_F32, {512, experts}}, 8));
    for (const Shape &shape : {vocabulary, Shape{4096, 40}})
        list.add(categorical({IK_F32, shape}));
}

} // namespace

void add_sampling(Workloads &list) {
    add_choices(list);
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
