// 2^20 elements, as one row or as many.
#include "bench.h"

namespace {

enum class Input { random, sorted, equal, columns };

void add_shape(ik_dtype dtype, int64_t n, Input input = Input::random, const char *note = "") {
    const int64_t rows = (1 << 20) / n;
    const std::string size = std::to_string(rows) + "x" + std::to_string(n) + note;
    for (const bool positions : {false, true})
        bench::add_per_isa(
            positions ? "argsort" : "sort", dtype, size, [=](auto &state, auto *ctx) {
                const int32_t axis = input == Input::columns ? 0 : 1;
                const auto shape = axis ? std::vector{rows, n} : std::vector{n, rows};
                const double reach = input == Input::equal      ? 0
                                     : ik_dtype_size(dtype) > 2 ? 1e9
                                                                : 3e4;
                const bench::Tensor x(dtype, shape, -reach, reach);
                const bench::Tensor out(positions ? IK_I64 : dtype, shape);
                if (input == Input::sorted)
                    ik_sort(ctx, x, x, axis);
                bench::measure(state, {x.bytes() + out.bytes()}, [&] {
                    return (positions ? ik_argsort : ik_sort)(ctx, out, x, axis);
                });
            });
}

const bench::Group group([] {
    for (const ik_dtype dtype : {IK_F32, IK_F64, IK_I32, IK_I16, IK_U8})
        for (const int64_t n : {1 << 20, 100})
            add_shape(dtype, n);
    for (const int64_t n : {3, 17, 512, 513, 5000})
        add_shape(IK_F32, n);
    add_shape(IK_F32, 1 << 20, Input::sorted, "_sorted");
    add_shape(IK_F32, 1 << 20, Input::equal, "_equal");
    add_shape(IK_F32, 100, Input::columns, "_columns");
});

} // namespace
