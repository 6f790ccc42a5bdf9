/* Moves elements of one size. */
#include "core/kernels/element.h"
#include "core/kernels/layout.h"
#include <string.h>

static void copy_block(const ik_block *block) {
    for (int64_t row = 0; row < block->rows; row++)
        for (int64_t column = 0; column < block->columns; column++)
            memcpy(block->to + row * block->to_row_step + column * block->to_column_step,
                   block->from + row * block->from_row_step + column * block->from_column_step,
                   sizeof(element));
}

void INSTALL_KERNELS(ik_layout_kernels *table) {
    table->copy_block[ik_size_slot(sizeof(element))] = copy_block;
}
