/* Writes large outputs past the cache, which saves reading each line before it is overwritten. */
#include "core/kernels/layout.h"
#include "vector/layout/rows.h"

static void copy(char *to, const char *from, int64_t bytes) {
    copy_row_non_temporal(to, from, bytes);
}
static void fence(void) { vec_fence(); }

void INSTALL_KERNELS(ik_layout_kernels *table) {
    table->copy_non_temporal = VEC_NON_TEMPORAL ? copy : NULL;
    table->fence = fence;
}
