/* AVX-512 F, CD, BW, DQ and VL: Skylake-X, Zen 4 and later. */
#ifndef IK_AVX512_ISA_H
#define IK_AVX512_ISA_H

#include <immintrin.h>

#define VEC_BYTES 64
#define VEC_REGISTERS 32
#define VEC_NON_TEMPORAL 1

/* The pieces of SLEEF's names, as in Sleef_finz_expf16_u10avx512f. */
#define SLEEF_ISA avx512f
#define SLEEF_LANES_f32 f16
#define SLEEF_LANES_f64 d8

#endif
