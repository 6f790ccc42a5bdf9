/* The one fact about the CPU that the scalar kernels need. dispatch/ sets it at load time. */
#ifndef IK_CORE_CPU_H
#define IK_CORE_CPU_H

#include <stdbool.h>

/* Whether SLEEF's scalar FMA functions can run. On x86-64 they need AVX2 as well. */
extern bool ik_cpu_runs_fused_sleef;

#endif
