/* Codes, scales, biases and dequantized weights equal MLX's. */
#include "cases/digest.h"
#include "support/harness.h"
#include <math.h>

typedef struct recording {
    ik_dtype dtype;
    int32_t bits, group_size;
    uint32_t first_word;
    uint64_t parts_hash, weights_hash;
} recording;

#include "quantize/mlx_vectors.h"

enum { ROWS = 64, COLUMNS = 256, COUNT = ROWS * COLUMNS };

/* As in the recording script. */
static double weight(uint32_t i) {
    const int32_t row = (int32_t)(i / COLUMNS), noise = (int32_t)((i * i * 2654435761U + i) >> 16);
    const int32_t kinds[] = {noise - 32768, noise, -noise - 9000, row - 3};
    return ldexp(kinds[row % 4], -13 - row / 2);
}

static void expect_recording(const ik_context *ctx, const recording *r) {
    static float weights[COUNT], scales[COUNT / 32], biases[COUNT / 32];
    static uint32_t words[COUNT / 4];
    for (int32_t i = 0; i < COUNT; i++)
        ik_set_real(weights, r->dtype, i, weight(i));
    const int64_t row_words = COLUMNS * r->bits / 32, groups = COLUMNS / r->group_size;
    const int64_t size = ik_size_of(r->dtype);
    const ik_quantize_options options = {sizeof options, r->bits, r->group_size};
    const ik_tensor *w = IK_DENSE(weights, r->dtype, ROWS, COLUMNS);
    const ik_tensor *codes = IK_DENSE(words, IK_U32, ROWS, row_words);
    const ik_tensor *s = IK_DENSE(scales, r->dtype, ROWS, groups);
    const ik_tensor *b = IK_DENSE(biases, r->dtype, ROWS, groups);
    EXPECT_OK(ik_quantize(ctx, codes, s, b, w, &options));
    EXPECT_OK(ik_dequantize(ctx, w, codes, s, b, &options));

    uint64_t hash = ik_hash(IK_HASH_START, words, ROWS * row_words * 4);
    hash = ik_hash(ik_hash(hash, scales, ROWS * groups * size), biases, ROWS * groups * size);
    const char *wrong = words[0] != r->first_word ? "the first word"
                        : hash != r->parts_hash   ? "the codes, scales or biases"
                        : ik_hash(IK_HASH_START, weights, COUNT * size) != r->weights_hash
                            ? "the weights"
                            : NULL;
    EXPECT(!wrong, "%s, %d bits, groups of %d: MLX differs in %s", ik_dtype_name(r->dtype), r->bits,
           r->group_size, wrong);
}

START_TEST(recorded_vectors) {
    FOR_EACH_LEVEL(level) {
        for (int32_t i = 0; i < IK_COUNT(recordings); i++)
            expect_recording(context_for(level, 1), &recordings[i]);
    }
}
END_TEST

void ADD_TESTS(TCase *tests) { tcase_add_test(tests, recorded_vectors); }
