/* ggml's tensors as isokern's. ggml counts axes from the innermost, isokern from the outermost. */
#ifndef IK_GGML_BACKEND_TENSORS_H
#define IK_GGML_BACKEND_TENSORS_H

#include <ggml.h>
#include <isokern/isokern.h>
#include <string.h>

#define TRY(expression)                        \
    do {                                       \
        const ik_status tried_ = (expression); \
        if (tried_ != IK_OK)                   \
            return tried_;                     \
    } while (0)

typedef struct ggml_tensor node;

/* A tensor with room for its shape. It points into itself, so it stays where it is made. */
typedef struct view {
    ik_tensor tensor;
    int64_t shape[2 * GGML_MAX_DIMS], strides[2 * GGML_MAX_DIMS];
} view;

/* That of a plain type, u8 for a block format, or else 0. */
ik_dtype dtype_of(enum ggml_type type);

static inline bool is_float(const node *x) {
    return x->type == GGML_TYPE_F32 || x->type == GGML_TYPE_F16 || x->type == GGML_TYPE_BF16;
}
static inline bool is_blocks(const node *x) { return dtype_of(x->type) == IK_U8; }
static inline ik_ggml_format format_of(const node *x) { return (ik_ggml_format)x->type; }

/* The `ndim` innermost axes. A row of blocks is its bytes. */
ik_tensor *view_inner(view *v, const node *x, int32_t ndim);

/* Dense memory with x's shape, for elements of a type. */
ik_tensor *view_dense(view *v, const node *x, enum ggml_type type, void *data);

/* All axes, with each split in two so that `period` broadcasts to it. ggml repeats an operand where
 * NumPy would only stretch an extent of 1. */
ik_tensor *view_tiled(view *v, const node *x, const node *period);

/* x's matrix at `data`, as a product takes it: [k, n] of floats, or n rows of blocks. */
ik_tensor *view_matrix(view *v, const node *x, char *data);

#define INNER(x, ndim) view_inner(&(view){0}, (x), (ndim))
#define VIEW(x) INNER((x), GGML_MAX_DIMS)
#define DENSE(x, type, data) view_dense(&(view){0}, (x), (type), (data))
#define MATRIX(x, data) view_matrix(&(view){0}, (x), (data))
#define TILED(x, period) view_tiled(&(view){0}, (x), (period))

/* The row, or matrix, at these outer indices. */
static inline char *address_in(const node *x, int64_t i1, int64_t i2, int64_t i3) {
    return (char *)x->data + i1 * x->nb[1] + i2 * x->nb[2] + i3 * x->nb[3];
}

static inline float float_param(const node *op, int32_t index) {
    float value;
    memcpy(&value, &op->op_params[index], sizeof value);
    return value;
}

/* Between plain types, or a float and blocks. */
ik_status convert(const ik_context *ctx, const ik_tensor *to, enum ggml_type to_type,
                  const ik_tensor *from, enum ggml_type from_type);

#endif
