/* Reductions and scans. The order of operations depends on the logical shape alone, so layout,
 * thread count and the other rows of a batch never change a result.
 *
 * `out` has x's dtype, or any to which ik_can_convert allows x's. Integers accumulate in out's
 * dtype and wrap; floats, and integers on their way to a float, accumulate in f64 and round once.
 * On bool, a sum is "or" and a product is "and". */
#ifndef ISOKERN_REDUCE_H
#define ISOKERN_REDUCE_H

#include <isokern/context.h>
#include <isokern/tensor.h>

/* The three kinds of op are numbered from 1, 21 and 31, so that a mix-up is an error. */
typedef enum ik_reduce_op {
    IK_SUM = 1,      /* of nothing: 0 */
    IK_PROD = 2,     /* of nothing: 1 */
    IK_MEAN = 3,     /* into an integer: the exact sum, divided towards zero. Of nothing: NaN, or
                        an error if out cannot hold one */
    IK_MAX = 4,      /* NaN if there is one; -0 is below +0; not complex. Of nothing: an error */
    IK_MIN = 5,      /* as IK_MAX */
    IK_ANY = 6,      /* any dtype, NaN being true; out is bool or u8. Of nothing: false */
    IK_ALL = 7,      /* as IK_ANY. Of nothing: true */
    IK_LOGSUMEXP = 8 /* floats; does not overflow early. Of nothing: -inf */
} ik_reduce_op;

/* The index of the first NaN, or else of the first best element; -0 ties with +0. Not complex.
 * Of nothing: an error. */
typedef enum ik_arg_reduce_op { IK_ARGMAX = 21, IK_ARGMIN = 22 } ik_arg_reduce_op;

/* Scans run in index order, and round each output. A NaN persists. */
typedef enum ik_scan_op {
    IK_SCAN_SUM = 31,
    IK_SCAN_PROD = 32,
    IK_SCAN_MAX = 33,      /* -0 is below +0; not complex */
    IK_SCAN_MIN = 34,      /* as IK_SCAN_MAX */
    IK_SCAN_LOGADDEXP = 35 /* floats */
} ik_scan_op;

/* Flags of ik_reduce and ik_arg_reduce. */
enum {
    IK_REDUCE_ALL_AXES = 1,     /* ik_reduce alone; naxes must be 0 */
    IK_REDUCE_KEEP_DIMS = 2,    /* a reduced axis stays in out, with extent 1 */
    IK_REDUCE_IGNORE_NAN = 4,   /* max, min and their args alone; all NaN gives NaN, or index 0 */
    IK_REDUCE_EMPTY_IS_ZERO = 8 /* every op gives 0 for no elements */
};

/* Flags of ik_scan. */
enum {
    IK_SCAN_REVERSE = 1,  /* from the last element to the first */
    IK_SCAN_EXCLUSIVE = 2 /* each output leaves out its own element, so the first is the identity:
                             0, 1, or out's least or greatest value */
};

/* Reduces x over `axes`, given in any order. With naxes = 0 and no IK_REDUCE_ALL_AXES, each
 * element is reduced alone.
 *     ik_reduce(NULL, IK_SUM, IK_DENSE(y, IK_F32, 2), IK_DENSE(x, IK_F32, 2, 3), 1, &axis, 0); */
IK_API ik_status ik_reduce(const ik_context *ctx, ik_reduce_op op, const ik_tensor *out,
                           const ik_tensor *x, int32_t naxes, const int32_t *axes, uint32_t flags);

/* out is u32, i32 or i64, and must be able to hold the axis's last index. */
IK_API ik_status ik_arg_reduce(const ik_context *ctx, ik_arg_reduce_op op, const ik_tensor *out,
                               const ik_tensor *x, int32_t axis, uint32_t flags);

/* sum((x - mean)^2) / max(0, n - correction) for floats, without cancellation. The axes and flags
 * are those of ik_reduce. mean may be NULL. Each output has x's dtype or a wider float's. */
IK_API ik_status ik_variance(const ik_context *ctx, const ik_tensor *variance,
                             const ik_tensor *mean, const ik_tensor *x, int32_t naxes,
                             const int32_t *axes, double correction, uint32_t flags);

/* sum(|x|^order)^(1 / order) for floats, likewise. Order 0 counts the elements that are not zero,
 * and +inf and -inf give the greatest and least |x|. Of nothing: 0, or inf for a negative order. */
IK_API ik_status ik_vector_norm(const ik_context *ctx, const ik_tensor *out, const ik_tensor *x,
                                double order, int32_t naxes, const int32_t *axes, uint32_t flags);

/* The shape of out for ik_reduce, or with one axis for ik_arg_reduce. x's data is not read. */
IK_API ik_status ik_reduce_shape(ik_shape *out, const ik_tensor *x, int32_t naxes,
                                 const int32_t *axes, uint32_t flags);

/* out has x's shape. */
IK_API ik_status ik_scan(const ik_context *ctx, ik_scan_op op, const ik_tensor *out,
                         const ik_tensor *x, int32_t axis, uint32_t flags);

#endif
