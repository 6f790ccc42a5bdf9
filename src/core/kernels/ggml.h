/* The kernels of GGML's blocks. core/ggml_formats.h describes the formats. */
#ifndef IK_CORE_KERNELS_GGML_H
#define IK_CORE_KERNELS_GGML_H

#include "core/kernels/install.h"

enum {
    IK_OP_GGML_QUANTIZE,
    IK_OP_GGML_SEARCH,
    IK_OP_GGML_DEQUANTIZE,
    IK_OP_GGML_MATMUL,
    IK_OP_PACKED_GGML_MATMUL,
    IK_OP_GGML_UNPACK
};

enum { IK_GGML_SLOTS = 40 }; /* the length of an array indexed by format */

struct ik_ggml_traits;
struct ik_ggml_activations;
struct ik_ggml_product;

/* `count` blocks with no gaps, from finite weights. `importance` is NULL, or has an entry for each
 * weight. */
typedef void ik_ggml_quantize_kernel(const struct ik_ggml_traits *format, uint8_t *blocks,
                                     const float *x, int64_t count, const float *importance);
typedef void ik_ggml_dequantize_kernel(const struct ik_ggml_traits *format, float *out,
                                       const uint8_t *blocks, int64_t count);

/* A panel holds `count` blocks of each of `panel_rows` rows, in an order of the level's choosing,
 * and in as many bytes. All rows' first blocks come before any second one. Interleaving
 * prefetches half as many bytes from `ahead`. */
typedef void ik_ggml_interleave_kernel(const struct ik_ggml_traits *format, uint8_t *panel,
                                       const uint8_t *rows, int64_t row_step, int64_t count,
                                       uintptr_t ahead);
typedef void ik_ggml_deinterleave_kernel(const struct ik_ggml_traits *format, uint8_t *rows,
                                         int64_t row_step, const uint8_t *panel, int64_t count);

/* Quantizes a stretch of one row of x, or the `length` elements that are left of one. */
typedef void ik_ggml_prepare_kernel(const struct ik_ggml_traits *format,
                                    struct ik_ggml_activations *to, const float *x, int64_t length);
typedef void ik_ggml_multiply_kernel(const struct ik_ggml_product *product);

typedef struct ik_ggml_kernels {
    ik_ggml_quantize_kernel *quantize[IK_GGML_SLOTS];
    ik_ggml_dequantize_kernel *dequantize[IK_GGML_SLOTS];

    int64_t panel_rows;
    ik_ggml_interleave_kernel *interleave[IK_GGML_SLOTS];
    ik_ggml_deinterleave_kernel *deinterleave;
    ik_ggml_prepare_kernel *prepare;
    ik_ggml_multiply_kernel *multiply[IK_GGML_SLOTS];
} ik_ggml_kernels;

#endif
