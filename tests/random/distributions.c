/* Ranges, moments and tails of seeded draws, and the calls that are refused. */
#include "support/harness.h"
#include <float.h>
#include <math.h>
#include <string.h>

enum { N = 200000 };

static const uint32_t key_words[] = {2, 718};
static double draws[N], spare[N];

#define KEY IK_DENSE(key_words, IK_U32, 2)

/* The draws lie in [low, high), and come within `slack` of these ends. */
static void expect_range(ik_dtype dtype, double low, double high, double least, double most,
                         double slack) {
    FOR_EACH_LEVEL(level) {
        EXPECT_OK(
            ik_random_uniform(context_for(level, 1), IK_DENSE(draws, dtype, N), KEY, low, high));
        double smallest = INFINITY, largest = -INFINITY;
        for (int64_t i = 0; i < N; i++) {
            const double x = ik_get_real(draws, dtype, i);
            EXPECT(x >= low && x < high, "%s %s: %a", ik_level_name(level), ik_dtype_name(dtype),
                   x);
            smallest = x < smallest ? x : smallest;
            largest = x > largest ? x : largest;
        }
        EXPECT(fabs(smallest - least) <= slack && fabs(largest - most) <= slack,
               "%s %s: from %a to %a", ik_level_name(level), ik_dtype_name(dtype), smallest,
               largest);
    }
}

START_TEST(uniforms_stay_inside_the_interval) {
    expect_range(IK_F8E4M3, 0, 1, 0, 0.9375, 0);
    expect_range(IK_F8E5M2, 0, 1, 0, 0.875, 1e-4);
    expect_range(IK_F16, 0, 1, 0, 1 - 0x1p-11, 1e-4);
    expect_range(IK_BF16, 0, 1, 0, 1 - 0x1p-8, 1e-4);
    /* Ends that the dtype cannot hold, and whose nearest values lie outside. */
    expect_range(IK_F8E4M3, 1.01, 1.49, 1.125, 1.375, 0);
    expect_range(IK_F8E5M2, -1.99, -1.01, -1.75, -1.25, 0);
    expect_range(IK_F16, -1e5, 1e5, -65504, 65504, 0);
    expect_range(IK_F16, -1e-9, 1e-9, 0, 0, 0);
    expect_range(IK_BF16, 100, 101, 100, 100.5, 0);
    expect_range(IK_F32, 0x1p23, 0x1p23 + 2, 0x1p23, 0x1p23 + 1, 0);
    expect_range(IK_F64, 0x1p52, 0x1p52 + 2, 0x1p52, 0x1p52 + 1, 0);
}
END_TEST

/* Within four standard errors of the expected mean. */
static void expect_mean(const char *what, double sum, double mean, double variance) {
    EXPECT(fabs(sum / N - mean) < 4 * sqrt(variance / N), "%s is %g, not %g", what, sum / N, mean);
}

START_TEST(normal_moments_and_tails) {
    static const double moments[] = {1, 0, 1, 0, 3, 0, 15, 0, 105};
    for (ik_dtype dtype = IK_F32; dtype <= IK_F64; dtype++) {
        EXPECT_OK(ik_random_normal(NULL, IK_DENSE(draws, dtype, N), KEY, 10, 0.5));
        double powers[5] = {0}, above[5] = {0}, below[5] = {0}, halves = 0;
        for (int64_t i = 0; i < N; i++) {
            const double z = (ik_get_real(draws, dtype, i) - 10) / 0.5;
            double power = z;
            for (int32_t k = 1; k <= 4; k++, power *= z) {
                powers[k] += power;
                above[k] += z > k;
                below[k] += z < -k;
            }
            halves += i < N / 2 ? 2 * z * (ik_get_real(draws, dtype, i + N / 2) - 10) / 0.5 : 0;
        }
        for (int32_t k = 1; k <= 4; k++) {
            const double tail = erfc(k / M_SQRT2) / 2;
            expect_mean("a moment", powers[k], moments[k],
                        moments[2 * k] - moments[k] * moments[k]);
            expect_mean("an upper tail", above[k], tail, tail);
            expect_mean("a lower tail", below[k], tail, tail);
        }
        expect_mean("the correlation of a block's two words", halves, 0, 2);
    }
}
END_TEST

START_TEST(narrow_normals_are_f32_normals_saturated) {
    enum { COUNT = 5000 };
    for (ik_dtype dtype = IK_F8E4M3; dtype <= IK_BF16; dtype++)
        FOR_EACH_LEVEL(level) {
            const ik_context *ctx = context_for(level, 1);
            EXPECT_OK(ik_random_normal(ctx, IK_DENSE(draws, IK_F32, COUNT), KEY, 1, 40000));
            EXPECT_OK(ik_cast(ctx, IK_DENSE(spare, dtype, COUNT), IK_DENSE(draws, IK_F32, COUNT),
                              IK_CAST_SATURATE_FLOATS));
            EXPECT_OK(ik_random_normal(ctx, IK_DENSE(draws, dtype, COUNT), KEY, 1, 40000));
            ck_assert(memcmp(draws, spare, COUNT * ik_size_of(dtype)) == 0);
        }
}
END_TEST

START_TEST(normals_are_always_finite) {
    enum { COUNT = 999 };
    for (ik_dtype dtype = IK_F8E4M3; dtype <= IK_F64; dtype++)
        FOR_EACH_LEVEL(level) {
            const double huge = dtype == IK_F64 ? DBL_MAX : FLT_MAX;
            EXPECT_OK(ik_random_normal(context_for(level, 1), IK_DENSE(draws, dtype, COUNT), KEY,
                                       -huge, huge));
            for (int64_t i = 0; i < COUNT; i++)
                EXPECT(isfinite(ik_get_real(draws, dtype, i)), "%s", ik_dtype_name(dtype));
            EXPECT_OK(
                ik_random_normal(context_for(level, 1), IK_DENSE(draws, dtype, COUNT), KEY, 3, 0));
            ck_assert(ik_get_real(draws, dtype, COUNT - 1) == 3);
        }
}
END_TEST

START_TEST(invalid_parameters) {
    const ik_tensor *out = IK_DENSE(draws, IK_F32, 4);
    draws[0] = 7;
    EXPECT_ERROR(ik_random_uniform(NULL, out, KEY, 2, 2), IK_INVALID_VALUE,
                 "low is 2, which is not below high, 2");
    EXPECT_ERROR(ik_random_uniform(NULL, out, KEY, 3, 2), IK_INVALID_VALUE, "not below");
    EXPECT_ERROR(ik_random_uniform(NULL, out, KEY, 0, NAN), IK_INVALID_VALUE, "nan");
    EXPECT_ERROR(ik_random_uniform(NULL, out, KEY, -3e38, 3e38), IK_INVALID_VALUE, "overflows f32");
    EXPECT_ERROR(ik_random_uniform(NULL, IK_DENSE(draws, IK_F64, 4), KEY, -INFINITY, 0),
                 IK_INVALID_VALUE, "overflows f64");
    EXPECT_ERROR(ik_random_uniform(NULL, IK_DENSE(draws, IK_BF16, 4), KEY, 100.1, 100.5),
                 IK_INVALID_VALUE, "[100.1, 100.5) holds no value of bf16");
    EXPECT_ERROR(ik_random_uniform(NULL, IK_DENSE(draws, IK_F8E4M3, 4), KEY, 449, 1000),
                 IK_INVALID_VALUE, "holds no value");
    EXPECT_ERROR(ik_random_uniform(NULL, IK_DENSE(draws, IK_F8E4M3, 4), KEY, -1000, -448),
                 IK_INVALID_VALUE, "holds no value");
    EXPECT_ERROR(ik_random_normal(NULL, out, KEY, 0, -1), IK_INVALID_VALUE,
                 "deviation is -1, which is negative");
    EXPECT_ERROR(ik_random_normal(NULL, out, KEY, 1e39, 1), IK_INVALID_VALUE, "finite in f32");
    EXPECT_ERROR(ik_random_normal(NULL, out, KEY, 0, NAN), IK_INVALID_VALUE, "finite in f32");
    ck_assert(draws[0] == 7);
}
END_TEST

START_TEST(invalid_tensors) {
    const ik_tensor *out = IK_DENSE(draws, IK_U32, 4), *batch = IK_DENSE(spare, IK_U32, 3, 2);
    EXPECT_ERROR(ik_random_key(NULL, 1), IK_INVALID_ARGUMENT, "out");
    EXPECT_ERROR(ik_random_bits(NULL, out, IK_DENSE(spare, IK_I32, 2)), IK_INVALID_DTYPE, "keys");
    EXPECT_ERROR(ik_random_bits(NULL, out, IK_SCALAR(spare, IK_U32)), IK_INVALID_SHAPE,
                 "must be 2");
    EXPECT_ERROR(ik_random_bits(NULL, out, batch), IK_INVALID_SHAPE,
                 "out is [4], which does not start with the batch of keys, [3]");
    EXPECT_ERROR(ik_random_split(NULL, IK_DENSE(draws, IK_U32, 3, 2), batch), IK_INVALID_SHAPE,
                 "[n, 2]");
    EXPECT_ERROR(ik_random_split(NULL, IK_DENSE(draws, IK_U64, 3, 2), KEY), IK_INVALID_DTYPE,
                 "out");
    EXPECT_ERROR(ik_random_uniform(NULL, out, KEY, 0, 1), IK_UNSUPPORTED, "u32");
    EXPECT_ERROR(
        ik_random_uniform(NULL, IK_DENSE(draws, IK_F64, ((int64_t)1 << 31) + 1), KEY, 0, 1),
        IK_INVALID_SHAPE, "at most 2147483648 elements of f64");
}
END_TEST

void ADD_TESTS(TCase *tests) {
    tcase_add_test(tests, uniforms_stay_inside_the_interval);
    tcase_add_test(tests, normal_moments_and_tails);
    tcase_add_test(tests, narrow_normals_are_f32_normals_saturated);
    tcase_add_test(tests, normals_are_always_finite);
    tcase_add_test(tests, invalid_parameters);
    tcase_add_test(tests, invalid_tensors);
}
