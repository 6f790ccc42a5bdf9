/* Packing: moving operands into the form that the kernels take. */
#ifndef IK_GEMM_PACK_H
#define IK_GEMM_PACK_H

#include "core/context.h"
#include "core/kernels/matmul.h"

/* Panels with no gaps between them. */
static inline ik_panels ik_panels_of(void *data, ik_dtype dtype, int64_t rows, int64_t columns,
                                     int64_t width, int32_t k_per_lane) {
    const int64_t whole_lanes = (rows + k_per_lane - 1) & -k_per_lane;
    return (ik_panels){
        data, dtype, k_per_lane, rows, columns, width, whole_lanes * width * ik_size_of(dtype)};
}

/* The panel that holds a column, as a matrix that starts at [row, column]. If rows are interleaved,
 * the row must start a lane, and only the data is of use. */
static inline ik_strided ik_panel_at(const ik_panels *panels, int64_t row, int64_t column) {
    char *panel = panels->data + column / panels->width * panels->step;
    return ik_at(ik_dense(panel, panels->dtype, 0, panels->width), row,
                 column % panels->width * panels->k_per_lane);
}

/* Some of the panels' rows and columns. The part must start a panel, or lie within one. */
static inline ik_panels ik_panels_part(ik_panels whole, int64_t row, int64_t column, int64_t rows,
                                       int64_t columns) {
    whole.data = ik_panel_at(&whole, row, column).data;
    whole.rows = rows;
    whole.columns = columns;
    return whole;
}

/* Fills the panels from a matrix of any strides, widening its elements on the way unless it
 * interleaves them. */
void ik_pack(const ik_context *ctx, const ik_panels *to, const ik_strided *from);

/* Copies a matrix into dense rows of whole lanes, and returns it as a matrix of those. */
ik_strided ik_pack_lanes(const ik_context *ctx, char *buffer, ik_dtype dtype, int32_t k_per_lane,
                         ik_strided from, int64_t rows, int64_t columns);

/* A dense copy of a stack in the buffer. Items that are one matrix stay so. */
ik_strided ik_pack_stack(const ik_context *ctx, char *buffer, ik_dtype dtype, ik_strided from,
                         int64_t items, int64_t rows, int64_t columns);

#endif
