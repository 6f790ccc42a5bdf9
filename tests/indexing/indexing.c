/* Worked examples, the flags at their limits, and errors. */
#include "core/error.h"
#include "support/harness.h"
#include <stdio.h>
#include <string.h>

enum { ALL_FLAGS = IK_INDEX_SKIP_SENTINEL | IK_INDEX_WRAP_NEGATIVES | IK_INDEX_CLAMP };

typedef ik_status indexing_fn(const ik_context *, const ik_tensor *, const ik_tensor *,
                              const ik_tensor *, int32_t, uint32_t);

START_TEST(duplicates_apply_in_order) {
    const float updates[] = {0x1p24F, 1, 1, 5, -0x1p24F};
    const uint8_t index[] = {2, 2, 2, 0, 2};
    FOR_EACH_LEVEL(level) {
        float set[] = {7, 7, 7}, added[] = {7, 7, 0};
        EXPECT_OK(ik_scatter(context_for(level, 3), IK_DENSE(set, IK_F32, 3),
                             IK_DENSE(updates, IK_F32, 5), IK_DENSE(index, IK_U8, 5), 0, 0));
        EXPECT_BYTES(set, ((float[]){5, 7, -0x1p24F}), sizeof set);
        EXPECT_OK(ik_scatter_add(context_for(level, 3), IK_DENSE(added, IK_F32, 3),
                                 IK_DENSE(updates, IK_F32, 5), IK_DENSE(index, IK_U8, 5), 0, 0));
        EXPECT_BYTES(added, ((float[]){12, 7, 0}), sizeof added);
    }
}
END_TEST

START_TEST(a_narrow_slot_is_rounded_once) {
    enum { ONES = 3000, BF16_3008 = 0x453c, SIGNALLING_NAN = 0x7f81 };
    static const int32_t index[ONES];
    const uint16_t one = 0x3f80;
    FOR_EACH_LEVEL(level) {
        for (int32_t i = 0; i < 2; i++) {
            uint16_t out[] = {0, SIGNALLING_NAN};
            EXPECT_OK((i ? ik_index_add : ik_scatter_add)(
                context_for(level, 2), IK_DENSE(out, IK_BF16, 2), IK_SCALAR(&one, IK_BF16),
                IK_DENSE(index, IK_I32, ONES), 0, 0));
            ck_assert(out[0] == BF16_3008 && out[1] == SIGNALLING_NAN);
        }
    }
}
END_TEST

START_TEST(flags_apply_in_order) {
    const int32_t x[] = {10, 20, 30};
    const int64_t index[] = {INT64_MAX, INT64_MAX - 1, INT64_MIN, -4, -2, -1, 3};
    const uint64_t huge[] = {UINT64_MAX, UINT64_MAX - 1, (uint64_t)1 << 63, INT64_MAX};
    FOR_EACH_LEVEL(level) {
        const ik_context *ctx = context_for(level, 1);
        const ik_tensor *table = IK_DENSE(x, IK_I32, 3), *indices = IK_DENSE(index, IK_I64, 7);
        int32_t out[7];
        EXPECT_OK(ik_gather(ctx, IK_DENSE(out, IK_I32, 7), table, indices, 0, ALL_FLAGS));
        EXPECT_BYTES(out, ((int32_t[]){0, 30, 10, 10, 20, 30, 30}), sizeof out);
        EXPECT_OK(ik_gather(ctx, IK_DENSE(out, IK_I32, 7), table, indices, 0, IK_INDEX_CLAMP));
        EXPECT_BYTES(out, ((int32_t[]){30, 30, 10, 10, 10, 10, 30}), sizeof out);
        EXPECT_OK(ik_index_select(ctx, IK_DENSE(out, IK_I32, 4), table, IK_DENSE(huge, IK_U64, 4),
                                  0, ALL_FLAGS));
        EXPECT_BYTES(out, ((int32_t[]){0, 30, 30, 30}), 4 * sizeof out[0]);
    }
}
END_TEST

START_TEST(the_largest_index_is_a_sentinel_only_with_the_flag) {
    int16_t x[300], out;
    for (int16_t i = 0; i < 300; i++)
        x[i] = i;
    const uint8_t index = 255;
    FOR_EACH_LEVEL(level) {
        for (uint32_t flags = 0; flags <= IK_INDEX_SKIP_SENTINEL; flags++) {
            EXPECT_OK(ik_gather(context_for(level, 1), IK_DENSE(&out, IK_I16, 1),
                                IK_DENSE(x, IK_I16, 300), IK_DENSE(&index, IK_U8, 1), 0, flags));
            ck_assert_int_eq(out, flags ? 0 : 255);
        }
    }
}
END_TEST

START_TEST(an_empty_axis_takes_sentinels_alone) {
    const int8_t index[] = {127, 127, 0};
    const ik_tensor *empty = IK_DENSE(NULL, IK_F32, 0);
    FOR_EACH_LEVEL(level) {
        const ik_context *ctx = context_for(level, 1);
        float out[] = {1, 1, 1};
        EXPECT_ERROR(ik_gather(ctx, IK_DENSE(out, IK_F32, 3), empty, IK_DENSE(index, IK_I8, 3), 0,
                               ALL_FLAGS),
                     IK_INVALID_INDEX, "index[2] is 0, but axis 0 of x has extent 0");
        EXPECT_OK(ik_gather(ctx, IK_DENSE(out, IK_F32, 2), empty, IK_DENSE(index, IK_I8, 2), 0,
                            IK_INDEX_SKIP_SENTINEL));
        EXPECT_BYTES(out, ((float[]){0, 0, 1}), sizeof out);
    }
}
END_TEST

static void expect_refusal(const ik_context *ctx, indexing_fn *op, ik_dtype dtype, int64_t place,
                           double bad, uint32_t flags) {
    enum { N = 4200 };
    static int64_t index[N];
    static uint8_t out[N], input[N];
    memset(index, 0, sizeof index);
    memset(out, 1, N);
    memset(input, 2, N);
    ik_set_real(index, dtype, place, bad);
    char text[64];
    snprintf(text, sizeof text, "index[%ld] is %.0f, but axis 0", (long)place, bad);
    const bool reads = op == ik_gather || op == ik_index_select;
    EXPECT_ERROR(op(ctx, IK_DENSE(out, IK_U8, reads ? N : 100),
                    IK_DENSE(input, IK_U8, reads ? 100 : N), IK_DENSE(index, dtype, N), 0, flags),
                 IK_INVALID_INDEX, text);
    EXPECT(out[0] == 1 && memcmp(out, out + 1, N - 1) == 0, "%s, yet out changed", text);
}

START_TEST(one_bad_index_leaves_the_output_unchanged) {
    indexing_fn *const ops[] = {ik_gather, ik_scatter, ik_scatter_add, ik_index_select,
                                ik_index_add};
    static const int64_t places[] = {0, 77, 2047, 2048, 4199};
    FOR_EACH_LEVEL(level) {
        for (ik_dtype dtype = IK_U8; dtype <= IK_I64; dtype++) {
            for (int32_t i = 0; i < IK_COUNT(ops) * IK_COUNT(places); i++) {
                const ik_context *ctx = context_for(level, i == 9 ? 3 : 1);
                indexing_fn *op = ops[i / IK_COUNT(places)];
                const int64_t place = places[i % IK_COUNT(places)];
                expect_refusal(ctx, op, dtype, place, 100, i % 2 ? IK_INDEX_SKIP_SENTINEL : 0);
                if (ik_dtype_in(dtype, IK_SIGNED))
                    expect_refusal(ctx, op, dtype, place, i % 2 ? -101 : -1,
                                   i % 2 ? IK_INDEX_WRAP_NEGATIVES : 0);
                if (dtype == IK_U64)
                    expect_refusal(ctx, op, dtype, place, 0x1p63, IK_INDEX_WRAP_NEGATIVES);
            }
        }
    }
}
END_TEST

START_TEST(inputs_are_read_before_the_output_is_written) {
    FOR_EACH_LEVEL(level) {
        int64_t a[] = {1, 2, 3, 0}, b[] = {1, 2, 3, 0};
        const ik_tensor *first = IK_DENSE(a, IK_I64, 4), *second = IK_DENSE(b, IK_I64, 4);
        EXPECT_OK(ik_scatter_add(context_for(level, 1), first, first, first, 0, 0));
        EXPECT_BYTES(a, ((int64_t[]){1, 3, 5, 3}), sizeof a);
        EXPECT_OK(ik_gather(context_for(level, 1), second, second, second, 0, 0));
        EXPECT_BYTES(b, ((int64_t[]){2, 3, 0, 1}), sizeof b);
    }
}
END_TEST

START_TEST(errors) {
    float a[6] = {0}, b[6] = {0};
    const int32_t i[6] = {0, 0, 9, 7, 0, 0};
    const ik_tensor *x = IK_DENSE(a, IK_F32, 2, 3), *out = IK_DENSE(b, IK_F32, 2, 3);
    const ik_tensor *index = IK_DENSE(i, IK_I32, 2, 3), *pair = IK_DENSE(i, IK_I32, 2);
    const ik_tensor by_columns = {(void *)i, IK_I32, 2, (int64_t[]){2, 3}, (int64_t[]){1, 2}};
    EXPECT_ERROR(ik_gather(NULL, out, x, &by_columns, -1, 0), IK_INVALID_INDEX,
                 "ik_gather: index[0, 1] is 9, but axis 1 of x has extent 3");
    EXPECT_ERROR(ik_gather(NULL, out, x, index, 2, 0), IK_INVALID_AXIS, "axis 2");
    EXPECT_ERROR(ik_gather(NULL, out, x, index, 0, 8), IK_INVALID_ARGUMENT, "flags");
    EXPECT_ERROR(ik_gather(NULL, out, x, x, 0, 0), IK_INVALID_DTYPE, "index is f32");
    EXPECT_ERROR(ik_gather(NULL, out, index, index, 0, 0), IK_INVALID_DTYPE, "dtypes differ");
    EXPECT_ERROR(ik_gather(NULL, out, x, NULL, 0, 0), IK_INVALID_ARGUMENT, "index");
    EXPECT_ERROR(ik_gather(NULL, out, x, pair, 0, 0), IK_INVALID_SHAPE, "ranks differ");
    EXPECT_ERROR(ik_gather(NULL, out, x, IK_DENSE(i, IK_I32, 2, 1), 1, 0), IK_INVALID_SHAPE,
                 "out is [2, 3] but must be [2, 1]");
    EXPECT_ERROR(ik_scatter(NULL, out, x, IK_DENSE(i, IK_I32, 3, 2), 1, 0), IK_INVALID_SHAPE,
                 "index, [3, 2], exceeds out, [2, 3], on axis 0");
    EXPECT_ERROR(ik_index_add(NULL, out, x, pair, 1, 0), IK_INVALID_SHAPE, "[2, 2]");
    EXPECT_ERROR(ik_index_select(NULL, out, x, index, 0, 0), IK_INVALID_SHAPE, "must have rank 1");
    EXPECT_ERROR(ik_index_select(NULL, IK_DENSE(b, IK_F32, 6, 0), IK_DENSE(a, IK_F32, 2, 0),
                                 IK_DENSE(i, IK_I32, 6), 0, 0),
                 IK_INVALID_INDEX, "index[2] is 9");
}
END_TEST

START_TEST(shape_of_a_selection) {
    ik_shape shape;
    const ik_tensor *x = IK_DENSE(NULL, IK_F32, 2, 3, 4), *index = IK_DENSE(NULL, IK_U16, 9);
    EXPECT_OK(ik_index_select_shape(&shape, x, index, -2));
    ck_assert_str_eq(ik_list_text(shape.ndim, shape.extents).text, "[2, 9, 4]");
    EXPECT_ERROR(ik_index_select_shape(&shape, x, index, 3), IK_INVALID_AXIS, "axis 3");
}
END_TEST

/* Several tiles each way, from plain indices and from ones that need resolving. */
START_TEST(slices_of_a_column_major_table) {
    enum { SIDE = 151 };
    static int32_t table[SIDE * SIDE], out[SIDE][SIDE];
    const int32_t axis = _i % 2, wraps = _i / 2;
    int64_t index[SIDE];
    for (int32_t i = 0; i < SIDE * SIDE; i++)
        table[i] = i;
    for (int32_t i = 0; i < SIDE; i++)
        index[i] = i * 7 % SIDE - wraps * SIDE;
    const ik_tensor *x = IK_STRIDED(table, IK_I32, (SIDE, SIDE), (1, SIDE));
    FOR_EACH_LEVEL(level) {
        memset(out, -1, sizeof out);
        EXPECT_OK(ik_index_select(context_for(level, 2), IK_DENSE(out, IK_I32, SIDE, SIDE), x,
                                  IK_DENSE(index, IK_I64, SIDE), axis, IK_INDEX_WRAP_NEGATIVES));
        int32_t wrong = 0;
        for (int32_t i = 0; i < SIDE; i++)
            for (int32_t j = 0; j < SIDE; j++)
                wrong += out[i][j] != (axis ? j * 7 % SIDE * SIDE + i : j * SIDE + i * 7 % SIDE);
        ck_assert_int_eq(wrong, 0);
    }
}
END_TEST

void ADD_TESTS(TCase *tests) {
    tcase_add_test(tests, duplicates_apply_in_order);
    tcase_add_test(tests, a_narrow_slot_is_rounded_once);
    tcase_add_test(tests, flags_apply_in_order);
    tcase_add_test(tests, the_largest_index_is_a_sentinel_only_with_the_flag);
    tcase_add_test(tests, an_empty_axis_takes_sentinels_alone);
    tcase_add_test(tests, one_bad_index_leaves_the_output_unchanged);
    tcase_add_test(tests, inputs_are_read_before_the_output_is_written);
    tcase_add_test(tests, errors);
    tcase_add_test(tests, shape_of_a_selection);
    tcase_add_loop_test(tests, slices_of_a_column_major_table, 0, 4);
}
