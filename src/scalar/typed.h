/* Reading and writing the real type that this file is compiled for (core/kernels/element.h). */
#ifndef IK_SCALAR_TYPED_H
#define IK_SCALAR_TYPED_H

#include "core/kernels/element.h"
#include "core/kernels/run.h"
#include "scalar/narrow.h"

/* libm's function for `number`: MATH(fma) is fmaf or fma. */
#if NUMBER_BITS == 32
#define MATH(name) name##f
#else
#define MATH(name) name
#endif

#if IS_FLOAT || IS_COMPLEX
/* CPUs disagree on the sign and payload of the NaNs that they compute. */
static inline number canonical(number x) { return isnan(x) ? (number)NAN : x; }
#endif

#if !IS_COMPLEX
static inline number widen(element x) {
#if IS_NARROW
    return narrow_to_f32(DTYPE, x);
#else
    return x;
#endif
}

/* A computed value as it is stored: narrow floats are rounded, and NaNs become canonical. */
static inline element finish(number x) {
#if IS_NARROW
    return (element)narrow_from_f64(DTYPE, x);
#elif IS_FLOAT
    return canonical(x);
#else
    return x;
#endif
}

IK_INLINE void map1(const ik_run *run, number op(number)) {
    const element *x = run->in[0];
    element *out = run->out;
    for (int64_t i = 0; i < run->n; i++)
        out[i] = finish(op(widen(x[i])));
}

IK_INLINE void map2(const ik_run *run, number op(number, number)) {
    const element *a = run->in[0], *b = run->in[1];
    element *out = run->out;
    for (int64_t i = 0; i < run->n; i++)
        out[i] = finish(op(widen(a[i]), widen(b[i])));
}

IK_INLINE void map_with_params(const ik_run *run, number op(number, const number *)) {
    const element *x = run->in[0];
    element *out = run->out;
    for (int64_t i = 0; i < run->n; i++)
        out[i] = finish(op(widen(x[i]), run->params));
}
#endif

#endif
