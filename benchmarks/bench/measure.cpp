// From a call to a benchmark.
#include "bench.h"

#include <cstdlib>

namespace bench {

int32_t threads() {
    ik_context_options options{sizeof options};
    const bool asked = std::getenv("ISOKERN_THREADS") != nullptr;
    return asked && ik_context_get_options(nullptr, &options) == IK_OK ? options.threads : 1;
}

void measure(benchmark::State &state, double flops, double bytes,
             const std::function<ik_status()> &call) {
    // The first call also touches the output's pages and fills any cache.
    if (call() != IK_OK) {
        state.SkipWithError(ik_last_error());
        return;
    }
    while (state.KeepRunning())
        call();
    constexpr auto rate = benchmark::Counter::kIsIterationInvariantRate;
    state.counters["bytes_per_second"] = {bytes, rate};
    if (flops > 0)
        state.counters["flops_per_second"] = {flops, rate};
}

Benchmark in_context(const Name &name, const std::string &label, ik_level level, ik_engine engine,
                     const std::function<void(benchmark::State &, const ik_context *)> &body) {
    return {name, label, level, [=](benchmark::State &state) {
                if (const Context ctx = make_context(level, engine, threads()))
                    body(state, ctx.get());
                else
                    state.SkipWithError(ik_last_error());
            }};
}

Benchmark of_workload(const Workload &w, const std::string &label, ik_level level,
                      ik_engine engine) {
    const auto bytes = static_cast<double>(w.bytes_moved());
    return in_context(w.name, label, level, engine, [=](auto &state, auto *ctx) {
        Tensors tensors(w.operands);
        measure(state, static_cast<double>(w.flops), bytes, [&] { return tensors.run(w, ctx); });
    });
}

} // namespace bench
