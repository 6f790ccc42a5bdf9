/* Moves elements of one size. */
#include "core/kernels/element.h"
#include "core/kernels/layout.h"
#include <string.h>

static void copy(int64_t rows, int64_t columns, const ik_strided *to, const ik_strided *from) {
    for (int64_t row = 0; row < rows; row++)
        for (int64_t column = 0; column < columns; column++)
            memcpy(ik_address(*to, row, column), ik_address(*from, row, column), sizeof(element));
}

void INSTALL_KERNELS(ik_layout_kernels *table) {
    table->copy[ik_size_slot(sizeof(element))] = copy;
}
