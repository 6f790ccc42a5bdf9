/* The functions that SLEEF computes. */
#include "core/kernels/elementwise.h"
#include "vector/map.h"
#include "vector/sleef_calls.h"

IK_INLINE vec exponential(vec x) { return SLEEF(exp, u10)(x); }
IK_INLINE vec logarithm(vec x) { return SLEEF(log, u10)(x); }

static void exp_run(const ik_run *run) { map1(run, exponential); }
static void log_run(const ik_run *run) { map1(run, logarithm); }

void INSTALL_KERNELS(ik_elementwise_kernels *table) {
    table->map[IK_EXP][DTYPE] = exp_run;
    table->map[IK_LOG][DTYPE] = log_run;
}
