/* Moving stacks of matrices into the form that the kernels take, and results out of it. */
#ifndef IK_GEMM_PACK_H
#define IK_GEMM_PACK_H

#include "gemm/plan.h"

typedef struct ik_stack_shape {
    int64_t items, rows, columns;
} ik_stack_shape;

static inline ik_matrix ik_dense_stack(char *data, ik_dtype dtype, int64_t rows, int64_t columns) {
    const int64_t size = ik_size_of(dtype);
    return (ik_matrix){data, dtype, columns * size, size, rows * columns * size};
}

/* A row-major copy of `from` in the buffer, in the dtype of the sums. */
ik_matrix ik_stage(const ik_gemm_plan *plan, char *buffer, const ik_matrix *from,
                   ik_stack_shape shape);

/* out = alpha * sums + beta * c, narrowed. It may overwrite `sums`, which is either `out` itself or
 * a dense stack. The sums by the imaginary parts of a lie `part_step` bytes further on. */
typedef struct ik_finishing {
    ik_stack_shape shape;
    ik_matrix out, sums, c;
    int64_t part_step;
} ik_finishing;

void ik_finish(const ik_gemm_plan *plan, char *buffer, const ik_finishing *work);

#endif
