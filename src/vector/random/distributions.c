/* From words to uniform values, and from erfinv's results to normal ones. */
#include "core/kernels/random.h"
#include "vector/typed.h"
#include <math.h>

typedef struct scaling {
    vec cap, scale, offset, least, most;
} scaling;

/* The upper and the lower bits become the mantissas of two powers of two, which then cancel. Only
 * the last addition can round. */
IK_INLINE vec fraction(vbits word) {
#if NUMBER_BITS == 32
    const vec upper = (vec)(word >> 16 | (vbits)splat(0x1p7F));
    const vec lower = (vec)((word & 0xffff) | (vbits)splat(0x1p-9F));
    return (upper - (0x1p7F + 0x1p-9F)) + lower;
#else
    const vec upper = (vec)(word >> 32 | (vbits)splat(0x1p20));
    const vec lower = (vec)((word & 0xfffff800) | (vbits)splat(0x1p-12));
    return (upper - (0x1p20 + 0x1p-12)) + lower;
#endif
}

IK_INLINE vec scaled(vec x, const scaling *s) {
    return TYPED(min)(TYPED(max)(s->scale * x + s->offset, s->least), s->most);
}

IK_INLINE vec uniform(vec words, const scaling *s) {
    return scaled(TYPED(min)(fraction((vbits)words), s->cap), s);
}

IK_INLINE vec normal(vec x, const scaling *s) { return scaled((number)M_SQRT2 * x, s); }

/* No result is NaN, so they are stored as they are. */
IK_INLINE void map_scaled(const ik_run *run, vec op(vec, const scaling *)) {
    const ik_random_scaling *given = run->params;
    const scaling s = {splat((number)given->cap), splat((number)given->scale),
                       splat((number)given->offset), splat((number)given->least),
                       splat((number)given->most)};
    const int64_t n = run->n;
    const element *x = run->in[0];
    element *out = run->out;
    int64_t i = 0;
    for (; i + LANES <= n; i += LANES)
        vec_store(out + i, (vu8)op(load(x + i, LANES), &s), VEC_BYTES);
    if (i < n)
        store(out + i, op(load(x + i, n - i), &s), n - i);
}

static void uniform_run(const ik_run *run) { map_scaled(run, uniform); }
static void normal_run(const ik_run *run) { map_scaled(run, normal); }

void INSTALL_KERNELS(ik_random_kernels *table) {
    table->uniform[DTYPE] = uniform_run;
    table->normal[DTYPE] = normal_run;
}
