/* The vector of the type for which this file is being compiled (core/kernels/element.h). */
#ifndef IK_VECTOR_TYPED_H
#define IK_VECTOR_TYPED_H

#include "core/kernels/element.h"
#include "core/kernels/run.h"
#include "vector/narrow.h"

typedef IK_JOIN(v, NUMBER) vec;
typedef IK_JOIN(vi, NUMBER_BITS) vmask;
typedef IK_JOIN(vu, NUMBER_BITS) vbits;

/* Elements per vector. A complex element takes two lanes. */
enum { LANES = VEC_BYTES / (IS_COMPLEX ? sizeof(element) : sizeof(number)) };

/* A primitive for this type: TYPED(fma) is vf32_fma or vf64_fma. */
#define TYPED(name) IK_JOIN(IK_JOIN(v, NUMBER), _##name)

IK_INLINE vec splat(number x) { return SPLAT(vec, x); }

/* x where the mask is set, and +0 elsewhere. */
IK_INLINE vec only_where(vmask mask, vec x) { return (vec)(mask & (vmask)x); }

/* The first n elements, at most LANES; the other lanes are zero. */
IK_INLINE vec load(const element *from, int64_t n) {
#if IS_NARROW
    return IK_JOIN(ELEMENT, _load)(from, n);
#else
    return (vec)vec_load(from, n * (int64_t)sizeof(element));
#endif
}

/* Computed values that need no rounding, with their NaNs made canonical. */
IK_INLINE vec as_stored(vec v) {
#if IS_FLOAT || IS_COMPLEX
    return TYPED(canonical)(v);
#else
    return v;
#endif
}

/* Stores n computed values: narrow floats are rounded, and NaNs become canonical. */
IK_INLINE void store(element *to, vec v, int64_t n) {
#if IS_NARROW
    IK_JOIN(ELEMENT, _store)(to, v, n);
#else
    vec_store(to, (vu8)as_stored(v), n * (int64_t)sizeof(element));
#endif
}

#endif
