/* Sorting and top-k along an axis.
 *
 * Every order is stable: equal elements stay in the order that they had. -0 equals +0. NaNs are
 * above all numbers and equal each other, whatever their signs. All true bools are equal. Complex
 * dtypes have no order, and give IK_UNSUPPORTED.
 *
 * `out` has the shape of x. A negative axis counts from the end, and a rank-0 tensor has none. */
#ifndef ISOKERN_SORT_H
#define ISOKERN_SORT_H

#include <isokern/context.h>
#include <isokern/tensor.h>

/* x's elements in ascending order, each with its own bits. `out` has x's dtype, and may be x. */
IK_API ik_status ik_sort(const ik_context *ctx, const ik_tensor *out, const ik_tensor *x,
                         int32_t axis);

/* The positions along the axis from which ik_sort would take its elements. `out` is u32, i32 or
 * i64. An axis longer than 2^31 is supported only if x and out both have 64-bit elements. */
IK_API ik_status ik_argsort(const ik_context *ctx, const ik_tensor *out, const ik_tensor *x,
                            int32_t axis);

/* The same in descending order, so NaNs come first. Ties are not reversed. */
IK_API ik_status ik_sort_descending(const ik_context *ctx, const ik_tensor *out, const ik_tensor *x,
                                    int32_t axis);
IK_API ik_status ik_argsort_descending(const ik_context *ctx, const ik_tensor *out,
                                       const ik_tensor *x, int32_t axis);

/* Flags of ik_top_k. */
enum { IK_TOP_K_SMALLEST = 1 };

/* The first k results of ik_sort_descending and ik_argsort_descending, or with IK_TOP_K_SMALLEST
 * those of ik_sort and ik_argsort. `values` and `indices` have the shape of x but for the axis,
 * where their extent is k, from 0 to that of x. One of them may be NULL. They must not overlap each
 * other. */
IK_API ik_status ik_top_k(const ik_context *ctx, const ik_tensor *values, const ik_tensor *indices,
                          const ik_tensor *x, int32_t axis, uint32_t flags);

#endif
