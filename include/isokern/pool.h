/* Pooling and resizing.
 *
 * Tensors are logically [N, C, H, W], or [N, C, W] in 1-D, with any strides: channels-last is a
 * view, and is as fast. `out` has the dtype, N and C of x. Parameter pairs are (height, width). */
#ifndef ISOKERN_POOL_H
#define ISOKERN_POOL_H

#include <isokern/context.h>
#include <isokern/tensor.h>

enum {
    IK_POOL_CEIL_MODE = 1,      /* a last window may run past the padding; see ik_pool2d_shape */
    IK_POOL_EXCLUDE_PADDING = 2 /* a mean counts only the elements of x */
};

typedef struct ik_pool2d_options {
    size_t size;         /* sizeof(ik_pool2d_options) */
    int64_t kernel[2];   /* at least 1; there is no default */
    int64_t stride[2];   /* 0 means the kernel's extent, so that windows abut */
    int64_t padding[2];  /* on both sides; less than a window's span */
    int64_t dilation[2]; /* the distance between a window's elements; 0 means 1 */
    int64_t divisor;     /* of a mean; 0 means the count of its elements */
    uint32_t flags;
    uint32_t reserved; /* must be 0 */
} ik_pool2d_options;

/* The mean of each window, for floats. Padding counts as zeros, unless the flags exclude it; what
 * lies beyond the padding never counts. The sum is taken in f64. */
IK_API ik_status ik_avg_pool2d(const ik_context *ctx, const ik_tensor *out, const ik_tensor *x,
                               const ik_pool2d_options *options);

/* The greatest element of each window, for floats and integers. Padding never wins. A window with a
 * NaN gives NaN, and -0 ranks below +0. */
IK_API ik_status ik_max_pool2d(const ik_context *ctx, const ik_tensor *out, const ik_tensor *x,
                               const ik_pool2d_options *options);

/* ik_max_pool2d, and where each maximum lies. indices is i32 or i64, has out's shape, and gets
 * h * W + w of the window's last NaN, or else of the first of its greatest elements, where -0 ties
 * with +0. out gets that element. */
IK_API ik_status ik_max_pool2d_with_indices(const ik_context *ctx, const ik_tensor *out,
                                            const ik_tensor *indices, const ik_tensor *x,
                                            const ik_pool2d_options *options);

/* The gradients of x, for floats. Each overwrites all of x_grad, which has x's shape. An index
 * outside [0, H * W) is IK_INVALID_INDEX. */
IK_API ik_status ik_max_pool2d_backward(const ik_context *ctx, const ik_tensor *x_grad,
                                        const ik_tensor *out_grad, const ik_tensor *indices);
IK_API ik_status ik_avg_pool2d_backward(const ik_context *ctx, const ik_tensor *x_grad,
                                        const ik_tensor *out_grad,
                                        const ik_pool2d_options *options);

/* The output's shape. With span = dilation * (kernel - 1) + 1, each of H and W is
 * (in + 2 * padding - span) / stride + 1, rounded down. Ceil mode rounds up, unless the last window
 * would then start beyond x. The data of x is not read. */
IK_API ik_status ik_pool2d_shape(ik_shape *out, const ik_tensor *x,
                                 const ik_pool2d_options *options);

/* Resizes x to the shape of out, which may be larger or smaller. Along each axis, position j copies
 * the bits at floor(j * in / out), computed exactly. Any dtype. */
IK_API ik_status ik_upsample_nearest1d(const ik_context *ctx, const ik_tensor *out,
                                       const ik_tensor *x);
IK_API ik_status ik_upsample_nearest2d(const ik_context *ctx, const ik_tensor *out,
                                       const ik_tensor *x);

/* The corner pixels of out lie on those of x. The scales then have no effect on the values. */
enum { IK_UPSAMPLE_ALIGN_CORNERS = 1 };

typedef struct ik_upsample_options {
    size_t size;     /* sizeof(ik_upsample_options) */
    double scale[2]; /* output pixels per input pixel; 0 means the ratio of the extents */
    uint32_t flags;
    uint32_t reserved; /* must be 0 */
} ik_upsample_options;

/* Resizes x, of a float dtype, to the shape of out. `options` may be NULL. Position j lies at
 *     max(0, (j + 0.5) / scale - 0.5), or with aligned corners at j * (in - 1) / (out - 1),
 * and blends the two pixels around that. There is no anti-aliasing when shrinking. */
IK_API ik_status ik_upsample_bilinear2d(const ik_context *ctx, const ik_tensor *out,
                                        const ik_tensor *x, const ik_upsample_options *options);

/* The gradient of x. It overwrites all of x_grad, which has x's shape. */
IK_API ik_status ik_upsample_bilinear2d_backward(const ik_context *ctx, const ik_tensor *x_grad,
                                                 const ik_tensor *out_grad,
                                                 const ik_upsample_options *options);

/* For callers that have scales rather than a size: floor(in * scale) along H and W, or along W by
 * scale[0] if x has rank 3. Each scale that is used must be set. The data of x is not read. */
IK_API ik_status ik_upsample_shape(ik_shape *out, const ik_tensor *x,
                                   const ik_upsample_options *options);

#endif
