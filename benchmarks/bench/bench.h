// What the files of isokern-bench share. A benchmark is named <op>/<dtype>/<label>/<size>, where
// the label is an ISA level, an engine or a baseline.
#ifndef IK_BENCHMARKS_BENCH_BENCH_H
#define IK_BENCHMARKS_BENCH_BENCH_H

#include "workloads/run.h"

#include <benchmark/benchmark.h>

namespace bench {

// One, or as many as ISOKERN_THREADS says.
int32_t threads();

// Times `call`, and reports flops per second if it has any, or else bytes per second.
void measure(benchmark::State &state, double flops, double bytes,
             const std::function<ik_status()> &call);

// Registers a benchmark that `body` runs, on a context of this level and engine.
void add(const Name &name, const std::string &label, ik_level level, ik_engine engine,
         const std::function<void(benchmark::State &, const ik_context *)> &body);

void add(const Workload &workload, const std::string &label, ik_level level = IK_NO_LEVEL,
         ik_engine engine = IK_ENGINE_REPRODUCIBLE);

void add_baselines(const Workload &workload);
void add_catalogue();
void add_limits();

} // namespace bench

#endif
