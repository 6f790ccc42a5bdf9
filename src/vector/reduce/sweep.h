/* The loop that turns an operation on vectors into a scan kernel. A vector holds the running values
 * of neighbouring lanes, as `vec` whatever their type. */
#ifndef IK_VECTOR_REDUCE_SWEEP_H
#define IK_VECTOR_REDUCE_SWEEP_H

#include "core/kernels/reduce.h"
#include "vector/typed.h"

enum { SWEEP_ROWS = 8, SWEEP_VECTORS = 4 };

/* All but `flip` must be constants. */
typedef struct sweeper {
    vec (*combine)(vec earlier, vec later);
    vec identity;
    bool widens; /* f32 elements run as f64 */
    vu8 flip;    /* bits that are inverted on the way to `combine`, and again on the way back */
} sweeper;

IK_INLINE int64_t sweep_width(sweeper s) { return s.widens ? LANES64 : LANES; }

/* A lone lane is worth its own moves: it is what a scan of one long row runs on. */
IK_INLINE bool is_lone(int64_t n) { return __builtin_constant_p(n) && n == 1; }

IK_INLINE vec sweep_read(sweeper s, const element *x, int64_t n) {
#if IS_COMPLEX
    const vec v = load(x, n);
#else
    const vec v = is_lone(n) ? (vec){*x} : load(x, n);
#endif
    return s.widens ? (vec)vf32_widen((vf32)v) : (vec)((vu8)v ^ s.flip);
}

IK_INLINE void sweep_write(sweeper s, element *out, vec running, int64_t n) {
    const vec v =
        s.widens ? (vec)vf64_pack((vf64)running, (vf64)running) : (vec)((vu8)running ^ s.flip);
#if IS_FLOAT
    if (is_lone(n)) {
        *out = TYPED(canonical)(v)[0];
        return;
    }
#endif
    store(out, v, n);
}

/* Rows [begin, end) of `vectors` vectors of n lanes each. */
IK_INLINE void sweep_strip(sweeper s, const ik_sweep *sweep, int64_t lane, int64_t begin,
                           int64_t end, int32_t vectors, int64_t n) {
    const int64_t width = sweep_width(s);
    vec *carries = (vec *)sweep->carries + lane / width, running[SWEEP_VECTORS];
    const bool starts = sweep->starts && begin == 0;
    IK_UNROLL
    for (int32_t k = 0; k < vectors; k++) {
        const int64_t j = lane + k * width;
        running[k] = starts ? sweep_read(s, (const element *)sweep->x + j, n) : carries[k];
        if (starts)
            sweep_write(s, (element *)sweep->out + j, sweep->exclusive ? s.identity : running[k],
                        n);
    }
    for (int64_t i = begin + starts; i < end; i++) {
        const element *x = (const element *)(sweep->x + i * sweep->x_step) + lane;
        element *out = (element *)(sweep->out + i * sweep->out_step) + lane;
        IK_UNROLL
        for (int32_t k = 0; k < vectors; k++) {
            const vec before = running[k];
            running[k] = s.combine(before, sweep_read(s, x + k * width, n));
            sweep_write(s, out + k * width, sweep->exclusive ? before : running[k], n);
        }
    }
    IK_UNROLL
    for (int32_t k = 0; k < vectors; k++)
        carries[k] = running[k];
}

IK_INLINE void sweep_lanes(sweeper s, const ik_sweep *shared) {
    const ik_sweep sweep = *shared;
    if (sweep.lanes == 1) {
        sweep_strip(s, &sweep, 0, 0, sweep.n, 1, 1);
        return;
    }
    const int64_t width = sweep_width(s), wide = SWEEP_VECTORS * width;
    const int64_t pass_rows = sweep.lanes <= wide ? 16 * SWEEP_ROWS : SWEEP_ROWS;
    for (int64_t begin = 0; begin < sweep.n; begin += pass_rows) {
        const int64_t end = ik_min(begin + pass_rows, sweep.n);
        int64_t lane = 0;
        for (; lane + wide <= sweep.lanes; lane += wide)
            sweep_strip(s, &sweep, lane, begin, end, SWEEP_VECTORS, width);
        for (; lane < sweep.lanes; lane += width)
            sweep_strip(s, &sweep, lane, begin, end, 1, ik_min(width, sweep.lanes - lane));
    }
}

#endif
