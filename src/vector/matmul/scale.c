/* The last step of addmm: alpha * sums + beta * c. */
#include "vector/matmul/lanes.h"
#include "vector/pairs.h"

/* Handles `lanes` numbers of a row, from the one at `offset` bytes. */
typedef void scale_step(const ik_scaling *row, const element factors[4], int64_t offset,
                        int64_t lanes);

IK_INLINE vec load_at(const char *from, int64_t lanes) {
    return load((const element *)from, lanes);
}

/* `factors` are the parts of alpha, then those of beta. */
IK_INLINE void scale_rows(const ik_scaling *shared, int32_t parts, scale_step *step) {
    ik_scaling row = *shared;
    element factors[4] = {1, 0, 1, 0};
    for (int32_t i = 0; i < parts; i++) {
        if (row.formula.alpha)
            factors[i] = ((const element *)row.formula.alpha)[i];
        if (row.formula.beta)
            factors[2 + i] = ((const element *)row.formula.beta)[i];
    }
    const int64_t numbers = row.columns * parts;
    for (int64_t i = 0; i < row.rows; i++) {
        int64_t j = 0;
        for (; j + LANES <= numbers; j += LANES)
            step(&row, factors, j * SIZE, LANES);
        if (j < numbers)
            step(&row, factors, j * SIZE, numbers - j);
        row.to.data += row.to.row_step;
        row.sums.data += row.sums.row_step;
        if (row.c.data)
            row.c.data += row.c.row_step;
    }
}

IK_INLINE void real_step(const ik_scaling *row, const element factors[4], int64_t offset,
                         int64_t lanes) {
    vec result = factors[0] * load_at(row->sums.data + offset, lanes);
    if (row->c.data)
        result += factors[2] * (row->c.column_step ? load_at(row->c.data + offset, lanes)
                                                   : splat_at(row->c.data));
    store((element *)(row->to.data + offset), result, lanes);
}

static void scale(const ik_scaling *scaling) { scale_rows(scaling, 1, real_step); }

#if IS_FLOAT
IK_INLINE vbits imaginary_lanes(void) { return -(LANE_NUMBERS(vbits) & 1); }

/* (re, im) becomes (-im, re). */
IK_INLINE vec times_i(vec z) {
    return swap_parts((vec)((vbits)z ^ (imaginary_lanes() & (vbits)splat(-0.0F))));
}

IK_INLINE vec times(vec z, const element factor[2]) {
    return factor[1] == 0 ? factor[0] * z : factor[0] * z + factor[1] * times_i(z);
}

IK_INLINE vec subtracted_from_zero(vec z, vbits lanes) { return SELECT(lanes, 0 - z, z); }

IK_INLINE void complex_step(const ik_scaling *row, const element factors[4], int64_t offset,
                            int64_t lanes) {
    const vbits none = {0};
    const vbits for_a = row->formula.flags & IK_MATMUL_CONJUGATE_A ? ~none : none;
    const vbits for_b = row->formula.flags & IK_MATMUL_CONJUGATE_B ? imaginary_lanes() : none;
    const char *sums = row->sums.data + offset;
    const vec by_re = subtracted_from_zero(load_at(sums, lanes), for_b);
    const vec by_im =
        subtracted_from_zero(load_at(sums + row->sums.batch_step, lanes), for_a ^ for_b);
    vec result = times(by_re + times_i(by_im), factors);
    if (row->c.data)
        result += times(load_at(row->c.data + offset, lanes), factors + 2);
    store((element *)(row->to.data + offset), result, lanes);
}

/* With no formula to apply. In an outer product this step is most of the work. */
IK_INLINE void join_step(const ik_scaling *row, const element factors[4], int64_t offset,
                         int64_t lanes) {
    (void)factors;
    const char *sums = row->sums.data + offset;
    store((element *)(row->to.data + offset),
          load_at(sums, lanes) + times_i(load_at(sums + row->sums.batch_step, lanes)), lanes);
}

static void scale_complex(const ik_scaling *scaling) {
    if (scaling->formula.flags || scaling->formula.alpha || scaling->c.data)
        scale_rows(scaling, 2, complex_step);
    else
        scale_rows(scaling, 2, join_step);
}
#endif

void INSTALL_KERNELS(ik_matmul_kernels *table) {
    table->gemm[DTYPE].scale = scale;
#if IS_FLOAT
    table->gemm[DTYPE].scale_complex = scale_complex;
#endif
}
