/* The loop that turns an operation on vectors into a scan kernel. A vector holds the running values
 * of neighbouring lanes, as `vec` whatever their type. */
#ifndef IK_VECTOR_REDUCE_SCAN_LOOP_H
#define IK_VECTOR_REDUCE_SCAN_LOOP_H

#include "core/kernels/reduce.h"
#include "vector/typed.h"

enum { SCAN_ROWS = 8, SCAN_VECTORS = 4 };
enum { WINDOW_LEVELS = 6, WINDOW_VECTORS = 2, LONGEST_BACKOFF = 2048 };

/* Whether combining neighbours first gives what index order gives. */
typedef enum regrouping { NEVER_AGREES, MAY_AGREE, ALWAYS_AGREES } regrouping;

/* All but `flip` must be constants. */
typedef struct scanner {
    vec (*combine)(vec earlier, vec later);
    vec identity;
    regrouping regrouped;
    bool widens; /* f32 elements run as f64 */
    vu8 flip;    /* bits that are inverted on the way to `combine`, and again on the way back */
} scanner;

IK_INLINE int32_t scan_width(scanner s) { return s.widens ? LANES64 : LANES; }

/* A lone lane is worth its own moves: it is what a scan of one long row runs on. */
IK_INLINE bool is_lone(int64_t n) { return __builtin_constant_p(n) && n == 1; }

IK_INLINE vec scan_read(scanner s, const element *x, int64_t n) {
#if IS_COMPLEX
    const vec v = load(x, n);
#else
    if (is_lone(n) && s.widens)
        return (vec)(vf64){(double)*x};
    const vec v = is_lone(n) ? (vec){*x} : load(x, n);
#endif
    return s.widens ? (vec)vf32_widen((vf32)v) : (vec)((vu8)v ^ s.flip);
}

IK_INLINE vec scan_results(scanner s, vec running) {
    return s.widens ? (vec)vf64_pack((vf64)running, (vf64)running) : (vec)((vu8)running ^ s.flip);
}

IK_INLINE void scan_write(scanner s, element *out, vec running, int64_t n) {
    const vec v = scan_results(s, running);
#if !IS_COMPLEX
    if (is_lone(n)) {
        *out = s.widens ? (element)((vf64)running)[0] : v[0];
#if IS_FLOAT
        if (__builtin_expect(__builtin_isnan(*out), false))
            *out = __builtin_nanf("");
#endif
        return;
    }
#endif
    store(out, v, n);
}

/* Takes n lanes through a constant number of rows. */
IK_INLINE void scan_rows(scanner s, const ik_scan_tile *tile, vec *running, int64_t lane,
                         int64_t first, int32_t rows, int64_t n) {
    vec x[SCAN_ROWS];
    IK_UNROLL
    for (int32_t i = 0; i < rows; i++)
        x[i] = scan_read(s, (const element *)(tile->x + (first + i) * tile->x_step) + lane, n);
    IK_UNROLL
    for (int32_t i = 0; i < rows; i++) {
        const vec before = *running;
        *running = s.combine(before, x[i]);
        scan_write(s, (element *)(tile->out + (first + i) * tile->out_step) + lane,
                   tile->exclusive ? before : *running, n);
    }
}

/* Rows [begin, end) of `vectors` vectors of n lanes each. */
IK_INLINE void scan_strip(scanner s, const ik_scan_tile *tile, int64_t lane, int64_t begin,
                          int64_t end, int32_t vectors, int64_t n) {
    const int64_t width = scan_width(s);
    vec *carries = (vec *)tile->carries + lane / width, running[SCAN_VECTORS];
    const bool starts = tile->starts && begin == 0;
    IK_UNROLL
    for (int32_t k = 0; k < vectors; k++) {
        const int64_t j = lane + k * width;
        running[k] = starts ? scan_read(s, (const element *)tile->x + j, n) : carries[k];
        if (starts)
            scan_write(s, (element *)tile->out + j, tile->exclusive ? s.identity : running[k], n);
    }
    int64_t i = begin + starts;
    /* In place, a partial load waits for the partial store before it, so loads go in batches. */
    for (; vectors == 1 && !is_lone(n) && tile->x == tile->out && i + SCAN_ROWS <= end;
         i += SCAN_ROWS)
        scan_rows(s, tile, running, lane, i, SCAN_ROWS, n);
    for (; i < end; i++) {
        IK_UNROLL
        for (int32_t k = 0; k < vectors; k++)
            scan_rows(s, tile, &running[k], lane + k * width, i, 1, n);
    }
    IK_UNROLL
    for (int32_t k = 0; k < vectors; k++)
        carries[k] = running[k];
}

IK_INLINE int32_t lane_bytes(scanner s) { return VEC_BYTES / scan_width(s); }

/* Each lane of x combined with the elements before it, a vector's width in all. The windows grow by
 * doubling, and `earlier` holds those of each length from the vector before. */
IK_INLINE vec windows_of(scanner s, vec x, vec earlier[WINDOW_LEVELS]) {
    IK_UNROLL
    for (int32_t level = 0; level < __builtin_ctz(scan_width(s)); level++) {
        const vec before = (vec)vec_slide((vu8)earlier[level], (vu8)x, lane_bytes(s) << level);
        earlier[level] = x;
        x = s.combine(before, x);
    }
    return x;
}

/* Continues one dense lane from element i in vectors, and returns where it stopped. Each running
 * value is the one a vector earlier, combined with the window between them. If every value also
 * equals its predecessor combined with its own element then, by induction, all are those of index
 * order. A NaN fails that test, and the sign of a zero sum depends on no order. */
IK_INLINE int64_t scan_by_windows(scanner s, const ik_scan_tile *tile, int64_t i) {
    const int64_t width = scan_width(s);
    const bool checks = s.regrouped == MAY_AGREE;
    vec *carry = tile->carries, earlier[WINDOW_LEVELS];
    vec running = s.widens ? (vec)SPLAT(vf64, ((vf64)*carry)[0]) : splat((*carry)[0]);
    IK_UNROLL
    for (int32_t level = 0; level < WINDOW_LEVELS; level++)
        earlier[level] = checks ? (vec)SPLAT(vf64, -0.0) : s.identity;
    for (; i + WINDOW_VECTORS * width <= tile->n; i += WINDOW_VECTORS * width) {
        vec results[WINDOW_VECTORS], last = running;
        vi64 differs = {0};
        IK_UNROLL
        for (int32_t k = 0; k < WINDOW_VECTORS; k++) {
            const vec x = scan_read(s, (const element *)tile->x + i + k * width, width);
            const vec after = s.combine(last, windows_of(s, x, earlier));
            const vec before = (vec)vec_slide((vu8)last, (vu8)after, lane_bytes(s));
            differs |= (vf64)s.combine(before, x) != (vf64)after;
            results[k] = tile->exclusive ? before : after;
            last = after;
        }
        if (checks && ANY(differs))
            break;
        IK_UNROLL
        for (int32_t k = 0; k < WINDOW_VECTORS; k++) {
            element *out = (element *)tile->out + i + k * width;
            if (checks)
                vec_store(out, (vu8)scan_results(s, results[k]), width * (int64_t)sizeof *out);
            else
                scan_write(s, out, results[k], width);
        }
        running = last;
    }
    *carry = (vec)vec_slide((vu8)running, (vu8)s.identity, lane_bytes(s));
    return i;
}

/* Steps one by one to start, to finish, and for ever longer while regrouping keeps failing. */
IK_INLINE void scan_one_lane(scanner s, const ik_scan_tile *tile) {
    const bool regroups = s.regrouped != NEVER_AGREES && tile->x_step == sizeof(element) &&
                          tile->out_step == sizeof(element);
    const int64_t least = WINDOW_VECTORS * scan_width(s);
    int64_t steps = regroups ? least : tile->n;
    for (int64_t i = 0; i < tile->n;) {
        const int64_t end = ik_min(i + steps, tile->n);
        scan_strip(s, tile, 0, i, end, 1, 1);
        i = regroups ? scan_by_windows(s, tile, end) : end;
        steps = i - end > 2 * least ? least : ik_min(2 * steps, LONGEST_BACKOFF);
    }
}

IK_INLINE void scan_lanes(scanner s, const ik_scan_tile *shared) {
    const ik_scan_tile tile = *shared;
    if (tile.lanes == 1) {
        scan_one_lane(s, &tile);
        return;
    }
    const int64_t width = scan_width(s), wide = SCAN_VECTORS * width;
    const int64_t pass_rows = tile.lanes <= wide ? 16 * SCAN_ROWS : SCAN_ROWS;
    for (int64_t begin = 0; begin < tile.n; begin += pass_rows) {
        const int64_t end = ik_min(begin + pass_rows, tile.n);
        int64_t lane = 0;
        for (; lane + wide <= tile.lanes; lane += wide)
            scan_strip(s, &tile, lane, begin, end, SCAN_VECTORS, width);
        for (; lane < tile.lanes; lane += width)
            scan_strip(s, &tile, lane, begin, end, 1, ik_min(width, tile.lanes - lane));
    }
}

#endif
