/* Fused multiply-adds on f32 registers, as fast as a core can do them. */
#ifndef IK_BENCHMARKS_BARE_FMA_H
#define IK_BENCHMARKS_BARE_FMA_H

/* Each returns how many floating-point operations it did. Weak, since a build has only some of the
 * ISAs. */
double bare_fma_avx2(void) __attribute__((weak));
double bare_fma_avx512(void) __attribute__((weak));
double bare_fma_neon(void) __attribute__((weak));

#endif
