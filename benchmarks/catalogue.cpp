// Every op and dtype of the catalogue in its everyday shape, and bare SLEEF loops beside them.
#include "bench.h"

extern "C" {
#include "bare_sleef.h"
}

namespace {

// With a bare loop, it times that on the same operands.
void run_op(benchmark::State &state, const ik_context *ctx, const ik_typed_op &op, int64_t size,
            const bare_loop *bare = nullptr) {
    const ik_case_spec spec{op, false, size, IK_VALUES_TYPICAL, 0};
    ik_case c;
    ik_case_make(&c, &spec);
    ik_fixture fixture{};
    ik_fixture_place(&fixture, &c, IK_AFTER_GUARD, 0);
    bench::Work work{0, c.flops};
    for (int32_t k = 0; k < c.count; k++)
        work.bytes += static_cast<double>(ik_operand_bytes(&c.operands[k]));
    bench::measure(state, work, [&] {
        if (!bare)
            return op.generator->call(ctx, &c, fixture.tensors);
        bare->run(static_cast<float *>(fixture.tensors[0].data),
                  static_cast<float *>(fixture.tensors[1].data), size);
        return IK_OK;
    });
    ik_fixture_free(&fixture);
    ik_case_free(&c);
}

void add_bare_loops(ik_isa isa, const bare_loop *loops) {
    for (const bare_loop *loop = loops; ik_isa_supported(isa) && loop->op; loop++)
        bench::add(loop->op, IK_F32, std::string("sleef_") + ik_isa_name(isa),
                   std::to_string(bench::small), IK_ENGINE_AUTO, [=](auto &state, auto *ctx) {
                       run_op(state, ctx, ik_op_named(loop->op, IK_F32), bench::small, loop);
                   });
}

const bench::Group group([] {
    for (ik_typed_op op{}; ik_next_op(&op);)
        for (const int64_t size : {int64_t{1024}, bench::small, bench::large})
            bench::add_per_isa(op.info->name, op.dtype, std::to_string(size),
                               [=](auto &state, auto *ctx) { run_op(state, ctx, op, size); });
    add_bare_loops(IK_ISA_AVX2, bare_sleef_avx2);
    add_bare_loops(IK_ISA_AVX512, bare_sleef_avx512);
    add_bare_loops(IK_ISA_NEON, bare_sleef_neon);
});

} // namespace
