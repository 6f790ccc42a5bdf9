/* SLEEF(exp, u10) is SLEEF's vector function for the type being compiled. Only its "finz" family
 * gives the same bits on every ISA, whatever the neighbouring lanes hold. */
#ifndef IK_VECTOR_SLEEF_CALLS_H
#define IK_VECTOR_SLEEF_CALLS_H

#include "vector/simd.h"
#include <sleef.h>

#define SLEEF_FOR(type, name, accuracy)                              \
    IK_JOIN(IK_JOIN(Sleef_finz_##name, IK_JOIN(SLEEF_LANES_, type)), \
            IK_JOIN(_##accuracy, SLEEF_ISA))
#define SLEEF(name, accuracy) SLEEF_FOR(NUMBER, name, accuracy)

#endif
