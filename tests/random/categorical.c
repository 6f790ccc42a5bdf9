/* The categorical draw against cumulative probabilities in long double, and against frequencies. */
#include "support/naive.h"

/* The key's 64 bits, as a fraction. */
static long double fraction_of(const uint32_t *key) {
    uint64_t bits;
    EXPECT_OK(ik_random_bits(context_for(IK_LEVEL_SCALAR, 1), IK_SCALAR(&bits, IK_U64),
                             IK_DENSE(key, IK_U32, 2)));
    return (long double)bits * 0x1p-64L;
}

static long double ratio(double logit, double peak) {
    return logit == peak ? 1 : expl((long double)logit - peak);
}

/* `actual` stands if it is within the kernels' rounding of the exact draw. */
static int64_t expected_draw(const void *logits, ik_dtype dtype, int64_t n, const uint32_t *key,
                             int64_t actual) {
    double peak = -INFINITY;
    long double total = 0, below = 0;
    for (int64_t i = 0; i < n; i++)
        peak = fmax(peak, ik_get_real(logits, dtype, i));
    for (int64_t i = 0; i < n; i++)
        total += ratio(ik_get_real(logits, dtype, i), peak);
    if (isnan(total) || peak == -INFINITY)
        return n;
    const long double target = fraction_of(key) * total,
                      slack = total * (dtype == IK_F64 ? 1e-12 : 1e-6);
    int64_t exact = -1;
    for (int64_t i = 0; i < n; i++) {
        const long double above = below + ratio(ik_get_real(logits, dtype, i), peak);
        if (i == actual && below < above && below - slack <= target && target < above + slack)
            return i;
        if (below <= target && target < above)
            exact = i;
        below = above;
    }
    return exact;
}

static void oracle(void *expected, const ik_case *c, const void *actual) {
    const ik_operand *out = &c->operands[0], *keys = &c->operands[1], *logits = &c->operands[2];
    const int64_t n = logits->shape.extents[out->shape.ndim];
    for (int64_t r = 0; r < ik_shape_count(&out->shape); r++) {
        const int64_t drawn = expected_draw(
            (const char *)logits->values + r * n * ik_size_of(logits->dtype), logits->dtype, n,
            (const uint32_t *)keys->values + 2 * r, (int64_t)ik_get_real(actual, out->dtype, r));
        set_value(expected, out->dtype, r, integer_value(drawn));
    }
}

START_TEST(each_row_follows_its_own_key) { check_against_oracle("ik_random_categorical", oracle); }
END_TEST

enum { DRAWS = 4000, CATEGORIES = 5 };

/* Counts the draws from one row. The last count is of those that gave no index. */
static void count_draws(int64_t *counts, ik_level level, const float *logits, int64_t n,
                        int64_t draws) {
    uint32_t seed[2], keys[DRAWS][2];
    int32_t drawn[DRAWS];
    EXPECT_OK(ik_random_key(seed, 7));
    EXPECT_OK(ik_random_split(NULL, IK_DENSE(keys, IK_U32, draws, 2), IK_DENSE(seed, IK_U32, 2)));
    const ik_tensor rows = {(void *)logits, IK_F32, 2, (int64_t[]){draws, n}, (int64_t[]){0, 1}};
    EXPECT_OK(ik_random_categorical(context_for(level, 2), IK_DENSE(drawn, IK_I32, draws),
                                    IK_DENSE(keys, IK_U32, draws, 2), &rows));
    memset(counts, 0, (n + 1) * sizeof *counts);
    for (int64_t i = 0; i < draws; i++) {
        EXPECT(drawn[i] >= 0 && drawn[i] <= n, "draw %ld is %d", (long)i, drawn[i]);
        counts[drawn[i]]++;
    }
}

static bool is_plausible(int64_t count, int64_t draws, double p) {
    return fabs((double)count - (double)draws * p) <= 4 * sqrt((double)draws * p * (1 - p));
}

START_TEST(frequencies_and_special_rows) {
    static const struct {
        float logits[CATEGORIES];
        double probabilities[CATEGORIES + 1];
    } rows[] = {
        {{0, (float)M_LN2, -INFINITY, 2 * (float)M_LN2, 0}, {0.125, 0.25, 0, 0.5, 0.125}},
        {{-3e38F, 3e38F, 0, 3e38F, 1e38F}, {0, 0.5, 0, 0.5}},
        {{-INFINITY, -INFINITY, -INFINITY, -INFINITY, -3e38F}, {0, 0, 0, 0, 1}},
        {{INFINITY, 3e38F, INFINITY, -INFINITY, 0}, {0.5, 0, 0.5}},
        {{-INFINITY, -INFINITY, -INFINITY, -INFINITY, -INFINITY}, {[CATEGORIES] = 1}},
        {{0, INFINITY, 2, NAN, 4}, {[CATEGORIES] = 1}},
    };
    FOR_EACH_LEVEL(level) {
        for (int32_t r = 0; r < IK_COUNT(rows); r++) {
            int64_t counts[CATEGORIES + 1];
            count_draws(counts, level, rows[r].logits, CATEGORIES, DRAWS);
            for (int32_t i = 0; i <= CATEGORIES; i++)
                EXPECT(is_plausible(counts[i], DRAWS, rows[r].probabilities[i]),
                       "row %d gave %d %ld times", r, i, (long)counts[i]);
        }
    }
}
END_TEST

/* Its weights sum to 2^65. */
START_TEST(a_long_flat_row) {
    enum { N = 8192, FEW_DRAWS = 200, PARTS = 4 };
    static const float logits[N];
    static int64_t counts[N + 1];
    FOR_EACH_LEVEL(level) {
        int64_t parts[PARTS] = {0};
        count_draws(counts, level, logits, N, FEW_DRAWS);
        for (int32_t i = 0; i < N; i++)
            parts[i * PARTS / N] += counts[i];
        for (int32_t k = 0; k < PARTS; k++)
            EXPECT(is_plausible(parts[k], FEW_DRAWS, 1.0 / PARTS), "part %d has %ld draws", k,
                   (long)parts[k]);
    }
}
END_TEST

START_TEST(errors) {
    uint64_t a[6] = {0}, b[2];
    const ik_tensor *out = IK_DENSE(b, IK_I64, 2), *keys = IK_DENSE(a, IK_U32, 2, 2);
    const ik_tensor *logits = IK_DENSE(a, IK_F32, 2, 3);
    EXPECT_ERROR(ik_random_categorical(NULL, out, IK_DENSE(a, IK_U32, 2), logits), IK_INVALID_SHAPE,
                 "keys is [2] but must be [2, 2]");
    EXPECT_ERROR(ik_random_categorical(NULL, IK_DENSE(b, IK_I64, 2, 1), keys, logits),
                 IK_INVALID_SHAPE, "out is [2, 1] but must be [2]");
    EXPECT_ERROR(ik_random_categorical(NULL, out, keys, IK_DENSE(a, IK_F32, 2, 0)),
                 IK_INVALID_SHAPE, "no category");
    EXPECT_ERROR(ik_random_categorical(NULL, IK_DENSE(b, IK_F32, 2), keys, logits),
                 IK_INVALID_DTYPE, "out is f32 but must be u32, i32 or i64");
    EXPECT_ERROR(
        ik_random_categorical(NULL, IK_DENSE(b, IK_I32, 2), keys, IK_DENSE(a, IK_F32, 2, 1L << 31)),
        IK_INVALID_DTYPE, "2147483648 categories need i64");
    EXPECT_ERROR(ik_random_categorical(NULL, out, keys, IK_DENSE(a, IK_I32, 2, 3)), IK_UNSUPPORTED,
                 "i32");
}
END_TEST

void ADD_TESTS(TCase *tests) {
    tcase_add_test(tests, each_row_follows_its_own_key);
    tcase_add_test(tests, frequencies_and_special_rows);
    tcase_add_test(tests, a_long_flat_row);
    tcase_add_test(tests, errors);
}
