// What one core of this machine can do at best: copy memory, and multiply and add.
#include "bench.h"

#include <cstring>

extern "C" {
#include "bare_fma.h"
}

namespace {

void add_copy(int64_t bytes) {
    bench::add("limit_copy", IK_U8, "memcpy", std::to_string(bytes), IK_ENGINE_AUTO,
               [=](auto &state, auto *) {
                   const bench::Tensor out(IK_F64, {bytes / 8}), x(IK_F64, {bytes / 8});
                   bench::measure(state, {2 * x.bytes()}, [&] {
                       std::memcpy(out.data<char>(), x.data<char>(), bytes);
                       return IK_OK;
                   });
               });
}

void add_fma(ik_isa isa, double (*loop)()) {
    if (ik_isa_supported(isa))
        bench::add("limit_fma", IK_F32, ik_isa_name(isa), "registers", IK_ENGINE_AUTO,
                   [=](auto &state, auto *) {
                       bench::measure(state, {0, loop()}, [&] {
                           loop();
                           return IK_OK;
                       });
                   });
}

const bench::Group group([] {
    for (int64_t bytes = 1 << 10; bytes <= 1 << 27; bytes *= 2)
        add_copy(bytes);
    add_fma(IK_ISA_AVX2, bare_fma_avx2);
    add_fma(IK_ISA_AVX512, bare_fma_avx512);
    add_fma(IK_ISA_NEON, bare_fma_neon);
});

} // namespace
