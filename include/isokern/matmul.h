/* Matrix products.
 *
 * Shapes. a is [..., m, k], b is [..., k, n] and out is [..., m, n]; the batch axes of a and b
 * broadcast to each other. As in NumPy, an a of rank 1 is one row and a b of rank 1 is one column,
 * and out then lacks that axis. A transposed operand is a view with swapped strides.
 *
 * Dtypes. a and b share any dtype but bool. out has that dtype, or a larger one of the same kind
 * (integer, float or complex): i8 to i32, bf16 to f32, f32 to f64. Or one of them is f32 and the
 * other a narrower float, which count as f32; or they are u8 and i8, which count as i16. The bits
 * are then those of widening first. Any other pair is IK_UNSUPPORTED. Integers wrap in out's dtype.
 * Floats accumulate in f32, or in f64 if out is f64 or c128, and are rounded to out's dtype once.
 *
 * Order. Each element is an ascending chain of fused multiply-adds from zero over each block of 256
 * along k, with the blocks added in order, unless the context asks for oneDNN (see ik_engine). */
#ifndef ISOKERN_MATMUL_H
#define ISOKERN_MATMUL_H

#include <isokern/context.h>
#include <isokern/tensor.h>

/* Flags of ik_addmm. They do nothing to real operands. */
enum { IK_MATMUL_CONJUGATE_A = 1, IK_MATMUL_CONJUGATE_B = 2 };

/* out = a @ b. If k is 0, out is zeros. */
IK_API ik_status ik_matmul(const ik_context *ctx, const ik_tensor *out, const ik_tensor *a,
                           const ik_tensor *b);

/* out = alpha * (a @ b) + beta * c, computed in the accumulator's precision.
 *
 * c has out's dtype, broadcasts to its shape, and may be out itself. alpha and beta have rank 0 and
 * out's dtype or the accumulator's (f32, i32 or u32 for a narrower out); NULL stands for 1. If beta
 * is 0, c is not read and may be NULL. An alpha of 0 is an ordinary factor: a NaN in a or b still
 * reaches out. */
IK_API ik_status ik_addmm(const ik_context *ctx, const ik_tensor *out, const ik_tensor *a,
                          const ik_tensor *b, const ik_tensor *c, const ik_tensor *alpha,
                          const ik_tensor *beta, uint32_t flags);

/* The shape of a @ b. The operands' data is not read. */
IK_API ik_status ik_matmul_shape(ik_shape *out, const ik_tensor *a, const ik_tensor *b);

#endif
