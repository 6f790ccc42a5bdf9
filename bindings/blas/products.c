#include "products.h"

#include <stdio.h>
#include <stdlib.h>

/* The program's handler, or its BLAS's. Defining one here would displace theirs. */
__attribute__((weak)) void xerbla_(const char *name, const int *position, size_t name_length);

void blas_refuse(blas_routine routine, int position) {
    if (xerbla_)
        xerbla_(routine.name, &position, 6);
    else
        fprintf(stderr, "isokern_blas: argument %d of %shas an illegal value\n", position,
                routine.name);
}

/* Refuses the first argument whose entry is true. */
static bool refuse_any(blas_routine routine, const bool *is_bad, int count) {
    for (int position = 1; position < count; position++) {
        if (is_bad[position]) {
            blas_refuse(routine, position);
            return true;
        }
    }
    return false;
}

static bool equals(ik_dtype dtype, const void *scalar, double value) {
    if (dtype == IK_F32 || dtype == IK_C64)
        return ((const float *)scalar)[0] == value &&
               (dtype == IK_F32 || ((const float *)scalar)[1] == 0);
    return ((const double *)scalar)[0] == value &&
           (dtype == IK_F64 || ((const double *)scalar)[1] == 0);
}

typedef struct operand {
    const char *data;
    int64_t shape[2], strides[2];
    bool conjugate;
} operand;

/* The rows x columns matrix that the product uses, after any transpose. */
static operand from_matrix(blas_matrix matrix, int rows, int columns) {
    const bool transposed = matrix.form & BLAS_TRANSPOSE;
    return (operand){matrix.data,
                     {rows, columns},
                     {transposed ? matrix.leading : 1, transposed ? 1 : matrix.leading},
                     matrix.form & BLAS_CONJUGATE};
}

/* With a negative increment, the first element is the last in memory. */
static operand from_vector(blas_vector vector, int length, ik_dtype dtype) {
    const int64_t first = vector.increment < 0 ? (int64_t)(1 - length) * vector.increment : 0;
    return (operand){(const char *)vector.data + first * ik_dtype_size(dtype),
                     {length, 1},
                     {vector.increment, 1},
                     vector.conjugate};
}

/* As in OpenBLAS, a matrix without rows may have a leading dimension of 0 in gemm, but not in gemv.
 */
static bool too_narrow(blas_matrix matrix, int rows, int columns) {
    return matrix.leading < (matrix.form & BLAS_TRANSPOSE ? columns : rows);
}

static void multiply(ik_dtype dtype, const void *alpha, operand a, operand b, const void *beta,
                     operand c) {
    static const double zero[2];
    /* BLAS does not read a and b when alpha is 0, nor alpha when there is nothing to sum. */
    if (a.shape[1] == 0 || equals(dtype, alpha, 0)) {
        if (equals(dtype, beta, 1))
            return;
        a.shape[1] = b.shape[0] = 0;
        alpha = zero;
    }
    const ik_tensor out = {(void *)c.data, dtype, 2, c.shape, c.strides};
    const uint32_t flags =
        (a.conjugate ? IK_MATMUL_CONJUGATE_A : 0) | (b.conjugate ? IK_MATMUL_CONJUGATE_B : 0);
    if (ik_addmm(NULL, &out, &(ik_tensor){(void *)a.data, dtype, 2, a.shape, a.strides},
                 &(ik_tensor){(void *)b.data, dtype, 2, b.shape, b.strides}, &out,
                 IK_SCALAR(alpha, dtype), IK_SCALAR(beta, dtype), flags) != IK_OK) {
        /* BLAS cannot return a failure, and going on would give a wrong result. */
        fprintf(stderr, "isokern_blas: %s\n", ik_last_error());
        abort();
    }
}

void blas_gemm(blas_routine routine, int m, int n, int k, const void *alpha, blas_matrix a,
               blas_matrix b, const void *beta, blas_matrix c) {
    const bool is_bad[] = {[1] = a.form & BLAS_BAD_FORM,
                           [2] = b.form & BLAS_BAD_FORM,
                           [3] = m < 0,
                           [4] = n < 0,
                           [5] = k < 0,
                           [8] = too_narrow(a, m, k),
                           [10] = too_narrow(b, k, n),
                           [13] = too_narrow(c, m, n)};
    if (!refuse_any(routine, is_bad, sizeof is_bad) && m > 0 && n > 0)
        multiply(routine.dtype, alpha, from_matrix(a, m, k), from_matrix(b, k, n), beta,
                 from_matrix(c, m, n));
}

void blas_gemv(blas_routine routine, int m, int n, const void *alpha, blas_matrix a, blas_vector x,
               const void *beta, blas_vector y) {
    const int rows = a.form & BLAS_TRANSPOSE ? n : m, columns = a.form & BLAS_TRANSPOSE ? m : n;
    const bool is_bad[] = {[1] = a.form & BLAS_BAD_FORM,
                           [2] = m < 0,
                           [3] = n < 0,
                           [6] = a.leading < 1 || too_narrow(a, rows, columns),
                           [8] = x.increment == 0,
                           [11] = y.increment == 0};
    if (!refuse_any(routine, is_bad, sizeof is_bad) && m > 0 && n > 0)
        multiply(routine.dtype, alpha, from_matrix(a, rows, columns),
                 from_vector(x, columns, routine.dtype), beta, from_vector(y, rows, routine.dtype));
}
