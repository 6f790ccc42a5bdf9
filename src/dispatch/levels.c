#include "dispatch/levels.h"

#include "core/error.h"
#include "core/kernels/table.h"
#include "platform/lock.h"

const ik_level_info ik_levels[IK_LEVEL_SLOTS] = {
    [IK_NO_LEVEL] = {"auto", IK_ISA_AUTO},
    [IK_LEVEL_SCALAR] = {"scalar", IK_ISA_SCALAR},
    [IK_LEVEL_AVX2] = {"avx2", IK_ISA_AVX2, IK_LEVEL_SCALAR,
                       IK_FEATURE(AVX) | IK_FEATURE(AVX2) | IK_FEATURE(FMA) | IK_FEATURE(F16C)},
    [IK_LEVEL_AVX2_VNNI] = {"avx2_vnni", IK_ISA_AVX2, IK_LEVEL_AVX2, IK_FEATURE(AVX_VNNI)},
    [IK_LEVEL_AVX512] = {"avx512", IK_ISA_AVX512, IK_LEVEL_AVX2,
                         IK_FEATURE(AVX512F) | IK_FEATURE(AVX512CD) | IK_FEATURE(AVX512BW) |
                             IK_FEATURE(AVX512DQ) | IK_FEATURE(AVX512VL)},
    [IK_LEVEL_AVX512_VNNI] = {"avx512_vnni", IK_ISA_AVX512, IK_LEVEL_AVX512,
                              IK_FEATURE(AVX512_VNNI)},
    [IK_LEVEL_AVX512_BF16] = {"avx512_bf16", IK_ISA_AVX512, IK_LEVEL_AVX512_VNNI,
                              IK_FEATURE(AVX512_BF16)},
    [IK_LEVEL_NEON] = {"neon", IK_ISA_NEON, IK_LEVEL_SCALAR, IK_FEATURE(NEON)},
    [IK_LEVEL_NEON_DOTPROD] = {"neon_dotprod", IK_ISA_NEON, IK_LEVEL_NEON, IK_FEATURE(DOTPROD)},
};

/* CMake lists each compilation of a kernel file as a UNIT, a parent's before its children's. */
#define UNIT(level, family, install) void install(ik_##family##_kernels *table);
#include "kernel_units.inc"
#undef UNIT

static ik_kernels tables[IK_LEVEL_SLOTS];
static bool filled[IK_LEVEL_SLOTS];

bool ik_features_allow(ik_features features, ik_level level) {
    const ik_level_info *info = &ik_levels[level];
    return !level || (!(info->features & ~features) && ik_features_allow(features, info->parent));
}

/* An installer is itself compiled for its level, so it must not run on a CPU that lacks that. */
static bool open_table(ik_features features, ik_level level) {
    if (!filled[level] && ik_features_allow(features, level)) {
        if (ik_levels[level].parent)
            tables[level] = tables[ik_levels[level].parent];
        filled[level] = true;
    }
    return filled[level];
}

static void fill_tables(void) {
    const ik_features features = ik_detect_features();
    ik_cpu_runs_fused_sleef =
        ik_features_allow(features, IK_LEVEL_AVX2) || ik_features_allow(features, IK_LEVEL_NEON);
#define UNIT(level, family, install) \
    if (open_table(features, level)) \
        install(&tables[level].family);
#include "kernel_units.inc"
#undef UNIT
}

/* Also called on demand, since another library's constructor may run before this one. */
__attribute__((constructor)) static void ensure_tables(void) {
    static ik_once once = IK_NOT_YET;
    ik_run_once(&once, fill_tables);
}

bool ik_level_runs(ik_level level) {
    ensure_tables();
    return filled[level];
}

ik_level ik_next_level(ik_level level) {
    while (++level < IK_LEVEL_SLOTS)
        if (ik_level_runs(level))
            return level;
    return IK_NO_LEVEL;
}

static int32_t ancestors_of(ik_level level) {
    return level ? 1 + ancestors_of(ik_levels[level].parent) : 0;
}

ik_level ik_best_level(ik_isa isa) {
    ik_level best = IK_NO_LEVEL;
    IK_FOR_EACH_LEVEL(level) {
        const bool belongs = isa == IK_ISA_AUTO || isa == ik_levels[level].isa;
        if (belongs && ancestors_of(level) >= ancestors_of(best))
            best = level;
    }
    return best;
}

void ik_context_use_level(ik_context *ctx, ik_level level) {
    ctx->options.isa = ik_levels[level].isa;
    ctx->level_name = ik_level_name(level);
    ctx->kernels = &tables[level];
    ctx->reference_kernels = &tables[IK_LEVEL_SCALAR];
}

bool ik_isa_supported(ik_isa isa) { return ik_best_level(isa) != IK_NO_LEVEL; }

/* An ISA has the name of its first level. */
static const char *find_isa_name(ik_isa isa) {
    for (ik_level level = IK_NO_LEVEL; level < IK_LEVEL_SLOTS; level++)
        if (ik_levels[level].isa == isa)
            return ik_level_name(level);
    return NULL;
}

const char *ik_isa_name(ik_isa isa) { return find_isa_name(isa) ? find_isa_name(isa) : "unknown"; }

ik_status ik_check_isa(const char *function, ik_isa isa) {
    if (!find_isa_name(isa))
        return IK_FAIL(function, IK_INVALID_ARGUMENT, "unknown ISA %d", (int)isa);
    if (!ik_isa_supported(isa))
        return IK_FAIL(function, IK_UNSUPPORTED, "%s cannot run here; the best ISA that can is %s",
                       ik_isa_name(isa), ik_isa_name(ik_levels[ik_best_level(IK_ISA_AUTO)].isa));
    return IK_OK;
}
