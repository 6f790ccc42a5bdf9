/* Against what ggml and the gguf package gave: the same bytes, and errors no larger. */
#include "cases/digest.h"
#include "support/harness.h"
#include <math.h>

typedef struct recording {
    ik_ggml_format format;
    uint64_t blocks_hash, random_weights_hash;
    double product_error, weighted_error; /* 0 where ggml has no product, or takes no importance */
} recording;

#include "ggml/ggml_vectors.h"

enum { ROWS = 32, COLUMNS = 512, COUNT = ROWS * COLUMNS, X_ROWS = 16 };

/* The inputs are as in the recording script. */
static int32_t noise(uint32_t i) { return (int32_t)((i * i * 2654435761U + i) >> 16); }

static float weight(int32_t i) {
    const int32_t row = i / COLUMNS, n = noise(i), centred = n - 32768, top = centred >> 8;
    const double kinds[] = {centred,
                            top * top * top / 64.0,
                            n,
                            -n - 9000,
                            (n % 17 - 8) * 4096,
                            centred * (i % COLUMNS / 48 % 2),
                            -20000,
                            (n % 3 - 1) * (0xffffff - n % 5) / 512.0};
    return (float)ldexp(kinds[row % 8], -13 - row / 8 * 2);
}

static float weights[COUNT], restored[COUNT];
static uint8_t bytes[2 * COUNT];

static int64_t row_bytes(ik_ggml_format format) {
    return COLUMNS / ik_ggml_block_length(format) * ik_ggml_block_bytes(format);
}

#define BLOCKS(format) IK_DENSE(bytes, IK_U8, ROWS, row_bytes(format))
#define MATRIX(values) IK_DENSE(values, IK_F32, ROWS, COLUMNS)

static void quantize_and_restore(const ik_context *ctx, ik_ggml_format format,
                                 const ik_tensor *importance) {
    for (int32_t i = 0; i < COUNT; i++)
        weights[i] = weight(i);
    EXPECT_OK(ik_ggml_quantize(ctx, BLOCKS(format), MATRIX(weights), format, importance));
    EXPECT_OK(ik_ggml_dequantize(ctx, MATRIX(restored), BLOCKS(format), format, NULL));
}

static double dot(const float *a, const float *b) {
    double sum = 0;
    for (int32_t i = 0; i < COLUMNS; i++)
        sum += (double)a[i] * b[i];
    return sum;
}

START_TEST(the_same_bytes) {
    const recording *r = &recordings[_i];
    const int64_t count = ROWS * row_bytes(r->format);
    const char *name = ik_ggml_format_name(r->format);
    FOR_EACH_LEVEL(level) {
        const ik_context *ctx = context_for(level, 1);
        quantize_and_restore(ctx, r->format, NULL);
        EXPECT(ik_hash(IK_HASH_START, bytes, count) == r->blocks_hash,
               "%s on %s: the blocks differ", name, ik_level_name(level));
        for (int32_t i = 0; i < count; i++)
            bytes[i] = (uint8_t)(noise(i) >> 8);
        EXPECT_OK(ik_ggml_dequantize(ctx, MATRIX(restored), BLOCKS(r->format), r->format, NULL));
        EXPECT(ik_hash(IK_HASH_START, restored, sizeof restored) == r->random_weights_hash,
               "%s on %s: the weights differ", name, ik_level_name(level));
    }
}
END_TEST

/* Both round x to the same 8 bits, so the errors of 512 products may differ by chance this much. */
#define CHANCE 1.002

START_TEST(the_product_is_as_close) {
    static float x[X_ROWS][COLUMNS], sums[X_ROWS][ROWS];
    const recording *r = &recordings[_i];
    quantize_and_restore(NULL, r->format, NULL);
    for (int32_t i = 0; i < X_ROWS * COLUMNS; i++)
        x[i / COLUMNS][i % COLUMNS] = (float)(noise(COUNT + i) - 32768) / 8192;
    EXPECT_OK(ik_ggml_matmul(NULL, IK_DENSE(sums, IK_F32, X_ROWS, ROWS),
                             IK_DENSE(x, IK_F32, X_ROWS, COLUMNS), BLOCKS(r->format), r->format,
                             NULL));
    double error = 0;
    for (int32_t i = 0; i < X_ROWS; i++) {
        for (int32_t j = 0; j < ROWS; j++) {
            const float *w = restored + j * COLUMNS;
            error += pow(sums[i][j] - dot(x[i], w), 2) / dot(w, w);
        }
    }
    EXPECT(error <= CHANCE * r->product_error, "%s: the error is %g, and ggml's is %g",
           ik_ggml_format_name(r->format), error, r->product_error);
}
END_TEST

START_TEST(an_importance_helps_as_much) {
    const recording *r = &recordings[_i];
    float importance[COLUMNS];
    for (int32_t i = 0; i < COLUMNS; i++)
        importance[i] = (float)((1 + noise(i) % 16) * (1 + noise(i) % 16));
    quantize_and_restore(NULL, r->format, IK_DENSE(importance, IK_F32, COLUMNS));
    double error = 0;
    for (int32_t start = 0; start < COUNT; start += COLUMNS) {
        const double length = dot(weights + start, weights + start);
        for (int32_t i = 0; i < COLUMNS; i++)
            error += importance[i] * pow(restored[start + i] - weights[start + i], 2) / length;
    }
    /* The searches differ in their details. */
    EXPECT(error <= 1.02 * r->weighted_error, "%s: the error is %g, and ggml's is %g",
           ik_ggml_format_name(r->format), error, r->weighted_error);
}
END_TEST

void ADD_TESTS(TCase *tests) {
    tcase_add_loop_test(tests, the_same_bytes, 0, IK_COUNT(recordings));
    for (int32_t i = 0; i < IK_COUNT(recordings); i++) {
        if (recordings[i].product_error > 0)
            tcase_add_loop_test(tests, the_product_is_as_close, i, i + 1);
        if (recordings[i].weighted_error > 0)
            tcase_add_loop_test(tests, an_importance_helps_as_much, i, i + 1);
    }
}
