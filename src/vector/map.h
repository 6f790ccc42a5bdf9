/* Loops that turn a function of vectors into a run kernel. One body serves the loop and the tail.
 */
#ifndef IK_VECTOR_MAP_H
#define IK_VECTOR_MAP_H

#include "core/kernels/run.h"
#include "vector/simd.h"

/* Calls `step` for elements [i, i + n), where n is the constant `lanes` except in the tail. */
typedef void run_step(const ik_run *run, int64_t i, int64_t n);

IK_INLINE void for_each_vector(const ik_run *shared, int64_t lanes, run_step *step) {
    const ik_run run = *shared; /* a copy, which stores cannot alias */
    int64_t i = 0;
    for (; i + lanes <= run.n; i += lanes)
        step(&run, i, lanes);
    if (i < run.n)
        step(&run, i, run.n - i);
}

#ifdef ELEMENT
#include "vector/typed.h"

IK_INLINE void map1(const ik_run *run, vec op(vec)) {
    const int64_t n = run->n;
    const element *x = run->in[0];
    element *out = run->out;
    int64_t i = 0;
    for (; i + LANES <= n; i += LANES)
        store(out + i, op(load(x + i, LANES)), LANES);
    if (i < n)
        store(out + i, op(load(x + i, n - i)), n - i);
}

IK_INLINE void map2(const ik_run *run, vec op(vec, vec)) {
    const int64_t n = run->n;
    const element *a = run->in[0], *b = run->in[1];
    element *out = run->out;
    int64_t i = 0;
    for (; i + LANES <= n; i += LANES)
        store(out + i, op(load(a + i, LANES), load(b + i, LANES)), LANES);
    if (i < n)
        store(out + i, op(load(a + i, n - i), load(b + i, n - i)), n - i);
}
#endif

#endif
