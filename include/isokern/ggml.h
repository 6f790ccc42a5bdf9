/* The block formats of GGML and of GGUF files.
 *
 * A row of k weights is stored as k / length blocks of some bytes each, with no padding. `blocks`
 * is always u8 [..., row bytes], at any alignment and with any strides, so a mapped file is used in
 * place. Floats are f32, f16 or bf16; the narrow ones are widened first, or rounded last. */
#ifndef ISOKERN_GGML_H
#define ISOKERN_GGML_H

#include <isokern/layer.h>

/* The numbers are those of ggml_type. */
typedef enum ik_ggml_format {
    IK_GGML_Q4_0 = 2,
    IK_GGML_Q4_1 = 3,
    IK_GGML_Q5_0 = 6,
    IK_GGML_Q5_1 = 7,
    IK_GGML_Q8_0 = 8,
    IK_GGML_Q8_1 = 9,
    IK_GGML_Q2_K = 10,
    IK_GGML_Q3_K = 11,
    IK_GGML_Q4_K = 12,
    IK_GGML_Q5_K = 13,
    IK_GGML_Q6_K = 14,
    IK_GGML_Q8_K = 15,
    IK_GGML_IQ4_NL = 20,
    IK_GGML_IQ4_XS = 23,
    IK_GGML_MXFP4 = 39
} ik_ggml_format;

/* "Q4_K"; the weights in a block; its bytes. For any other number they give NULL or 0, and the ops
 * give IK_UNSUPPORTED. */
IK_API const char *ik_ggml_format_name(ik_ggml_format format);
IK_API int64_t ik_ggml_block_length(ik_ggml_format format);
IK_API int64_t ik_ggml_block_bytes(ik_ggml_format format);

/* The name may have any letter case. */
IK_API ik_status ik_ggml_format_from_name(ik_ggml_format *out, const char *name);

/* Quantizes x [..., k], which must be finite, to the bytes of ggml's reference functions.
 *
 * `importance` is NULL, or f32 [k]: how much an error in each column counts, finite and not
 * negative. Only the formats that search take one: Q2_K to Q6_K, IQ4_NL and IQ4_XS. */
IK_API ik_status ik_ggml_quantize(const ik_context *ctx, const ik_tensor *blocks,
                                  const ik_tensor *x, ik_ggml_format format,
                                  const ik_tensor *importance);

/* `rows` is NULL for all of them. Or it holds integers in [0, n), in any shape, that pick rows of
 * blocks [n, row bytes]; out is then [the shape of rows..., k]. */
IK_API ik_status ik_ggml_dequantize(const ik_context *ctx, const ik_tensor *out,
                                    const ik_tensor *blocks, ik_ggml_format format,
                                    const ik_tensor *rows);

/* out [..., n] = x [..., k] @ the transpose of the weights, which are blocks [n, row bytes]. out
 * has x's dtype, or f32.
 *
 * Each row of x is quantized to 8 bits in blocks as long as the weights'. A pair of blocks is
 * summed exactly in integers, and those sums are scaled and added in f32, first to last. The bits
 * are the same for any number of rows, packed or not. A row of x that is not finite gives NaNs. */
IK_API ik_status ik_ggml_matmul(const ik_context *ctx, const ik_tensor *out, const ik_tensor *x,
                                const ik_tensor *blocks, ik_ggml_format format,
                                const ik_layer_options *layer);

/* Reorders blocks [n, row bytes] for ik_packed_matmul. The handle holds as many bytes as they do,
 * and describes itself as f32 [k, n]. */
IK_API ik_status ik_pack_ggml(const ik_context *ctx, ik_packed **out, const ik_tensor *blocks,
                              ik_ggml_format format);

/* The bytes that ik_pack_ggml was given, with `rows` as in ik_ggml_dequantize. */
IK_API ik_status ik_ggml_unpack(const ik_context *ctx, const ik_tensor *blocks,
                                const ik_packed *weights, const ik_tensor *rows);

/* The shapes of the outputs. No data is read. */
IK_API ik_status ik_ggml_quantize_shape(ik_shape *blocks, const ik_tensor *x,
                                        ik_ggml_format format);
IK_API ik_status ik_ggml_dequantize_shape(ik_shape *out, const ik_tensor *blocks,
                                          ik_ggml_format format, const ik_tensor *rows);
IK_API ik_status ik_ggml_matmul_shape(ik_shape *out, const ik_tensor *x, const ik_tensor *blocks,
                                      ik_ggml_format format);

#endif
