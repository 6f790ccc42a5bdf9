#include "loops.h"

#include "vector/sleef_calls.h"
#include <string.h>

#define NUMBER f32

/* Enough independent chains to hide the latency of every FMA unit. */
enum { CHAINS = VEC_REGISTERS * 3 / 4, STEPS = 4096 };

static int64_t fma_loop(void) {
    /* So that the compiler can neither merge nor drop chains. */
    static volatile float opaque = 0.5F;
    const vf32 factor = SPLAT(vf32, opaque);
    vf32 sums[CHAINS];
    IK_UNROLL
    for (int32_t c = 0; c < CHAINS; c++)
        sums[c] = SPLAT(vf32, opaque);
    for (int32_t step = 0; step < STEPS; step++) {
        IK_UNROLL
        for (int32_t c = 0; c < CHAINS; c++)
            sums[c] = vf32_fma(factor, factor, sums[c]);
    }
    vf32 total = {0};
    IK_UNROLL
    for (int32_t c = 0; c < CHAINS; c++)
        total += sums[c];
    return total[0] > 0 ? 2 * LANES32 * CHAINS * STEPS : 0;
}

/* The prefetches spare it the wait at the start of each page. */
static bool read_loop(const void *from, int64_t bytes) {
    vu8 bits = {0};
    for (const char *at = from, *end = at + bytes - bytes % IK_CACHE_LINE; at < end;
         at += IK_CACHE_LINE) {
        ik_prefetch((uintptr_t)at + 2 * IK_PAGE_BYTES);
        IK_UNROLL
        for (int32_t i = 0; i < IK_CACHE_LINE; i += VEC_BYTES)
            bits |= vec_load(at + i, VEC_BYTES);
    }
    return ANY(bits != 0);
}

IK_INLINE void loop(float *out, const float *x, int64_t n, vf32 function(vf32)) {
    for (int64_t i = 0; i < n; i += LANES32)
        vec_store(out + i, (vu8)function((vf32)vec_load(x + i, VEC_BYTES)), VEC_BYTES);
}

static void exp_loop(float *out, const float *x, int64_t n) { loop(out, x, n, SLEEF(exp, u10)); }
static void expm1_loop(float *out, const float *x, int64_t n) {
    loop(out, x, n, SLEEF(expm1, u10));
}
static void log_loop(float *out, const float *x, int64_t n) { loop(out, x, n, SLEEF(log, u10)); }
static void log1p_loop(float *out, const float *x, int64_t n) {
    loop(out, x, n, SLEEF(log1p, u10));
}
static void sin_loop(float *out, const float *x, int64_t n) { loop(out, x, n, SLEEF(sin, u10)); }
static void cos_loop(float *out, const float *x, int64_t n) { loop(out, x, n, SLEEF(cos, u10)); }

static bare_sleef_fn *find_sleef_loop(const char *op) {
    static const struct {
        const char *op;
        bare_sleef_fn *run;
    } loops[] = {{"exp", exp_loop},     {"expm1", expm1_loop}, {"log", log_loop},
                 {"log1p", log1p_loop}, {"sin", sin_loop},     {"cos", cos_loop}};
    for (size_t i = 0; i < sizeof loops / sizeof *loops; i++)
        if (strcmp(loops[i].op, op) == 0)
            return loops[i].run;
    return NULL;
}

const bare_loops BARE_LOOPS = {.fma = fma_loop, .read = read_loop, .sleef = find_sleef_loop};
