#include "workload.h"

#include <algorithm>
#include <numeric>

namespace bench {

int64_t Operand::count() const {
    return std::accumulate(shape.begin(), shape.end(), int64_t{1}, std::multiplies());
}

Shape Operand::strides() const {
    Shape steps(shape.size());
    int64_t step = spacing;
    for (size_t depth = shape.size(); depth-- > 0;) {
        const size_t axis = layout.empty() ? depth : layout[depth];
        steps[axis] = step;
        step *= shape[axis];
    }
    return steps;
}

Operand Operand::stored_as(const Axes &axes) const {
    Operand copy = *this;
    copy.layout = axes;
    return copy;
}

int64_t Workload::bytes_moved() const {
    int64_t all = 0;
    for (const Operand &operand : operands)
        all += operand.bytes();
    return bytes ? bytes : all;
}

void Workloads::add(const Workload &workload, const char *row) {
    auto listed =
        std::find_if(all.begin(), all.end(), [&](auto &w) { return w.name == workload.name; });
    if (listed == all.end())
        listed = all.insert(listed, workload);
    if (row)
        listed->rows.emplace_back(row);
}

const std::vector<Workload> &workloads() {
    static Workloads list;
    if (list.all.empty())
        for (const auto add :
             {add_elementwise, add_reductions, add_moves, add_sampling, add_products, add_layers,
              add_attention, add_images, add_training, add_ggml})
            add(list);
    return list.all;
}

} // namespace bench
