/* Products as a network's layers use them: with a fused epilogue, and with weights packed once.
 *
 * Shapes, dtypes and the order of the sums are those of the plain ops in matmul.h, quantize.h and
 * conv.h, without complex numbers. On every engine these calls give the scalar reference's bits,
 * and packing changes none of them. */
#ifndef ISOKERN_LAYER_H
#define ISOKERN_LAYER_H

#include <isokern/conv.h>
#include <isokern/elementwise.h>
#include <isokern/quantize.h>

/* Add the residual before the activation, as a ResNet block does. */
enum { IK_LAYER_RESIDUAL_FIRST = 1 };

/* out = activation(product + bias) + residual, computed in the accumulator's dtype and rounded
 * once. Each term may be left out, and NULL options leave out all three. The bias and the residual
 * may have any dtype of out's kind (integer or float) that is no wider than the accumulator's. */
typedef struct ik_layer_options {
    size_t size;               /* sizeof(ik_layer_options) */
    const ik_tensor *bias;     /* a vector: one element for each column, or channel, of out */
    const ik_tensor *residual; /* broadcasts to out, and may be out itself */
    ik_unary_op activation;    /* 0, or for floats any unary op but IK_NEG, such as IK_RELU */
    uint32_t flags;

    /* If not NULL, the call is a query: it reads and writes no tensor's data, which may be NULL,
     * and returns what the real call would. IK_UNSUPPORTED tells a host to fall back. On success it
     * stores the most scratch memory that the call takes from the context's allocator, leaving
     * aside copies of inputs that overlap out. To ask about a residual that is out, without data,
     * pass one ik_tensor as both. */
    size_t *query;
} ik_layer_options;

/* ik_matmul, ik_quantized_matmul and convolution, with an epilogue. A convolution is 1-D if x has
 * rank 3, and 2-D if it has rank 4; its flags take IK_CONV_TRANSPOSED. */
IK_API ik_status ik_fused_matmul(const ik_context *ctx, const ik_tensor *out, const ik_tensor *a,
                                 const ik_tensor *b, const ik_layer_options *layer);
IK_API ik_status ik_fused_quantized_matmul(const ik_context *ctx, const ik_tensor *out,
                                           const ik_tensor *x, const ik_tensor *codes,
                                           const ik_tensor *scales, const ik_tensor *biases,
                                           const ik_quantize_options *options, uint32_t flags,
                                           const ik_layer_options *layer);
IK_API ik_status ik_fused_conv(const ik_context *ctx, const ik_tensor *out, const ik_tensor *x,
                               const ik_tensor *weight, const ik_conv_options *options,
                               uint32_t flags, const ik_layer_options *layer);

/* Weights in the order that the kernels read them. They keep their dtype, take at most 1.15 times
 * their source's bytes and a kilobyte, and need neither the source nor the context afterwards. They
 * never change, so any number of threads may share them. Their memory is not the context's
 * allocator's.
 *
 * They serve any context with the ISA that packed them. Their layout is private, and changes with
 * the CPU and the release: store the source, and pack it when it is loaded. */
typedef struct ik_packed ik_packed;

/* b is [k, n]. For a linear layer's [n, k], pass the view with swapped strides. */
IK_API ik_status ik_pack_matrix(const ik_context *ctx, ik_packed **out, const ik_tensor *b);

/* One matrix, with the arguments of ik_quantized_matmul. */
IK_API ik_status ik_pack_quantized(const ik_context *ctx, ik_packed **out, const ik_tensor *codes,
                                   const ik_tensor *scales, const ik_tensor *biases,
                                   const ik_quantize_options *options, uint32_t flags);

/* With the weight, groups and flags of ik_fused_conv. */
IK_API ik_status ik_pack_filters(const ik_context *ctx, ik_packed **out, const ik_tensor *weight,
                                 int64_t groups, uint32_t flags);

/* The matrix that ik_pack_matrix was given, for a host that keeps no other copy. */
IK_API ik_status ik_unpack_matrix(const ik_context *ctx, const ik_tensor *out,
                                  const ik_packed *weights);

/* No call may still be using them. NULL is ignored. */
IK_API void ik_packed_destroy(ik_packed *weights);

/* Describes the weights as a tensor with no data, for the `_shape` functions: [k, n] if they are a
 * matrix, quantized or not. Its dtype is that of the weights or their scales. It lasts as long as
 * they do. */
IK_API const ik_tensor *ik_packed_tensor(const ik_packed *weights);

/* The memory that they hold. */
IK_API size_t ik_packed_bytes(const ik_packed *weights);

/* a @ weights, for a packed matrix, quantized or not. An out that would accumulate in 64 bits needs
 * weights of 64 bits, and is otherwise IK_UNSUPPORTED. */
IK_API ik_status ik_packed_matmul(const ik_context *ctx, const ik_tensor *out, const ik_tensor *a,
                                  const ik_packed *weights, const ik_layer_options *layer);

/* The options' groups must be 0, or those that were packed. */
IK_API ik_status ik_packed_conv(const ik_context *ctx, const ik_tensor *out, const ik_tensor *x,
                                const ik_packed *weights, const ik_conv_options *options,
                                const ik_layer_options *layer);

#endif
