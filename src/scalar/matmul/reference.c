/* The definition of addmm, for the outputs that accumulate in `number`. */
#include "core/kernels/matmul.h"
#include "scalar/matmul/sums.h"

static void real_element(const ik_addmm_args *args, int64_t i, int64_t j) {
    const number sum = dot(&args->a, &args->b, i, j, args->k);
    put(args->out.dtype, ik_address(args->out, i, j),
        apply_formula(&args->formula, sum, ik_at(args->bias, i, j), ik_at(args->c, i, j)));
}

#if IS_FLOAT
/* The real (0) or imaginary (1) parts of a complex matrix. */
static ik_strided parts(ik_strided matrix, int32_t part) {
    matrix.dtype = ik_part_dtype(matrix.dtype);
    if (matrix.data)
        matrix.data += part * ik_size_of(matrix.dtype);
    return matrix;
}

/* A real factor has no cross terms, which would turn an infinite part into NaN. */
static void scale(number z[2], const number *factor) {
    if (!factor)
        return;
    const number re = factor[0] * z[0], im = factor[0] * z[1], old_re = z[0];
    z[0] = factor[1] == 0 ? re : re - factor[1] * z[1];
    z[1] = factor[1] == 0 ? im : im + factor[1] * old_re;
}

/* Four real products. To conjugate is to subtract from zero, which leaves a zero positive. */
static void complex_element(const ik_addmm_args *args, int64_t i, int64_t j) {
    number sums[2][2];
    for (int32_t p = 0; p < 2; p++)
        for (int32_t q = 0; q < 2; q++) {
            const ik_strided a = parts(args->a, p), b = parts(args->b, q);
            const bool negated = (p && args->formula.flags & IK_MATMUL_CONJUGATE_A) !=
                                 (q && args->formula.flags & IK_MATMUL_CONJUGATE_B);
            const number sum = dot(&a, &b, i, j, args->k);
            sums[p][q] = negated ? 0 - sum : sum;
        }
    number result[2] = {sums[0][0] - sums[1][1], sums[0][1] + sums[1][0]};
    scale(result, args->formula.alpha);
    if (args->c.data) {
        number addend[2];
        memcpy(addend, ik_address(args->c, i, j), sizeof addend);
        scale(addend, args->formula.beta);
        result[0] += addend[0];
        result[1] += addend[1];
    }
    number *out = (number *)ik_address(args->out, i, j);
    out[0] = canonical(result[0]);
    out[1] = canonical(result[1]);
}
#endif

static void addmm(const ik_addmm_args *args) {
    void (*compute)(const ik_addmm_args *, int64_t, int64_t) = real_element;
#if IS_FLOAT
    if (ik_dtype_in(args->out.dtype, IK_COMPLEX))
        compute = complex_element;
#endif
    for (int64_t i = 0; i < args->m; i++)
        for (int64_t j = 0; j < args->n; j++)
            compute(args, i, j);
}

void INSTALL_KERNELS(ik_matmul_kernels *table) { table->reference[DTYPE] = addmm; }
