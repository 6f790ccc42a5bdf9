/* Moves elements of one size. */
#include "core/element.h"
#include "core/kernels/layout.h"
#include "vector/simd.h"
#include <string.h>

enum { SIZE = sizeof(element) };

static void copy_bytes(char *to, const char *from, int64_t bytes) {
    int64_t i = 0;
    for (; i + VEC_BYTES <= bytes; i += VEC_BYTES)
        vec_store(to + i, vec_load(from + i, VEC_BYTES), VEC_BYTES);
    if (i < bytes)
        vec_store(to + i, vec_load(from + i, bytes - i), bytes - i);
}

static void copy_block(const ik_block *shared) {
    const ik_block block = *shared;
    for (int64_t row = 0; row < block.rows; row++) {
        char *to = block.to + row * block.to_row_step;
        const char *from = block.from + row * block.from_row_step;
        if (block.to_column_step == SIZE && block.from_column_step == SIZE)
            copy_bytes(to, from, block.columns * SIZE);
        else
            for (int64_t column = 0; column < block.columns; column++)
                memcpy(to + column * block.to_column_step, from + column * block.from_column_step,
                       SIZE);
    }
}

void INSTALL_KERNELS(ik_layout_kernels *table) {
    table->copy_block[ik_size_slot(SIZE)] = copy_block;
}
