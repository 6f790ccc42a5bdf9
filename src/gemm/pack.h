/* Packing: moving operands into the form that the kernels take. */
#ifndef IK_GEMM_PACK_H
#define IK_GEMM_PACK_H

#include "core/context.h"
#include "core/kernels/matmul.h"

/* The layout of a packed [k, n] operand for an output of this dtype, with no data yet. */
ik_panels ik_panels_of_b(const ik_context *ctx, ik_dtype out, int64_t k, int64_t n);

static inline int64_t ik_panels_bytes(const ik_panels *panels) {
    return ik_ceil_div(panels->columns, panels->width) * panels->step;
}

/* The panel that holds a column, as a matrix that starts at [row, column]. */
static inline ik_strided ik_panel_at(const ik_panels *panels, int64_t row, int64_t column) {
    char *panel = panels->data + column / panels->width * panels->step;
    return ik_at(ik_dense(panel, panels->dtype, 0, panels->width), row, column % panels->width);
}

/* Some of the panels' rows and columns. The part must start a panel, or lie within one. */
static inline ik_panels ik_panels_part(ik_panels whole, int64_t row, int64_t column, int64_t rows,
                                       int64_t columns) {
    whole.data = ik_panel_at(&whole, row, column).data;
    whole.rows = rows;
    whole.columns = columns;
    return whole;
}

/* Fills the panels from a matrix of any strides, widening its elements on the way. */
void ik_pack(const ik_context *ctx, const ik_panels *to, const ik_strided *from);

/* A dense copy of a stack in the buffer. Items that are one matrix stay so. */
ik_strided ik_pack_stack(const ik_context *ctx, char *buffer, ik_dtype dtype, ik_strided from,
                         int64_t items, int64_t rows, int64_t columns);

#endif
