/* Counter-based random numbers: Threefry-2x32 in the arrangement that MLX uses. There is no hidden
 * state. A result depends only on the key, the output's dtype and element count, and the
 * parameters, and it is the same in every release. docs/ops/random.md defines each stream.
 *
 * A key is two u32 words, and `keys` is a u32 tensor of shape [..., 2]. Its leading axes, if any,
 * are a batch, and out's shape starts with them. Each key fills its own part of `out` in row-major
 * order, from at most 2^32 words. Use a key once, and split it to get more:
 *
 *     uint32_t seed_key[2], keys[2][2];
 *     ik_random_key(seed_key, 42);
 *     ik_random_split(NULL, IK_DENSE(keys, IK_U32, 2, 2), IK_DENSE(seed_key, IK_U32, 2));
 *     ik_random_normal(NULL, IK_DENSE(w, IK_F32, 64, 784), IK_DENSE(keys[0], IK_U32, 2), 0, 0.05);
 *
 * None of this is fit for cryptography. */
#ifndef ISOKERN_RANDOM_H
#define ISOKERN_RANDOM_H

#include <isokern/context.h>
#include <isokern/tensor.h>

/* The key of a seed: its high 32 bits, then its low 32 bits. */
IK_API ik_status ik_random_key(uint32_t out[2], uint64_t seed);

/* n new keys from each key. `out` is u32, of shape [..., n, 2]. */
IK_API ik_status ik_random_split(const ik_context *ctx, const ik_tensor *out,
                                 const ik_tensor *keys);

/* Random bits in any unsigned dtype. */
IK_API ik_status ik_random_bits(const ik_context *ctx, const ik_tensor *out, const ik_tensor *keys);

/* Uniform values in [low, high), in any float dtype; never `high`, even after rounding. The
 * interval must hold a value of the dtype, and its width must be finite in f32 (f64 for f64). */
IK_API ik_status ik_random_uniform(const ik_context *ctx, const ik_tensor *out,
                                   const ik_tensor *keys, double low, double high);

/* Normal values in any float dtype, saturating so that all are finite. The mean and the standard
 * deviation must be finite in f32 (f64 for f64), and the deviation must not be negative. */
IK_API ik_status ik_random_normal(const ik_context *ctx, const ik_tensor *out,
                                  const ik_tensor *keys, double mean, double deviation);

/* Draws one index from each row of `logits`, [..., n] of any float dtype, with the probabilities
 * softmax(row). `keys` is [..., 2], one for each row, and `out` is [...], of u32, i32 or i64.
 *
 * An element of -infinity is never drawn, and those of +infinity share the whole probability. A row
 * with a NaN, or with nothing above -infinity, gives n, which is no index. */
IK_API ik_status ik_random_categorical(const ik_context *ctx, const ik_tensor *out,
                                       const ik_tensor *keys, const ik_tensor *logits);

#endif
