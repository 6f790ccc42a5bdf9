/* Matmul kernels exist for four "sum dtypes": f32, f64, u32 and u64. A scalar table holds
 * `reference` alone. A vector table adds the parts from which gemm/gemm.h builds a product.
 */
#ifndef IK_CORE_KERNELS_MATMUL_H
#define IK_CORE_KERNELS_MATMUL_H

#include "core/dtype.h"
#include "core/kernels/install.h"
#include <isokern/matmul.h>

enum {
    IK_MATMUL_BLOCK = 256, /* the length of an FMA chain; every result depends on it */
    IK_TILE_ROWS = 6,      /* of the register tile */
    IK_FEW_ROWS = 4        /* the most that `multiply_transposed` takes */
};

/* The dtype in which the elements of an output, or their parts, accumulate. */
static inline ik_dtype ik_sum_dtype(ik_dtype out) {
    const bool wide = ik_size_of(ik_part_dtype(out)) == 8;
    if (ik_dtype_in(out, IK_INTEGERS))
        return wide ? IK_U64 : IK_U32;
    return wide ? IK_F64 : IK_F32;
}

/* The dtype of alpha and beta: that of the sums, or its complex type. */
static inline ik_dtype ik_factor_dtype(ik_dtype out) {
    return ik_dtype_in(out, IK_COMPLEX) ? out : ik_sum_dtype(out);
}

/* Steps are in bytes. `item_step` leads to the next matrix, where there is a stack of them. */
typedef struct ik_matrix {
    char *data;
    ik_dtype dtype;
    int64_t row_step, column_step, item_step;
} ik_matrix;

static inline ik_matrix ik_matrix_from(ik_matrix matrix, int64_t row, int64_t column) {
    matrix.data += row * matrix.row_step + column * matrix.column_step;
    return matrix;
}

static inline ik_matrix ik_transposed(ik_matrix x) {
    return (ik_matrix){x.data, x.dtype, x.column_step, x.row_step, x.item_step};
}

/* A matrix cut into panels of `width` columns, each row-major, that lie `step` bytes apart. The
 * last panel's rows are as far apart as the others', and what it lacks is never read. */
typedef struct ik_panels {
    char *data;
    ik_dtype dtype;
    int64_t rows, columns, width, step;
} ik_panels;

/* out = alpha * (a @ b) + beta * c. */
typedef struct ik_addmm_args {
    int64_t m, n, k;
    ik_matrix out, a, b, c;   /* c has out's dtype; its data is NULL if there is none */
    const void *alpha, *beta; /* one element of ik_factor_dtype each; NULL stands for 1 */
    uint32_t flags;
} ik_addmm_args;

/* sums = a @ b, or sums += a @ b, for each item of a stack. All have the sum dtype, and the rows of
 * `sums` and `chains` are dense. */
typedef struct ik_product {
    int64_t items, m, n, k;
    ik_matrix sums, a, b;
    bool add;
    int64_t panel_step; /* 0, or b is panels of `tile_columns` that lie this far apart */
    ik_matrix chains;   /* if it has data, the FMA chains start from these and not from zero */
} ik_product;

/* to = alpha * sums + beta * c, in the sum dtype or its complex type. Rows are dense, but a real c
 * may have a column step of 0. Complex sums are a stack of two: re(a) @ b, then im(a) @ b. */
typedef struct ik_scaling {
    int64_t rows, columns;
    ik_matrix to, sums, c;
    const void *alpha, *beta;
    uint32_t flags;
} ik_scaling;

typedef void ik_reference_kernel(const ik_addmm_args *args);
typedef void ik_product_kernel(const ik_product *product);
typedef void ik_scaling_kernel(const ik_scaling *scaling);

typedef struct ik_gemm_kernels {
    int64_t tile_columns;

    /* k is at most one block, and the rows of b are dense. */
    ik_product_kernel *multiply;
    /* The same in u32, where each element of a and b is two i16, which multiply pairwise. */
    ik_product_kernel *multiply_pairs;
    /* At most IK_FEW_ROWS rows. The rows of a and the columns of b are dense. */
    ik_product_kernel *multiply_transposed;
    /* Each item is a dot product of dense vectors, at most one block long. `sums` is dense. */
    ik_product_kernel *dots;
    /* *total = terms[0], or *total += terms[0]; then it adds terms[1], and so on. */
    void (*add_in_order)(void *total, const void *terms, int64_t count, bool add);

    ik_scaling_kernel *scale, *scale_complex;

    /* Moves elements of the sum dtype's size. Either the rows or the columns of `from` are dense.
     */
    void (*pack)(const ik_panels *to, const ik_matrix *from);
} ik_gemm_kernels;

typedef struct ik_matmul_kernels {
    ik_reference_kernel *reference[IK_DTYPE_SLOTS];
    ik_gemm_kernels gemm[IK_DTYPE_SLOTS];
} ik_matmul_kernels;

#endif
