/* Matmul kernels exist for four accumulator dtypes: f32, f64, u32 and u64. A scalar table holds
 * `reference` and `scale` alone. A vector table adds the parts of the products in gemm/. */
#ifndef IK_CORE_KERNELS_MATMUL_H
#define IK_CORE_KERNELS_MATMUL_H

#include "core/kernels/run.h"
#include "core/strided.h"
#include <isokern/matmul.h>

enum { IK_OP_MATMUL, IK_OP_ADDMM, IK_OP_FUSED_MATMUL, IK_OP_PACKED_MATMUL, IK_OP_UNPACK_MATRIX };

enum {
    IK_MATMUL_BLOCK = 256, /* the length of an FMA chain; every result depends on it */
    IK_LEAST_CHAINS = 8,   /* of vectors in flight, to hide the latency of an FMA */
    IK_FEW_ROWS = 4        /* the most that `multiply_transposed` takes */
};

/* The dtype in which the elements of an output, or their parts, accumulate. */
static inline ik_dtype ik_accumulator_dtype(ik_dtype out) {
    const bool wide = ik_size_of(ik_part_dtype(out)) == 8;
    if (ik_dtype_in(out, IK_INTEGERS))
        return wide ? IK_U64 : IK_U32;
    return wide ? IK_F64 : IK_F32;
}

/* The dtype of alpha and beta: that of the accumulators, or its complex type. */
static inline ik_dtype ik_factor_dtype(ik_dtype out) {
    return ik_dtype_in(out, IK_COMPLEX) ? out : ik_accumulator_dtype(out);
}

/* A matrix cut into panels of `width` columns, each row-major, that lie `step` bytes apart. The
 * last panel's rows are as far apart as the others', and what it lacks is never read.
 *
 * For a dot instruction, each `k_per_lane` rows are interleaved into one row of lanes, and zeros
 * fill up the last of those. */
typedef struct ik_panels {
    char *data;
    ik_dtype dtype;
    int32_t k_per_lane;
    int64_t rows, columns, width, step;
} ik_panels;

/* Rows that are packed together. Panels often lie a multiple of a page apart, so one row alone
 * would write to one set of L1. */
enum { IK_ROWS_ABREAST = 8 };

/* What turns sums into output: activation(alpha * sums + bias + beta * c), or if `activates_first`,
 * activation(sums + bias) + c. With a bias or an activation there is no alpha or beta. */
typedef struct ik_formula {
    const void *alpha, *beta; /* one element of ik_factor_dtype each; NULL stands for 1 */
    uint32_t flags;           /* of ik_addmm */
    bool activates_first;
    ik_run_kernel *activation; /* of the accumulator's dtype, or NULL */
} ik_formula;

/* out = the formula of a @ b. */
typedef struct ik_addmm_args {
    int64_t m, n, k;
    ik_strided out, a, b;
    ik_strided bias, c; /* absent if their data is NULL */
    ik_formula formula;
} ik_addmm_args;

/* Memory for a microkernel to fetch as it goes, so that b comes in while there is other work to do.
 * It starts `offset` past each panel of b, and is shared out by the rows of a. If b has no panels,
 * it is shared out by b's columns instead. */
typedef struct ik_lookahead {
    int64_t offset, row_bytes, column_bytes;
    int64_t drift;  /* what the offset gains with each column, where b is a copy with other steps */
    bool rows_of_a; /* each strip also fetches the next one's */
} ik_lookahead;

/* sums = a @ b, or sums += a @ b, for each item of a stack. k counts lanes. Those of a and the sums
 * have the accumulator's size, and the rows of `sums` and `chains` are dense. */
typedef struct ik_product {
    int64_t items, m, n, k;
    ik_strided sums, a, b;
    bool add;
    int64_t panel_step; /* 0, or b is panels of NR columns that lie this far apart */
    ik_strided chains;  /* if it has data, the FMA chains start from these and not from zero */
    ik_lookahead ahead;
} ik_product;

/* to = alpha * sums + beta * c, in ik_factor_dtype. Rows are dense, but a real c may have a column
 * step of 0. Complex sums are a batch of two: re(a) @ b, then im(a) @ b. */
typedef struct ik_scaling {
    int64_t rows, columns;
    ik_strided to, sums, c;
    ik_formula formula;
} ik_scaling;

typedef void ik_reference_kernel(const ik_addmm_args *args);
typedef void ik_product_kernel(const ik_product *product);
typedef void ik_scaling_kernel(const ik_scaling *scaling);

/* A kernel that keeps a tile of MR x NR accumulators in registers, and the sizes to feed it in. */
typedef struct ik_microkernel {
    ik_product_kernel *multiply; /* k is at most KC, and the rows of b are dense */
    int32_t k_per_lane;          /* the steps of k in each lane of a and b: 1, 2 or 4 */
    ik_dtype a_dtype, b_dtype;   /* of the numbers in those lanes */
    int32_t lanes;               /* of a vector */
    int32_t mr, nr;              /* NR is a multiple of 8 if the accumulators have 32 bits */
    int32_t kc;      /* the steps of k in one pass: IK_MATMUL_BLOCK, or more if the order is free */
    int32_t mc;      /* the rows that are packed, multiplied and finished at once */
    int32_t b_bytes; /* of a packed KC x NC part of b */

    /* For an instruction that gives the reference's bits on most values only. `prepare` rearranges
     * some packed lanes in place, and tells if they are such values. `multiply_any` takes any. */
    bool (*prepare)(char *lanes, int64_t rows, int64_t columns, int64_t row_step);
    ik_product_kernel *multiply_any;
} ik_microkernel;

typedef struct ik_gemm_kernels {
    ik_microkernel tile;
    /* At most IK_FEW_ROWS rows. The rows of a and the columns of b are dense. */
    ik_product_kernel *multiply_transposed;
    /* Each item is some dot products of dense vectors, at most one block long: those of b with each
     * of up to four rows of a, or if they are complex, those of each part of a with each of b.
     * `sums` is a batch of dense rows, one for each of these. */
    ik_product_kernel *dots;
    /* *total = terms[0], or *total += terms[0]; then it adds terms[1], and so on. */
    void (*add_in_order)(void *total, const void *terms, int64_t count, bool add);

    ik_scaling_kernel *scale, *scale_complex;

    /* From dense rows or dense columns. */
    void (*pack)(const ik_panels *to, const ik_strided *from);
} ik_gemm_kernels;

typedef struct ik_matmul_kernels {
    ik_reference_kernel *reference[IK_DTYPE_SLOTS]; /* by the accumulator's dtype */
    /* Likewise. Under a narrow float are the f32 `tile`, `multiply_transposed` and `pack` that read
     * a b of that dtype. */
    ik_gemm_kernels gemm[IK_DTYPE_SLOTS];
    /* By the dtypes of a and b: NULL, or a microkernel with several steps of k in each lane. Its
     * accumulators have 32 bits, and it takes b's dtype as it is. */
    const ik_microkernel *dot[IK_DTYPE_SLOTS][IK_DTYPE_SLOTS];
    /* Packs for one of those, from dense rows of the same dtype. */
    void (*interleave)(const ik_panels *to, const ik_strided *from);
} ik_matmul_kernels;

#endif
