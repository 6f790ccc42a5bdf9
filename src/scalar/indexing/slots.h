/* The loop of every reference kernel that takes an ik_indexed_tile. */
#ifndef IK_SCALAR_INDEXING_SLOTS_H
#define IK_SCALAR_INDEXING_SLOTS_H

#include "core/kernels/element.h"
#include "core/kernels/indexing.h"

/* A skipped item has a NULL slot. */
IK_INLINE void for_each_slot(const ik_indexed_tile *b, void visit(void *slot, void *item)) {
    for (int64_t row = 0; row < b->rows; row++) {
        for (int64_t column = 0; column < b->columns; column++) {
            const int64_t position = *(const int64_t *)ik_address(b->positions, row, column);
            char *first = ik_address(b->table, row, column);
            visit(position == IK_SKIPPED ? NULL : first + position * b->position_step,
                  ik_address(b->items, row, column));
        }
    }
}

#endif
