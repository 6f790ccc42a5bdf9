// The gradients and norms of a training step, on a batch of 8 in NCHW.
#include "workload.h"

namespace bench {
namespace {

constexpr int64_t batch = 8;

Operand images(int64_t channels, int64_t side) { return {IK_F32, {batch, channels, side, side}}; }

struct Layer {
    int64_t inputs, outputs, side, kernel, stride, groups = 1;
};

Workload conv_backward(const Layer &l, bool of_weight) {
    const Operand x = images(l.inputs, l.side), grad = images(l.outputs, l.side / l.stride);
    const Operand weight{IK_F32, {l.outputs, l.inputs / l.groups, l.kernel, l.kernel}};
    const auto call = [=](const ik_context *ctx, const ik_tensor *t) {
        const int64_t strides[] = {l.stride, l.stride}, paddings[] = {l.kernel / 2, l.kernel / 2};
        const ik_conv_options options{
            .size = sizeof options, .stride = strides, .padding = paddings, .groups = l.groups};
        return ik_conv_backward(ctx, of_weight ? nullptr : &t[0], of_weight ? &t[0] : nullptr,
                                nullptr, &t[1], &t[2], &t[3], &options, 0);
    };
    return {.name = {of_weight ? "conv_weight_grad" : "conv_x_grad", IK_F32,
                     text(weight.shape) + "_on_" + std::to_string(l.side) + "_stride_" +
                         std::to_string(l.stride)},
            .operands = {of_weight ? weight : x, grad, x, weight},
            .call = call,
            .flops = 2 * weight.count() * grad.count() / l.outputs};
}

void add_norm(Workloads &list, const std::string &name, const Shape &shape, const Shape &statistics,
              const Shape &parameters) {
    const Operand x{IK_F32, shape}, moment{IK_F32, statistics, 0.5, 2}, weight{IK_F32, parameters};
    const std::string size = name + "_" + text(shape);
    for (const uint32_t flags : {0U, uint32_t{IK_NORMALIZE_GIVEN_STATISTICS}})
        list.add({.name = {"normalize", IK_F32, size + (flags ? "_given" : "")},
                  .operands = {x, moment, moment, x, weight, weight},
                  .call = [=](const ik_context *ctx, const ik_tensor *t) {
                      const ik_normalize_options options{sizeof options, &t[4], &t[5], 1e-5, flags};
                      return ik_normalize(ctx, &t[0], &t[1], &t[2], &t[3], &options);
                  }});
    list.add({.name = {"normalize_backward", IK_F32, size},
              .operands = {x, weight, weight, x, x, moment, moment, weight},
              .call = [](const ik_context *ctx, const ik_tensor *t) {
                  const ik_normalize_options options{sizeof options, &t[7]};
                  return ik_normalize_backward(ctx, &t[0], &t[1], &t[2], &t[3], &t[4], &t[5], &t[6],
                                               &options);
              }});
}

void add_pooling(Workloads &list) {
    static constexpr ik_pool2d_options options{sizeof options, {3, 3}, {2, 2}, {1, 1}};
    const Operand x = images(64, 112), out = images(64, 56);
    const Operand indices{IK_I64, out.shape, 0, 112 * 112};
    const std::string size = text(x.shape);
    list.add({.name = {"max_pool2d_indices", IK_F32, size},
              .operands = {out, indices, x},
              .call = [](auto *ctx, auto *t) {
                  return ik_max_pool2d_with_indices(ctx, &t[0], &t[1], &t[2], &options);
              }});
    list.add({.name = {"max_pool2d_backward", IK_F32, size},
              .operands = {x, out, indices},
              .call = [](auto *ctx, auto *t) {
                  return ik_max_pool2d_backward(ctx, &t[0], &t[1], &t[2]);
              }});
    list.add({.name = {"avg_pool2d_backward", IK_F32, size},
              .operands = {x, out},
              .call = [](auto *ctx, auto *t) {
                  return ik_avg_pool2d_backward(ctx, &t[0], &t[1], &options);
              }});
}

} // namespace

void add_training(Workloads &list) {
    for (const Layer &layer : {Layer{3, 64, 224, 7, 2},
                               {64, 64, 56, 3, 1},
                               {64, 128, 56, 3, 2},
                               {64, 128, 56, 1, 2},
                               {512, 512, 7, 3, 1},
                               {144, 144, 56, 3, 1, 144}})
        for (const bool of_weight : {false, true})
            list.add(conv_backward(layer, of_weight));
    add_norm(list, "batch", {batch, 64, 56 * 56}, {1, 64, 1}, {64, 1});
    add_norm(list, "batch", {batch, 512, 7 * 7}, {1, 512, 1}, {512, 1});
    add_norm(list, "group", {batch, 32, 4, 1024}, {batch, 32, 1, 1}, {32, 4, 1});
    add_norm(list, "layer", {1024, 768}, {1024, 1}, {768});
    add_pooling(list);
    list.add({.name = {"vector_norm", IK_F32, std::to_string(odd)},
              .operands = {{IK_F32, {}}, {IK_F32, {odd}}},
              .call = [](auto *ctx, auto *t) {
                  return ik_vector_norm(ctx, &t[0], &t[1], 2, 0, nullptr, IK_REDUCE_ALL_AXES);
              }});
}

} // namespace bench
