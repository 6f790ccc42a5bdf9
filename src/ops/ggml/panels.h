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
    int64_t row_blocks, stretch_blocks;
} ik_block_matrix;

static inline ik_block_matrix ik_block_matrix_of(ik_ggml_format id, ik_strided bytes, int64_t n,
                                                 int64_t k) {
    const ik_ggml_traits *format = &ik_ggml_formats[id];
    return (ik_block_matrix){id,
                             format,
                             bytes,
                             n,
                             k,
                             .row_blocks = k / format->length,
                             .stretch_blocks = IK_GGML_STRETCH / format->length};
}

/* Checks the format and the shape. */
ik_status ik_read_block_matrix(const char *function, ik_block_matrix *w, const ik_view *blocks,
                               ik_ggml_format format);

/* How many blocks the stretch from block `first` has. */
static inline int64_t ik_stretch_at(const ik_block_matrix *w, int64_t first) {
    return ik_min(w->stretch_blocks, w->row_blocks - first);
}

/* Room for a stretch of a panel, on any level. */
enum { IK_PANEL_STRETCH_BYTES = 32 * IK_GGML_MOST_BYTES };

/* Makes the stretch from block `first` of the panel that starts at a row. Rows past the last are
 * zeros. `ahead` goes to the kernel. */
void ik_interleave_stretch(const ik_context *ctx, uint8_t *to, const ik_block_matrix *w,
                           int64_t row, int64_t first, uintptr_t ahead);

/* ik_ggml_matmul, for weights that a handle holds. */
ik_status ik_multiply_packed_blocks(ik_call *call, const ik_tensor *out, const ik_tensor *x,
                                    const ik_block_matrix *w, const ik_layer_options *options);

#endif
