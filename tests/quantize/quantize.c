/* The stored format by example, scratch memory, and errors. */
#include "support/harness.h"
#include <math.h>
#include <stdlib.h>

#define PACKING(bits, group_size) \
    (&(ik_quantize_options){sizeof(ik_quantize_options), bits, group_size})

/* The example in docs/ops/quantize.md. */
START_TEST(stored_format) {
    float x[32], scale, bias;
    uint32_t words[3];
    for (int32_t i = 0; i < 32; i++)
        x[i] = (float)(i % 8 - 5);
    const ik_tensor *scales = IK_DENSE(&scale, IK_F32, 1), *biases = IK_DENSE(&bias, IK_F32, 1);
    FOR_EACH_LEVEL(level) {
        EXPECT_OK(ik_quantize(context_for(level, 1), IK_DENSE(words, IK_U32, 3), scales, biases,
                              IK_DENSE(x, IK_F32, 32), PACKING(3, 32)));
        ck_assert(scale == 1 && bias == -5);
        ck_assert(words[0] == 0x88fac688 && words[1] == 0xc688fac6 && words[2] == 0xfac688fa);
        EXPECT_OK(ik_quantize(context_for(level, 1), IK_DENSE(words, IK_U32, 1), scales, biases,
                              IK_DENSE(x, IK_F32, 32), PACKING(1, 32)));
        ck_assert(scale == 7 && bias == -5 && words[0] == 0xf0f0f0f0);
    }
}
END_TEST

static void *counting_allocate(void *total, size_t size, size_t alignment) {
    *(size_t *)total += size;
    return aligned_alloc(alignment, size);
}

static void plain_release(void *total, void *memory, size_t size) {
    (void)total;
    (void)size;
    free(memory);
}

/* Column-major codes of 1 bit, which need staging on every path. */
static size_t scratch_for(ik_level level, int64_t m, int64_t side, uint32_t flags) {
    size_t total = 0;
    ik_context *ctx = ik_eager_context(level,
                                       (ik_context_options){.threads = 1,
                                                            .allocate = counting_allocate,
                                                            .release = plain_release,
                                                            .allocator_data = &total},
                                       NULL);
    void *zeros = calloc(side * side / 32, sizeof(float)), *out = calloc(m * side, sizeof(float));
    const ik_tensor codes = {zeros, IK_U32, 2, (int64_t[]){side, side / 32}, (int64_t[]){1, side}};
    const ik_tensor *scales = IK_DENSE(zeros, IK_F32, side, side / 64);
    EXPECT_OK(ik_quantized_matmul(ctx, IK_DENSE(out, IK_F32, m, side),
                                  IK_DENSE(zeros, IK_F32, m, side), &codes, scales, scales,
                                  PACKING(1, 64), flags));
    free(out);
    free(zeros);
    ik_context_destroy(ctx);
    return total;
}

START_TEST(scratch_does_not_grow_with_the_weights) {
    FOR_EACH_LEVEL(level) {
        for (uint32_t flags = 0; flags <= IK_QUANTIZE_TRANSPOSED; flags++) {
            ck_assert_uint_eq(scratch_for(level, 1, 1024, flags), 0);
            if (level == IK_LEVEL_SCALAR)
                continue; /* it has just the one path */
            const size_t bytes = scratch_for(level, 8, 1024, flags);
            ck_assert_uint_le(bytes, 2 << 20);
            ck_assert_uint_eq(scratch_for(level, 8, 2048, flags), bytes);
        }
    }
}
END_TEST

START_TEST(errors) {
    float w[128] = {0}, s[4] = {0}, b[4] = {0}, y[2];
    uint32_t words[16] = {7};
    const ik_tensor *x = IK_DENSE(w, IK_F32, 2, 64), *codes = IK_DENSE(words, IK_U32, 2, 8);
    const ik_tensor *scales = IK_DENSE(s, IK_F32, 2, 1), *biases = IK_DENSE(b, IK_F32, 2, 1);
    EXPECT_ERROR(ik_quantize(NULL, codes, scales, biases, x, PACKING(7, 64)), IK_INVALID_VALUE,
                 "bits is 7");
    EXPECT_ERROR(ik_quantize(NULL, codes, scales, biases, x, PACKING(4, 16)), IK_INVALID_VALUE,
                 "group_size is 16");
    EXPECT_ERROR(ik_quantize(NULL, codes, scales, biases, x, PACKING(4, 128)), IK_INVALID_SHAPE,
                 "x is [2, 64], but its last extent must be a multiple of 128");
    EXPECT_ERROR(ik_quantize(NULL, codes, scales, biases, x, PACKING(8, 64)), IK_INVALID_SHAPE,
                 "codes is [2, 8] but must be [2, 16]");
    EXPECT_ERROR(ik_quantize(NULL, codes, scales, scales, x, NULL), IK_INVALID_ARGUMENT,
                 "scales and biases overlap");
    EXPECT_ERROR(ik_dequantize(NULL, x, codes, IK_DENSE(s, IK_F32, 2, 2), biases, NULL),
                 IK_INVALID_SHAPE,
                 "scales is [2, 2] but must be [2, 1], given that bits is 4 and group_size is 64");
    EXPECT_ERROR(ik_dequantize(NULL, x, codes, scales, IK_DENSE(b, IK_F16, 2, 1), NULL),
                 IK_INVALID_DTYPE, "biases is f16");
    EXPECT_ERROR(ik_dequantize(NULL, x, IK_DENSE(words, IK_U8, 2, 8), scales, biases, NULL),
                 IK_INVALID_DTYPE, "codes is u8 but must be u32");
    EXPECT_ERROR(ik_dequantize(NULL, IK_DENSE(w, IK_I32, 64), IK_DENSE(words, IK_U32, 8),
                               IK_DENSE(s, IK_I32, 1), IK_DENSE(b, IK_I32, 1), NULL),
                 IK_UNSUPPORTED, "i32");
    const ik_tensor *out = IK_DENSE(y, IK_F32, 2), *row = IK_DENSE(w, IK_F32, 64);
    EXPECT_ERROR(ik_quantized_matmul(NULL, out, row, codes, scales, biases, NULL, 0),
                 IK_INVALID_SHAPE,
                 "inner sizes differ: x is [64], the weights are [2, 64]; they would agree with "
                 "the transpose flag");
    EXPECT_ERROR(ik_quantized_matmul(NULL, out, row, codes, scales, biases, NULL, 2),
                 IK_INVALID_ARGUMENT, "unknown flags");

    w[127] = -INFINITY;
    EXPECT_ERROR(ik_quantize(NULL, codes, scales, biases, x, NULL), IK_INVALID_VALUE,
                 "x[1, 63] is -inf, which is not finite");
    ck_assert(words[0] == 7 && s[0] == 0);
}
END_TEST

START_TEST(shapes) {
    ik_shape shape, scales;
    EXPECT_OK(ik_quantize_shape(&shape, &scales, IK_DENSE(NULL, IK_F16, 5, 256), PACKING(3, 128)));
    ck_assert(shape.ndim == 2 && shape.extents[1] == 24 && scales.extents[1] == 2);
    EXPECT_OK(ik_dequantize_shape(&shape, IK_DENSE(NULL, IK_U32, 5, 24), PACKING(3, 128)));
    ck_assert(shape.ndim == 2 && shape.extents[0] == 5 && shape.extents[1] == 256);
    EXPECT_ERROR(ik_quantized_matmul_shape(&shape, IK_DENSE(NULL, IK_F32, 3, 1, 5),
                                           IK_DENSE(NULL, IK_U32, 2, 5, 8), NULL, 0),
                 IK_INVALID_SHAPE, "batch axes do not broadcast");
}
END_TEST

void ADD_TESTS(TCase *tests) {
    tcase_add_test(tests, stored_format);
    tcase_add_test(tests, scratch_does_not_grow_with_the_weights);
    tcase_add_test(tests, errors);
    tcase_add_test(tests, shapes);
}
