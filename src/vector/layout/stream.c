/* Writes large outputs past the cache, which saves reading each line before it is overwritten. */
#include "core/kernels/layout.h"
#include "vector/simd.h"
#include <string.h>

/* Only whole lines are streamed: a part of one would cost a read after all. */
static void stream(char *to, const char *from, int64_t bytes) {
    int64_t i = ik_min((int64_t)(-(uintptr_t)to % IK_CACHE_LINE), bytes);
    memcpy(to, from, i);
    for (; i + IK_CACHE_LINE <= bytes; i += IK_CACHE_LINE) {
        IK_UNROLL
        for (int64_t j = 0; j < IK_CACHE_LINE; j += VEC_BYTES)
            vec_stream(to + i + j, vec_load(from + i + j, VEC_BYTES));
    }
    memcpy(to + i, from + i, bytes - i);
}

static void stream_fence(void) { vec_stream_fence(); }

void INSTALL_KERNELS(ik_layout_kernels *table) {
    table->stream = VEC_STREAMS ? stream : NULL;
    table->stream_fence = stream_fence;
}
