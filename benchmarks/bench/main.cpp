// isokern-bench: every workload on every ISA level that this CPU has, through Google Benchmark.
#include "bench.h"

#include <cstdio>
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
    state.counters[flops > 0 ? "flops_per_second" : "bytes_per_second"] = benchmark::Counter(
        flops > 0 ? flops : bytes, benchmark::Counter::kIsIterationInvariantRate);
}

void add(const Name &name, const std::string &label, ik_level level, ik_engine engine,
         const std::function<void(benchmark::State &, const ik_context *)> &body) {
    const std::string path =
        name.op + "/" + ik_dtype_name(name.dtype) + "/" + label + "/" + name.size;
    benchmark::RegisterBenchmark(path.c_str(), [=](benchmark::State &state) {
        if (const Context ctx = make_context(level, engine, threads()))
            body(state, ctx.get());
        else
            state.SkipWithError(ik_last_error());
    })->UseRealTime();
}

void add(const Workload &w, const std::string &label, ik_level level, ik_engine engine) {
    int64_t all_bytes = 0;
    for (const Operand &operand : w.operands)
        all_bytes += operand.bytes();
    const auto bytes = static_cast<double>(w.bytes ? w.bytes : all_bytes);
    add(w.name, label, level, engine, [=](auto &state, auto *ctx) {
        Tensors tensors(w.operands);
        measure(state, static_cast<double>(w.flops), bytes, [&] { return tensors.run(w, ctx); });
    });
}

static void add_workloads() {
    constexpr int64_t most_scalar_flops = 100'000'000; // the reference would take seconds on more
    for (const Workload &workload : workloads()) {
        IK_FOR_EACH_LEVEL(level)
            if (level != IK_LEVEL_SCALAR || workload.flops <= most_scalar_flops)
                add(workload, ik_level_name(level), level);
        if (workload.name.op == "matmul" || workload.name.op.starts_with("conv"))
            add(workload, "fastest", IK_NO_LEVEL, IK_ENGINE_FASTEST);
        add_baselines(workload);
    }
}

} // namespace bench

int main(int argc, char **argv) {
    benchmark::Initialize(&argc, argv);
    if (benchmark::ReportUnrecognizedArguments(argc, argv))
        return EXIT_FAILURE;
    ik_context_options options{sizeof options};
    if (ik_context_get_options(nullptr, &options) != IK_OK) {
        std::fprintf(stderr, "%s\n", ik_last_error());
        return EXIT_FAILURE;
    }
    benchmark::AddCustomContext("isokern_threads", std::to_string(bench::threads()));
    std::string levels;
    IK_FOR_EACH_LEVEL(level)
        levels += (levels.empty() ? "" : " ") + std::string(ik_level_name(level));
    benchmark::AddCustomContext("isokern_levels", levels);
    bench::add_workloads();
    bench::add_catalogue();
    bench::add_limits();
    benchmark::RunSpecifiedBenchmarks();
    benchmark::Shutdown();
    return EXIT_SUCCESS;
}
