/* AVX2, with FMA and F16C. */
#ifndef IK_AVX2_ISA_H
#define IK_AVX2_ISA_H

#include <immintrin.h>

#define VEC_BYTES 32
#define VEC_REGISTERS 16
#define VEC_NON_TEMPORAL 1

#ifdef __AVXVNNI__
#define VEC_DOT_BYTES
#define VEC_DOT_MIXES_SIGNS 1
#endif

/* The pieces of SLEEF's names, as in Sleef_finz_expf8_u10avx2. */
#define SLEEF_ISA avx2
#define SLEEF_LANES_f32 f8
#define SLEEF_LANES_f64 d4

#endif
