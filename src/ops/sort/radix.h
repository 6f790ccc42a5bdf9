/* A most-significant-digit radix sort of one row's items, on one thread or several. */
#ifndef IK_OPS_SORT_RADIX_H
#define IK_OPS_SORT_RADIX_H

#include "core/call.h"
#include "core/kernels/sort.h"

typedef struct ik_radix {
    const ik_context *ctx;
    const ik_key_kernels *kernels;
    int64_t n, key_size;
    int64_t wanted; /* only so many of the first items need to end in order */
    int32_t tasks;
    bool of_floats;
    /* The items start and end in `home`. The two arrays of `spare` are adjacent. */
    ik_items home, spare;
    int64_t *tables;
    ik_key_survey *surveys;
} ik_radix;

/* Item i of an array of keys or of positions. */
static inline int64_t ik_key_at(const void *array, int64_t key_size, int64_t i) {
    return key_size == 4 ? ((const int32_t *)array)[i] : ((const int64_t *)array)[i];
}

/* Takes the scratch for the fields from `home` on, given the others. n may shrink afterwards. */
ik_status ik_radix_prepare(ik_call *call, ik_radix *radix, bool positioned);

/* Positions, if there are any, must start in ascending order. */
void ik_radix_sort(const ik_radix *radix);

#endif
