/* Fused attention: softmax(scale * q @ k' + mask) @ v.
 *
 * Shapes. q is [..., Hq, Lq, D], k is [..., Hkv, Lk, D], v is [..., Hkv, Lk, Dv] and out is
 * [..., Hq, Lq, Dv], with the same leading axes. Hkv divides Hq, and query head h uses head
 * h / (Hq / Hkv) of k and v. Any strides will do, so the live part of a cache is a view. D and Dv
 * are at most 65,536, and Lk is below 2^31.
 *
 * Dtypes. q and out share f16, bf16, f32 or f64. k and v each have that dtype, or a narrower float.
 * All arithmetic is in the accumulator's dtype: f64 for f64, and otherwise f32.
 *
 * A row's bits depend only on its query, and on the keys and values that it sees, in their order.
 * So chunking, token-by-token decoding, padding and holes in the mask change nothing. A hidden
 * position may hold anything, even NaN. A row that sees nothing gives zeros. */
#ifndef ISOKERN_ATTENTION_H
#define ISOKERN_ATTENTION_H

#include <isokern/context.h>
#include <isokern/tensor.h>

/* Query i has position i among the keys, or i + Lk - Lq under IK_ATTENTION_BOTTOM_RIGHT, as when
 * the queries are a cache's newest tokens. IK_ATTENTION_CAUSAL hides keys past that position. */
enum { IK_ATTENTION_CAUSAL = 1, IK_ATTENTION_BOTTOM_RIGHT = 2 };

/* NULL options, or zero in a field, give the default. A key is hidden if anything hides it. */
typedef struct ik_attention_options {
    size_t size; /* sizeof(ik_attention_options) */
    /* Broadcasts to [..., Hq, Lq, Lk]. Bool, where false hides; or a float no wider than the
     * accumulator, which is added to the scores, and where -inf hides. */
    const ik_tensor *mask;
    const double *scale; /* finite; 1 / sqrt(D) by default */
    double soft_cap;     /* if not 0, a scaled score s becomes soft_cap * tanh(s / soft_cap) */
    int64_t window;      /* if not 0, hides the keys that are this far from the query's position, or
                            further */
    uint32_t flags;
    uint32_t reserved; /* 0 */
} ik_attention_options;

/* `logsumexp` is NULL, or [..., Hq, Lq] in the accumulator's dtype. It is -inf for a row that sees
 * nothing. */
IK_API ik_status ik_attention(const ik_context *ctx, const ik_tensor *out,
                              const ik_tensor *logsumexp, const ik_tensor *q, const ik_tensor *k,
                              const ik_tensor *v, const ik_attention_options *options);

/* The gradients of q, k and v, each with its operand's shape and dtype, given that of out. It
 * recomputes the weights, so it needs nothing that ik_attention returned. A position that no row
 * sees gets zeros, and a row that sees nothing affects nothing. */
IK_API ik_status ik_attention_backward(const ik_context *ctx, const ik_tensor *q_grad,
                                       const ik_tensor *k_grad, const ik_tensor *v_grad,
                                       const ik_tensor *out_grad, const ik_tensor *q,
                                       const ik_tensor *k, const ik_tensor *v,
                                       const ik_attention_options *options);

/* The shape of out. No data is read. */
IK_API ik_status ik_attention_shape(ik_shape *out, const ik_tensor *q, const ik_tensor *k,
                                    const ik_tensor *v);

#endif
