/* Names, errors, and the values that ggml leaves undefined. */
#include "support/harness.h"
#include <float.h>
#include <math.h>

START_TEST(formats_have_names_and_sizes) {
    ik_ggml_format format;
    EXPECT_OK(ik_ggml_format_from_name(&format, "q4_k"));
    ck_assert_int_eq(format, 12);
    ck_assert_str_eq(ik_ggml_format_name(format), "Q4_K");
    ck_assert_int_eq(ik_ggml_block_length(format), 256);
    ck_assert_int_eq(ik_ggml_block_bytes(format), 144);
    EXPECT_ERROR(ik_ggml_format_from_name(&format, "Q4_K_M"), IK_INVALID_ARGUMENT,
                 "unknown format \"Q4_K_M\"; the formats are Q4_0 Q4_1");
    static const int32_t unknown[] = {-1, 0, 4, 40};
    for (int32_t i = 0; i < IK_COUNT(unknown); i++) {
        format = (ik_ggml_format)unknown[i];
        ck_assert(!ik_ggml_format_name(format) && !ik_ggml_block_length(format) &&
                  !ik_ggml_block_bytes(format));
    }
}
END_TEST

static float x[512], y[512];
static uint8_t bytes[1024];

#define FLOATS(values, ...) IK_DENSE(values, IK_F32, __VA_ARGS__)
#define BYTES(...) IK_DENSE(bytes, IK_U8, __VA_ARGS__)

START_TEST(quantizing_names_its_errors) {
    static const uint8_t untouched[sizeof bytes];
    memset(bytes, 0, sizeof bytes);
    for (int32_t i = 0; i < IK_COUNT(x); i++)
        x[i] = y[i] = 1;
    const ik_tensor *w = FLOATS(x, 2, 256), *blocks = BYTES(2, 144), *importance = FLOATS(y, 256);
    EXPECT_ERROR(ik_ggml_quantize(NULL, blocks, FLOATS(x, 2, 96), IK_GGML_Q4_K, NULL),
                 IK_INVALID_SHAPE,
                 "x is [2, 96], but a row of Q4_K is a whole number of blocks of 256 weights");
    EXPECT_ERROR(ik_ggml_quantize(NULL, blocks, w, (ik_ggml_format)16, NULL), IK_UNSUPPORTED,
                 "unknown format 16");
    EXPECT_ERROR(ik_ggml_quantize(NULL, blocks, w, IK_GGML_Q5_K, NULL), IK_INVALID_SHAPE,
                 "[2, 176]");
    EXPECT_ERROR(ik_ggml_quantize(NULL, blocks, w, IK_GGML_Q4_0, importance), IK_INVALID_ARGUMENT,
                 "Q4_0 takes no importance");
    y[7] = -1;
    EXPECT_ERROR(ik_ggml_quantize(NULL, blocks, w, IK_GGML_Q4_K, importance), IK_INVALID_VALUE,
                 "importance[7] is -1");
    x[511] = INFINITY;
    EXPECT_ERROR(ik_ggml_quantize(NULL, blocks, w, IK_GGML_Q4_0, NULL), IK_INVALID_VALUE,
                 "x[1, 255] is inf, which is not finite");
    EXPECT_BYTES(bytes, untouched, sizeof bytes);
}
END_TEST

START_TEST(reading_names_its_errors) {
    const ik_tensor *blocks = BYTES(2, 18), *rows = IK_DENSE(((int32_t[]){1, 2}), IK_I32, 2);
    EXPECT_ERROR(ik_ggml_dequantize(NULL, FLOATS(y, 2, 32), blocks, IK_GGML_Q8_0, NULL),
                 IK_INVALID_SHAPE, "a row of Q8_0 is a whole number of blocks of 34 bytes");
    EXPECT_ERROR(ik_ggml_dequantize(NULL, FLOATS(y, 2, 32), blocks, IK_GGML_Q4_0, rows),
                 IK_INVALID_INDEX, "rows[1] is 2, but there are 2 rows");
    EXPECT_ERROR(ik_ggml_dequantize(NULL, FLOATS(y, 2, 32), blocks, IK_GGML_Q4_0, FLOATS(x, 2)),
                 IK_INVALID_DTYPE, "rows is f32 but must hold integers");
    EXPECT_ERROR(ik_ggml_matmul(NULL, FLOATS(y, 2), FLOATS(x, 64), blocks, IK_GGML_Q4_0, NULL),
                 IK_INVALID_SHAPE, "x is [64], but each row of Q4_0 blocks holds 32 weights");
    EXPECT_ERROR(ik_ggml_matmul(NULL, FLOATS(y, 1), FLOATS(x, 32), BYTES(18), IK_GGML_Q4_0, NULL),
                 IK_INVALID_SHAPE, "must be a matrix");
    ik_packed *weights;
    EXPECT_OK(ik_pack_matrix(NULL, &weights, FLOATS(x, 32, 2)));
    EXPECT_ERROR(ik_ggml_unpack(NULL, blocks, weights, NULL), IK_INVALID_ARGUMENT,
                 "not from ik_pack_ggml");
    ik_packed_destroy(weights);
}
END_TEST

START_TEST(a_handle_is_no_larger_than_its_source) {
    FOR_EACH_LEVEL(level) {
        ik_packed *weights;
        EXPECT_OK(ik_pack_ggml(context_for(level, 1), &weights, BYTES(33, 17), IK_GGML_MXFP4));
        ck_assert_uint_le(ik_packed_bytes(weights), 33 * 17 + 320);
        const int64_t *shape = ik_packed_tensor(weights)->shape;
        ck_assert(shape[0] == 32 && shape[1] == 33);
        ik_packed_destroy(weights);
    }
}
END_TEST

/* Each row of x repeats one value, and every weight is 1. */
START_TEST(activations_of_any_size) {
    static const float values[] = {0x1p100F, 0x1p-120F, 0x1p-121F, FLT_MAX, -INFINITY, NAN};
    static const float sums[] = {0x1p105F, 0x1p-115F, 0, INFINITY, NAN, NAN};
    enum { ROWS = IK_COUNT(values) };
    const uint8_t header[] = {0x00, 0x3c, 0x00, 0x3c}; /* Q4_1 with d = m = 1 */
    memcpy(memset(bytes, 0, 20), header, sizeof header);
    for (int32_t i = 0; i < ROWS * 32; i++)
        x[i] = values[i / 32];
    FOR_EACH_LEVEL(level) {
        EXPECT_OK(ik_ggml_matmul(context_for(level, 1), FLOATS(y, ROWS, 1), FLOATS(x, ROWS, 32),
                                 BYTES(1, 20), IK_GGML_Q4_1, NULL));
        for (int32_t i = 0; i < ROWS; i++)
            EXPECT(memcmp(&y[i], &sums[i], sizeof *y) == 0 ||
                       fabsf(y[i] - sums[i]) < 1e-6F * sums[i],
                   "a row of %a sums to %a on %s", values[i], y[i], ik_level_name(level));
    }
}
END_TEST

/* Their reciprocal overflows, or their exponent is below MXFP4's. */
START_TEST(tiny_weights_become_zeros) {
    for (int32_t i = 0; i < 256; i++)
        x[i] = (float)(i % 5 - 2) * 0x1p-140F;
    for (int32_t id = 0; id <= IK_GGML_MXFP4; id++) {
        const ik_ggml_format format = (ik_ggml_format)id;
        if (!ik_ggml_format_name(format))
            continue;
        const ik_tensor *blocks =
            BYTES(256 / ik_ggml_block_length(format) * ik_ggml_block_bytes(format));
        EXPECT_OK(ik_ggml_quantize(NULL, blocks, FLOATS(x, 256), format, NULL));
        EXPECT_OK(ik_ggml_dequantize(NULL, FLOATS(y, 256), blocks, format, NULL));
        for (int32_t i = 0; i < 256; i++)
            EXPECT(y[i] == 0, "%s gives %a", ik_ggml_format_name(format), y[i]);
    }
}
END_TEST

void ADD_TESTS(TCase *tests) {
    tcase_add_test(tests, formats_have_names_and_sizes);
    tcase_add_test(tests, quantizing_names_its_errors);
    tcase_add_test(tests, reading_names_its_errors);
    tcase_add_test(tests, a_handle_is_no_larger_than_its_source);
    tcase_add_test(tests, activations_of_any_size);
    tcase_add_test(tests, tiny_weights_become_zeros);
}
