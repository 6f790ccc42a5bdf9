/* Elements of any dtype as plain numbers, for oracles. */
#ifndef IK_TESTS_NAIVE_H
#define IK_TESTS_NAIVE_H

#include "support/harness.h"
#include <math.h>
#include <stdlib.h>
#include <string.h>

__extension__ typedef __int128 whole;

/* An integer has both forms. */
typedef struct value {
    whole integer;
    double re, im;
} value;

static inline bool is_integral(ik_dtype dtype) {
    return !ik_dtype_in(dtype, IK_FLOATS | IK_COMPLEX);
}

static inline value integer_value(whole integer) { return (value){integer, (double)integer, 0}; }

static inline value get_value(const void *values, ik_dtype dtype, int64_t i) {
    if (dtype == IK_I64)
        return integer_value(((const int64_t *)values)[i]);
    if (dtype == IK_U64)
        return integer_value(((const uint64_t *)values)[i]);
    if (is_integral(dtype))
        return integer_value((int64_t)ik_get_real(values, dtype, i));
    if (ik_dtype_in(dtype, IK_FLOATS))
        return (value){0, ik_get_real(values, dtype, i), 0};
    const ik_dtype part = ik_part_dtype(dtype);
    return (value){0, ik_get_real(values, part, 2 * i), ik_get_real(values, part, 2 * i + 1)};
}

static inline void set_value(void *values, ik_dtype dtype, int64_t i, value v) {
    const double re = isnan(v.re) ? NAN : v.re, im = isnan(v.im) ? NAN : v.im;
    const uint64_t bits = dtype == IK_BOOL ? v.integer != 0 : (uint64_t)v.integer;
    if (is_integral(dtype)) {
        memcpy((char *)values + i * ik_size_of(dtype), &bits, ik_size_of(dtype));
    } else if (ik_dtype_in(dtype, IK_FLOATS)) {
        ik_set_real(values, dtype, i, re);
    } else {
        ik_set_real(values, ik_part_dtype(dtype), 2 * i, re);
        ik_set_real(values, ik_part_dtype(dtype), 2 * i + 1, im);
    }
}

static inline value product(value a, value b, ik_dtype dtype) {
    const whole wrapped = (uint64_t)a.integer * (uint64_t)b.integer;
    if (!ik_dtype_in(dtype, IK_COMPLEX))
        return (value){wrapped, a.re * b.re, 0};
    return (value){0, a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
}

/* -1, 0 or 1, for values that are not NaN. */
static inline int compare(value a, value b, bool zeros_tie) {
    if (a.integer != b.integer)
        return a.integer < b.integer ? -1 : 1;
    if (a.re != b.re || zeros_tie)
        return (a.re > b.re) - (a.re < b.re);
    return !signbit(a.re) - !signbit(b.re);
}

/* Where row-major position i of `full` falls in the first `ndim` axes of a broadcast shape. */
static inline int64_t broadcast_index(int64_t i, const int64_t *full, int32_t full_ndim,
                                      const int64_t *shape, int32_t ndim) {
    int64_t index = 0, stride = 1;
    for (int32_t back = 1; back <= ndim; back++) {
        index += shape[ndim - back] == 1 ? 0 : i % full[full_ndim - back] * stride;
        stride *= shape[ndim - back];
        i /= full[full_ndim - back];
    }
    return index;
}

static inline int64_t broadcast_element(const ik_shape *own, const ik_shape *full, int64_t i) {
    return broadcast_index(i, full->extents, full->ndim, own->extents, own->ndim);
}

static inline long double exact_logaddexp(long double a, long double b) {
    if (isnan(a) || isnan(b))
        return NAN;
    return isinf(a) || isinf(b) ? fmaxl(a, b) : fmaxl(a, b) + log1pl(expl(-fabsl(a - b)));
}

/* Replaces an expected element by the actual one, if that is the rounding of a number within
 * `slack` of the exact result. */
static inline void allow(void *expected, const void *actual, ik_dtype dtype, int64_t i,
                         long double exact, long double slack) {
    ik_c128 ends[2];
    set_value(ends, dtype, 0, (value){0, (double)(exact - slack), 0});
    set_value(ends, dtype, 1, (value){0, (double)(exact + slack), 0});
    const double re = get_value(actual, dtype, i).re;
    const bool close = get_value(ends, dtype, 0).re <= re && re <= get_value(ends, dtype, 1).re;
    set_value(expected, dtype, i, (value){0, close ? re : (double)exact, 0});
}

/* Writes the expected output. It sees the actual one only to call `allow`. */
typedef void oracle_fn(void *expected, const ik_case *c, const void *actual);

/* Random ranks, axes, flags, dtypes and layouts, on every level and 1, 2, 3 or 7 threads. */
static inline void check_against_oracle(const char *function, oracle_fn *oracle) {
    static const int32_t threads[] = {1, 2, 1, 3, 1, 7, 1};
    static const int64_t sizes[] = {6, 40, 300, 70, 2500, 20, 150, 900, 30, 500, 40000};
    uint64_t seed = 1000;
    FOR_EACH_OP(op) {
        if (strcmp(op.info->function, function) != 0)
            continue;
        for (int64_t i = 0; i < repeats(IK_COUNT(sizes)); i++, seed++) {
            const int64_t size = sizes[i % IK_COUNT(sizes)] + (int64_t)(seed % 7);
            ik_case c;
            ik_case_make(&c, &(ik_case_spec){.op = op,
                                             .irregular = true,
                                             .size = size,
                                             .distribution = (ik_distribution)(seed % 3),
                                             .seed = seed});
            ik_outputs expected = {0};
            FOR_EACH_LEVEL(level) {
                const ik_context *ctx =
                    context_for(level, threads[(seed + level) % IK_COUNT(threads)]);
                ik_outputs actual = ik_fixture_run(
                    &fixture, ctx, &c, seed % 4 ? IK_SCATTERED : IK_BEFORE_GUARD, seed + level);
                if (!expected.values[0]) {
                    expected.values[0] = ik_must_allocate(ik_operand_bytes(&c.operands[0]));
                    oracle(expected.values[0], &c, actual.values[0]);
                }
                char why[600];
                if (!ik_outputs_match(&c, &expected, &actual, why, sizeof why)) {
                    ik_report report = {""};
                    ik_describe_case(&report, &c, &fixture);
                    ck_abort_msg("%s  on %s: %s", report.text, ik_level_name(level), why);
                }
                ik_outputs_free(&actual);
            }
            ik_outputs_free(&expected);
            ik_case_free(&c);
        }
    }
}

#endif
