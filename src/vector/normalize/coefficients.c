/* Passes that take their statistics from a tensor, as the norms over channels do. */
#include "vector/normalize/row.h"

IK_INLINE const number *coefficient(const row *at, int32_t which) {
    return (const number *)(at->coefficients + which * at->coefficient_step);
}

/* Coefficients that are constant along a row stay in registers. Dense ones are loaded with x. */
IK_INLINE void write_by_coefficients(const ik_rows *shared, compute_fn *constant,
                                     compute_fn *dense) {
    const ik_rows rows = *shared;
    const ik_strided coefficients = *rows.coefficients;
    for (int64_t r = 0; r < rows.count; r++) {
        row at = row_at(&rows, r);
        at.coefficients = ik_address(coefficients, r, 0);
        at.coefficient_step = coefficients.item_step;
        if (coefficients.column_step != 0) {
            write_row(&rows, &at, dense);
            continue;
        }
        at.factor = *coefficient(&at, IK_FACTOR);
        at.shift = *coefficient(&at, IK_SHIFT);
        at.correction = *coefficient(&at, IK_CORRECTION);
        at.scale = *coefficient(&at, IK_SCALE);
        at.offset = *coefficient(&at, IK_OFFSET);
        at.slope = *coefficient(&at, IK_SLOPE);
        at.gain = *coefficient(&at, IK_WEIGHT);
        write_row(&rows, &at, constant);
    }
}

IK_INLINE vec each(const row *at, int32_t which, int64_t i, int64_t n) {
    return load_numbers(coefficient(at, which) + i, n);
}

IK_INLINE vec normals_each(const row *at, int64_t i, int64_t n) {
    const vec shifted =
        fused(load(at->x + i, n), each(at, IK_FACTOR, i, n), -each(at, IK_SHIFT, i, n));
    return (shifted - each(at, IK_CORRECTION, i, n)) * each(at, IK_SCALE, i, n);
}

IK_INLINE vec applied(const row *at, int64_t i, int64_t n) {
    return fused(normals(at, i, n), splat(at->gain), splat((number)at->offset));
}

IK_INLINE vec applied_each(const row *at, int64_t i, int64_t n) {
    return fused(normals_each(at, i, n), each(at, IK_WEIGHT, i, n), each(at, IK_OFFSET, i, n));
}

IK_INLINE vec applied_grads(const row *at, int64_t i, int64_t n) {
    return grads_with(at, splat(at->gain), i, n);
}

IK_INLINE vec applied_grads_each(const row *at, int64_t i, int64_t n) {
    return gradient(load(at->grad + i, n), normals_each(at, i, n), each(at, IK_WEIGHT, i, n),
                    each(at, IK_OFFSET, i, n), each(at, IK_SLOPE, i, n), each(at, IK_SCALE, i, n));
}

static void apply_pass(const ik_rows *rows) { write_by_coefficients(rows, applied, applied_each); }

static void apply_grad_pass(const ik_rows *rows) {
    write_by_coefficients(rows, applied_grads, applied_grads_each);
}

void INSTALL_KERNELS(ik_normalize_kernels *table) {
    table->pass[IK_PASS_APPLY][DTYPE] = apply_pass;
    table->pass[IK_PASS_APPLY_GRAD][DTYPE] = apply_grad_pass;
}
