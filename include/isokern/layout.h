/* Moving elements between layouts. Every op takes every dtype and keeps each element's bits.
 *
 * Most ops come in two forms. ik_X writes the result to `out`. ik_X_view moves nothing: it
 * describes the result as another view of x's memory. */
#ifndef ISOKERN_LAYOUT_H
#define ISOKERN_LAYOUT_H

#include <isokern/context.h>
#include <isokern/tensor.h>

/* A view that the library computes for the caller. It is an ik_tensor that holds its own shape and
 * strides, and no pointer into itself, so it may be copied or moved freely. `data` is still
 * borrowed. A function may write its result over the view that its input points into. */
typedef struct ik_strided_view {
    void *data;
    ik_dtype dtype;
    int32_t ndim;
    int64_t shape[IK_MAX_NDIM];
    int64_t strides[IK_MAX_NDIM]; /* in elements; 0 on an axis of extent 1, and in an empty view */
} ik_strided_view;

/* Makes *out a tensor that points into *view, and is valid while that stays where it is. */
IK_API void ik_view_tensor(ik_tensor *out, const ik_strided_view *view);

#ifndef __cplusplus
/* The same as an expression, for a view that is a variable. C only.
 *     ik_strided_view t;
 *     ik_transpose_view(&t, x, 2, (int32_t[]){1, 0});
 *     ik_unary(NULL, IK_EXP, out, IK_VIEW(t)); */
#define IK_VIEW(view) \
    (&(ik_tensor){(view).data, (view).dtype, (view).ndim, (view).shape, (view).strides})

/* IK_DENSE with strides. The two lists go in parentheses, and must be equally long. C only.
 *     ik_copy(NULL, IK_DENSE(y, IK_F32, 3, 2), IK_STRIDED(x, IK_F32, (3, 2), (1, 3))); */
#define IK_STRIDED(data, dtype, shape, strides)                                              \
    (&(ik_tensor){(void *)(data), (dtype), IK_RANK_OF(IK_LIST_OF shape, IK_LIST_OF strides), \
                  IK_LIST_OF shape, IK_LIST_OF strides})
#define IK_LIST_OF(...) ((const int64_t[]){__VA_ARGS__})
#define IK_RANK_OF(shape, strides) \
    sizeof(char[sizeof(shape) == sizeof(strides) ? (int)(sizeof(shape) / sizeof(int64_t)) : -1])
#endif

/* Copies x, which broadcasts to out's shape by NumPy's rules. */
IK_API ik_status ik_copy(const ik_context *ctx, const ik_tensor *out, const ik_tensor *x);
IK_API ik_status ik_broadcast_view(ik_strided_view *out, const ik_tensor *x, int32_t ndim,
                                   const int64_t *shape);

/* Sets every element to `value`, a rank-0 tensor. */
IK_API ik_status ik_fill(const ik_context *ctx, const ik_tensor *out, const ik_tensor *value);

/* Copies `rows` rows of `columns` adjacent elements. A pitch is the distance from one row to the
 * next, in elements. */
IK_API ik_status ik_copy2d(const ik_context *ctx, void *out, int64_t out_pitch, const void *x,
                           int64_t x_pitch, ik_dtype dtype, int64_t rows, int64_t columns);

/* Joins `count` tensors, at least one, whose shapes agree on every axis but `axis`. */
IK_API ik_status ik_concatenate(const ik_context *ctx, const ik_tensor *out, int32_t count,
                                const ik_tensor *inputs, int32_t axis);
IK_API ik_status ik_concatenate_shape(ik_shape *out, int32_t count, const ik_tensor *inputs,
                                      int32_t axis);

/* Python's start:stop:step. A negative bound counts from the end, and bounds are clipped to the
 * axis. So {0, INT64_MAX, 1} is a whole axis, and {-1, INT64_MIN, -1} reverses it. */
typedef struct ik_slice {
    int64_t start, stop;
    int64_t step; /* not 0 */
} ik_slice;

/* The slices apply to the first `nslices` axes, and the other axes stay whole.
 * ik_slice_update is out[slices] = update, where `update` broadcasts; the rest of `out` stays. */
IK_API ik_status ik_slice_view(ik_strided_view *out, const ik_tensor *x, int32_t nslices,
                               const ik_slice *slices);
IK_API ik_status ik_slice_update(const ik_context *ctx, const ik_tensor *out,
                                 const ik_tensor *update, int32_t nslices, const ik_slice *slices);

/* Axis i of the result is axis axes[i] of x. `axes` names each of x's axes once. */
IK_API ik_status ik_transpose(const ik_context *ctx, const ik_tensor *out, const ik_tensor *x,
                              int32_t naxes, const int32_t *axes);
IK_API ik_status ik_transpose_view(ik_strided_view *out, const ik_tensor *x, int32_t naxes,
                                   const int32_t *axes);

/* The order in which a reshape counts elements. It has nothing to do with their strides. */
typedef enum ik_order {
    IK_ROW_MAJOR = 1,   /* the last index changes fastest */
    IK_COLUMN_MAJOR = 2 /* the first does */
} ik_order;

/* The same elements in another shape. ik_reshape_view returns IK_UNSUPPORTED where x's strides
 * allow no such view; ik_reshape always works. */
IK_API ik_status ik_reshape(const ik_context *ctx, const ik_tensor *out, const ik_tensor *x,
                            ik_order order);
IK_API ik_status ik_reshape_view(ik_strided_view *out, const ik_tensor *x, int32_t ndim,
                                 const int64_t *shape, ik_order order);

/* Axis i of x becomes axis axes[i] of the result, and has that extent or 1. The axes are distinct,
 * in any order, and there is one for each of x's. The result repeats along its other axes. */
IK_API ik_status ik_broadcast_in_dim(const ik_context *ctx, const ik_tensor *out,
                                     const ik_tensor *x, int32_t naxes, const int32_t *axes);
IK_API ik_status ik_broadcast_in_dim_view(ik_strided_view *out, const ik_tensor *x, int32_t ndim,
                                          const int64_t *shape, int32_t naxes, const int32_t *axes);

/* The elements whose indices on two different axes are equal. The diagonal has the shorter of the
 * two extents. It takes the place of the earlier axis, and the later one goes. */
IK_API ik_status ik_extract_diagonal(const ik_context *ctx, const ik_tensor *out,
                                     const ik_tensor *x, int32_t axis_a, int32_t axis_b);
IK_API ik_status ik_extract_diagonal_view(ik_strided_view *out, const ik_tensor *x, int32_t axis_a,
                                          int32_t axis_b);
IK_API ik_status ik_extract_diagonal_shape(ik_shape *out, const ik_tensor *x, int32_t axis_a,
                                           int32_t axis_b);

/* Inserts an axis with the extent of x's `axis`, so that it is axis `new_axis` of the result. The
 * result holds x where the indices on those two are equal, and zeros elsewhere. */
IK_API ik_status ik_embed_diagonal(const ik_context *ctx, const ik_tensor *out, const ik_tensor *x,
                                   int32_t axis, int32_t new_axis);
IK_API ik_status ik_embed_diagonal_shape(ik_shape *out, const ik_tensor *x, int32_t axis,
                                         int32_t new_axis);

/* ik_tril keeps the elements with column - row <= k, and ik_triu those with column - row >= k. The
 * others become zero. `out` has x's shape, and k may have any value. */
IK_API ik_status ik_tril(const ik_context *ctx, const ik_tensor *out, const ik_tensor *x,
                         int32_t row_axis, int32_t column_axis, int64_t k);
IK_API ik_status ik_triu(const ik_context *ctx, const ik_tensor *out, const ik_tensor *x,
                         int32_t row_axis, int32_t column_axis, int64_t k);

#endif
