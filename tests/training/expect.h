/* Holding every output of a case to an oracle's estimates. */
#ifndef IK_TESTS_TRAINING_EXPECT_H
#define IK_TESTS_TRAINING_EXPECT_H

#include "support/estimate.h"

/* Sets results[k], which starts as zeros, for each output k. */
typedef void estimate_fn(estimate *const *results, const ik_case *c);

/* Each output is the rounding of a number within `units` roundings of its size. Frees the case. */
static inline void expect_estimates(ik_case *c, estimate_fn *oracle, double units) {
    const long double unit = c->spec.op.dtype == IK_F64 ? 0x1p-53L : 0x1p-24L;
    ik_outputs actual = ik_reference_outputs(&fixture, c);
    ik_report report = {""};
    ik_describe_case(&report, c, NULL);
    EXPECT(actual.status == IK_OK, "%s%s", report.text, ik_last_error());
    estimate *results[IK_CASE_OPERANDS] = {0};
    for (int32_t k = 0; k < c->count; k++)
        results[k] = new_estimates(actual.values[k] ? ik_shape_count(&c->operands[k].shape) : 0);
    oracle(results, c);
    for (int32_t k = 0; k < c->count; k++) {
        const ik_dtype dtype = c->operands[k].dtype;
        for (int64_t i = 0; actual.values[k] && i < ik_shape_count(&c->operands[k].shape); i++) {
            const estimate e = results[k][i];
            const long double slack = isfinite(e.value) ? units * unit * e.size : 0;
            double ends[2];
            ik_set_real(ends, dtype, 0, (double)(e.value - slack));
            ik_set_real(ends, dtype, 1, (double)(e.value + slack));
            const double got = ik_get_real(actual.values[k], dtype, i);
            EXPECT(isnan(e.value)
                       ? isnan(got)
                       : ik_get_real(ends, dtype, 0) <= got && got <= ik_get_real(ends, dtype, 1),
                   "%s  element %ld of operand %d is %.17g, not %.17Lg within %Lg", report.text, i,
                   k, got, e.value, slack);
        }
        free(results[k]);
    }
    expect_on_every_level(c, &actual, c->spec.seed);
    ik_outputs_free(&actual);
    ik_case_free(c);
}

/* On random cases of each dtype. */
static inline void check_estimates(const char *function, estimate_fn *oracle, double units) {
    static const int64_t sizes[] = {6, 40, 300, 70, 2500, 20, 150, 900, 30, 500, 12000};
    uint64_t seed = 5000;
    FOR_EACH_OP(op) {
        const int64_t count = op.dtype == IK_F32 || op.dtype == IK_F64 ? 88 : 11;
        for (int64_t i = 0; strcmp(op.info->function, function) == 0 && i < repeats(count); i++) {
            ik_case c;
            ik_case_make(&c, &(ik_case_spec){.op = op,
                                             .irregular = true,
                                             .size = sizes[i % IK_COUNT(sizes)],
                                             .seed = seed++});
            expect_estimates(&c, oracle, units);
        }
    }
}

/* Gives typical values to the inputs of a case that a test has put together. */
static inline void fill_inputs(ik_case *c) {
    ik_rng rng = {c->spec.seed};
    for (int32_t k = 0; k < c->count; k++) {
        ik_operand *operand = &c->operands[k];
        if (operand->role == IK_OUTPUT)
            continue;
        ik_fill_operand(operand, &c->spec, k, &rng);
    }
}

#endif
