/* Gathers and scatters elements of one size. */
#include "scalar/indexing/slots.h"
#include <string.h>

static void gather_one(void *slot, void *item) {
    if (slot)
        memcpy(item, slot, sizeof(element));
    else
        memset(item, 0, sizeof(element));
}

static void scatter_one(void *slot, void *item) {
    if (slot)
        memcpy(slot, item, sizeof(element));
}

static void gather(const ik_indexed_tile *tile) { for_each_slot(tile, gather_one); }
static void scatter(const ik_indexed_tile *tile) { for_each_slot(tile, scatter_one); }

void INSTALL_KERNELS(ik_indexing_kernels *table) {
    table->gather[ik_size_slot(sizeof(element))] = gather;
    table->scatter[ik_size_slot(sizeof(element))] = scatter;
}
