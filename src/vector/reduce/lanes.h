/* Work across the lanes of a vector. */
#ifndef IK_VECTOR_REDUCE_LANES_H
#define IK_VECTOR_REDUCE_LANES_H

#include "vector/transpose.h"
#include <string.h>

/* A mask of the first `bytes` (0 to VEC_BYTES). */
IK_INLINE vu8 leading_bytes(int64_t bytes) {
    static const int64_t edge[16] = {-1, -1, -1, -1, -1, -1, -1, -1};
    return vec_load((const char *)edge + 64 - bytes, VEC_BYTES);
}

/* Moves bytes [bytes, 2 * bytes) to the front, for a constant power of two. The rest is
 * unspecified. */
IK_INLINE vu8 second_part(vu8 v, int32_t bytes) {
    if (bytes < 8)
        return (vu8)((vu64)v >> 8 * bytes);
    if (bytes == 8)
        return vec_zip_upper(v, v, 8);
    return vec_upper_half(bytes == VEC_BYTES / 2 ? v : vec_reverse_segments(v));
}

#endif
