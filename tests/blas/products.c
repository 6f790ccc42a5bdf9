/* What Netlib's programs leave out: OpenBLAS's extensions, floating-point flags and alignment. */
#include "support/harness.h"
#include <complex.h>
#include <fenv.h>
#include <float.h>
#include <math.h>

typedef void gemm_fn(const char *, const char *, const int *, const int *, const int *,
                     const void *, const void *, const int *, const void *, const int *,
                     const void *, void *, const int *);
typedef void gemv_fn(const char *, const int *, const int *, const void *, const void *,
                     const int *, const void *, const int *, const void *, void *, const int *);
gemm_fn sgemm_, dgemm_, cgemm_, zgemm_;
gemv_fn sgemv_, dgemv_, cgemv_, zgemv_;
void cblas_dgemm(int, int, int, int, int, int, double, const double *, int, const double *, int,
                 double, double *, int);
void cblas_zgemm(int, int, int, int, int, int, const void *, const void *, int, const void *, int,
                 const void *, void *, int);
void cblas_zgemv(int, int, int, int, const void *, const void *, int, const void *, int,
                 const void *, void *, int);
void xerbla_(const char *name, const int *position, size_t name_length);

enum { ROW_MAJOR = 101, COLUMN_MAJOR = 102, NO_TRANS = 111, CONJ_NO_TRANS = 114 };
enum { MOST = 40 * 40, BYTES = MOST * sizeof(ik_c128) };

static const struct type {
    gemm_fn *gemm;
    gemv_fn *gemv;
    bool is_wide, is_complex;
} types[] = {{sgemm_, sgemv_, false, false},
             {dgemm_, dgemv_, true, false},
             {cgemm_, cgemv_, false, true},
             {zgemm_, zgemv_, true, true}};

static int refused;

void xerbla_(const char *name, const int *position, size_t name_length) {
    (void)name, (void)name_length;
    refused = *position;
}

/* Room for any operand at an offset of up to 8. */
typedef struct buffer {
    _Alignas(16) char bytes[BYTES + 16];
} buffer;

static buffer a, b, c, alpha, beta, expected;

static void put(const struct type *type, char *data, int index, double re, double im) {
    const float narrow[] = {(float)re, (float)im};
    const double wide[] = {re, im};
    const size_t size = sizeof(float) << type->is_wide << type->is_complex;
    memcpy(data + index * size, type->is_wide ? (const void *)wide : narrow, size);
}

/* Small integers, none of them zero, with positive real parts. */
static void fill(const struct type *type, char *data, int seed) {
    for (int i = 0; i < MOST; i++)
        put(type, data, i, 1 + (i + seed) % 5, 1 + (i * seed) % 3);
}

static void fill_all(const struct type *type) {
    fill(type, a.bytes, 1);
    fill(type, b.bytes, 2);
    fill(type, c.bytes, 4);
    put(type, alpha.bytes, 0, 2, 0);
    put(type, beta.bytes, 0, 3, 0);
}

static void gemm(const struct type *type, const char *forms, int m, int n, int k, int leading) {
    type->gemm(&forms[0], &forms[1], &m, &n, &k, &alpha, &a, &leading, &b, &leading, &beta, &c,
               &leading);
}

static void gemv(const struct type *type, char form, int m, int n, int leading) {
    type->gemv(&form, &m, &n, &alpha, &a, &leading, &b, &(int){1}, &beta, &c, &(int){1});
}

static void conjugate(const struct type *type, buffer *x) {
    const size_t part = sizeof(float) << type->is_wide;
    for (size_t i = 1; type->is_complex && i <= MOST; i++)
        x->bytes[2 * i * part - 1] ^= (char)0x80;
}

START_TEST(fortran_letters_conjugate_either_operand) {
    static const struct {
        const char *forms, *plain;
        bool a, b;
    } cases[] = {{"RN", "NN", true, false}, {"tr", "TN", false, true}, {"rR", "NN", true, true},
                 {"R", "N", true, false},   {"r", "N", true, false},   {"O", "N", false, true},
                 {"u", "T", false, true},   {"s", "N", true, true},    {"D", "T", true, true}};
    const struct type *type = &types[_i];
    for (int32_t i = 0; i < IK_COUNT(cases); i++) {
        const bool is_gemv = !cases[i].forms[1];
        for (int plain = 0; plain < 2; plain++) {
            const char *forms = plain ? cases[i].plain : cases[i].forms;
            expected = c;
            fill_all(type);
            if (plain && cases[i].a)
                conjugate(type, &a);
            if (plain && cases[i].b)
                conjugate(type, &b);
            if (is_gemv)
                gemv(type, forms[0], 3, 4, 6);
            else
                gemm(type, forms, 3, 4, 5, 6);
        }
        const bool is_known = type->is_complex || !is_gemv || !cases[i].b;
        EXPECT((memcmp(&c, &expected, BYTES) == 0) == is_known, "%s", cases[i].forms);
    }
}
END_TEST

START_TEST(cblas_conjugates_without_transposing) {
    const double complex one = 1, zero = 0, matrix[] = {1 + I, 2 * I, 3, 4 - I}, x[] = {1, I};
    double complex y[2] = {0};
    cblas_zgemv(ROW_MAJOR, CONJ_NO_TRANS, 2, 2, &one, matrix, 2, x, 1, &zero, y, 1);
    ck_assert(y[0] == 3 - I && y[1] == 2 + 4 * I);
    cblas_zgemv(COLUMN_MAJOR, CONJ_NO_TRANS, 2, 2, &one, matrix, 2, x, 1, &zero, y, 1);
    ck_assert(y[0] == 1 + 2 * I && y[1] == -1 + 2 * I);
    cblas_zgemm(ROW_MAJOR, CONJ_NO_TRANS, NO_TRANS, 2, 1, 2, &one, matrix, 2, x, 1, &zero, y, 1);
    ck_assert(y[0] == 3 - I && y[1] == 2 + 4 * I);
    cblas_zgemm(COLUMN_MAJOR, NO_TRANS, CONJ_NO_TRANS, 2, 1, 2, &one, matrix, 2, x, 2, &zero, y, 2);
    ck_assert(y[0] == 1 - 2 * I && y[1] == -1 - 2 * I);
}
END_TEST

START_TEST(a_matrix_without_rows_needs_no_leading_dimension) {
    double out[] = {1, 2};
    refused = 0;
    cblas_dgemm(COLUMN_MAJOR, NO_TRANS, NO_TRANS, 2, 1, 0, 1, NULL, 2, NULL, 0, 3, out, 2);
    cblas_dgemm(ROW_MAJOR, NO_TRANS, NO_TRANS, 2, 1, 0, 1, NULL, 0, NULL, 1, 5, out, 1);
    cblas_dgemm(COLUMN_MAJOR, NO_TRANS, NO_TRANS, 0, 2, 0, 1, NULL, 0, NULL, 0, 7, NULL, 0);
    ck_assert(refused == 0 && out[0] == 15 && out[1] == 30);
    cblas_dgemm(COLUMN_MAJOR, NO_TRANS, NO_TRANS, 2, 1, 0, 1, NULL, 2, NULL, -1, 3, out, 2);
    ck_assert_int_eq(refused, 10);
    gemv(&types[1], 'N', 0, 2, 0);
    ck_assert_int_eq(refused, 6);
}
END_TEST

/* The flags after a product in which the first elements of a and b have these values. */
static int flags_after(const struct type *type, const char *forms, const int sizes[3], double in_a,
                       double in_b, int before) {
    fill_all(type);
    put(type, a.bytes, 0, in_a, 1);
    put(type, b.bytes, 0, in_b, 1);
    feclearexcept(FE_ALL_EXCEPT);
    feraiseexcept(before);
    if (forms[1])
        gemm(type, forms, sizes[0], sizes[1], sizes[2], 40);
    else
        gemv(type, forms[0], sizes[0], sizes[2], 40);
    return fetestexcept(FE_ALL_EXCEPT);
}

START_TEST(only_flags_that_the_result_shows_are_raised) {
    static const char *const forms[] = {"NN", "NT", "TN", "TT", "N", "T"};
    static const int sizes[][3] = {{1, 1, 1}, {3, 3, 3},   {7, 1, 5},
                                   {1, 7, 5}, {19, 13, 2}, {33, 5, 21}};
    const struct type *type = &types[_i];
    const double huge = type->is_wide ? DBL_MAX : FLT_MAX;
    const struct {
        double in_a, in_b;
        int flags;
    } cases[] = {{1, 1, 0},          {INFINITY, 1, 0},          {1, -INFINITY, 0},
                 {NAN, INFINITY, 0}, {INFINITY, 0, FE_INVALID}, {huge, 4, FE_OVERFLOW}};
    for (int32_t f = 0; f < IK_COUNT(forms); f++)
        for (int32_t s = 0; s < IK_COUNT(sizes); s++)
            for (int32_t i = 0; i < IK_COUNT(cases); i++) {
                const int flags =
                    flags_after(type, forms[f], sizes[s], cases[i].in_a, cases[i].in_b, 0);
                EXPECT(flags == cases[i].flags, "%s, sizes %d, case %d: flags %#x", forms[f], s, i,
                       flags);
            }
}
END_TEST

START_TEST(the_callers_flags_stay) {
    static const int sizes[] = {3, 3, 3},
                     flags[] = {FE_INVALID, FE_DIVBYZERO, FE_INEXACT, FE_ALL_EXCEPT};
    for (int32_t i = 0; i < IK_COUNT(flags); i++)
        ck_assert_int_eq(flags_after(&types[_i], "NN", sizes, INFINITY, 1, flags[i]), flags[i]);
}
END_TEST

START_TEST(an_underflow_to_zero_is_reported) {
    const double tiny = DBL_MIN;
    double out = 1;
    feclearexcept(FE_ALL_EXCEPT);
    cblas_dgemm(ROW_MAJOR, NO_TRANS, NO_TRANS, 1, 1, 1, 1, &tiny, 1, &tiny, 1, 0, &out, 1);
    ck_assert(fetestexcept(FE_UNDERFLOW) && out == 0);
}
END_TEST

/* Moves the operands in the set `moved` by `offset`, and returns where the result is. Leading
 * dimensions and increments leave gaps, which must keep their values. */
static const char *multiply_at(const struct type *type, int call, int moved, int offset) {
    buffer *const buffers[] = {&a, &b, &c, &alpha, &beta};
    char *at[5];
    for (int i = 0; i < 5; i++) {
        at[i] = buffers[i]->bytes + (moved >> i & 1) * offset;
        fill(type, at[i], i + 1);
    }
    if (call & 1)
        put(type, at[4], 0, 0, 0);
    const int m = 3, n = 4, k = call < 6 ? 5 : 0, leading = 7;
    const char *form = call & 2 ? "C" : "N";
    if (call < 4 || k == 0)
        type->gemm(form, form, &m, &n, &k, at[3], at[0], &leading, at[1], &leading, at[4], at[2],
                   &leading);
    else
        type->gemv(form, &m, &n, at[3], at[0], &leading, at[1], &(int){-2}, at[4], at[2],
                   &(int){-3});
    return at[2];
}

START_TEST(operands_may_have_any_address) {
    static const int sets[] = {1, 2, 4, 8, 16, 31};
    const struct type *type = &types[_i];
    const size_t size = MOST * sizeof(float) << type->is_wide << type->is_complex;
    for (int call = 0; call < 8; call++) {
        memcpy(&expected, multiply_at(type, call, 0, 0), size);
        for (int32_t i = 0; i < IK_COUNT(sets); i++)
            for (int offset = 1; offset <= 8; offset *= 2)
                EXPECT_BYTES(multiply_at(type, call, sets[i], offset), &expected, size);
    }
}
END_TEST

void ADD_TESTS(TCase *tests) {
    tcase_add_loop_test(tests, fortran_letters_conjugate_either_operand, 0, IK_COUNT(types));
    tcase_add_test(tests, cblas_conjugates_without_transposing);
    tcase_add_test(tests, a_matrix_without_rows_needs_no_leading_dimension);
    tcase_add_loop_test(tests, only_flags_that_the_result_shows_are_raised, 0, IK_COUNT(types));
    tcase_add_loop_test(tests, the_callers_flags_stay, 0, IK_COUNT(types));
    tcase_add_test(tests, an_underflow_to_zero_is_reported);
    tcase_add_loop_test(tests, operands_may_have_any_address, 0, IK_COUNT(types));
}
