#include "core/kernels/pool.h"
#include <string.h>

static void pick_pixels(char *to, const char *from, const ik_pick *pick) {
    for (int64_t j = 0; j < pick->count; j++)
        memcpy(to + j * pick->to_step, from + pick->offsets[j], pick->bytes);
}

void INSTALL_KERNELS(ik_pool_kernels *table) { table->pick = pick_pixels; }
