/* A matrix of blocks, as the product and packing see it. */
#ifndef IK_OPS_GGML_PANELS_H
#define IK_OPS_GGML_PANELS_H

#include "gemm/packed.h"
#include "ops/ggml/blocks.h"

/* Weights [n, k]. The first `packed_rows` are panels already, each in the place of its rows. */
typedef struct ik_block_matrix {
    ik_ggml_format id;
    const ik_ggml_traits *format;
    ik_strided bytes;
    int64_t n, k, packed_rows;
} ik_block_matrix;

/* Checks the format and the shape. */
ik_status ik_read_block_matrix(const char *function, ik_block_matrix *w, const ik_view *blocks,
                               ik_ggml_format format);

static inline int64_t ik_bytes_of_weights(const ik_ggml_traits *format, int64_t weights) {
    return weights / format->length * format->bytes;
}

/* Room for a stretch of a panel, on any level. */
enum { IK_PANEL_STRETCH_BYTES = 32 * IK_GGML_MOST_BYTES };

/* Makes the stretch of a panel that starts at w[row, start]. Rows past the last are zeros. */
void ik_interleave_stretch(const ik_context *ctx, uint8_t *to, const ik_block_matrix *w,
                           int64_t row, int64_t start);

/* ik_ggml_matmul, for weights that a handle holds. */
ik_status ik_multiply_packed_blocks(ik_call *call, const ik_tensor *out, const ik_tensor *x,
                                    const ik_block_matrix *w, const ik_layer_options *options);

#endif
