/* AVX-512 F, CD, BW, DQ and VL: Skylake-X, Zen 4 and later. */
#ifndef IK_AVX512_ISA_H
#define IK_AVX512_ISA_H

#include <immintrin.h>

#define VEC_BYTES 64
#define VEC_REGISTERS 32
#define VEC_NON_TEMPORAL 1

#ifdef __AVX512VNNI__
#define VEC_DOT_BYTES
#define VEC_DOT_MIXES_SIGNS 1
#endif
#ifdef __AVX512BF16__
#define VEC_DOT_BF16
#endif

/* The pieces of SLEEF's names, as in Sleef_finz_expf16_u10avx512f. */
#define SLEEF_ISA avx512f
#define SLEEF_LANES_f32 f16
#define SLEEF_LANES_f64 d8

#endif
