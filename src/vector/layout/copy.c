/* Moves matrices of elements of one size. */
#include "vector/layout/rows.h"
#include "vector/layout/transposes.h"

enum { LIBC_ROW_BYTES = 2048 };

static void swap_axes(copying *b) {
    *b = (copying){b->columns,          b->rows,         b->to,
                   b->to_column_step,   b->to_row_step,  b->from,
                   b->from_column_step, b->from_row_step};
}

static void flip_rows(copying *b) {
    b->to += (b->rows - 1) * b->to_row_step;
    b->from += (b->rows - 1) * b->from_row_step;
    b->to_row_step = -b->to_row_step;
    b->from_row_step = -b->from_row_step;
}

/* Makes rows run upwards along the axis on which `to` is densest, and as long as they can be. */
static void orient(copying *b) {
    if (b->columns == 1 || (b->rows > 1 && ik_abs(b->to_row_step) < ik_abs(b->to_column_step)))
        swap_axes(b);
    if (b->to_column_step < 0) {
        swap_axes(b);
        flip_rows(b);
        swap_axes(b);
    }
    if (b->to_row_step == b->columns * b->to_column_step &&
        b->from_row_step == b->columns * b->from_column_step) {
        b->columns *= b->rows;
        b->rows = 1;
    }
}

IK_INLINE void copy_rows(const void *job, int64_t width) {
    const copying b = *(const copying *)job;
    for (int64_t row = 0; row < b.rows; row++) {
        char *to = b.to + row * b.to_row_step;
        const char *from = b.from + row * b.from_row_step;
        /* libc may know a string instruction that writes whole lines without reading them. */
        if (width > VEC_BYTES && b.columns * SIZE >= LIBC_ROW_BYTES)
            memcpy(to, from, b.columns * SIZE);
        else
            cover_row(to, from, b.columns * SIZE, width, 1, move_bytes);
    }
}

IK_INLINE vu8 splat_element(const char *from) {
#if ELEMENT_BITS == 128
    return vec_load_segments(from, 0);
#else
    element value;
    memcpy(&value, from, SIZE);
    return (vu8)SPLAT(IK_JOIN(v, ELEMENT), value);
#endif
}

IK_INLINE void move_pattern(char *to, const void *pattern, int64_t at, int64_t width) {
    vec_store(to + at, *(const vu8 *)pattern, width);
}

IK_INLINE void fill_rows(const void *job, int64_t width) {
    const copying b = *(const copying *)job;
    for (int64_t row = 0; row < b.rows; row++) {
        const vu8 pattern = splat_element(b.from + row * b.from_row_step);
        cover_row(b.to + row * b.to_row_step, &pattern, b.columns * SIZE, width, SIZE,
                  move_pattern);
    }
}

/* `first` is the row's first element, and so its highest. */
IK_INLINE void move_reversed(char *to, const void *first, int64_t at, int64_t width) {
    const vu8 order = sorting_order(1, 1);
    const vu8 v = vec_shuffle_segments(vec_load((const char *)first + SIZE - at - width, width),
                                       order ^ (SEGMENT_BYTES - SIZE));
    vec_store(to + at, width == VEC_BYTES ? vec_reverse_segments(v) : v, width);
}

static void reverse_rows(const copying *shared) {
    const copying b = *shared;
    const int64_t bytes = b.columns * SIZE;
    for (int64_t row = 0; row < b.rows; row++) {
        char *to = b.to + row * b.to_row_step;
        const char *from = b.from + row * b.from_row_step;
        if (bytes >= VEC_BYTES)
            cover_row(to, from, bytes, VEC_BYTES, SIZE, move_reversed);
        else
            for (int64_t at = 0; at < bytes; at += SEGMENT_BYTES)
                move_reversed(to, from, ik_min(at, bytes - SEGMENT_BYTES), SEGMENT_BYTES);
    }
}

/* Fills dense memory with a row that is shorter than a vector. */
static void repeat_row(char *to, const char *row, int64_t row_bytes, int64_t bytes) {
    char repeated[VEC_BYTES];
    for (int64_t at = 0, within = 0; at < VEC_BYTES; at += SIZE) {
        memcpy(repeated + at, row + within, SIZE);
        within = within + SIZE < row_bytes ? within + SIZE : 0;
    }
    const vu8 pattern = vec_load(repeated, VEC_BYTES);
    const int64_t period = VEC_BYTES / row_bytes * row_bytes;
    int64_t at = 0;
    for (; at + VEC_BYTES <= bytes; at += period)
        vec_store(to + at, pattern, VEC_BYTES);
    vec_store(to + at, pattern, bytes - at);
}

/* Elements with gaps between them move one by one: a vector would touch the gaps. */
static void move_elements(copying b) {
    enum { AT_ONCE = 4 };
    if (b.columns < 2 * AT_ONCE && b.rows > b.columns)
        swap_axes(&b);
    for (int64_t row = 0; row < b.rows; row++) {
        char *to = b.to + row * b.to_row_step;
        const char *from = b.from + row * b.from_row_step;
        int64_t column = 0;
        for (; column + AT_ONCE <= b.columns; column += AT_ONCE) {
            IK_UNROLL
            for (int64_t i = 0; i < AT_ONCE; i++)
                memcpy(to + (column + i) * b.to_column_step,
                       from + (column + i) * b.from_column_step, SIZE);
        }
        for (; column < b.columns; column++)
            memcpy(to + column * b.to_column_step, from + column * b.from_column_step, SIZE);
    }
}

static void copy(int64_t rows, int64_t columns, const ik_strided *to, const ik_strided *from) {
    copying b = {rows,       columns,        to->data,         to->row_step, to->column_step,
                 from->data, from->row_step, from->column_step};
    if (b.rows == 0 || b.columns == 0)
        return;
    orient(&b);
    const int64_t bytes = b.columns * SIZE;
    if (b.to_column_step != SIZE) {
        move_elements(b);
    } else if (b.from_column_step == SIZE) {
        if (b.from_row_step == 0 && b.to_row_step == bytes && bytes < VEC_BYTES && b.rows >= 16)
            repeat_row(b.to, b.from, bytes, b.rows * bytes);
        else
            with_row_width(&b, bytes, SIZE, copy_rows);
    } else if (b.from_column_step == 0 && bytes >= SEGMENT_BYTES) {
        with_row_width(&b, bytes, SEGMENT_BYTES, fill_rows);
    } else if (b.from_column_step == -SIZE && bytes >= SEGMENT_BYTES) {
        reverse_rows(&b);
    } else {
        if (b.from_row_step == -SIZE)
            flip_rows(&b);
        if (b.from_row_step == SIZE && b.rows > 1)
            transpose_matrix(&b);
        move_elements(b);
    }
}

void INSTALL_KERNELS(ik_layout_kernels *table) { table->copy[ik_size_slot(SIZE)] = copy; }
