// Normalisations in a transformer's shapes, on short rows, and along an outer axis.
#include "bench.h"

namespace {

std::string label(int64_t rows, int64_t n) {
    return std::to_string(rows) + "x" + std::to_string(n);
}

void add_softmax(const char *name, decltype(ik_softmax) *op, int64_t rows, int64_t n,
                 int32_t axis) {
    const std::string size = label(rows, n) + (axis == 0 ? ",axis0" : "");
    bench::add_per_isa(name, IK_F32, size, [=](auto &state, auto *ctx) {
        const bench::Tensor x(IK_F32, {rows, n}), out(IK_F32, {rows, n});
        bench::measure(state, {2 * x.bytes()}, [&] { return op(ctx, out, x, axis); });
    });
}

void add_norm(const char *name, decltype(ik_layer_norm) *op, ik_dtype dtype, int64_t rows,
              int64_t n) {
    bench::add_per_isa(name, dtype, label(rows, n), [=](auto &state, auto *ctx) {
        const bench::Tensor x(dtype, {rows, n}), out(dtype, {rows, n});
        const bench::Tensor weight(dtype, {n}), bias(dtype, {n});
        bench::measure(state, {2 * x.bytes()}, [&] { return op(ctx, out, x, weight, bias, 1e-5); });
    });
}

const bench::Group group([] {
    const std::pair<int64_t, int64_t> shapes[] = {
        {128, 768}, {1, 50257}, {1000, 67}, {8192, 10}, {4096, 4096}};
    for (const auto &[rows, n] : shapes) {
        add_softmax("softmax", ik_softmax, rows, n, 1);
        add_softmax("log_softmax", ik_log_softmax, rows, n, 1);
        add_norm("layer_norm", ik_layer_norm, IK_F32, rows, n);
        add_norm("rms_norm", ik_rms_norm, IK_F32, rows, n);
    }
    add_softmax("softmax", ik_softmax, 256, 256, 0);
    add_softmax("softmax", ik_softmax, 10, 8192, 0);
    add_norm("layer_norm", ik_layer_norm, IK_BF16, 128, 768);
});

} // namespace
