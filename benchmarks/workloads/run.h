// What a workload needs in order to run: its operands in memory, and a context.
#ifndef IK_BENCHMARKS_WORKLOADS_RUN_H
#define IK_BENCHMARKS_WORKLOADS_RUN_H

#include "workload.h"

#include <memory>

extern "C" {
#include "dispatch/levels.h"
}

namespace bench {

// The operands, which must outlive this, with the same values each time.
class Tensors {
  public:
    explicit Tensors(const std::vector<Operand> &operands);
    const ik_tensor *data() const { return views_.data(); }

    // The first run packs the weights, if the workload has any, for its context's level.
    ik_status run(const Workload &workload, const ik_context *ctx);

  private:
    std::unique_ptr<ik_packed, decltype(&ik_packed_destroy)> packed_{nullptr, ik_packed_destroy};
    std::vector<std::unique_ptr<void, void (*)(void *)>> memory_;
    std::vector<Shape> strides_;
    std::vector<ik_tensor> views_;
};

using Context = std::unique_ptr<ik_context, decltype(&ik_context_destroy)>;

// Null on failure. IK_NO_LEVEL means the default. Unlike a pinned ISA, a level leaves oneDNN on.
Context make_context(ik_level level, ik_engine engine, int32_t threads);

} // namespace bench

#endif
