/* Rotating pairs of elements. */
#include "core/kernels/rotary.h"
#include "vector/pairs.h"

typedef struct row {
    element *out;
    const element *x;
    const void *cos, *sin;
    int64_t pairs;
    bool wide_tables; /* they hold numbers, not elements */
} row;

IK_INLINE vec load_table(const row *at, const void *table, int64_t j, int64_t n) {
    return at->wide_tables ? (vec)vec_load((const number *)table + j, n * (int64_t)sizeof(number))
                           : load((const element *)table + j, n);
}

/* Each rotates pairs [j, j + n). */
typedef void rotate_step(const row *at, int64_t j, int64_t n);

IK_INLINE void rotate_halves(const row *at, int64_t j, int64_t n) {
    const vec a = load(at->x + j, n), b = load(at->x + at->pairs + j, n);
    const vec c = load_table(at, at->cos, j, n), s = load_table(at, at->sin, j, n);
    store(at->out + j, a * c - b * s, n);
    store(at->out + at->pairs + j, b * c + a * s, n);
}

/* The lower half of the lanes, each followed by 0. */
IK_INLINE vbits spread(vec v) {
#if NUMBER_BITS == 32
    return (vbits)vu32_widen((vu32)v);
#else
    return (vbits)vf64_spread(v);
#endif
}

/* Adding b times -s gives the bits of subtracting b times s. */
IK_INLINE void rotate_neighbours(const row *at, int64_t j, int64_t n) {
    const vec x = load(at->x + 2 * j, 2 * n);
    const vec c = real_part((vec)spread(load_table(at, at->cos, j, n)));
    const vec s = real_part((vec)spread(load_table(at, at->sin, j, n)));
    const vec signed_s = (vec)((vbits)s ^ spread(splat(-0.0F)));
    store(at->out + 2 * j, x * c + swap_parts(x) * signed_s, 2 * n);
}

IK_INLINE void rotate_rows(const ik_rotation *r, rotate_step *step, int64_t width,
                           bool wide_tables) {
    for (int64_t i = 0; i < r->rows; i++) {
        const row at = {.out = (element *)ik_address(r->out, i, 0),
                        .x = (const element *)ik_address(r->x, i, 0),
                        .cos = ik_address(r->cos, i, 0),
                        .sin = ik_address(r->sin, i, 0),
                        .pairs = r->pairs,
                        .wide_tables = wide_tables};
        int64_t j = 0;
        for (; j + width <= at.pairs; j += width)
            step(&at, j, width);
        if (j < at.pairs)
            step(&at, j, at.pairs - j);
    }
}

IK_INLINE void rotate_with(const ik_rotation *r, bool wide_tables) {
    if (r->interleaved)
        rotate_rows(r, rotate_neighbours, LANES / 2, wide_tables);
    else
        rotate_rows(r, rotate_halves, LANES, wide_tables);
}

static void rotate(const ik_rotation *shared) {
    const ik_rotation r = *shared; /* a copy, which stores cannot alias */
    if (IS_NARROW && r.cos.dtype == DTYPE)
        rotate_with(&r, false);
    else
        rotate_with(&r, true);
}

void INSTALL_KERNELS(ik_rotary_kernels *table) { table->rotate[DTYPE] = rotate; }
