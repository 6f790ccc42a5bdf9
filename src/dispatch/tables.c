#include "dispatch/tables.h"

#include "core/cpu.h"
#include "core/error.h"
#include "dispatch/cpu.h"
#include <pthread.h>

/* CMake lists each compilation of a kernel file as a UNIT, the scalar ones first. */
#define UNIT(isa, family, install) void install(ik_##family##_kernels *table);
#include "kernel_units.inc"
#undef UNIT

static ik_kernels tables[IK_ISA_SLOTS];
static bool filled[IK_ISA_SLOTS];
static pthread_once_t fill_once = PTHREAD_ONCE_INIT;

/* A vector table starts as the scalar one. An installer is itself compiled for its ISA, so it
 * must not run on a CPU that lacks it. */
static bool open_table(ik_cpu_features features, ik_isa isa) {
    if (!filled[isa] && ik_features_allow(features, isa)) {
        if (isa != IK_ISA_SCALAR)
            tables[isa] = tables[IK_ISA_SCALAR];
        filled[isa] = true;
    }
    return filled[isa];
}

static void fill_tables(void) {
    const ik_cpu_features features = ik_detect_cpu_features();
    ik_cpu_runs_fused_sleef =
        ik_features_allow(features, IK_ISA_AVX2) || ik_features_allow(features, IK_ISA_NEON);
#define UNIT(isa, family, install) \
    if (open_table(features, isa)) \
        install(&tables[isa].family);
#include "kernel_units.inc"
#undef UNIT
}

/* Also called on demand, since another library's constructor may run before this one. */
__attribute__((constructor)) static void ensure_tables(void) {
    pthread_once(&fill_once, fill_tables);
}

const ik_kernels *ik_kernels_for(ik_isa isa) {
    ensure_tables();
    return isa >= IK_ISA_SCALAR && isa <= IK_ISA_NEON && filled[isa] ? &tables[isa] : NULL;
}

ik_isa ik_best_isa(void) {
    ik_isa isa = IK_ISA_NEON;
    while (!ik_kernels_for(isa))
        isa--;
    return isa;
}

bool ik_isa_supported(ik_isa isa) { return isa == IK_ISA_AUTO || ik_kernels_for(isa); }

ik_status ik_check_isa(const char *function, ik_isa isa) {
    if ((uint32_t)isa >= IK_ISA_SLOTS)
        return IK_FAIL(function, IK_INVALID_ARGUMENT, "unknown ISA %d", (int)isa);
    if (!ik_isa_supported(isa))
        return IK_FAIL(function, IK_UNSUPPORTED, "%s cannot run here; the best ISA that can is %s",
                       ik_isa_name(isa), ik_isa_name(ik_best_isa()));
    return IK_OK;
}
