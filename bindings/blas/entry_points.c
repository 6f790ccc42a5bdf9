/* The Fortran and CBLAS names of one type, with 32-bit integers. CMake compiles this four times. */
#include "products.h"

#define PASTE(prefix, letter, suffix) prefix##letter##suffix
#define NAME(prefix, letter, suffix) PASTE(prefix, letter, suffix)
#define FORTRAN(routine) NAME(, LETTER, routine##_)
#define CBLAS(routine) NAME(cblas_, LETTER, routine)

/* CBLAS passes a real scalar by value, and a complex one by address. */
#if IS_COMPLEX
typedef const void *scalar;
#define ADDRESS(x) (x)
#else
typedef ELEMENT scalar;
#define ADDRESS(x) (&(x))
#endif

enum { ROW_MAJOR = 101, COLUMN_MAJOR = 102, NO_TRANS = 111, CONJ_NO_TRANS = 114 };

static const blas_routine gemm = {CAPITAL "GEMM ", DTYPE}, gemv = {CAPITAL "GEMV ", DTYPE};

IK_API void FORTRAN(gemm)(const char *form_a, const char *form_b, const int *m, const int *n,
                          const int *k, const void *alpha, const void *a, const int *lda,
                          const void *b, const int *ldb, const void *beta, void *c, const int *ldc);
IK_API void FORTRAN(gemv)(const char *form, const int *m, const int *n, const void *alpha,
                          const void *a, const int *lda, const void *x, const int *incx,
                          const void *beta, void *y, const int *incy);
IK_API void CBLAS(gemm)(int layout, int form_a, int form_b, int m, int n, int k, scalar alpha,
                        const ELEMENT *a, int lda, const ELEMENT *b, int ldb, scalar beta,
                        ELEMENT *c, int ldc);
IK_API void CBLAS(gemv)(int layout, int form, int m, int n, scalar alpha, const ELEMENT *a, int lda,
                        const ELEMENT *x, int incx, scalar beta, ELEMENT *y, int incy);

/* In the order of CBLAS's numbers, and of the letters below. */
static const int forms[] = {BLAS_PLAIN, BLAS_TRANSPOSE, BLAS_TRANSPOSE | BLAS_CONJUGATE,
                            BLAS_CONJUGATE};

static int cblas_form(int form) {
    return form >= NO_TRANS && form <= CONJ_NO_TRANS ? forms[form - NO_TRANS] : BLAS_BAD_FORM;
}

static int find_form(const char *letter, const char letters[4]) {
    for (int i = 0; i < 4; i++)
        if ((*letter | ('a' - 'A')) == letters[i])
            return forms[i];
    return BLAS_BAD_FORM;
}

static int fortran_form(const char *letter) { return find_form(letter, "ntcr"); }

void FORTRAN(gemm)(const char *form_a, const char *form_b, const int *m, const int *n, const int *k,
                   const void *alpha, const void *a, const int *lda, const void *b, const int *ldb,
                   const void *beta, void *c, const int *ldc) {
    blas_gemm(gemm, *m, *n, *k, alpha, (blas_matrix){a, *lda, fortran_form(form_a)},
              (blas_matrix){b, *ldb, fortran_form(form_b)}, beta, (blas_matrix){c, *ldc});
}

void FORTRAN(gemv)(const char *form, const int *m, const int *n, const void *alpha, const void *a,
                   const int *lda, const void *x, const int *incx, const void *beta, void *y,
                   const int *incy) {
    /* OpenBLAS has four more letters here, which also conjugate x. */
    const bool conjugate_x = IS_COMPLEX && fortran_form(form) == BLAS_BAD_FORM;
    const blas_matrix matrix = {a, *lda,
                                conjugate_x ? find_form(form, "ouds") : fortran_form(form)};
    blas_gemv(gemv, *m, *n, alpha, matrix, (blas_vector){x, *incx, conjugate_x}, beta,
              (blas_vector){y, *incy});
}

/* A row-major call is the column-major one on the transposes, and its errors are numbered as in
 * that call. The layout is argument 0. */
void CBLAS(gemm)(int layout, int form_a, int form_b, int m, int n, int k, scalar alpha,
                 const ELEMENT *a, int lda, const ELEMENT *b, int ldb, scalar beta, ELEMENT *c,
                 int ldc) {
    const blas_matrix left = {a, lda, cblas_form(form_a)}, right = {b, ldb, cblas_form(form_b)};
    const blas_matrix out = {c, ldc, BLAS_PLAIN};
    if (layout == COLUMN_MAJOR)
        blas_gemm(gemm, m, n, k, ADDRESS(alpha), left, right, ADDRESS(beta), out);
    else if (layout != ROW_MAJOR)
        blas_refuse(gemm, 0);
    else if ((left.form | right.form) & BLAS_BAD_FORM)
        blas_refuse(gemm, left.form & BLAS_BAD_FORM ? 1 : 2);
    else
        blas_gemm(gemm, n, m, k, ADDRESS(alpha), right, left, ADDRESS(beta), out);
}

void CBLAS(gemv)(int layout, int form, int m, int n, scalar alpha, const ELEMENT *a, int lda,
                 const ELEMENT *x, int incx, scalar beta, ELEMENT *y, int incy) {
    const bool by_rows = layout == ROW_MAJOR;
    const blas_matrix matrix = {a, lda, cblas_form(form) ^ (by_rows ? BLAS_TRANSPOSE : 0)};
    if (by_rows || layout == COLUMN_MAJOR)
        blas_gemv(gemv, by_rows ? n : m, by_rows ? m : n, ADDRESS(alpha), matrix,
                  (blas_vector){x, incx}, ADDRESS(beta), (blas_vector){y, incy});
    else
        blas_refuse(gemv, 0);
}
