/* Gathers and scatters elements of one size. */
#include "vector/indexing/slots.h"
#include "vector/layout/rows.h"

typedef struct row_copy {
    char *to;
    const char *from;
    int64_t bytes;
} row_copy;

IK_INLINE void copy_with_width(const void *job, int64_t width) {
    const row_copy *row = job;
    cover_row(row->to, row->from, row->bytes, width, 1, move_bytes);
}

IK_INLINE void copy_row(char *to, const char *from, int64_t bytes) {
    with_row_width(&(row_copy){to, from, bytes}, bytes, SIZE, copy_with_width);
}

IK_INLINE void zero_items(char *items, int64_t bytes) { memset(items, 0, bytes); }

IK_INLINE void gather_item(char *slot, char *item, int64_t bytes) { memcpy(item, slot, bytes); }
IK_INLINE void gather_row(char *slots, char *items, int64_t bytes) {
    copy_row(items, slots, bytes);
}
IK_INLINE void gather_past_cache(char *slots, char *items, int64_t bytes) {
    copy_row_non_temporal(items, slots, bytes);
}

static void gather(const ik_indexed_tile *b) {
    if (!has_whole_rows(b)) {
        for_each_item(b, gather_item, zero_items);
    } else if (VEC_NON_TEMPORAL && b->non_temporal && b->columns * SIZE >= LONG_ROW_BYTES) {
        for_each_row(b, gather_past_cache, zero_items);
        vec_fence();
    } else {
        for_each_row(b, gather_row, zero_items);
    }
}

IK_INLINE void scatter_item(char *slot, char *item, int64_t bytes) { memcpy(slot, item, bytes); }
IK_INLINE void scatter_row(char *slots, char *items, int64_t bytes) {
    copy_row(slots, items, bytes);
}

static void scatter(const ik_indexed_tile *b) {
    if (has_whole_rows(b))
        for_each_row(b, scatter_row, leave_items);
    else
        for_each_item(b, scatter_item, leave_items);
}

void INSTALL_KERNELS(ik_indexing_kernels *table) {
    table->gather[ik_size_slot(SIZE)] = gather;
    table->scatter[ik_size_slot(SIZE)] = scatter;
}
