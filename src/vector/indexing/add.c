/* Adds items of one type to their slots. */
#include "vector/indexing/slots.h"
#include "vector/typed.h"

IK_INLINE void add_lanes(element *slots, const element *items, int64_t n) {
#if IS_BOOL
    store(slots, (vec)((load(slots, n) | load(items, n)) != 0) & 1, n);
#else
    store(slots, load(slots, n) + load(items, n), n);
#endif
}

IK_INLINE void add_row(char *slots, char *items, int64_t bytes) {
    const int64_t n = bytes / SIZE;
    int64_t i = 0;
    for (; i + LANES <= n; i += LANES)
        add_lanes((element *)slots + i, (element *)items + i, LANES);
    if (i < n)
        add_lanes((element *)slots + i, (element *)items + i, n - i);
}

IK_INLINE void add_item(char *slot, char *item, int64_t bytes) {
    number *totals = (number *)slot;
    IK_UNROLL
    for (int64_t part = 0; part < bytes / (int64_t)sizeof(number); part++) {
        const number addend = ((number *)item)[part];
#if IS_BOOL
        totals[part] = (totals[part] | addend) != 0;
#else
        totals[part] += addend;
#endif
#if IS_FLOAT || IS_COMPLEX
        if (__builtin_expect(__builtin_isnan(totals[part]), 0))
            totals[part] = (number)__builtin_nan("");
#endif
    }
}

static void add(const ik_indexed_tile *b) {
    if (has_whole_rows(b) && b->columns > 4)
        for_each_row(b, add_row, leave_items);
    else
        for_each_item(b, add_item, leave_items);
}

void INSTALL_KERNELS(ik_indexing_kernels *table) { table->add[DTYPE] = add; }
