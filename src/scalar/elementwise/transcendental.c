/* The functions that SLEEF computes. */
#include "core/kernels/elementwise.h"
#include "scalar/sleef_calls.h"
#include "scalar/typed.h"

static number exponential(number x) { return SLEEF(exp, u10)(x); }
static number logarithm(number x) { return SLEEF(log, u10)(x); }

static void exp_run(const ik_run *run) { map1(run, exponential); }
static void log_run(const ik_run *run) { map1(run, logarithm); }

void INSTALL_KERNELS(ik_elementwise_kernels *table) {
    table->map[IK_EXP][DTYPE] = exp_run;
    table->map[IK_LOG][DTYPE] = log_run;
}
