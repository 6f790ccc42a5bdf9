// Transposes and concatenation.
#include "bench.h"

#include <numeric>

namespace {

using Shape = std::vector<int64_t>;

void add_transpose(ik_dtype dtype, const std::string &size, const Shape &shape,
                   const std::vector<int32_t> &axes) {
    bench::add_per_isa("transpose", dtype, size, [=](auto &state, auto *ctx) {
        Shape permuted;
        for (const int32_t axis : axes)
            permuted.push_back(shape[axis]);
        const bench::Tensor x(dtype, shape), out(dtype, permuted);
        bench::measure(state, {2 * x.bytes()}, [&] {
            return ik_transpose(ctx, out, x, static_cast<int32_t>(axes.size()), axes.data());
        });
    });
}

std::string text(int64_t rows, int64_t columns) {
    return std::to_string(rows) + "x" + std::to_string(columns);
}

void add_square(ik_dtype dtype, int64_t side) {
    add_transpose(dtype, text(side, side), {side, side}, {1, 0});
}

void add_images(int64_t batch, int64_t channels, int64_t side) {
    const std::string size = text(batch, channels) + "x" + text(side, side);
    add_transpose(IK_F32, size + "_to_nhwc", {batch, channels, side, side}, {0, 2, 3, 1});
    add_transpose(IK_F32, size + "_to_nchw", {batch, side, side, channels}, {0, 3, 1, 2});
}

void add_reversal(int32_t rank) {
    std::vector<int32_t> axes(rank);
    std::iota(axes.rbegin(), axes.rend(), 0);
    add_transpose(IK_F32, "reverse_" + std::to_string(rank) + "_axes", Shape(rank, 2), axes);
}

void add_concatenate(int32_t count, int64_t rows, int64_t columns, int32_t axis) {
    const std::string size =
        std::to_string(count) + "_of_" + text(rows, columns) + "_axis" + std::to_string(axis);
    bench::add_per_isa("concatenate", IK_F32, size, [=](auto &state, auto *ctx) {
        std::vector<bench::Tensor> parts;
        std::vector<ik_tensor> inputs;
        parts.reserve(count);
        inputs.reserve(count);
        for (int32_t i = 0; i < count; i++)
            inputs.push_back(
                *static_cast<const ik_tensor *>(parts.emplace_back(IK_F32, Shape{rows, columns})));
        Shape shape{rows, columns};
        shape[axis] *= count;
        const bench::Tensor out(IK_F32, shape);
        bench::measure(state, {2 * out.bytes()},
                       [&] { return ik_concatenate(ctx, out, count, inputs.data(), axis); });
    });
}

const bench::Group group([] {
    for (const int64_t side : {64, 255, 256, 1000, 1024, 4095, 4096})
        add_square(IK_F32, side);
    for (const ik_dtype dtype : {IK_U8, IK_F16, IK_F64})
        for (const int64_t side : {256, 4096})
            add_square(dtype, side);
    add_images(1, 64, 56);
    add_images(32, 64, 56);
    add_images(32, 3, 224);
    add_reversal(16);
    add_reversal(24);
    for (const int32_t axis : {0, 1}) {
        add_concatenate(4, 128, 128, axis);
        add_concatenate(4, 2048, 2048, axis);
    }
    add_concatenate(3, bench::small, 1, 1);
    add_concatenate(1000, 1, 64, 0);
});

} // namespace
