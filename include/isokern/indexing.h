/* Reading and writing at positions that a tensor of indices gives. Every op takes every dtype, and
 * indices of any integer dtype.
 *
 * On an axis of extent n, an index outside [0, n) is IK_INVALID_INDEX unless a flag gives it a
 * meaning. All indices are checked before anything is written.
 *
 * Indices apply in row-major order. Among duplicates the last write wins, and adds happen one
 * after another. A slot of a float below f32 sums in f32, and is rounded once. Integers wrap, and
 * on bool an add is "or". */
#ifndef ISOKERN_INDEXING_H
#define ISOKERN_INDEXING_H

#include <isokern/context.h>
#include <isokern/tensor.h>

/* Flags of all these ops. They apply in this order. */
enum {
    IK_INDEX_SKIP_SENTINEL = 1,  /* the index dtype's largest value reads zero, or writes nothing */
    IK_INDEX_WRAP_NEGATIVES = 2, /* n is added, once, to a negative index */
    IK_INDEX_CLAMP = 4           /* an index outside the axis goes to its nearer end, if n > 0 */
};

/* With axis 1 of three: out[i, j, k] = x[i, index[i, j, k], k].
 * `index` has x's rank, and no more than x's extent on the other axes. `out` has its shape. */
IK_API ik_status ik_gather(const ik_context *ctx, const ik_tensor *out, const ik_tensor *x,
                           const ik_tensor *index, int32_t axis, uint32_t flags);

/* With axis 1 of three: out[i, index[i, j, k], k] = updates[i, j, k], or += for ik_scatter_add.
 * `index` has out's rank, and no more than out's extent on the other axes. `updates` broadcasts to
 * its shape. The rest of `out` stays. */
IK_API ik_status ik_scatter(const ik_context *ctx, const ik_tensor *out, const ik_tensor *updates,
                            const ik_tensor *index, int32_t axis, uint32_t flags);
IK_API ik_status ik_scatter_add(const ik_context *ctx, const ik_tensor *out,
                                const ik_tensor *updates, const ik_tensor *index, int32_t axis,
                                uint32_t flags);

/* With axis 1 of three: out[i, j, k] = x[i, index[j], k].
 * `index` has rank 1. `out` has x's shape, but index's extent on the axis. */
IK_API ik_status ik_index_select(const ik_context *ctx, const ik_tensor *out, const ik_tensor *x,
                                 const ik_tensor *index, int32_t axis, uint32_t flags);
IK_API ik_status ik_index_select_shape(ik_shape *out, const ik_tensor *x, const ik_tensor *index,
                                       int32_t axis);

/* With axis 1 of three: out[i, index[j], k] += updates[i, j, k].
 * `index` has rank 1. `updates` broadcasts to out's shape, but with index's extent on the axis. */
IK_API ik_status ik_index_add(const ik_context *ctx, const ik_tensor *out, const ik_tensor *updates,
                              const ik_tensor *index, int32_t axis, uint32_t flags);

#endif
