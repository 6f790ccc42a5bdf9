// What one core of this machine can do at best: copy memory, and multiply and add.
#include "bench.h"

#include <cstring>

extern "C" {
#include "bare/loops.h"
}

namespace bench {

Benchmark copy_limit(int64_t bytes) {
    const Operand x{IK_F64, {bytes / 8}};
    const auto copy = [=](const ik_context *, const ik_tensor *t) {
        std::memcpy(t[0].data, t[1].data, bytes);
        return IK_OK;
    };
    return of_workload({{"limit_copy", IK_U8, text({bytes})}, {x, x}, copy}, "memcpy");
}

Benchmarks fma_limits() {
    Benchmarks list;
    IK_FOR_EACH_LEVEL(level)
        if (const bare_loops *bare = bare_loops_of(level)) {
            const auto fma = [=](const ik_context *, const ik_tensor *) {
                bare->fma();
                return IK_OK;
            };
            list.push_back(of_workload({{"limit_fma", IK_F32, "registers"}, {}, fma, bare->fma()},
                                       ik_level_name(level)));
        }
    return list;
}

} // namespace bench
