/* Copying rows of bytes. A row's last move overlaps the one before it, which is cheaper than a
 * partial vector and stays inside the row. */
#ifndef IK_VECTOR_LAYOUT_ROWS_H
#define IK_VECTOR_LAYOUT_ROWS_H

#include "vector/simd.h"
#include <string.h>

/* A longer row repays aligning its stores. */
enum { LONG_ROW_BYTES = 8 * VEC_BYTES };

/* Writes `width` bytes of a row, from offset `at`. */
typedef void row_move(char *to, const void *source, int64_t at, int64_t width);

/* Covers a row of at least `width` bytes, a constant, with moves that start at multiples of
 * `unit`. A width above VEC_BYTES stands for a long row. */
IK_INLINE void cover_row(char *to, const void *source, int64_t bytes, int64_t width, int64_t unit,
                         row_move *move) {
    int64_t at = 0;
    if (width > VEC_BYTES) {
        width = VEC_BYTES;
        move(to, source, 0, width);
        at = (int64_t)(-(uintptr_t)to % VEC_BYTES) / unit * unit;
        for (; at + 4 * width < bytes; at += 4 * width) {
            IK_UNROLL
            for (int64_t i = 0; i < 4; i++)
                move(to, source, at + i * width, width);
        }
    }
    if (width == VEC_BYTES) {
        for (; at + width < bytes; at += width)
            move(to, source, at, width);
    } else {
        move(to, source, 0, width);
    }
    move(to, source, bytes - width, width);
}

IK_INLINE void move_bytes(char *to, const void *from, int64_t at, int64_t width) {
    if (width >= 16)
        vec_store(to + at, vec_load((const char *)from + at, width), width);
    else
        memcpy(to + at, (const char *)from + at, width);
}

/* Only whole lines bypass the cache: a part of one would cost a read after all. */
IK_INLINE void copy_row_non_temporal(char *to, const char *from, int64_t bytes) {
    int64_t i = ik_min((int64_t)(-(uintptr_t)to % IK_CACHE_LINE), bytes);
    if (i > 0)
        memcpy(to, from, i);
    for (; i + IK_CACHE_LINE <= bytes; i += IK_CACHE_LINE) {
        IK_UNROLL
        for (int64_t j = 0; j < IK_CACHE_LINE; j += VEC_BYTES)
            vec_store_non_temporal(to + i + j, vec_load(from + i + j, VEC_BYTES));
    }
    if (i < bytes)
        memcpy(to + i, from + i, bytes - i);
}

typedef void rows_of_width(const void *job, int64_t width);

/* Calls `rows` with the width, as a constant, that suits rows of `bytes`, a multiple of `unit`. */
IK_INLINE void with_row_width(const void *job, int64_t bytes, int64_t unit, rows_of_width *rows) {
    if (bytes >= LONG_ROW_BYTES)
        rows(job, LONG_ROW_BYTES);
    else if (bytes >= VEC_BYTES)
        rows(job, VEC_BYTES);
    else if (VEC_BYTES > 32 && bytes >= 32)
        rows(job, 32);
    else if (unit == 16 || bytes >= 16)
        rows(job, 16);
    else if (unit == 8 || bytes >= 8)
        rows(job, 8);
    else if (unit == 4 || bytes >= 4)
        rows(job, 4);
    else if (unit == 2 || bytes >= 2)
        rows(job, 2);
    else
        rows(job, 1);
}

#endif
