/* Advanced SIMD as every AArch64 CPU has it. */
#ifndef IK_NEON_ISA_H
#define IK_NEON_ISA_H

#include <arm_neon.h>

#define VEC_BYTES 16
#define VEC_REGISTERS 32
#define VEC_NON_TEMPORAL 0 /* Arm cores detect a run of whole-line stores by themselves */

#ifdef __ARM_FEATURE_DOTPROD
#define VEC_DOT_BYTES
#define VEC_DOT_MIXES_SIGNS 0
#endif

/* The pieces of SLEEF's names, as in Sleef_finz_expf4_u10advsimd. */
#define SLEEF_ISA advsimd
#define SLEEF_LANES_f32 f4
#define SLEEF_LANES_f64 d2

#endif
