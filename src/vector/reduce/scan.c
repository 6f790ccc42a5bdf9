/* Scans. A file compiled for a signed type serves the unsigned one too. */
#include "vector/reduce/scan_loop.h"

#if IS_COMPLEX
#include "vector/pairs.h"

enum { TWIN_DTYPE = DTYPE };

IK_INLINE vec add(vec a, vec b) { return a + b; }
IK_INLINE vec multiply(vec a, vec b) { return complex_product(a, b); }
IK_INLINE vec one(void) { return (vec)vec_zip_lower((vu8)splat(1), (vu8)splat(0), 8); }
#else
#include "vector/reduce/ranking.h"

#if IS_FLOAT
typedef vf64 vtotal;
#else
typedef vbits vtotal;
#endif

IK_INLINE vec add(vec a, vec b) { return (vec)((vtotal)a + (vtotal)b); }
IK_INLINE vec multiply(vec a, vec b) { return (vec)((vtotal)a * (vtotal)b); }
IK_INLINE vec one(void) { return (vec)SPLAT(vtotal, 1); }

static void running_extreme(const ik_scan_tile *tile) {
    scan_lanes((scanner){least, worst(), ALWAYS_AGREES, false, flip_for(tile->ranking)}, tile);
}
#endif

enum { WIDENS = IS_FLOAT && NUMBER_BITS == 32 };

/* f64 has 29 bits to spare on f32 values, so most of their sums are exact, in any order. */
static void running_sum(const ik_scan_tile *tile) {
    const regrouping regrouped = IS_COMPLEX ? NEVER_AGREES : IS_FLOAT ? MAY_AGREE : ALWAYS_AGREES;
    scan_lanes((scanner){add, {0}, regrouped, WIDENS}, tile);
}

static void running_product(const ik_scan_tile *tile) {
    scan_lanes((scanner){multiply, one(), NEVER_AGREES, WIDENS}, tile);
}

#if IS_FLOAT && NUMBER_BITS == 64
#include "vector/sleef_calls.h"

IK_INLINE vec logaddexp(vec a, vec b) {
    const vec gap = SELECT(a == b, splat(0), -vf64_abs(a - b)); /* equal infinities have none */
    return vf64_max(a, b) + SLEEF(log1p, u10)(SLEEF(exp, u10)(gap));
}

static void running_logaddexp(const ik_scan_tile *tile) {
    scan_lanes((scanner){logaddexp, -worst()}, tile);
}
#endif

static void install(ik_reduce_kernels *table, ik_scan_kind kind, ik_scan_kernel *kernel) {
    table->scan[kind][DTYPE] = kernel;
    table->scan[kind][TWIN_DTYPE] = kernel;
}

void INSTALL_KERNELS(ik_reduce_kernels *table) {
    install(table, IK_RUNNING_SUM, running_sum);
    install(table, IK_RUNNING_PRODUCT, running_product);
#if !IS_COMPLEX
    install(table, IK_RUNNING_EXTREME, running_extreme);
#endif
#if IS_FLOAT && NUMBER_BITS == 64
    install(table, IK_RUNNING_LOGADDEXP, running_logaddexp);
#endif
}
