/* Writes large outputs past the cache, which saves reading each line before it is overwritten. */
#include "core/kernels/layout.h"
#include "vector/layout/rows.h"

static void stream(char *to, const char *from, int64_t bytes) { stream_row(to, from, bytes); }
static void stream_fence(void) { vec_stream_fence(); }

void INSTALL_KERNELS(ik_layout_kernels *table) {
    table->stream = VEC_STREAMS ? stream : NULL;
    table->stream_fence = stream_fence;
}
