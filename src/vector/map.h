/* Loops that turn a function of vectors into a run kernel. One body serves loop and tail. */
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

/* A whole vector of a run's output, which starts a whole number of vectors into it. */
IK_INLINE void put_vector(const ik_run *run, void *to, vu8 v) {
    if (VEC_NON_TEMPORAL && run->non_temporal)
        vec_store_non_temporal(to, v);
    else
        vec_store(to, v, VEC_BYTES);
}

/* Cheap ops load this many vectors before they store one. With fewer, Zen 4 stalls each 64-byte
 * load behind an earlier store at the same offset in its page, as neighbouring allocations often
 * are. */
enum { CHEAP_BATCH = VEC_BYTES / 8 };

#ifdef ELEMENT
#include "vector/typed.h"

/* An op on vectors, of which one form is set. It is inlined into the loop. */
typedef struct formula {
    vec (*unary)(vec x);
    vec (*binary)(vec a, vec b);
    vec (*with_params)(vec x, const number *params);
} formula;

/* The loop takes this many vectors at a time, so that their chains of latency overlap. */
#ifndef BATCH
#define BATCH 2
#endif

/* Two vectors of bf16 need no shuffles if one takes the even elements and one the odd. */
IK_INLINE bool splits_by_parity(int32_t count) { return DTYPE == IK_BF16 && count % 2 == 0; }

/* `count` vectors of n elements each. Only a single one may be partial. */
IK_INLINE void load_batch(vec *v, int32_t count, const element *from, int64_t n) {
    if (splits_by_parity(count)) {
        IK_UNROLL
        for (int32_t k = 0; k + 1 < count; k += 2) {
            const vu32 pairs = (vu32)vec_load(from + k * LANES, VEC_BYTES);
            v[k] = (vec)(pairs << 16);
            v[k + 1] = (vec)(pairs & 0xffff0000);
        }
        return;
    }
    IK_UNROLL
    for (int32_t k = 0; k < count; k++)
        v[k] = load(from + k * LANES, n);
}

IK_INLINE void store_batch(const ik_run *run, int64_t i, const vec *v, int32_t count, int64_t n) {
    element *to = (element *)run->out + i;
    if (splits_by_parity(count)) {
        IK_UNROLL
        for (int32_t k = 0; k + 1 < count; k += 2)
            vec_store(to + k * LANES,
                      (vu8)(bf16_round((vf32)v[k]) | bf16_round((vf32)v[k + 1]) << 16), VEC_BYTES);
        return;
    }
    IK_UNROLL
    for (int32_t k = 0; k < count; k++) {
        if (!IS_NARROW && __builtin_constant_p(n) && n == LANES)
            put_vector(run, to + k * LANES, (vu8)as_stored(v[k]));
        else
            store(to + k * LANES, v[k], n);
    }
}

IK_INLINE void map_batch(const ik_run *run, formula f, int64_t i, int32_t count, int64_t n) {
    vec a[BATCH], b[BATCH];
    load_batch(a, count, (const element *)run->in[0] + i, n);
    if (f.binary)
        load_batch(b, count, (const element *)run->in[1] + i, n);
    IK_UNROLL
    for (int32_t k = 0; k < count; k++)
        a[k] = f.unary    ? f.unary(a[k])
               : f.binary ? f.binary(a[k], b[k])
                          : f.with_params(a[k], run->params);
    store_batch(run, i, a, count, n);
}

IK_INLINE void map(const ik_run *shared, formula f) {
    const ik_run run = *shared;
    int64_t i = 0;
    for (; i + BATCH * LANES <= run.n; i += BATCH * LANES)
        map_batch(&run, f, i, BATCH, LANES);
    for (; i < run.n; i += LANES)
        map_batch(&run, f, i, 1, ik_min(run.n - i, LANES));
}

IK_INLINE void map1(const ik_run *run, vec op(vec)) { map(run, (formula){.unary = op}); }
IK_INLINE void map2(const ik_run *run, vec op(vec, vec)) { map(run, (formula){.binary = op}); }

IK_INLINE void map_with_params(const ik_run *run, vec op(vec, const number *)) {
    map(run, (formula){.with_params = op});
}
#endif

#endif
