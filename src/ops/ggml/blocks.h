/* What the family's entry points share: formats, shapes, and the rows that a call picks. */
#ifndef IK_OPS_GGML_BLOCKS_H
#define IK_OPS_GGML_BLOCKS_H

#include "core/ggml_formats.h"
#include "core/view.h"

ik_status ik_find_ggml_format(const char *function, const ik_ggml_traits **traits,
                              ik_ggml_format format);

/* The shape of the blocks that hold some weights, and that of the weights in some blocks. */
ik_status ik_shape_of_blocks(const char *function, ik_shape *blocks, const ik_view *weights,
                             const ik_ggml_traits *format);
ik_status ik_shape_of_weights(const char *function, ik_shape *weights, const ik_view *blocks,
                              const ik_ggml_traits *format);

ik_status ik_check_block_matrix(const char *function, const ik_view *blocks);

/* Turns the shape of a matrix into that of the rows that are picked from it. */
ik_status ik_shape_of_picked(const char *function, ik_shape *shape, const ik_tensor *rows);

/* Checks the indices against so many rows, and lists them in scratch memory. */
ik_status ik_read_picked(ik_call *call, int64_t **positions, const ik_tensor *rows, int64_t extent);

#endif
