// Every op and dtype of the catalogue in its everyday shape, and bare SLEEF loops beside them.
#include "bench.h"

extern "C" {
#include "bare_sleef.h"
}

namespace {

// With a bare loop, it times that on the same operands.
void run_cell(benchmark::State &state, const ik_context *ctx, const ik_cell &cell, int64_t size,
              const bare_loop *bare = nullptr) {
    const ik_recipe recipe{cell, false, size, IK_MIX_TYPICAL, 0};
    ik_case c;
    ik_case_make(&c, &recipe);
    ik_rig rig{};
    ik_rig_place(&rig, &c, IK_AFTER_GUARD, 0);
    bench::Work work{0, c.flops};
    for (int32_t k = 0; k < c.count; k++)
        work.bytes += static_cast<double>(ik_operand_bytes(&c.operands[k]));
    bench::measure(state, work, [&] {
        if (!bare)
            return cell.form->call(ctx, &c, rig.tensors);
        bare->run(static_cast<float *>(rig.tensors[0].data),
                  static_cast<float *>(rig.tensors[1].data), size);
        return IK_OK;
    });
    ik_rig_free(&rig);
    ik_case_free(&c);
}

void add_bare_loops(ik_isa isa, const bare_loop *loops) {
    for (const bare_loop *loop = loops; ik_isa_supported(isa) && loop->op; loop++)
        bench::add(loop->op, IK_F32, std::string("sleef_") + ik_isa_name(isa),
                   std::to_string(bench::small), IK_ENGINE_AUTO, [=](auto &state, auto *ctx) {
                       run_cell(state, ctx, ik_find_cell(loop->op, IK_F32), bench::small, loop);
                   });
}

const bench::Group group([] {
    for (ik_cell cell{}; ik_next_cell(&cell);)
        for (const int64_t size : {int64_t{1024}, bench::small, bench::large})
            bench::add_per_isa(cell.info->name, cell.dtype, std::to_string(size),
                               [=](auto &state, auto *ctx) { run_cell(state, ctx, cell, size); });
    add_bare_loops(IK_ISA_AVX2, bare_sleef_avx2);
    add_bare_loops(IK_ISA_AVX512, bare_sleef_avx512);
    add_bare_loops(IK_ISA_NEON, bare_sleef_neon);
});

} // namespace
