/* SLEEF(exp, u10) is SLEEF's scalar function for the type being compiled: the "finz" one, which
 * matches the vector code, or on a CPU without FMA the "cinz" one, whose bits differ. */
#ifndef IK_SCALAR_SLEEF_CALLS_H
#define IK_SCALAR_SLEEF_CALLS_H

#include "platform/base.h"
#include "platform/features.h"
#include <math.h>

/* SLEEF 3.5 declares its scalar FMA functions only under this macro. */
#ifndef FP_FAST_FMA
#define FP_FAST_FMA 1
#endif
#include <sleef.h>

#define SLEEF_SCALAR_f32 f1
#define SLEEF_SCALAR_f64 d1

#define SLEEF_NAME(prefix, type, suffix) \
    IK_JOIN(IK_JOIN(prefix, IK_JOIN(SLEEF_SCALAR_, type)), suffix)
#define SLEEF_FOR(type, name, accuracy)                                                   \
    (ik_cpu_runs_fused_sleef ? SLEEF_NAME(Sleef_finz_##name, type, _##accuracy##purecfma) \
                             : SLEEF_NAME(Sleef_cinz_##name, type, _##accuracy##purec))
#define SLEEF(name, accuracy) SLEEF_FOR(NUMBER, name, accuracy)

#endif
