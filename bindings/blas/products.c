#include "products.h"

#include <fenv.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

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

/* BLAS cannot return a failure, and going on would give a wrong result. */
static void require(ik_status status) {
    if (status != IK_OK) {
        fprintf(stderr, "isokern_blas: %s\n", ik_last_error());
        abort();
    }
}

static size_t part_size(ik_dtype dtype) {
    return dtype == IK_F32 || dtype == IK_C64 ? sizeof(float) : sizeof(double);
}

/* An aligned copy of alpha or beta. The imaginary part of a real one is 0. */
typedef union factor {
    float narrow[2];
    double wide[2];
} factor;

static factor read_factor(ik_dtype dtype, const void *scalar) {
    factor copy = {.wide = {0, 0}};
    memcpy(&copy, scalar, ik_dtype_size(dtype));
    return copy;
}

static bool equals(ik_dtype dtype, factor x, float value) {
    return part_size(dtype) == sizeof(float) ? x.narrow[0] == value && x.narrow[1] == 0
                                             : x.wide[0] == value && x.wide[1] == 0;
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

static ik_tensor tensor_of(ik_dtype dtype, const operand *x) {
    return (ik_tensor){(void *)x->data, dtype, 2, x->shape, x->strides};
}

/* As bytes, which need no alignment. */
static void copy(ik_dtype dtype, operand to, operand from) {
    const int64_t size = (int64_t)ik_dtype_size(dtype), shape[] = {to.shape[0], to.shape[1], size};
    const int64_t to_steps[] = {to.strides[0] * size, to.strides[1] * size, 1};
    const int64_t from_steps[] = {from.strides[0] * size, from.strides[1] * size, 1};
    require(ik_copy(NULL, &(ik_tensor){(void *)to.data, IK_U8, 3, shape, to_steps},
                    &(ik_tensor){(void *)from.data, IK_U8, 3, shape, from_steps}));
}

/* Fortran's common blocks and packed records hold operands that ik_addmm would refuse. This moves
 * such a one to aligned memory, and returns that memory, or else NULL. */
static void *align(ik_dtype dtype, operand *x, bool is_read) {
    const operand original = *x;
    const int64_t rows = x->shape[0], columns = x->shape[1];
    if (rows == 0 || columns == 0 || (uintptr_t)x->data % part_size(dtype) == 0)
        return NULL;
    void *memory;
    require(ik_memory_allocate(&memory, rows * columns * ik_dtype_size(dtype), 0));
    const bool by_columns = x->strides[0] == 1;
    *x = (operand){
        memory, {rows, columns}, {by_columns ? 1 : columns, by_columns ? rows : 1}, x->conjugate};
    if (is_read)
        copy(dtype, *x, original);
    return memory;
}

/* The floating-point flags whose raising would leave this value behind. */
static int traces_of(ik_dtype dtype, const char *part) {
    switch (part_size(dtype) == sizeof(float) ? fpclassify(*(const float *)part)
                                              : fpclassify(*(const double *)part)) {
    case FP_NAN: return FE_INVALID | FE_OVERFLOW;
    case FP_INFINITE: return FE_OVERFLOW;
    case FP_NORMAL: return 0;
    default: return FE_UNDERFLOW;
    }
}

/* Those of the flags that have left a trace somewhere in x. */
static int traces_in(ik_dtype dtype, operand x, int flags) {
    const int64_t size = (int64_t)ik_dtype_size(dtype), inner = x.strides[0] != 1, outer = !inner;
    int found = 0;
    for (int64_t i = 0; i < x.shape[outer] && found != flags; i++) {
        for (int64_t j = 0; j < x.shape[inner]; j++) {
            const char *element = x.data + (i * x.strides[outer] + j * x.strides[inner]) * size;
            const char *last_part = element + size - part_size(dtype);
            found |= flags & (traces_of(dtype, element) | traces_of(dtype, last_part));
        }
    }
    return found;
}

/* The kernels also compute on padding, where an infinite operand meets a zero, and NumPy turns
 * flags into warnings. So a new flag stays only if the result bears it out. */
static void clear_spurious_flags(int callers_flags, ik_dtype dtype, operand a, operand b,
                                 operand c) {
    const int raised = fetestexcept(FE_ALL_EXCEPT) & ~callers_flags;
    if (!raised)
        return;
    const int shown = traces_in(dtype, c, raised & (FE_INVALID | FE_OVERFLOW | FE_UNDERFLOW));
    const int heritable = shown & ~FE_UNDERFLOW;
    const int inherited = traces_in(dtype, a, heritable) | traces_in(dtype, b, heritable);
    feclearexcept(FE_ALL_EXCEPT & ~callers_flags & ~(shown & ~inherited));
}

static void multiply(ik_dtype dtype, const void *alpha_at, operand a, operand b,
                     const void *beta_at, operand c) {
    /* BLAS does not read a and b when alpha is 0, nor alpha when there is nothing to sum. */
    static const factor zero = {.wide = {0, 0}};
    factor alpha = a.shape[1] > 0 ? read_factor(dtype, alpha_at) : zero;
    const factor beta = read_factor(dtype, beta_at);
    if (equals(dtype, alpha, 0)) {
        if (equals(dtype, beta, 1))
            return;
        a.shape[1] = b.shape[0] = 0;
        alpha = zero;
    }
    const int callers_flags = fetestexcept(FE_ALL_EXCEPT);
    const operand destination = c;
    void *a_copy = align(dtype, &a, true), *b_copy = align(dtype, &b, true);
    void *c_copy = align(dtype, &c, !equals(dtype, beta, 0));

    const ik_tensor out = tensor_of(dtype, &c), left = tensor_of(dtype, &a),
                    right = tensor_of(dtype, &b);
    const uint32_t flags =
        (a.conjugate ? IK_MATMUL_CONJUGATE_A : 0) | (b.conjugate ? IK_MATMUL_CONJUGATE_B : 0);
    require(ik_addmm(NULL, &out, &left, &right, &out, IK_SCALAR(&alpha, dtype),
                     IK_SCALAR(&beta, dtype), flags));

    if (c_copy)
        copy(dtype, destination, c);
    clear_spurious_flags(callers_flags, dtype, a, b, c);
    ik_memory_free(a_copy);
    ik_memory_free(b_copy);
    ik_memory_free(c_copy);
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
