/* Affine quantization, in the format of MLX.
 *
 * Weights [..., n] are cut into groups along their last axis, and stored as three tensors:
 *
 *     codes    u32                 [..., n * bits / 32]
 *     scales   f32, f16 or bf16    [..., n / group_size]
 *     biases   the same            [..., n / group_size]
 *
 * Each row of `codes` is one stream of bits, in which bit b is bit b % 32 of word b / 32. Code i is
 * the unsigned integer at bits [i * bits, (i + 1) * bits), least significant first, so with 3, 5 or
 * 6 bits some codes span two words. Weight i is code * scale + bias with the scale and bias of
 * group i / group_size; the product and the sum are each rounded to the scales' dtype.
 *
 * This format will not change. All operands may have any strides. The floats of a call share a
 * dtype, except that a product in f32 takes narrower scales and biases, and widens them first. */
#ifndef ISOKERN_QUANTIZE_H
#define ISOKERN_QUANTIZE_H

#include <isokern/context.h>
#include <isokern/tensor.h>

/* Every function takes NULL for the defaults. */
typedef struct ik_quantize_options {
    size_t size;        /* sizeof(ik_quantize_options) */
    int32_t bits;       /* 1, 2, 3, 4, 5, 6 or 8; 0 means 4 */
    int32_t group_size; /* 32, 64 or 128; 0 means 64 */
} ik_quantize_options;

/* Quantizes the weights x, which must be finite. The three outputs must not share elements. */
IK_API ik_status ik_quantize(const ik_context *ctx, const ik_tensor *codes, const ik_tensor *scales,
                             const ik_tensor *biases, const ik_tensor *x,
                             const ik_quantize_options *options);

IK_API ik_status ik_dequantize(const ik_context *ctx, const ik_tensor *out, const ik_tensor *codes,
                               const ik_tensor *scales, const ik_tensor *biases,
                               const ik_quantize_options *options);

/* The weights are [..., n, k], as a linear layer keeps them, and not [..., k, n]. */
enum { IK_QUANTIZE_TRANSPOSED = 1 };

/* out = x @ weights, where x is [..., m, k] and out is [..., m, n]. Batch axes broadcast. An x of
 * rank 1 is one row, and out then lacks that axis.
 *
 * On every engine the bits are those of ik_dequantize followed by a reproducible ik_matmul, but the
 * weights are unpacked a tile at a time and scratch memory does not grow with them. */
IK_API ik_status ik_quantized_matmul(const ik_context *ctx, const ik_tensor *out,
                                     const ik_tensor *x, const ik_tensor *codes,
                                     const ik_tensor *scales, const ik_tensor *biases,
                                     const ik_quantize_options *options, uint32_t flags);

/* The shapes of the outputs; biases have that of the scales. No data is read. */
IK_API ik_status ik_quantize_shape(ik_shape *codes, ik_shape *scales, const ik_tensor *x,
                                   const ik_quantize_options *options);
IK_API ik_status ik_dequantize_shape(ik_shape *out, const ik_tensor *codes,
                                     const ik_quantize_options *options);
IK_API ik_status ik_quantized_matmul_shape(ik_shape *out, const ik_tensor *x,
                                           const ik_tensor *codes,
                                           const ik_quantize_options *options, uint32_t flags);

#endif
