// Every op and dtype of the catalogue in its everyday shape, where the list has no such workload.
#include "bench.h"

#include <algorithm>

extern "C" {
#include "cases/fixture.h"
}

namespace bench {
namespace {

void run_op(benchmark::State &state, const ik_context *ctx, const ik_typed_op &op, int64_t size) {
    const ik_case_spec spec{.op = op, .size = size, .distribution = IK_VALUES_TYPICAL};
    ik_case c;
    ik_case_make(&c, &spec);
    ik_fixture fixture{};
    ik_fixture_place(&fixture, &c, IK_AFTER_GUARD, 0);
    double bytes = 0;
    for (int32_t k = 0; k < c.count; k++)
        bytes += static_cast<double>(ik_operand_bytes(&c.operands[k]));
    measure(state, c.flops, bytes, [&] { return op.generator->call(ctx, &c, fixture.tensors); });
    ik_fixture_free(&fixture);
    ik_case_free(&c);
}

} // namespace

void add_catalogue(Benchmarks &list) {
    for (ik_typed_op op{}; ik_next_op(&op);)
        for (const int64_t n : {int64_t{1024}, small, large}) {
            const Name name{op.info->name, op.dtype, text({n})};
            if (std::any_of(workloads().begin(), workloads().end(),
                            [&](auto &w) { return w.name == name; }))
                continue;
            IK_FOR_EACH_LEVEL(level)
                list.push_back(
                    in_context(name, ik_level_name(level), level, IK_ENGINE_REPRODUCIBLE,
                               [=](auto &state, auto *ctx) { run_op(state, ctx, op, n); }));
        }
}

} // namespace bench
