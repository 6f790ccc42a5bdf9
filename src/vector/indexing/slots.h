/* The two ways through an ik_indexed_tile. Where a row shares one position it moves in vectors.
 * Otherwise each item moves alone, and the work lies in fetching its slot early: plain loads beat
 * the gather instructions on AMD, NEON has none, and duplicates must apply in order. */
#ifndef IK_VECTOR_INDEXING_SLOTS_H
#define IK_VECTOR_INDEXING_SLOTS_H

#include "core/kernels/element.h"
#include "core/kernels/indexing.h"

enum {
    SIZE = sizeof(element),
    NEAR_BYTES = 1 << 19, /* a table that spans no more is likely to be in cache */
    ITEMS_AHEAD = 48,
    ITEMS_AT_ONCE = 8,
    ROWS_AHEAD = 8,
    ROW_HEAD_BYTES = 512, /* past these, the CPU's prefetcher has found the row */
};

/* Each visits `bytes` of adjacent slots and items. */
typedef void slot_visit(char *slots, char *items, int64_t bytes);
typedef void skip_visit(char *items, int64_t bytes);

IK_INLINE void leave_items(char *items, int64_t bytes) {
    (void)items;
    (void)bytes;
}

IK_INLINE int64_t position_at(const ik_indexed_tile *b, int64_t row, int64_t column) {
    return *(const int64_t *)ik_address(b->positions, row, column);
}

IK_INLINE char *slot_at(const ik_indexed_tile *b, int64_t row, int64_t column) {
    return ik_address(b->table, row, column) + position_at(b, row, column) * b->position_step;
}

IK_INLINE bool has_whole_rows(const ik_indexed_tile *b) {
    return b->positions.column_step == 0 && b->items.column_step == SIZE &&
           b->table.column_step == SIZE;
}

IK_INLINE bool is_far(const ik_indexed_tile *b) {
    return b->extent * ik_abs(b->position_step) > NEAR_BYTES;
}

IK_INLINE void for_each_row(const ik_indexed_tile *shared, slot_visit *visit, skip_visit *skip) {
    const ik_indexed_tile b = *shared;
    const int64_t bytes = b.columns * SIZE, head = ik_min(bytes, ROW_HEAD_BYTES);
    const int64_t ahead = bytes <= IK_CACHE_LINE ? ITEMS_AHEAD : ROWS_AHEAD;
    const int64_t fetching = is_far(&b) ? b.rows - ahead : 0;
    for (int64_t row = 0; row < b.rows; row++) {
        if (row < fetching) {
            const char *later = slot_at(&b, row + ahead, 0);
            for (int64_t at = 0; at < head; at += IK_CACHE_LINE)
                __builtin_prefetch(later + at);
            __builtin_prefetch(later + head - 1);
        }
        if (position_at(&b, row, 0) == IK_SKIPPED)
            skip(ik_address(b.items, row, 0), bytes);
        else
            visit(slot_at(&b, row, 0), ik_address(b.items, row, 0), bytes);
    }
}

IK_INLINE void visit_item(const ik_indexed_tile *b, int64_t column, slot_visit *visit,
                          skip_visit *skip) {
    if (__builtin_expect(position_at(b, 0, column) < 0, 0))
        skip(ik_address(b->items, 0, column), SIZE);
    else
        visit(slot_at(b, 0, column), ik_address(b->items, 0, column), SIZE);
}

IK_INLINE void next_row(ik_strided *matrix) { matrix->data += matrix->row_step; }

IK_INLINE void visit_items(ik_indexed_tile b, slot_visit *visit, skip_visit *skip) {
    const int64_t fetching = is_far(&b) ? b.columns - ITEMS_AHEAD : 0;
    /* A row that reads much of its own stretch of the table fetches the next row's in passing. */
    const int64_t share = b.extent * b.position_step * ITEMS_AT_ONCE / b.columns;
    const int64_t pace = b.table.column_step == 0 && ik_abs(share) <= IK_CACHE_LINE ? share : 0;
    for (int64_t rows_left = b.rows;;) {
        int64_t column = 0;
        for (; column < fetching; column++) {
            __builtin_prefetch(slot_at(&b, 0, column + ITEMS_AHEAD));
            visit_item(&b, column, visit, skip);
        }
        const char *later = b.table.data + (rows_left > 1 ? b.table.row_step : 0);
        for (; column + ITEMS_AT_ONCE <= b.columns; column += ITEMS_AT_ONCE, later += pace) {
            __builtin_prefetch(later);
            IK_UNROLL
            for (int64_t i = 0; i < ITEMS_AT_ONCE; i++)
                visit_item(&b, column + i, visit, skip);
        }
        for (; column < b.columns; column++)
            visit_item(&b, column, visit, skip);
        if (--rows_left == 0)
            return;
        next_row(&b.items);
        next_row(&b.positions);
        next_row(&b.table);
    }
}

IK_INLINE void for_each_item(const ik_indexed_tile *b, slot_visit *visit, skip_visit *skip) {
    /* The commonest case gets its steps as constants. */
    if (b->items.column_step == SIZE && b->positions.column_step == sizeof(int64_t) &&
        b->table.column_step == 0 && b->position_step == SIZE) {
        ik_indexed_tile dense = *b;
        dense.items.column_step = dense.position_step = SIZE;
        dense.positions.column_step = sizeof(int64_t);
        dense.table.column_step = 0;
        visit_items(dense, visit, skip);
    } else {
        visit_items(*b, visit, skip);
    }
}

#endif
