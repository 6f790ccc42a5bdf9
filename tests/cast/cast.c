/* Casts of every short input, known traps, refusals, and the table of safe conversions. */
#include "support/harness.h"
#include <math.h>
#include <stdlib.h>
#include <string.h>

START_TEST(every_8_and_16_bit_input_matches_scalar) {
    enum { COUNT = 1 << 16, SATURATE = IK_CAST_SATURATE_INTEGERS | IK_CAST_SATURATE_FLOATS };
    static uint16_t codes[COUNT];
    static ik_c128 expected[COUNT], actual[COUNT];
    for (int32_t i = 0; i < COUNT; i++)
        codes[i] = (uint16_t)i;
    for (ik_dtype from = IK_BOOL; ik_dtype_known(from); from++) {
        const int64_t n = ik_size_of(from) == 1 ? 512 : COUNT;
        for (ik_dtype to = IK_BOOL; ik_dtype_known(to) && ik_size_of(from) <= 2; to++)
            for (uint32_t flags = 0; flags <= SATURATE; flags += SATURATE)
                FOR_EACH_LEVEL(level) {
                    const ik_tensor *x = IK_DENSE(codes, from, n);
                    if (level == IK_LEVEL_SCALAR)
                        continue;
                    EXPECT_OK(ik_cast(context_for(IK_LEVEL_SCALAR, 1), IK_DENSE(expected, to, n), x,
                                      flags));
                    EXPECT_OK(ik_cast(context_for(level, 1), IK_DENSE(actual, to, n), x, flags));
                    EXPECT(memcmp(expected, actual, n * ik_size_of(to)) == 0,
                           "%s: %s to %s, flags %u", ik_level_name(level), ik_dtype_name(from),
                           ik_dtype_name(to), flags);
                }
    }
}
END_TEST

/* Long enough for the loop and the tail. */
static void expect_cast(ik_dtype from, double value, ik_dtype to, uint32_t flags, double expected) {
    enum { N = 131 };
    double x[N], out[N];
    for (int32_t i = 0; i < N; i++)
        ik_set_real(x, from, i, value);
    FOR_EACH_LEVEL(level) {
        EXPECT_OK(
            ik_cast(context_for(level, 1), IK_DENSE(out, to, N), IK_DENSE(x, from, N), flags));
        for (int32_t i = 0; i < N; i++)
            EXPECT(ik_get_real(out, to, i) == expected, "%s: %a to %s is %a at %d",
                   ik_level_name(level), value, ik_dtype_name(to), ik_get_real(out, to, i), i);
    }
}

START_TEST(nothing_rounds_twice) {
    expect_cast(IK_F64, 2 + 0x1p-7 + 0x1p-35, IK_BF16, 0, 2.015625);
    expect_cast(IK_F64, 0x1p-134 + 0x1p-160, IK_BF16, 0, 0x1p-133);
    expect_cast(IK_I32, 0x1p30 + 0x1p22 + 1, IK_BF16, 0, 0x1p30 + 0x1p23);
}
END_TEST

START_TEST(values_out_of_range) {
    expect_cast(IK_F32, 460, IK_F8E4M3, 0, 448);
    expect_cast(IK_F32, 470, IK_F8E4M3, 0, 448);
    expect_cast(IK_F32, INFINITY, IK_F8E4M3, 0, 448);
    expect_cast(IK_F32, NAN, IK_I32, 0, 0);
    expect_cast(IK_F32, 3e9, IK_I32, 0, INT32_MAX);
    expect_cast(IK_F32, -3e9, IK_I32, 0, INT32_MIN);
    expect_cast(IK_I32, 300, IK_U8, 0, 44);
    expect_cast(IK_I32, 300, IK_U8, IK_CAST_SATURATE_INTEGERS, 255);
    expect_cast(IK_F32, -1e6, IK_F16, 0, -INFINITY);
    expect_cast(IK_F32, -1e6, IK_F16, IK_CAST_SATURATE_FLOATS, -65504);
}
END_TEST

START_TEST(a_refusal_names_the_first_value_and_writes_nothing) {
    enum { ROWS = 70, COLUMNS = 90 };
    static float x[COLUMNS][ROWS];
    static uint8_t out[ROWS * COLUMNS], untouched[ROWS * COLUMNS];
    x[1][69] = NAN; /* first in memory, but not in row-major order */
    x[88][60] = 255.5F;
    const ik_tensor transposed = {x, IK_F32, 2, (int64_t[]){ROWS, COLUMNS}, (int64_t[]){1, ROWS}};
    memset(out, 7, sizeof out);
    memset(untouched, 7, sizeof untouched);
    FOR_EACH_LEVEL(level) {
        for (int32_t threads = 1; threads <= 3; threads += 2) {
            const ik_context *ctx = context_for(level, threads);
            EXPECT_ERROR(
                ik_cast(ctx, IK_DENSE(out, IK_U8, ROWS, COLUMNS), &transposed, IK_CAST_CHECKED),
                IK_INVALID_VALUE, "ik_cast: x[60, 88] is 255.5, outside the range of u8, 0 to 255");
            EXPECT_ERROR(
                ik_cast(ctx, IK_DENSE(out, IK_BOOL, ROWS, COLUMNS), &transposed, IK_CAST_CHECKED),
                IK_INVALID_VALUE, "x[69, 1] is nan, which is not finite");
            EXPECT_BYTES(out, untouched, sizeof out);
        }
    }
}
END_TEST

START_TEST(refusals_print_each_kind_of_value) {
    int64_t out[2];
    const ik_c64 z[] = {{1, 2}, {3, -INFINITY}};
    EXPECT_ERROR(ik_cast(NULL, IK_DENSE(out, IK_I64, 2), IK_DENSE(z, IK_C64, 2), IK_CAST_CHECKED),
                 IK_INVALID_VALUE, "x[1] is 3-infi");
    EXPECT_ERROR(ik_cast(NULL, IK_DENSE(out, IK_I64, 2), IK_SCALAR(&(uint64_t){UINT64_MAX}, IK_U64),
                         IK_CAST_CHECKED),
                 IK_INVALID_VALUE, "is 18446744073709551615");
    EXPECT_ERROR(ik_cast(NULL, IK_DENSE(out, IK_U64, 2), IK_DENSE(((int8_t[]){0, -5}), IK_I8, 2),
                         IK_CAST_CHECKED),
                 IK_INVALID_VALUE, "x[1] is -5");
}
END_TEST

START_TEST(invalid_calls) {
    float x[3] = {NAN}, out[3];
    EXPECT_ERROR(ik_cast(NULL, IK_DENSE(out, IK_I32, 3), IK_DENSE(x, IK_F32, 3), 8),
                 IK_INVALID_ARGUMENT, "flags");
    EXPECT_ERROR(ik_cast(NULL, IK_DENSE(out, IK_I32, 2), IK_DENSE(x, IK_F32, 3), IK_CAST_CHECKED),
                 IK_INVALID_SHAPE, "[3]");
    EXPECT_ERROR(ik_cast(NULL, IK_DENSE(out, (ik_dtype)18, 3), IK_DENSE(x, IK_F32, 3), 0),
                 IK_INVALID_DTYPE, "out");
    EXPECT_OK(ik_cast(NULL, IK_DENSE(NULL, IK_I32, 0, 3), IK_DENSE(x, IK_F32, 3), IK_CAST_CHECKED));
}
END_TEST

START_TEST(safe_conversions) {
    /* Columns: bool, u8 to u64, i8 to i64, f8e4m3 f8e5m2 f16 bf16 f32 f64, c64 c128. */
    static const char *const allowed[] = {
        [IK_BOOL] = "xxxxxxxxxxxxxxxxx",   [IK_U8] = ".xxxx.xxx..xxxxxx",
        [IK_U16] = "..xxx..xx....xxxx",    [IK_U32] = "...xx...x.....x.x",
        [IK_U64] = "....x.........x.x",    [IK_I8] = ".....xxxx..xxxxxx",
        [IK_I16] = "......xxx....xxxx",    [IK_I32] = ".......xx.....x.x",
        [IK_I64] = "........x.....x.x",    [IK_F8E4M3] = ".........x.xxxxxx",
        [IK_F8E5M2] = "..........xxxxxxx", [IK_F16] = "...........x.xxxx",
        [IK_BF16] = "............xxxxx",   [IK_F32] = ".............xxxx",
        [IK_F64] = "..............x.x",    [IK_C64] = "...............xx",
        [IK_C128] = "................x",
    };
    for (ik_dtype from = IK_BOOL; ik_dtype_known(from); from++)
        for (ik_dtype to = IK_BOOL; ik_dtype_known(to); to++)
            EXPECT(ik_can_convert(from, to) == (allowed[from][to - IK_BOOL] == 'x'), "%s to %s",
                   ik_dtype_name(from), ik_dtype_name(to));
    ck_assert(!ik_can_convert((ik_dtype)0, IK_F64));
    ck_assert(!ik_can_convert(IK_BOOL, (ik_dtype)18));
}
END_TEST

void ADD_TESTS(TCase *tests) {
    tcase_add_test(tests, every_8_and_16_bit_input_matches_scalar);
    tcase_add_test(tests, nothing_rounds_twice);
    tcase_add_test(tests, values_out_of_range);
    tcase_add_test(tests, a_refusal_names_the_first_value_and_writes_nothing);
    tcase_add_test(tests, refusals_print_each_kind_of_value);
    tcase_add_test(tests, invalid_calls);
    tcase_add_test(tests, safe_conversions);
}
