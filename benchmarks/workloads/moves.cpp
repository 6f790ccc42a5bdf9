// Transposes, concatenation, indexing and sorting.
#include "workload.h"

#include <numeric>

namespace bench {
namespace {

using std::to_string;

Workload transpose(const Operand &x, const Axes &axes, const std::string &size) {
    Operand out{x.dtype};
    for (const int32_t axis : axes)
        out.shape.push_back(x.shape[axis]);
    return {.name = {"transpose", x.dtype, size},
            .operands = {out, x},
            .call = [=](auto *ctx,
                        auto *t) { return ik_transpose(ctx, &t[0], &t[1], t->ndim, axes.data()); },
            .parameters = {{"axes", axes}}};
}

Workload square(int64_t side, ik_dtype dtype = IK_F32) {
    return transpose({dtype, {side, side}}, {1, 0}, text({side, side}));
}

Workload to_nhwc(const Shape &nchw) {
    return transpose({IK_F32, nchw}, {0, 2, 3, 1}, text(nchw) + "_to_nhwc");
}

Workload to_nchw(const Shape &nchw) {
    const Shape nhwc{nchw[0], nchw[2], nchw[3], nchw[1]};
    return transpose({IK_F32, nhwc}, {0, 3, 1, 2}, text(nchw) + "_to_nchw");
}

Workload reversal(int32_t rank) {
    Axes axes(rank);
    std::iota(axes.rbegin(), axes.rend(), 0);
    return transpose({IK_F32, Shape(rank, 2)}, axes, "reverse_" + to_string(rank) + "_axes");
}

Workload concatenate(int32_t count, const Shape &part, int32_t axis) {
    std::vector operands(1 + count, Operand{IK_F32, part});
    operands[0].shape[axis] *= count;
    return {
        .name = {"concatenate", IK_F32,
                 to_string(count) + "_of_" + text(part) + "_axis" + to_string(axis)},
        .operands = operands,
        .call = [=](auto *ctx, auto *t) { return ik_concatenate(ctx, &t[0], count, &t[1], axis); },
        .parameters = {{"axis", axis}}};
}

struct Indexing {
    const char *name;
    decltype(ik_gather) *call;
    bool reads, per_slice;
};

constexpr Indexing gather{.name = "gather", .call = ik_gather, .reads = true},
    scatter{.name = "scatter", .call = ik_scatter},
    scatter_add{.name = "scatter_add", .call = ik_scatter_add},
    index_select{.name = "index_select", .call = ik_index_select, .reads = true, .per_slice = true},
    index_add{.name = "index_add", .call = ik_index_add, .per_slice = true};

// There are `count` random indices along the axis of a table.
Workload indexed(Indexing op, const Shape &shape, int32_t axis, int64_t count,
                 ik_dtype dtype = IK_F32) {
    Operand table{dtype, shape}, items = table;
    items.shape[axis] = count;
    const Operand index{IK_I64, op.per_slice ? Shape{count} : items.shape, 0,
                        static_cast<double>(shape[axis])};
    return {.name = {op.name, dtype,
                     to_string(count) + "_in_" + text(shape) + "_axis" + to_string(axis)},
            .operands = {op.reads ? items : table, op.reads ? table : items, index},
            .call = [=](auto *ctx, auto *t) { return op.call(ctx, &t[0], &t[1], &t[2], axis, 0); },
            .bytes = 2 * items.bytes() + index.bytes(),
            .parameters = {{"axis", axis}},
            .tolerance = op.reads ? 0 : 1e-5};
}

Workload sort(bool positions, const Operand &x, const char *note = "", int32_t axis = 1) {
    const auto op = positions ? ik_argsort : ik_sort;
    return {.name = {positions ? "argsort" : "sort", x.dtype,
                     text({x.shape[1 - axis], x.shape[axis]}) + note},
            .operands = {{positions ? IK_I64 : x.dtype, x.shape}, x},
            .call = [=](auto *ctx, auto *t) { return op(ctx, &t[0], &t[1], axis); },
            .parameters = {{"axis", axis}}};
}

Workload column_major(Workload w) {
    w.name.size += "_column_major";
    for (Operand &x : w.operands)
        if (x.shape.size() == 2)
            x.layout = {1, 0};
    return w;
}

// Half of the indices count from the end.
Workload wrapping_take(int64_t n) {
    Workload w = indexed(index_select, {n}, 0, n);
    w.name.op = "take";
    w.operands[2].low = -w.operands[2].high;
    w.call = [](auto *ctx, auto *t) {
        return ik_index_select(ctx, &t[0], &t[1], &t[2], 0, IK_INDEX_WRAP_NEGATIVES);
    };
    return w;
}

Workload tril(const Shape &shape) {
    return {.name = {"tril", IK_F32, text(shape)},
            .operands = {{IK_F32, shape}, {IK_F32, shape}},
            .call = [](auto *ctx, auto *t) { return ik_tril(ctx, &t[0], &t[1], -2, -1, 0); }};
}

void add_cliffs(Workloads &list) {
    for (const bool positions : {false, true}) {
        for (const auto &[order, note] : {std::pair{Order::descending, "_descending"},
                                          {Order::organ_pipe, "_organ_pipe"},
                                          {Order::rotated, "_rotated"}})
            list.add(sort(positions, {IK_I64, {1, 1 << 18}, -1e15, 1e15, {}, order}, note),
                     "cliffs");
        for (const int64_t n : {513, 2000})
            list.add(sort(positions, {IK_U8, {512, n}, 0, 256}), "cliffs");
        list.add(sort(positions, {IK_I16, {512, 513}, -3e4, 3e4}), "cliffs");
    }
    for (const Indexing op : {gather, index_select, scatter_add}) {
        for (const int32_t axis : {0, 1}) {
            const Workload all = column_major(indexed(op, {700, 700}, axis, 700));
            list.add(all, "cliffs");
            Workload input = all;
            input.name.size += "_input";
            input.operands[0].layout = input.operands[2].layout = {};
            list.add(input, "cliffs");
        }
    }
    list.add(wrapping_take(small), "cliffs");
    for (const Shape &shape : {Shape{131072, 3}, {3, 131072}, {16384, 4, 4}, {4096, 40}})
        list.add(tril(shape), "cliffs");
    list.add(concatenate(10000, {3}, 0), "cliffs");
    list.add(concatenate(10000, {2, 2}, 1), "cliffs");
}

void add_layouts(Workloads &list) {
    list.add(transpose({IK_F32, {3001, 4999}}, {1, 0}, "3001x4999"), "transpose");
    for (const Workload &workload :
         {square(256), square(4096), to_nhwc({8, 64, 56, 56}), to_nhwc({8, 3, 224, 224})})
        list.add(workload, "transpose");
    list.add(reversal(24), "cliffs");
    for (const int64_t side : {64, 255, 1000, 1024, 4095})
        list.add(square(side));
    for (const ik_dtype dtype : {IK_U8, IK_F16, IK_F64})
        for (const int64_t side : {256, 4096})
            list.add(square(side, dtype));
    for (const Shape &images : {Shape{1, 64, 56, 56}, {32, 64, 56, 56}, {32, 3, 224, 224}}) {
        list.add(to_nhwc(images));
        list.add(to_nchw(images));
    }
    list.add(reversal(16));

    list.add(concatenate(4, {512, 512}, 0), "indexing");
    list.add(concatenate(4, {4096, 64}, 1), "indexing");
    for (const int32_t axis : {0, 1})
        for (const int64_t side : {128, 2048})
            list.add(concatenate(4, {side, side}, axis));
    list.add(concatenate(3, {small, 1}, 1));
    list.add(concatenate(1000, {1, 64}, 0));
}

void add_indexing(Workloads &list) {
    for (const int32_t axis : {0, 1})
        list.add(indexed(gather, {1000, 1000}, axis, 1000), "indexing");
    list.add(indexed(index_select, {16384, 768}, 0, 2048), "indexing");
    list.add(indexed(index_select, {1000, 1000}, 1, 500), "indexing");
    list.add(indexed(index_select, {small}, 0, small), "indexing");
    list.add(indexed(scatter_add, {4096}, 0, 1 << 20), "indexing");
    list.add(indexed(scatter_add, {1000, 1000}, 1, 1000), "indexing");
    list.add(indexed(scatter_add, {256, 256}, 1, 256, IK_BF16));
    for (const Indexing op : {gather, scatter, scatter_add}) {
        list.add(indexed(op, {1, large}, 1, 1 << 20));
        for (const int64_t side : {256, 4096})
            for (const int32_t axis : {0, 1})
                list.add(indexed(op, {side, side}, axis, side));
    }
    for (const Indexing op : {index_select, index_add}) {
        for (const int64_t tokens : {512, 16384})
            list.add(indexed(op, {32000, 768}, 0, tokens)); // an embedding table
        list.add(indexed(op, {small, 3}, 0, small));
        for (const int32_t axis : {0, 1})
            list.add(indexed(op, {256, 256}, axis, 256));
    }
}

void add_sorts(Workloads &list, bool positions) {
    constexpr int64_t total = 1 << 20;
    list.add(sort(positions, {IK_F32, {1, total}}), "sort-one");
    list.add(sort(positions, {IK_F32, {4096, 100}}), "sort-many");
    for (const int64_t n : {3, 17, 100, 512, 513, 5000})
        list.add(sort(positions, {IK_F32, {total / n, n}}));
    for (const Shape &shape : {Shape{1, total}, {total / 100, 100}})
        for (const Operand &x : {Operand{IK_F64, shape},
                                 {IK_I32, shape, -1e9, 1e9},
                                 {IK_I16, shape, -3e4, 3e4},
                                 {IK_U8, shape, 0, 256}})
            list.add(sort(positions, x));
    list.add(sort(positions, {.dtype = IK_F32, .shape = {1, total}, .order = Order::ascending},
                  "_sorted"));
    list.add(sort(positions, {IK_F32, {1, total}, 0, 0}, "_equal"));
    list.add(sort(positions, {IK_F32, {100, total / 100}}, "_columns", 0));
}

} // namespace

void add_moves(Workloads &list) {
    add_layouts(list);
    add_indexing(list);
    add_cliffs(list);
    Workload values_only = sort(false, {IK_F32, {1, 700'001}});
    values_only.parameters["stable"] = 0;
    list.add(values_only, "sort-default");
    for (const bool positions : {false, true})
        add_sorts(list, positions);
}

} // namespace bench
