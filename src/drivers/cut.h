/* Cutting an extent into even parts. */
#ifndef IK_DRIVERS_CUT_H
#define IK_DRIVERS_CUT_H

#include "platform/base.h"

/* The parts start at multiples of `unit`, and differ by at most one of those. */
typedef struct ik_cut {
    int64_t extent, unit, count;
    int64_t largest;
} ik_cut;

/* Part `count` starts at the end. */
static inline int64_t ik_cut_start(const ik_cut *cut, int64_t part) {
    if (part == 0 || part == cut->count)
        return part ? cut->extent : 0;
    const int64_t units = ik_ceil_div(cut->extent, cut->unit);
    return (units / cut->count * part + ik_min(part, units % cut->count)) * cut->unit;
}

/* Into `count` parts, or as many as there are units. */
static inline ik_cut ik_cut_into(int64_t extent, int64_t unit, int64_t count) {
    ik_cut cut = {extent, unit, count > 1 ? ik_min(count, ik_ceil_div(extent, unit)) : 1};
    cut.largest = ik_cut_start(&cut, 1);
    return cut;
}

/* Into the fewest parts of at most `most`, or else of one unit. */
static inline ik_cut ik_cut_to_fit(int64_t extent, int64_t unit, int64_t most) {
    return ik_cut_into(
        extent, unit,
        extent <= most ? 1 : ik_ceil_div(ik_ceil_div(extent, unit), ik_max(most / unit, 1)));
}

/* Takes the lowest digit off a tile's number. Returns where that part of the cut starts. */
static inline int64_t ik_take_part(const ik_cut *cut, int64_t *number, int64_t *extent) {
    if (cut->count == 1) {
        *extent = cut->extent;
        return 0;
    }
    const int64_t index = *number % cut->count, start = ik_cut_start(cut, index);
    *number /= cut->count;
    *extent = ik_cut_start(cut, index + 1) - start;
    return start;
}

#endif
