// Uniformly random i64 indices into a matrix.
#include "bench.h"

namespace {

using Shape = std::vector<int64_t>;

struct Op {
    const char *name;
    decltype(&ik_gather) call;
    bool reads, per_slice;
};

constexpr Op gather{"gather", ik_gather, true, false};
constexpr Op scatter{"scatter", ik_scatter, false, false};
constexpr Op scatter_add{"scatter_add", ik_scatter_add, false, false};
constexpr Op index_select{"index_select", ik_index_select, true, true};
constexpr Op index_add{"index_add", ik_index_add, false, true};

// There are `count` indices along the axis.
void add_op(Op op, ik_dtype dtype, const Shape &shape, int32_t axis, int64_t count) {
    const std::string size = std::to_string(count) + "_in_" + std::to_string(shape[0]) + "x" +
                             std::to_string(shape[1]) + "_axis" + std::to_string(axis);
    bench::add_per_isa(op.name, dtype, size, [=](auto &state, auto *ctx) {
        Shape picked = shape;
        picked[axis] = count;
        const bench::Tensor table(dtype, shape), items(dtype, picked);
        const bench::Tensor index(IK_I64, op.per_slice ? Shape{count} : picked, 0,
                                  static_cast<double>(shape[axis] - 1));
        bench::measure(state, {2 * items.bytes() + index.bytes()}, [&] {
            return op.call(ctx, op.reads ? items : table, op.reads ? table : items, index, axis, 0);
        });
    });
}

const bench::Group group([] {
    for (const Op op : {gather, scatter, scatter_add}) {
        add_op(op, IK_F32, {1, bench::large}, 1, bench::small * 16);
        for (const int64_t side : {256, 4096})
            for (const int32_t axis : {0, 1})
                add_op(op, IK_F32, {side, side}, axis, side);
    }
    add_op(scatter_add, IK_BF16, {256, 256}, 1, 256);
    for (const Op op : {index_select, index_add}) {
        add_op(op, IK_F32, {32000, 768}, 0, 512); // an embedding table
        add_op(op, IK_F32, {32000, 768}, 0, 16384);
        add_op(op, IK_F32, {bench::small, 3}, 0, bench::small);
        for (const int32_t axis : {0, 1})
            add_op(op, IK_F32, {256, 256}, axis, 256);
    }
});

} // namespace
