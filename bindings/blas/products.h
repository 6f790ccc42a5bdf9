/* Column-major gemm and gemv for any of BLAS's four types, on top of ik_addmm. */
#ifndef IK_BLAS_PRODUCTS_H
#define IK_BLAS_PRODUCTS_H

#include <isokern/isokern.h>

/* Bits, so that a row-major matrix is a column-major one with BLAS_TRANSPOSE flipped. */
enum { BLAS_PLAIN = 0, BLAS_TRANSPOSE = 1, BLAS_CONJUGATE = 2, BLAS_BAD_FORM = 4 };

typedef struct blas_routine {
    const char *name; /* as xerbla wants it: capitals, padded to six */
    ik_dtype dtype;
} blas_routine;

typedef struct blas_matrix {
    const void *data;
    int leading;
    int form;
} blas_matrix;

typedef struct blas_vector {
    const void *data;
    int increment;
    bool conjugate;
} blas_vector;

void blas_gemm(blas_routine routine, int m, int n, int k, const void *alpha, blas_matrix a,
               blas_matrix b, const void *beta, blas_matrix c);
void blas_gemv(blas_routine routine, int m, int n, const void *alpha, blas_matrix a, blas_vector x,
               const void *beta, blas_vector y);

/* Reports the bad argument at a position in the Fortran routine's list. */
void blas_refuse(blas_routine routine, int position);

#endif
