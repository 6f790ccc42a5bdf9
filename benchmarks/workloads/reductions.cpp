// Reductions, scans and normalisations: along inner axes, outer axes and short rows.
#include "workload.h"

extern "C" {
#include "core/catalogue.h"
}

namespace bench {
namespace {

std::string size_along(const Shape &shape, const Axes &axes) {
    return text(shape) + (shape.size() > 1 ? ",axes" + join(axes, "") : "");
}

Shape without(Shape shape, const Axes &ascending) {
    for (auto axis = ascending.rbegin(); axis != ascending.rend(); ++axis)
        shape.erase(shape.begin() + *axis);
    return shape;
}

Workload reduce(ik_reduce_op op, const Shape &shape, const Axes &axes, bool transposed = false,
                ik_dtype dtype = IK_F32) {
    Operand x{dtype, shape, 0}; // a sum that cancels could not be compared
    for (auto axis = static_cast<int32_t>(shape.size()); transposed && axis-- > 0;)
        x.layout.push_back(axis);
    const auto naxes = static_cast<int32_t>(axes.size());
    return {
        .name = {ik_reduce_family.ops[op].name, dtype,
                 size_along(shape, axes) + (transposed ? ",transposed" : "")},
        .operands = {{dtype, without(shape, axes)}, x},
        .call = [=](auto *ctx,
                    auto *t) { return ik_reduce(ctx, op, &t[0], &t[1], naxes, axes.data(), 0); },
        .parameters = {{"axes", axes}},
        .tolerance = op == IK_MAX ? 0 : 1e-4};
}

Workload argmax(const Shape &shape, int32_t axis) {
    return {.name = {"argmax", IK_F32, size_along(shape, {axis})},
            .operands = {{IK_I64, without(shape, {axis})}, {IK_F32, shape}},
            .call = [=](auto *ctx,
                        auto *t) { return ik_arg_reduce(ctx, IK_ARGMAX, &t[0], &t[1], axis, 0); },
            .parameters = {{"axis", axis}}};
}

Workload cumsum(const Shape &shape, int32_t axis, ik_dtype dtype = IK_F32) {
    return {.name = {"cumsum", dtype, size_along(shape, {axis})},
            .operands = {{dtype, shape}, {dtype, shape}},
            .call = [=](auto *ctx,
                        auto *t) { return ik_scan(ctx, IK_SCAN_SUM, &t[0], &t[1], axis, 0); },
            .parameters = {{"axis", axis}},
            .tolerance = dtype == IK_F16 ? 0.5 : 1e-3}; // NumPy rounds each running sum to f16
}

Workload softmax(const char *name, decltype(ik_softmax) *op, const Shape &shape, int32_t axis = 1) {
    return {.name = {name, IK_F32, text(shape) + (axis == 0 ? ",axis0" : "")},
            .operands = {{IK_F32, shape}, {IK_F32, shape}},
            .call = [=](auto *ctx, auto *t) { return op(ctx, &t[0], &t[1], axis); },
            .parameters = {{"axis", axis}},
            .tolerance = 1e-5};
}

Workload norm(const char *name, decltype(ik_layer_norm) *op, const Operand &x) {
    const Operand row{x.dtype, {x.shape.back()}};
    return {.name = {name, x.dtype, text(x.shape)},
            .operands = {x, x, row, row},
            .call = [=](auto *ctx, auto *t) { return op(ctx, &t[0], &t[1], &t[2], &t[3], 1e-5); },
            .tolerance = 1e-5};
}

void add_cliffs(Workloads &list) {
    constexpr bool transposed = true;
    for (const Shape &shape : {Shape{1000, 1000}, {3001, 4999}, {131072, 3}, {3, 131072}})
        list.add(reduce(IK_SUM, shape, {0, 1}, transposed), "cliffs");
    list.add(reduce(IK_SUM, {100, 100, 100}, {0, 1, 2}, transposed), "cliffs");
    for (const ik_dtype dtype : {IK_C64, IK_C128})
        for (const Shape &shape : {Shape{512, 512}, {131072, 3}, {4, 65536}})
            list.add(reduce(IK_SUM, shape, {0}, !transposed, dtype), "cliffs");
    for (const ik_reduce_op op : {IK_SUM, IK_MAX})
        list.add(reduce(op, {131072, 3}, {0}), "cliffs");
    list.add(argmax({131072, 3}, 0), "cliffs");
    for (const ik_dtype dtype : {IK_F16, IK_F32})
        list.add(cumsum({131072, 3}, 0, dtype), "cliffs");
    for (const Shape &nchw :
         {Shape{8, 3, 128, 128}, {2, 21, 128, 128}, {8, 256, 14, 14}, {1, 150, 64, 64}})
        list.add(softmax("softmax", ik_softmax, nchw), "cliffs");
}

} // namespace

void add_reductions(Workloads &list) {
    add_cliffs(list);
    list.add(reduce(IK_SUM, {3001, 4999}, {0, 1}), "sum");
    list.add(reduce(IK_SUM, {3001, 4999}, {0}), "axis-sum");
    for (const int64_t n : {small, large}) {
        list.add(reduce(IK_MAX, {n}, {0}), "arithmetic");
        list.add(argmax({n}, 0), "arithmetic");
        list.add(reduce(IK_SUM, {n}, {0}), "sum");
    }
    list.add(reduce(IK_SUM, {4096, 4096}, {0}), "axis-sum");
    list.add(reduce(IK_SUM, {odd / 3, 3}, {1}), "cliffs");
    list.add(reduce(IK_SUM, {32, 64, 56, 56}, {0, 2, 3}));
    list.add(reduce(IK_SUM, {4096, 4096}, {0, 1}, true));
    for (const int64_t n : {small, odd})
        list.add(cumsum({n}, 0), "cumsum-one");
    for (const int32_t axis : {0, 1}) {
        for (const int64_t side : {256, 1000})
            list.add(cumsum({side, side}, axis), "cumsum-many");
        for (const Shape &shape :
             {Shape{4096, 4096}, {256, 256}, {255, 257}, {65536, 3}, {8192, 20}, {20, 8192}}) {
            for (const ik_reduce_op op : {IK_SUM, IK_MAX, IK_LOGSUMEXP})
                list.add(reduce(op, shape, {axis}));
            list.add(argmax(shape, axis));
            list.add(cumsum(shape, axis));
        }
    }

    for (const Shape &shape : {Shape{64, 1024}, {512, 768}, {4096, 100}}) {
        list.add(softmax("softmax", ik_softmax, shape), "softmax");
        list.add(norm("layer_norm", ik_layer_norm, {IK_F32, shape}), "layer-norm");
    }
    for (const Shape &shape : {Shape{128, 768}, {1, 50257}, {1000, 67}, {8192, 10}, {4096, 4096}}) {
        list.add(softmax("softmax", ik_softmax, shape));
        list.add(softmax("log_softmax", ik_log_softmax, shape));
        list.add(norm("layer_norm", ik_layer_norm, {IK_F32, shape}));
        list.add(norm("rms_norm", ik_rms_norm, {IK_F32, shape}));
    }
    for (const Shape &shape : {Shape{256, 256}, {10, 8192}})
        list.add(softmax("softmax", ik_softmax, shape, 0));
    list.add(norm("layer_norm", ik_layer_norm, {IK_BF16, {128, 768}}));
}

} // namespace bench
