/* Transposes in registers, for lanes of 1, 2, 4, 8 or 16 bytes. They zip within segments, and leave
 * the crossing of segments to the loads or stores wherever they can. Every `size` here must be a
 * constant, and steps are in bytes. */
#ifndef IK_VECTOR_TRANSPOSE_H
#define IK_VECTOR_TRANSPOSE_H

#include "vector/simd.h"

/* Transposes the square that each segment of the 16 / size vectors holds. */
IK_INLINE void transpose_within_segments(vu8 *v, int32_t size) {
    const int32_t count = SEGMENT_BYTES / size, half = count / 2;
    IK_UNROLL
    for (int32_t round = 0; round < __builtin_ctz(count); round++) {
        vu8 zipped[SEGMENT_BYTES];
        IK_UNROLL
        for (int32_t i = 0; i < half; i++) {
            zipped[2 * i] = vec_zip_lower(v[i], v[half + i], size);
            zipped[2 * i + 1] = vec_zip_upper(v[i], v[half + i], size);
        }
        IK_UNROLL
        for (int32_t i = 0; i < count; i++)
            v[i] = zipped[i];
    }
}

/* Transposes a square of VEC_BYTES / size vectors. For data that is in memory, load_transposed and
 * store_transposed take fewer shuffles and fewer registers. */
IK_INLINE void transpose_square(vu8 *v, int32_t size) {
    const int32_t count = SEGMENT_BYTES / size;
    IK_UNROLL
    for (int32_t s = 0; s < SEGMENTS; s++)
        transpose_within_segments(v + s * count, size);
    IK_UNROLL
    for (int32_t i = 0; i < count; i++) {
        vu8 group[SEGMENTS];
        IK_UNROLL
        for (int32_t s = 0; s < SEGMENTS; s++)
            group[s] = v[s * count + i];
        vec_transpose_segments(group);
        IK_UNROLL
        for (int32_t s = 0; s < SEGMENTS; s++)
            v[s * count + i] = group[s];
    }
}

/* Reads 16 bytes from each of VEC_BYTES / size rows. Column j of 16 / size becomes columns[j]. */
IK_INLINE void load_transposed(vu8 *columns, const void *from, int64_t row_step, int32_t size) {
    const int32_t count = SEGMENT_BYTES / size;
    IK_UNROLL
    for (int32_t i = 0; i < count; i++)
        columns[i] = vec_load_segments((const char *)from + i * row_step, count * row_step);
    transpose_within_segments(columns, size);
}

/* Writes 16 bytes to each of VEC_BYTES / size rows, first to last. It overwrites `columns`. */
IK_INLINE void store_transposed(void *to, int64_t row_step, vu8 *columns, int32_t size) {
    const int32_t count = SEGMENT_BYTES / size;
    transpose_within_segments(columns, size);
    IK_UNROLL
    for (int32_t s = 0; s < SEGMENTS; s++) {
        IK_UNROLL
        for (int32_t i = 0; i < count; i++)
            vec_store_segment((char *)to + (s * count + i) * row_step, columns[i], s);
    }
}

#endif
