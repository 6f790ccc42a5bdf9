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

#endif
