/* Moves matrices of elements of one size. */
#include "vector/layout/rows.h"
#include "vector/layout/transposes.h"

enum {
    LIBC_ROW_BYTES = 2048, /* from here on memcpy's choice of instruction outweighs its call */
    LEAST_REPEATS = 16     /* of a short row, to repay building a vector of it */
};

static void swap_axes(copying *c) {
    const copying old = *c;
    c->rows = old.columns;
    c->columns = old.rows;
    c->to_row_step = old.to_column_step;
    c->to_column_step = old.to_row_step;
    c->from_row_step = old.from_column_step;
    c->from_column_step = old.from_row_step;
}

static void flip_rows(copying *c) {
    c->to += (c->rows - 1) * c->to_row_step;
    c->from += (c->rows - 1) * c->from_row_step;
    c->to_row_step = -c->to_row_step;
    c->from_row_step = -c->from_row_step;
}

/* Makes rows run upwards along the axis on which `to` is densest, and as long as they can be. */
static void orient(copying *c) {
    if (c->columns == 1 || (c->rows > 1 && ik_abs(c->to_row_step) < ik_abs(c->to_column_step)))
        swap_axes(c);
    if (c->to_column_step < 0) {
        swap_axes(c);
        flip_rows(c);
        swap_axes(c);
    }
    if (c->to_row_step == c->columns * c->to_column_step &&
        c->from_row_step == c->columns * c->from_column_step) {
        c->columns *= c->rows;
        c->rows = 1;
    }
}

IK_INLINE void copy_rows(const void *job, int64_t width) {
    const copying c = *(const copying *)job;
    for (int64_t row = 0; row < c.rows; row++) {
        char *to = c.to + row * c.to_row_step;
        const char *from = c.from + row * c.from_row_step;
        /* libc may know a string instruction that writes whole lines without reading them. */
        if (width > VEC_BYTES && c.columns * SIZE >= LIBC_ROW_BYTES)
            memcpy(to, from, c.columns * SIZE);
        else
            cover_row(to, from, c.columns * SIZE, width, 1, move_bytes);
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
    const copying c = *(const copying *)job;
    for (int64_t row = 0; row < c.rows; row++) {
        const vu8 pattern = splat_element(c.from + row * c.from_row_step);
        cover_row(c.to + row * c.to_row_step, &pattern, c.columns * SIZE, width, SIZE,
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
    const copying c = *shared;
    const int64_t bytes = c.columns * SIZE;
    for (int64_t row = 0; row < c.rows; row++) {
        char *to = c.to + row * c.to_row_step;
        const char *from = c.from + row * c.from_row_step;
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
static void move_elements(copying c) {
    enum { AT_ONCE = 4 };
    if (c.columns < 2 * AT_ONCE && c.rows > c.columns)
        swap_axes(&c);
    for (int64_t row = 0; row < c.rows; row++) {
        char *to = c.to + row * c.to_row_step;
        const char *from = c.from + row * c.from_row_step;
        int64_t column = 0;
        for (; column + AT_ONCE <= c.columns; column += AT_ONCE) {
            IK_UNROLL
            for (int64_t i = 0; i < AT_ONCE; i++)
                memcpy(to + (column + i) * c.to_column_step,
                       from + (column + i) * c.from_column_step, SIZE);
        }
        for (; column < c.columns; column++)
            memcpy(to + column * c.to_column_step, from + column * c.from_column_step, SIZE);
    }
}

static void copy(int64_t rows, int64_t columns, const ik_strided *to, const ik_strided *from) {
    copying c = {.rows = rows,
                 .columns = columns,
                 .to = to->data,
                 .to_row_step = to->row_step,
                 .to_column_step = to->column_step,
                 .from = from->data,
                 .from_row_step = from->row_step,
                 .from_column_step = from->column_step};
    if (c.rows == 0 || c.columns == 0)
        return;
    orient(&c);
    const int64_t bytes = c.columns * SIZE;
    if (c.to_column_step != SIZE) {
        move_elements(c);
    } else if (c.from_column_step == SIZE) {
        if (c.from_row_step == 0 && c.to_row_step == bytes && bytes < VEC_BYTES &&
            c.rows >= LEAST_REPEATS)
            repeat_row(c.to, c.from, bytes, c.rows * bytes);
        else
            with_row_width(&c, bytes, SIZE, copy_rows);
    } else if (c.from_column_step == 0 && bytes >= SEGMENT_BYTES) {
        with_row_width(&c, bytes, SEGMENT_BYTES, fill_rows);
    } else if (c.from_column_step == -SIZE && bytes >= SEGMENT_BYTES) {
        reverse_rows(&c);
    } else {
        if (c.from_row_step == -SIZE)
            flip_rows(&c);
        if (c.from_row_step == SIZE && c.rows > 1)
            transpose_matrix(&c);
        move_elements(c);
    }
}

void INSTALL_KERNELS(ik_layout_kernels *table) { table->copy[ik_size_slot(SIZE)] = copy; }
