/* From words to uniform values, and from erfinv's results to normal ones. */
#include "core/kernels/random.h"
#include "scalar/typed.h"

static number fraction(const uint32_t *words, int64_t i) {
#if NUMBER_BITS == 32
    return (float)words[i] * 0x1p-32F;
#else
    return (double)(((uint64_t)words[2 * i + 1] << 32 | words[2 * i]) >> 11) * 0x1p-53;
#endif
}

static number scaled(number x, const ik_random_scaling *s) {
    number y = (number)s->scale * x + (number)s->offset;
    if (y <= s->least)
        y = (number)s->least;
    return y >= s->most ? (number)s->most : y;
}

static void uniform(const ik_run *run) {
    const ik_random_scaling *s = run->params;
    number *out = run->out;
    for (int64_t i = 0; i < run->n; i++) {
        const number u = fraction(run->in[0], i);
        out[i] = scaled(u < s->cap ? u : (number)s->cap, s);
    }
}

static void normal(const ik_run *run) {
    const number *x = run->in[0];
    number *out = run->out;
    for (int64_t i = 0; i < run->n; i++)
        out[i] = scaled((number)M_SQRT2 * x[i], run->params);
}

void INSTALL_KERNELS(ik_random_kernels *table) {
    table->uniform[DTYPE] = uniform;
    table->normal[DTYPE] = normal;
}
