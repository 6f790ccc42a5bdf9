/* An ISA level is a set of CPU features and a table of kernels. Each public ISA is a level, and may
 * have extensions that refine it. A context runs the best level of its ISA that the CPU has. */
#ifndef IK_DISPATCH_LEVELS_H
#define IK_DISPATCH_LEVELS_H

#include "core/context.h"
#include "platform/features.h"

/* Each comes after its parent. */
typedef enum ik_level {
    IK_NO_LEVEL,
    IK_LEVEL_SCALAR,
    IK_LEVEL_AVX2,
    IK_LEVEL_AVX2_VNNI,
    IK_LEVEL_AVX512,
    IK_LEVEL_AVX512_VNNI,
    IK_LEVEL_AVX512_BF16,
    IK_LEVEL_NEON,
    IK_LEVEL_NEON_DOTPROD,
    IK_LEVEL_SLOTS
} ik_level;

typedef struct ik_level_info {
    const char *name;
    ik_isa isa;
    ik_level parent;      /* whose kernels serve wherever this level has none */
    ik_features features; /* beyond the parent's */
} ik_level_info;

extern const ik_level_info ik_levels[IK_LEVEL_SLOTS];

static inline const char *ik_level_name(ik_level level) { return ik_levels[level].name; }

bool ik_features_allow(ik_features features, ik_level level);

/* Whether this CPU and this build have the level. */
bool ik_level_runs(ik_level level);

/* The next level that runs here, or IK_NO_LEVEL. */
ik_level ik_next_level(ik_level level);
#define IK_FOR_EACH_LEVEL(level) \
    for (ik_level level = ik_next_level(IK_NO_LEVEL); level; (level) = ik_next_level(level))

/* Of those that run here and belong to the ISA, or to any for IK_ISA_AUTO; or IK_NO_LEVEL. */
ik_level ik_best_level(ik_isa isa);

/* The level must run here. */
void ik_context_use_level(ik_context *ctx, ik_level level);

/* Fails if the ISA is unknown or cannot run here. */
ik_status ik_check_isa(const char *function, ik_isa isa);

#endif
