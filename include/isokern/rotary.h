/* Rotary position embedding (RoPE). */
#ifndef ISOKERN_ROTARY_H
#define ISOKERN_ROTARY_H

#include <isokern/context.h>
#include <isokern/tensor.h>

/* Flags of ik_rotary. */
enum { IK_ROTARY_INTERLEAVED = 1 };

/* Rotates P pairs among the first 2P elements of each row of x, and moves the rest.
 *
 * x and out are [..., D], of f16, bf16, f32 or f64. cos and sin are [..., P] with 2P <= D, and
 * their leading axes broadcast to x's. They share x's dtype, or f32 if x is narrower.
 *
 * Pair j is elements j and P + j, or with IK_ROTARY_INTERLEAVED elements 2j and 2j + 1. A pair
 * (a, b) becomes (a cos[j] - b sin[j], b cos[j] + a sin[j]). Each product and each sum is rounded
 * to f32, or to f64 for f64, and a narrow result is rounded once more. */
IK_API ik_status ik_rotary(const ik_context *ctx, const ik_tensor *out, const ik_tensor *x,
                           const ik_tensor *cos, const ik_tensor *sin, uint32_t flags);

#endif
