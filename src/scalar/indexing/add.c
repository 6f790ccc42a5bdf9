/* Adds items of one type to their slots. */
#include "scalar/indexing/slots.h"
#include "scalar/typed.h"

static element sum(element a, element b) {
#if IS_COMPLEX
    return (element){canonical(a.re + b.re), canonical(a.im + b.im)};
#elif IS_BOOL
    return a || b;
#else
    return finish((number)(widen(a) + widen(b)));
#endif
}

static void add_one(void *slot, void *item) {
    if (slot)
        *(element *)slot = sum(*(element *)slot, *(element *)item);
}

static void add(const ik_indexed_tile *tile) { for_each_slot(tile, add_one); }

void INSTALL_KERNELS(ik_indexing_kernels *table) { table->add[DTYPE] = add; }
