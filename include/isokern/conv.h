/* Convolution: cross-correlation, as in every tensor framework, and its transpose.
 *
 * Shapes. x and out are logically [N, C, H, W], or [N, C, W] in 1-D, with any strides:
 * channels-last is a view. bias is NULL, or a vector with one element for each channel of out.
 *
 * Dtypes. x, weight and out are floats or integers, by the rules of ik_matmul. Sums accumulate as
 * they do there. The bias is added last, and has any dtype of out's kind that is no wider than
 * they.
 *
 * Order. Taps are summed in one fixed order, in ik_matmul's blocks of 256, unless the context asks
 * for oneDNN (see ik_engine). */
#ifndef ISOKERN_CONV_H
#define ISOKERN_CONV_H

#include <isokern/context.h>
#include <isokern/tensor.h>

/* Each list has one value for each spatial axis: (height, width) in 2-D. A NULL list, or NULL
 * options, gives the default. */
typedef struct ik_conv_options {
    size_t size;                   /* sizeof(ik_conv_options) */
    const int64_t *stride;         /* at least 1, the default */
    const int64_t *padding;        /* zeros on both sides of x; when transposed, cut from out */
    const int64_t *dilation;       /* the distance between taps; at least 1, the default */
    const int64_t *output_padding; /* transposed only; less than the stride or the dilation */
    int64_t groups;                /* divides the channels of x and of out; 0 means 1 */
} ik_conv_options;

/* weight is [Cout, Cin / groups, Kh, Kw], or [Cout, Cin / groups, K] in 1-D. Along each axis, tap t
 * of output j reads x at j * stride + t * dilation - padding. */
IK_API ik_status ik_conv1d(const ik_context *ctx, const ik_tensor *out, const ik_tensor *x,
                           const ik_tensor *weight, const ik_tensor *bias,
                           const ik_conv_options *options);
IK_API ik_status ik_conv2d(const ik_context *ctx, const ik_tensor *out, const ik_tensor *x,
                           const ik_tensor *weight, const ik_tensor *bias,
                           const ik_conv_options *options);

/* weight is [Cin, Cout / groups, Kh, Kw], or [Cin, Cout / groups, K] in 1-D. Along each axis, tap t
 * of input i adds to out at i * stride + t * dilation - padding. */
IK_API ik_status ik_conv_transpose1d(const ik_context *ctx, const ik_tensor *out,
                                     const ik_tensor *x, const ik_tensor *weight,
                                     const ik_tensor *bias, const ik_conv_options *options);
IK_API ik_status ik_conv_transpose2d(const ik_context *ctx, const ik_tensor *out,
                                     const ik_tensor *x, const ik_tensor *weight,
                                     const ik_tensor *bias, const ik_conv_options *options);

/* The output's shape, in 1-D if x has rank 3 and in 2-D if it has rank 4. No data is read. With
 * span = dilation * (kernel - 1) + 1, each spatial extent is
 *     plain:       (in + 2 * padding - span) / stride + 1, rounded down
 *     transposed:  (in - 1) * stride + span + output_padding - 2 * padding */
IK_API ik_status ik_conv_shape(ik_shape *out, const ik_tensor *x, const ik_tensor *weight,
                               const ik_conv_options *options);
IK_API ik_status ik_conv_transpose_shape(ik_shape *out, const ik_tensor *x, const ik_tensor *weight,
                                         const ik_conv_options *options);

/* The flag of the calls that serve both directions. */
enum { IK_CONV_TRANSPOSED = 1 };

/* The gradients of a convolution of floats, which is 1-D if x has rank 3 and 2-D if it has rank 4.
 * x, weight and options are those of the forward call, and out_grad has the shape of its out.
 * x_grad and weight_grad have the shapes of x and weight, and bias_grad has one element for each
 * channel of out_grad. Each may be NULL, and is otherwise overwritten; they must not overlap each
 * other. All share a dtype, but bias_grad may have any float dtype. A sum over the batch has one
 * order, on every engine and whatever the threads. */
IK_API ik_status ik_conv_backward(const ik_context *ctx, const ik_tensor *x_grad,
                                  const ik_tensor *weight_grad, const ik_tensor *bias_grad,
                                  const ik_tensor *out_grad, const ik_tensor *x,
                                  const ik_tensor *weight, const ik_conv_options *options,
                                  uint32_t flags);

#endif
