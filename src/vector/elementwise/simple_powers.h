/* The powers 2, 3, -1 and 1/2, which take a few exact steps. Each lane goes by its own exponent, so
 * a scalar and a tensor full of it agree. The including file defines BASE_BITS, as 32 or 64. */
#ifndef IK_VECTOR_ELEMENTWISE_SIMPLE_POWERS_H
#define IK_VECTOR_ELEMENTWISE_SIMPLE_POWERS_H

#include "vector/elementwise/floats.h"

typedef IK_JOIN(ik_f, BASE_BITS) base;
typedef IK_JOIN(vf, BASE_BITS) vbase;
typedef IK_JOIN(vu, BASE_BITS) vbase_bits;
#define BASE(name) IK_JOIN(IK_JOIN(vf, BASE_BITS), _##name)

enum { BASE_LANES = VEC_BYTES / sizeof(base) };

IK_INLINE vbase square(vbase x) { return x * x; }
IK_INLINE vbase reciprocal(vbase x) { return 1 / x; }

/* With the square in two words, unless the result is infinite. */
IK_INLINE vbase cube(vbase x) {
    const vbase high = square(x);
    const vbase fine = BASE(fma)(high, x, BASE(fma)(x, x, -high) * x);
    if (!ANY(high > 0x1p80F)) /* the cube of 2^40 is finite */
        return fine;
    return SELECT(BASE(abs)(high * x) == INFINITY, high * x, fine);
}

/* Unlike a root, it takes -0 to +0, and -infinity to +infinity. */
IK_INLINE vbase half_power(vbase x) { return SELECT(x == -INFINITY, -x, BASE(sqrt)(x + 0)); }

/* Most exponents have a longer significand than the four. */
IK_INLINE bool may_be_simple(vbase y) {
    enum { SIGN_AND_EXPONENT_BITS = BASE_BITS == 32 ? 9 : 12 };
    return ANY((vbase_bits)y << (SIGN_AND_EXPONENT_BITS + 1) == 0);
}

IK_INLINE vbase power_by(vbase general(vbase, vbase), vbase x, vbase y) {
    const vbase p = general(x, y);
    if (!may_be_simple(y) || !ANY((y == 2) | (y == 3) | (y == -1) | (y == 0.5F)))
        return p;
    return SELECT(y == 2, square(x),
                  SELECT(y == 3, cube(x),
                         SELECT(y == -1, reciprocal(x), SELECT(y == 0.5F, half_power(x), p))));
}

IK_INLINE vu8 bits_at(const base *y, int64_t i) { return vec_load(y + i, VEC_BYTES); }

/* Of at least two vectors. The last two overlap those before them. */
IK_INLINE bool has_one_exponent(const base *y, int64_t n) {
    const vu8 first = (vu8)SPLAT(vbase, *y);
    vu8 differs = bits_at(y, n - BASE_LANES) ^ first;
    for (int64_t i = 0; i + 2 * BASE_LANES <= n; i += 2 * BASE_LANES)
        differs |= (bits_at(y, i) ^ first) | (bits_at(y, i + BASE_LANES) ^ first);
    return !ANY(((bits_at(y, n - 2 * BASE_LANES) ^ first) | differs) != 0);
}

IK_INLINE void raise_all(const ik_run *run, vbase op(vbase)) {
    const char *x = run->in[0];
    char *out = run->out;
    int64_t left = run->n * (int64_t)sizeof(base);
    IK_UNROLL_BY(2)
    for (; left >= VEC_BYTES; left -= VEC_BYTES, x += VEC_BYTES, out += VEC_BYTES)
        vec_store(out, (vu8)BASE(canonical)(op((vbase)vec_load(x, VEC_BYTES))), VEC_BYTES);
    vec_store(out, (vu8)BASE(canonical)(op((vbase)vec_load(x, left))), left);
}

/* False, with nothing done, unless the run is long and has one of the four throughout. */
static bool raise_simply(const ik_run *run) {
    const base y = run->n >= 2 * BASE_LANES ? *(const base *)run->in[1] : 0;
    if ((y != 2 && y != 3 && y != -1 && y != 0.5F) || !has_one_exponent(run->in[1], run->n))
        return false;
    if (y == 2)
        raise_all(run, square);
    else if (y == 3)
        raise_all(run, cube);
    else if (y == -1)
        raise_all(run, reciprocal);
    else
        raise_all(run, half_power);
    return true;
}

#endif
