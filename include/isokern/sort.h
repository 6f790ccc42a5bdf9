/* Sorting along an axis.
 *
 * The order is ascending and stable: equal elements stay in the order that they had. -0 equals +0.
 * NaNs come last and equal each other, whatever their signs. All true bools are equal. Complex
 * dtypes have no order, and give IK_UNSUPPORTED.
 *
 * `out` has the shape of x. A negative axis counts from the end, and a rank-0 tensor has no axis.
 */
#ifndef ISOKERN_SORT_H
#define ISOKERN_SORT_H

#include <isokern/context.h>
#include <isokern/tensor.h>

/* The elements of x in order, each with its own bits. `out` has x's dtype, and may be x. */
IK_API ik_status ik_sort(const ik_context *ctx, const ik_tensor *out, const ik_tensor *x,
                         int32_t axis);

/* The positions along the axis from which ik_sort would take its elements. `out` is u32, i32 or
 * i64. An axis longer than 2^31 is supported only if x and out both have 64-bit elements. */
IK_API ik_status ik_argsort(const ik_context *ctx, const ik_tensor *out, const ik_tensor *x,
                            int32_t axis);

#endif
