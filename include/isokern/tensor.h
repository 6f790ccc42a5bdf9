/* Element types, and the view through which every op sees the caller's memory. */
#ifndef ISOKERN_TENSOR_H
#define ISOKERN_TENSOR_H

#include <isokern/api.h>
#include <stddef.h>
#include <stdint.h>

#define IK_MAX_NDIM 64

/* Zero is no dtype, so that a forgotten field is caught. */
typedef enum ik_dtype {
    IK_BOOL = 1, /* one byte; any non-zero value is true */
    IK_U8 = 2,
    IK_U16 = 3,
    IK_U32 = 4,
    IK_U64 = 5,
    IK_I8 = 6,
    IK_I16 = 7,
    IK_I32 = 8,
    IK_I64 = 9,
    IK_F8E4M3 = 10, /* no infinity; the largest value is 448 */
    IK_F8E5M2 = 11,
    IK_F16 = 12,
    IK_BF16 = 13,
    IK_F32 = 14,
    IK_F64 = 15,
    IK_C64 = 16, /* two f32: real, imaginary */
    IK_C128 = 17 /* two f64 */
} ik_dtype;

/* A borrowed view. Its size in bytes, and the span of memory that it covers, must fit an int64_t.
 * The layout of this struct never changes. */
typedef struct ik_tensor {
    void *data; /* element [0, ..., 0], aligned to one element (to one part, if complex);
                   may be NULL when there are no elements */
    ik_dtype dtype;
    int32_t ndim;           /* 0 to IK_MAX_NDIM; a scalar has 0 */
    const int64_t *shape;   /* may be NULL when ndim is 0 */
    const int64_t *strides; /* in elements, of any sign; NULL means row-major */
} ik_tensor;

/* A shape that the library computes for the caller. */
typedef struct ik_shape {
    int32_t ndim;
    int64_t extents[IK_MAX_NDIM];
} ik_shape;

#ifndef __cplusplus
/* Pointers to views that last until the end of the enclosing block. C only.
 *     ik_unary(NULL, IK_EXP, IK_DENSE(y, IK_F32, 2, 3), IK_DENSE(x, IK_F32, 2, 3)); */
#define IK_DENSE(data, dtype, ...)                                                             \
    (&(ik_tensor){(void *)(data), (dtype), sizeof((int64_t[]){__VA_ARGS__}) / sizeof(int64_t), \
                  (const int64_t[]){__VA_ARGS__}, NULL})
#define IK_SCALAR(data, dtype) (&(ik_tensor){(void *)(data), (dtype), 0, NULL, NULL})
#endif

/* Bytes per element, or 0 for an unknown dtype. */
IK_API size_t ik_dtype_size(ik_dtype dtype);

/* "f32", "bf16" and so on, or "unknown". */
IK_API const char *ik_dtype_name(ik_dtype dtype);

#endif
