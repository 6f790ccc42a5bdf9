/* Normalisations of each row of a float tensor. `out` has x's shape and dtype, and may be x. Large
 * offsets and magnitudes neither cancel nor overflow, and no row affects another. */
#ifndef ISOKERN_NORMALIZE_H
#define ISOKERN_NORMALIZE_H

#include <isokern/context.h>
#include <isokern/tensor.h>

/* exp(x) / sum(exp(x)) along an axis. An element of -inf gives 0, which masks it. A row that holds
 * NaN or +inf, or only -inf, becomes NaN. */
IK_API ik_status ik_softmax(const ik_context *ctx, const ik_tensor *out, const ik_tensor *x,
                            int32_t axis);

/* x - log(sum(exp(x))) along an axis; the same rows become NaN. */
IK_API ik_status ik_log_softmax(const ik_context *ctx, const ik_tensor *out, const ik_tensor *x,
                                int32_t axis);

/* (x - mean) / sqrt(variance + eps) * weight + bias over the last axis, of extent n, where the
 * variance divides by n. `weight` and `bias` are each NULL, or [n] of a float dtype no wider than
 * f32 or x's. eps is finite and not negative. A row that holds NaN or an infinity becomes NaN. */
IK_API ik_status ik_layer_norm(const ik_context *ctx, const ik_tensor *out, const ik_tensor *x,
                               const ik_tensor *weight, const ik_tensor *bias, double eps);

/* x / sqrt(mean(x^2) + eps) * weight + bias, with the arguments of ik_layer_norm. An infinity
 * becomes NaN and normalises the rest of its row to 0. */
IK_API ik_status ik_rms_norm(const ik_context *ctx, const ik_tensor *out, const ik_tensor *x,
                             const ik_tensor *weight, const ik_tensor *bias, double eps);

/* The gradients of x, from the result `out` of the forward call and its gradient. All three share a
 * shape and a dtype.
 *     softmax:      out * (out_grad - sum(out_grad * out))
 *     log_softmax:  out_grad - exp(out) * sum(out_grad) */
IK_API ik_status ik_softmax_backward(const ik_context *ctx, const ik_tensor *x_grad,
                                     const ik_tensor *out_grad, const ik_tensor *out, int32_t axis);
IK_API ik_status ik_log_softmax_backward(const ik_context *ctx, const ik_tensor *x_grad,
                                         const ik_tensor *out_grad, const ik_tensor *out,
                                         int32_t axis);

enum {
    /* They are inputs, as in a batch norm that is not training. */
    IK_NORMALIZE_GIVEN_STATISTICS = 1,
    /* RMS norm: mean is NULL, and variance is the mean square. */
    IK_NORMALIZE_UNCENTRED = 2,
    /* A variance that is an output gets 1 / sqrt(variance + eps), which the gradients take. */
    IK_NORMALIZE_WRITE_INVERSE_DEVIATION = 4
};

/* weight and bias are each NULL, or broadcast to x and have a float dtype no wider than f32 or
 * x's. NULL options are all zero. */
typedef struct ik_normalize_options {
    size_t size; /* sizeof(ik_normalize_options) */
    const ik_tensor *weight;
    const ik_tensor *bias;
    double eps; /* finite and not negative */
    uint32_t flags;
    uint32_t reserved; /* must be 0 */
} ik_normalize_options;

/* (x - mean) / sqrt(variance + eps) * weight + bias: batch, instance, group and layer norm.
 *
 * mean and variance have any float dtypes and one shape, which is x's but for an extent of 1 on the
 * axes that are normalised over. They are outputs, and the variance divides by n, unless the flags
 * say that they are given. */
IK_API ik_status ik_normalize(const ik_context *ctx, const ik_tensor *out, const ik_tensor *mean,
                              const ik_tensor *variance, const ik_tensor *x,
                              const ik_normalize_options *options);

/* The gradients of ik_normalize. inverse_deviation is 1 / sqrt(variance + eps), so the options'
 * eps and bias play no part. Given statistics count as constants.
 *
 * Each gradient may be NULL. x_grad and out_grad have x's shape and dtype. weight_grad and
 * bias_grad have any float dtype, broadcast to x, and are summed over the axes on which they do. */
IK_API ik_status ik_normalize_backward(const ik_context *ctx, const ik_tensor *x_grad,
                                       const ik_tensor *weight_grad, const ik_tensor *bias_grad,
                                       const ik_tensor *out_grad, const ik_tensor *x,
                                       const ik_tensor *mean, const ik_tensor *inverse_deviation,
                                       const ik_normalize_options *options);

#endif
