// Every op and dtype of the catalogue in its everyday shape, where the list has no such workload.
#include "bench.h"

#include <algorithm>

extern "C" {
#include "cases/rig.h"
}

namespace bench {
namespace {

void run_cell(benchmark::State &state, const ik_context *ctx, const ik_cell &cell, int64_t size) {
    const ik_recipe recipe{.cell = cell, .size = size, .mix = IK_MIX_TYPICAL};
    ik_case c;
    ik_case_make(&c, &recipe);
    ik_rig rig{};
    ik_rig_place(&rig, &c, IK_AFTER_GUARD, 0);
    double bytes = 0;
    for (int32_t k = 0; k < c.count; k++)
        bytes += static_cast<double>(ik_operand_bytes(&c.operands[k]));
    measure(state, c.flops, bytes, [&] { return cell.form->call(ctx, &c, rig.tensors); });
    ik_rig_free(&rig);
    ik_case_free(&c);
}

} // namespace

void add_catalogue() {
    for (ik_cell cell{}; ik_next_cell(&cell);)
        for (const int64_t n : {int64_t{1024}, small, large}) {
            const Name name{cell.info->name, cell.dtype, text({n})};
            if (std::any_of(workloads().begin(), workloads().end(),
                            [&](auto &w) { return w.name == name; }))
                continue;
            IK_FOR_EACH_LEVEL(level)
                add(name, ik_level_name(level), level, IK_ENGINE_REPRODUCIBLE,
                    [=](auto &state, auto *ctx) { run_cell(state, ctx, cell, n); });
        }
}

} // namespace bench
