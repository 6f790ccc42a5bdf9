/* How drivers point at strided memory, and pass it to kernels. Extents travel beside it. */
#ifndef IK_CORE_STRIDED_H
#define IK_CORE_STRIDED_H

#include "core/dtype.h"

/* A box of up to four axes, with steps in bytes. The last two are a matrix, and the last three a
 * stack of matrices. Images are [batch, channel, row, column]. An unused axis has a step of 0. */
typedef struct ik_strided {
    char *data;
    ik_dtype dtype;
    union {
        int64_t steps[4];
        struct {
            int64_t batch_step, item_step, row_step, column_step;
        };
    };
} ik_strided;

static inline ik_strided ik_matrix(const void *data, ik_dtype dtype, int64_t row_step,
                                   int64_t column_step) {
    return (ik_strided){(char *)data, dtype, .steps = {0, 0, row_step, column_step}};
}

/* A stack of row-major matrices with no gaps. */
static inline ik_strided ik_dense(void *data, ik_dtype dtype, int64_t rows, int64_t columns) {
    const int64_t size = ik_size_of(dtype);
    return (ik_strided){data, dtype, .steps = {0, rows * columns * size, columns * size, size}};
}

/* An image whose channels are dense. */
static inline ik_strided ik_channels_last(void *data, ik_dtype dtype, int64_t width,
                                          int64_t pixel_step) {
    return (ik_strided){data, dtype,
                        .steps = {0, ik_size_of(dtype), width * pixel_step, pixel_step}};
}

static inline char *ik_address(ik_strided x, int64_t row, int64_t column) {
    return x.data + row * x.row_step + column * x.column_step;
}

/* An absent operand, whose data is NULL, stays so. The result is built field by field: gcc would
 * copy a union through memory, in loads that stall on the narrower stores before them. */
static inline ik_strided ik_moved(ik_strided x, int64_t bytes) {
    return (ik_strided){x.data ? x.data + bytes : NULL, x.dtype,
                        .steps = {x.batch_step, x.item_step, x.row_step, x.column_step}};
}

/* The part that starts at an element. */
static inline ik_strided ik_box_at(ik_strided x, int64_t batch, int64_t item, int64_t row,
                                   int64_t column) {
    return ik_moved(x, batch * x.batch_step + item * x.item_step + row * x.row_step +
                           column * x.column_step);
}

static inline ik_strided ik_at(ik_strided x, int64_t row, int64_t column) {
    return ik_box_at(x, 0, 0, row, column);
}

static inline ik_strided ik_transposed(ik_strided x) {
    return (ik_strided){x.data, x.dtype,
                        .steps = {x.batch_step, x.item_step, x.column_step, x.row_step}};
}

static inline bool ik_has_dense_rows(ik_strided x) { return x.column_step == ik_size_of(x.dtype); }

/* Whether a matrix is one run of elements with no gaps. */
static inline bool ik_is_run(ik_strided x, int64_t rows, int64_t columns) {
    return ik_has_dense_rows(x) && (rows == 1 || x.row_step == columns * x.column_step);
}

#endif
