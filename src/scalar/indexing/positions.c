/* Turns indices of one integer type into positions. */
#include "core/kernels/element.h"
#include "core/kernels/indexing.h"

static const uint64_t sentinel = UINT64_MAX >> (64 - ELEMENT_BITS + IS_SIGNED);

static bool are_positions(const void *indices, int64_t n, int64_t extent) {
    for (int64_t i = 0; i < n; i++) {
        const uint64_t index = (uint64_t)((const element *)indices)[i];
        if (index >= (uint64_t)extent || index >= sentinel)
            return false;
    }
    return true;
}

static bool resolve(int64_t *positions, const void *indices, int64_t n, int64_t extent,
                    uint32_t flags) {
    for (int64_t i = 0; i < n; i++) {
        const uint64_t index = (uint64_t)((const element *)indices)[i];
        if (flags & IK_INDEX_SKIP_SENTINEL && index == sentinel) {
            positions[i] = IK_SKIPPED;
            continue;
        }
        int64_t position = IS_SIGNED || index <= INT64_MAX ? (int64_t)index : INT64_MAX;
        if (flags & IK_INDEX_WRAP_NEGATIVES && position < 0)
            position += extent;
        if (flags & IK_INDEX_CLAMP)
            position = ik_min(ik_max(position, 0), extent - 1);
        if (position < 0 || position >= extent)
            return false;
        positions[i] = position;
    }
    return true;
}

void INSTALL_KERNELS(ik_indexing_kernels *table) {
    table->index[DTYPE] = (ik_index_kernels){are_positions, resolve};
}
