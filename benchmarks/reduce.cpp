// Reductions and scans along inner axes, outer axes and short rows. The catalogue's benchmarks
// cover one long row of each op and dtype.
#include "bench.h"

namespace {

using Shape = std::vector<int64_t>;
using Axes = std::vector<int32_t>;

std::string label(const Shape &shape, const Axes &axes) {
    std::string text;
    for (const int64_t extent : shape)
        text += (text.empty() ? "" : "x") + std::to_string(extent);
    text += ",axes";
    for (const int32_t axis : axes)
        text += std::to_string(axis);
    return text;
}

Shape reduced(const bench::Tensor &x, const Axes &axes) {
    ik_shape shape;
    ik_reduce_shape(&shape, x, static_cast<int32_t>(axes.size()), axes.data(), 0);
    return {shape.extents, shape.extents + shape.ndim};
}

void add_reduce(const char *name, ik_reduce_op op, const Shape &shape, const Axes &axes,
                bool transposed = false) {
    const std::string size = label(shape, axes) + (transposed ? ",transposed" : "");
    bench::add_per_isa(name, IK_F32, size, [=](auto &state, auto *ctx) {
        const bench::Tensor dense(IK_F32, shape), x = transposed ? dense.permuted({1, 0}) : dense;
        const bench::Tensor out(IK_F32, reduced(x, axes));
        bench::measure(state, {x.bytes()}, [&] {
            return ik_reduce(ctx, op, out, x, static_cast<int32_t>(axes.size()), axes.data(), 0);
        });
    });
}

void add_argmax(const Shape &shape, int32_t axis) {
    bench::add_per_isa("argmax", IK_F32, label(shape, {axis}), [=](auto &state, auto *ctx) {
        const bench::Tensor x(IK_F32, shape), out(IK_I64, reduced(x, {axis}));
        bench::measure(state, {x.bytes()},
                       [&] { return ik_arg_reduce(ctx, IK_ARGMAX, out, x, axis, 0); });
    });
}

void add_cumsum(const Shape &shape, int32_t axis) {
    bench::add_per_isa("cumsum", IK_F32, label(shape, {axis}), [=](auto &state, auto *ctx) {
        const bench::Tensor x(IK_F32, shape), out(IK_F32, shape);
        bench::measure(state, {2 * x.bytes()},
                       [&] { return ik_scan(ctx, IK_SCAN_SUM, out, x, axis, 0); });
    });
}

const bench::Group group([] {
    for (const Shape &shape :
         {Shape{4096, 4096}, {256, 256}, {255, 257}, {65536, 3}, {8192, 20}, {20, 8192}}) {
        for (const int32_t axis : {0, 1}) {
            add_reduce("sum", IK_SUM, shape, {axis});
            add_reduce("max", IK_MAX, shape, {axis});
            add_reduce("logsumexp", IK_LOGSUMEXP, shape, {axis});
            add_argmax(shape, axis);
            add_cumsum(shape, axis);
        }
    }
    add_reduce("sum", IK_SUM, {32, 64, 56, 56}, {0, 2, 3});
    add_reduce("sum", IK_SUM, {4096, 4096}, {0, 1}, true);
});

} // namespace
