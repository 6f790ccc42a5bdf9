/* Loops with none of the library around them, compiled for each ISA, to measure it against. */
#ifndef IK_BENCHMARKS_BARE_LOOPS_H
#define IK_BENCHMARKS_BARE_LOOPS_H

#include "dispatch/levels.h"

/* One of SLEEF's f32 functions, on a multiple of 16 elements. */
typedef void bare_sleef_fn(float *out, const float *x, int64_t n);

typedef struct bare_loops {
    /* Multiplies and adds f32 registers as fast as a core can, and returns the flops. */
    int64_t (*fma)(void);
    /* Reads memory as fast as a core can, and returns whether any bit is set. */
    bool (*read)(const void *from, int64_t bytes);
    /* NULL if the op has no loop. */
    bare_sleef_fn *(*sleef)(const char *op);
} bare_loops;

/* Weak, since a build has only some of the ISAs. */
extern const bare_loops bare_avx2 __attribute__((weak)), bare_avx512 __attribute__((weak)),
    bare_neon __attribute__((weak));

/* NULL for the scalar level, and for an extension, which adds nothing that they use. */
static inline const bare_loops *bare_loops_of(ik_level level) {
    switch (level) {
    case IK_LEVEL_AVX2: return &bare_avx2;
    case IK_LEVEL_AVX512: return &bare_avx512;
    case IK_LEVEL_NEON: return &bare_neon;
    default: return NULL;
    }
}

#endif
