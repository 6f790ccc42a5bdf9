#include "bare_fma.h"

#include "vector/simd.h"

/* Enough independent chains to hide the latency of every FMA unit. */
enum { CHAINS = VEC_REGISTERS * 3 / 4, STEPS = 4096 };

double BARE_FMA(void) {
    static volatile float opaque =
        0.5F; /* so that the compiler can neither merge nor drop chains */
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
    return total[0] > 0 ? 2.0 * LANES32 * CHAINS * STEPS : 0;
}
