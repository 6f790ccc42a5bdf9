// What the files of isokern-bench share. Names are <op or workload>/<dtype>/<ISA or peer>/<size>.
// Calls use one thread, or as many as ISOKERN_THREADS says.
#ifndef IK_BENCHMARKS_BENCH_H
#define IK_BENCHMARKS_BENCH_H

#include <benchmark/benchmark.h>
#include <isokern/isokern.h>

#include <functional>
#include <memory>
#include <string>
#include <vector>

extern "C" {
#include "cases/fixture.h"
}

namespace bench {

constexpr int64_t small = 1 << 16, large = 1 << 24;

// A row-major tensor of uniform values that owns its memory. Copies and views share the memory.
class Tensor {
  public:
    Tensor(ik_dtype dtype, std::vector<int64_t> shape, double low = -4, double high = 4);

    // Axis i of the view is axis order[i] of this tensor.
    Tensor permuted(const std::vector<int32_t> &order) const;

    operator const ik_tensor *() const;
    template <typename T> T *data() const { return static_cast<T *>(memory_.get()); }
    double bytes() const;

  private:
    std::shared_ptr<void> memory_;
    ik_dtype dtype_;
    std::vector<int64_t> shape_, strides_;
    mutable ik_tensor view_{};
};

struct Work {
    double bytes = 0, flops = 0;
};

// Times `call`, and reports FLOP per second if the work has any, else bytes per second.
void measure(benchmark::State &state, Work work, const std::function<ik_status()> &call);

using Body = std::function<void(benchmark::State &, const ik_context *)>;

// Registers <name>/<dtype>/<isa>/<size> for each ISA that can run here.
void add_per_isa(const std::string &name, ik_dtype dtype, const std::string &size, const Body &body,
                 bool with_scalar = true);

// Registers <name>/<dtype>/<label>/<size> once, on a context with this engine and no pinned ISA.
void add(const std::string &name, ik_dtype dtype, const std::string &label, const std::string &size,
         ik_engine engine, const Body &body);

int32_t threads();

// A file lists its benchmarks with: const bench::Group group([] { ... });
struct Group {
    explicit Group(void (*add_benchmarks)()) noexcept;
};

} // namespace bench

#endif
