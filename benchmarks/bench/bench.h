// What the files of isokern-bench share. A benchmark is named <op>/<dtype>/<label>/<size>, where
// the label is an ISA level, an engine or a baseline.
#ifndef IK_BENCHMARKS_BENCH_BENCH_H
#define IK_BENCHMARKS_BENCH_BENCH_H

#include "workloads/run.h"

#include <benchmark/benchmark.h>

namespace bench {

struct Benchmark {
    Name name;
    std::string label;
    ik_level level; // IK_NO_LEVEL for an engine or a baseline
    std::function<void(benchmark::State &)> run;

    std::string path() const {
        return name.op + "/" + ik_dtype_name(name.dtype) + "/" + label + "/" + name.size;
    }
};

using Benchmarks = std::vector<Benchmark>;

// One, or as many as ISOKERN_THREADS says.
int32_t threads();

// Times `call`, and reports bytes per second, and flops per second if it has any.
void measure(benchmark::State &state, double flops, double bytes,
             const std::function<ik_status()> &call);

// A benchmark that `body` runs, on a context of this level and engine.
Benchmark in_context(const Name &name, const std::string &label, ik_level level, ik_engine engine,
                     const std::function<void(benchmark::State &, const ik_context *)> &body);

Benchmark of_workload(const Workload &workload, const std::string &label,
                      ik_level level = IK_NO_LEVEL, ik_engine engine = IK_ENGINE_REPRODUCIBLE);

// Hands it to Google Benchmark.
inline auto *enrol(const Benchmark &b) {
    return benchmark::RegisterBenchmark(b.path().c_str(), b.run)->UseRealTime();
}

void add_baselines(Benchmarks &list, const Workload &workload);
void add_catalogue(Benchmarks &list);

// The limits of one core. A copy moves `bytes`, and so reads and writes twice as many.
constexpr int64_t least_copy = 1 << 10, most_copy = 1 << 27;
Benchmark copy_limit(int64_t bytes);
Benchmarks fma_limits();

// Runs them for `seconds` each, with a line for each name. False if any failed.
bool print_table(const Benchmarks &list, double seconds);

} // namespace bench

#endif
