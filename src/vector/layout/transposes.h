/* Transposing matrices: `to` is dense along a row, and `from` along a column. A tile that would
 * cross an edge moves back to overlap its neighbour. */
#ifndef IK_VECTOR_LAYOUT_TRANSPOSES_H
#define IK_VECTOR_LAYOUT_TRANSPOSES_H

#include "core/kernels/element.h"
#include "core/kernels/layout.h"
#include "vector/transpose.h"
#include <string.h>

enum {
    SIZE = sizeof(element),
    PER_SEGMENT = SEGMENT_BYTES / SIZE,
    PER_VECTOR = VEC_BYTES / SIZE,
    PER_LINE = IK_CACHE_LINE / SIZE,
};

/* The CPU's prefetcher follows no more than a few dozen columns that each have their own page. */
enum { MANY_COLUMNS = 256, COLUMNS_AHEAD = 32 };

/* The kernel's arguments, in few enough words to stay in registers as it turns them about. */
typedef struct copying {
    int64_t rows, columns;
    char *to;
    int64_t to_row_step, to_column_step;
    const char *from;
    int64_t from_row_step, from_column_step;
} copying;

/* Moves PER_SEGMENT rows of `width` columns, which is PER_VECTOR or PER_SEGMENT. */
IK_INLINE void transpose_tile(const copying *c, char *to, const char *from, int64_t width) {
    vu8 v[PER_SEGMENT];
    if (width == PER_VECTOR) {
        load_transposed(v, from, c->from_column_step, SIZE);
    } else {
        IK_UNROLL
        for (int32_t i = 0; i < PER_SEGMENT; i++)
            v[i] = vec_load(from + i * c->from_column_step, SEGMENT_BYTES);
        transpose_within_segments(v, SIZE);
    }
    IK_UNROLL
    for (int32_t i = 0; i < PER_SEGMENT; i++)
        vec_store(to + i * c->to_row_step, v[i], width * SIZE);
}

/* Moves up to PER_LINE rows from `top`, which use up a cache line of each column at once. At a
 * power-of-two stride those lines compete for a few sets, and would not stay for long. */
IK_INLINE void transpose_strip(const copying *c, int64_t top, int64_t tiles, int64_t width) {
    const bool prefetches =
        c->columns > MANY_COLUMNS && ik_abs(c->from_column_step) > IK_PAGE_BYTES;
    for (int64_t next = 0; next < c->columns; next += width) {
        const int64_t column = ik_min(next, c->columns - width);
        char *to = c->to + top * c->to_row_step + column * SIZE;
        const char *from = c->from + column * c->from_column_step + top * SIZE;
        for (int64_t j = COLUMNS_AHEAD; prefetches && j < COLUMNS_AHEAD + width; j++)
            ik_prefetch((uintptr_t)from + j * c->from_column_step + IK_CACHE_LINE - 1);
        for (int64_t i = 0; i < tiles; i++)
            transpose_tile(c, to + i * PER_SEGMENT * c->to_row_step, from + i * SEGMENT_BYTES,
                           width);
    }
}

IK_INLINE void transpose_strips(const copying *shared, int64_t width) {
    const copying c = *shared;
    for (int64_t top = 0; top < c.rows;) {
        top = ik_min(top, c.rows - PER_SEGMENT);
        const int64_t tiles = ik_min(c.rows - top, PER_LINE) / PER_SEGMENT;
        transpose_strip(&c, top, tiles, width);
        top += tiles * PER_SEGMENT;
    }
}

static __attribute__((noinline)) void transpose_wide(const copying *c) {
    transpose_strips(c, PER_VECTOR);
}
static __attribute__((noinline)) void transpose_narrow(const copying *c) {
    transpose_strips(c, PER_SEGMENT);
}

/* Thin matrices: one side holds packed pixels of a few channels, the other a plane per channel.
 * With the channels padded to `slots`, a power of two, one shuffle sorts a segment's pixels by
 * channel, and what is left is a square transpose of lanes of 16 / slots bytes. */

/* For each byte of a sorted segment, its place among packed pixels. */
IK_INLINE vu8 sorting_order(int64_t channels, int32_t slots) {
    const int32_t lane = SEGMENT_BYTES / slots;
    vu8 pixel, within_pixel;
    IK_UNROLL
    for (int32_t i = 0; i < SEGMENT_BYTES; i++) {
        for (int32_t at = i; at < VEC_BYTES; at += SEGMENT_BYTES) {
            pixel[at] = (uint8_t)(i % lane / SIZE);
            within_pixel[at] = (uint8_t)(i / lane * SIZE + i % SIZE);
        }
    }
    return pixel * (uint8_t)(channels * SIZE) + within_pixel;
}

IK_INLINE vu8 packing_order(int64_t channels, int32_t slots) {
    const vu8 sorting = sorting_order(channels, slots);
    uint8_t order[SEGMENT_BYTES] = {0};
    for (int64_t i = 0; i < channels * (SEGMENT_BYTES / slots); i++)
        order[sorting[i]] = (uint8_t)i;
    return vec_load_segments(order, 0);
}

/* Padding makes each move of a segment reach past its pixels, by less than as many again. This
 * many pixels can be moved without leaving the matrix. */
IK_INLINE int64_t pixels_within_reach(int64_t pixels, int64_t channels, int32_t slots) {
    const int64_t spare = channels == slots ? 0 : PER_SEGMENT / slots;
    return pixels - spare >= PER_VECTOR ? pixels - spare : 0;
}

/* Columns are pixels. Returns how many it moved. */
IK_INLINE int64_t split_channels(const copying *shared, int32_t slots) {
    const copying c = *shared;
    const int64_t pixels = pixels_within_reach(c.columns, c.rows, slots);
    const int64_t step = PER_SEGMENT / slots * c.from_column_step;
    const vu8 order = sorting_order(c.rows, slots);
    for (int64_t next = 0; next < pixels; next += PER_VECTOR) {
        const int64_t pixel = ik_min(next, pixels - PER_VECTOR);
        const char *from = c.from + pixel * c.from_column_step;
        vu8 v[SEGMENT_BYTES];
        IK_UNROLL
        for (int32_t i = 0; i < slots; i++)
            v[i] = vec_shuffle_segments(vec_load_segments(from + i * step, slots * step), order);
        transpose_within_segments(v, SEGMENT_BYTES / slots);
        IK_UNROLL
        for (int32_t i = 0; i < slots; i++)
            if (i <= slots / 2 || i < c.rows)
                vec_store(c.to + i * c.to_row_step + pixel * SIZE, v[i], VEC_BYTES);
    }
    return pixels;
}

/* Rows are pixels. Returns how many it moved. Each store overwrites the last one's padding. */
IK_INLINE int64_t merge_channels(const copying *shared, int32_t slots) {
    const copying c = *shared;
    const int64_t pixels = pixels_within_reach(c.rows, c.columns, slots);
    const int64_t step = PER_SEGMENT / slots * c.to_row_step;
    const vu8 order = packing_order(c.columns, slots);
    for (int64_t next = 0; next < pixels; next += PER_VECTOR) {
        const int64_t pixel = ik_min(next, pixels - PER_VECTOR);
        vu8 v[SEGMENT_BYTES];
        IK_UNROLL
        for (int32_t i = 0; i < slots; i++) {
            const int64_t channel = i <= slots / 2 || i < c.columns ? i : 0;
            v[i] = vec_load(c.from + channel * c.from_column_step + pixel * SIZE, VEC_BYTES);
        }
        transpose_within_segments(v, SEGMENT_BYTES / slots);
        char *to = c.to + pixel * c.to_row_step;
        IK_UNROLL
        for (int32_t s = 0; s < SEGMENTS; s++) {
            IK_UNROLL
            for (int32_t i = 0; i < slots; i++)
                vec_store_segment(to + (s * slots + i) * step, vec_shuffle_segments(v[i], order),
                                  s);
        }
    }
    return pixels;
}

/* For 2 to PER_SEGMENT - 1 channels. */
IK_INLINE int64_t with_slots(const copying *c, int64_t channels,
                             int64_t move(const copying *, int32_t)) {
    if (PER_SEGMENT > 8 && channels > 8)
        return move(c, 16);
    if (PER_SEGMENT > 4 && channels > 4)
        return move(c, 8);
    if (PER_SEGMENT > 2)
        return channels > 2 ? move(c, 4) : move(c, 2);
    return 0;
}

/* Moves what it can of a matrix of at least 2 x 2, and leaves the rest in *c. A thin matrix keeps
 * at least one pixel, so that its pointers stay inside the tensors. */
static void transpose_matrix(copying *c) {
    if (c->rows >= PER_SEGMENT && c->columns >= PER_SEGMENT) {
        (c->columns >= PER_VECTOR ? transpose_wide : transpose_narrow)(c);
        c->rows = 0;
    } else if (c->columns > PER_VECTOR && c->from_column_step == c->rows * SIZE) {
        const int64_t moved = ik_min(with_slots(c, c->rows, split_channels), c->columns - 1);
        c->to += moved * SIZE;
        c->from += moved * c->from_column_step;
        c->columns -= moved;
    } else if (c->rows > PER_VECTOR && c->to_row_step == c->columns * SIZE) {
        const int64_t moved = ik_min(with_slots(c, c->columns, merge_channels), c->rows - 1);
        c->to += moved * c->to_row_step;
        c->from += moved * SIZE;
        c->rows -= moved;
    }
}

#endif
