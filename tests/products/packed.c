/* The life of packed weights, their misuse, and queries. */
#include "cases/generators/layer.h"
#include "support/costs.h"
#include "support/harness.h"
#include <stdlib.h>

static float a[6] = {1, 2, 3, 4, 5, 6}, out[4];

START_TEST(they_outlive_their_source_and_context) {
    ik_context *ctx;
    ik_packed *weights;
    float b[] = {1, 0, 0, 1, -1, 1}, bias[] = {1, -20};
    EXPECT_OK(ik_context_create(&ctx, NULL));
    EXPECT_OK(ik_pack_matrix(ctx, &weights, IK_DENSE(b, IK_F32, 3, 2)));
    ik_context_destroy(ctx);
    memset(b, 0xff, sizeof b);
    ik_shape shape;
    EXPECT_OK(ik_matmul_shape(&shape, IK_DENSE(a, IK_F32, 2, 3), ik_packed_tensor(weights)));
    const ik_tensor result = {out, IK_F32, shape.ndim, shape.extents};
    memcpy(out, (float[]){10, 20, 30, 40}, sizeof out);
    const ik_layer_options layer = {sizeof layer, IK_DENSE(bias, IK_F32, 2), &result, IK_ABS};
    EXPECT_OK(ik_packed_matmul(NULL, &result, IK_DENSE(a, IK_F32, 2, 3), weights, &layer));
    EXPECT_BYTES(out, ((float[]){11, 35, 31, 49}), sizeof out);
    ik_packed_destroy(weights);
    ik_packed_destroy(NULL);
}
END_TEST

START_TEST(a_matrix_unpacks_to_its_source) {
    static const struct {
        ik_dtype dtype;
        int64_t k, n;
    } matrices[] = {
        {IK_I8, 515, 121}, {IK_I16, 6, 64}, {IK_F16, 7, 121}, {IK_F64, 3, 5}, {IK_F32, 0, 64}};
    static uint64_t source[515 * 121 / 8 + 1], copy[IK_COUNT(source)];
    ik_rng rng = {1};
    for (int32_t i = 0; i < IK_COUNT(source); i++)
        source[i] = ik_rng_next(&rng);
    const ik_dtype dtype = matrices[_i].dtype;
    const int64_t k = matrices[_i].k, n = matrices[_i].n;
    FOR_EACH_LEVEL(level) {
        ik_packed *weights;
        memset(copy, 0, sizeof copy);
        EXPECT_OK(ik_pack_matrix(context_for(level, 2), &weights, IK_DENSE(source, dtype, k, n)));
        EXPECT_ERROR(ik_unpack_matrix(NULL, IK_DENSE(copy, dtype, n, k), weights), IK_INVALID_SHAPE,
                     "out");
        EXPECT_OK(
            ik_done_with(weights, ik_unpack_matrix(NULL, IK_DENSE(copy, dtype, k, n), weights)));
        EXPECT_BYTES(copy, source, k * n * ik_size_of(dtype));
    }
}
END_TEST

static void expect_within_bound(ik_packed *weights, int64_t source_bytes) {
    EXPECT((double)ik_packed_bytes(weights) <= 1.15 * (double)source_bytes + 1024,
           "%zu bytes for %ld", ik_packed_bytes(weights), source_bytes);
    ik_packed_destroy(weights);
}

START_TEST(they_stay_narrow) {
    void *zeros = calloc(513 * 200, sizeof(float));
    ik_packed *weights;
    FOR_EACH_LEVEL(level) {
        const ik_context *ctx = context_for(level, 1);
        for (int64_t n = 1; n <= 200; n++) {
            for (int64_t k = 5; k <= 513; k += 508) {
                EXPECT_OK(ik_pack_matrix(ctx, &weights, IK_DENSE(zeros, IK_I8, k, n)));
                expect_within_bound(weights, k * n);
            }
            EXPECT_OK(ik_pack_filters(ctx, &weights, IK_DENSE(zeros, IK_BF16, n, 32, 3, 3), 1, 0));
            expect_within_bound(weights, n * 32 * 9 * 2);
            const ik_tensor *scales = IK_DENSE(zeros, IK_F16, n, 8);
            EXPECT_OK(ik_pack_quantized(ctx, &weights, IK_DENSE(zeros, IK_U32, n, 64), scales,
                                        scales, NULL, IK_QUANTIZE_TRANSPOSED));
            expect_within_bound(weights, n * (256 + 32));
        }
    }
    free(zeros);
}
END_TEST

START_TEST(misuse_is_named) {
    ik_packed *matrix, *filters, *untouched = NULL;
    const ik_tensor *x = IK_DENSE(a, IK_F32, 2, 3), *y = IK_DENSE(out, IK_F32, 2, 2);
    const ik_tensor *image = IK_DENSE(a, IK_F32, 1, 2, 3), *pixel = IK_DENSE(out, IK_F32, 1, 2, 1);
    EXPECT_OK(ik_pack_matrix(NULL, &matrix, IK_DENSE(a, IK_F32, 3, 2)));
    EXPECT_OK(ik_pack_filters(NULL, &filters, IK_DENSE(a, IK_F32, 2, 1, 3), 2, 0));
    EXPECT_OK(ik_packed_conv(NULL, pixel, image, filters, NULL, NULL));
    memset(out, 0, sizeof out);

    EXPECT_ERROR(ik_packed_matmul(NULL, y, x, filters, NULL), IK_INVALID_ARGUMENT,
                 "packed for ik_packed_conv");
    EXPECT_ERROR(ik_packed_conv(NULL, pixel, image, matrix, NULL, NULL), IK_INVALID_ARGUMENT,
                 "packed for ik_packed_matmul");
    EXPECT_ERROR(ik_packed_matmul(NULL, y, x, NULL, NULL), IK_INVALID_ARGUMENT, "weights is NULL");
    EXPECT_ERROR(ik_packed_matmul(NULL, y, y, matrix, NULL), IK_INVALID_SHAPE,
                 "if the packed matrix were transposed");
    EXPECT_ERROR(
        ik_packed_matmul(NULL, IK_DENSE(out, IK_F64, 2), IK_DENSE(a, IK_F32, 3), matrix, NULL),
        IK_UNSUPPORTED, "32 bits");
    EXPECT_ERROR(ik_packed_matmul(NULL, y, IK_DENSE(a, IK_I32, 2, 3), matrix, NULL), IK_UNSUPPORTED,
                 "dtypes differ");
    EXPECT_ERROR(ik_packed_conv(NULL, pixel, image, filters,
                                &(ik_conv_options){sizeof(ik_conv_options), .groups = 1}, NULL),
                 IK_INVALID_VALUE, "packed in 2");
    if (ik_best_level(IK_ISA_AUTO) != IK_LEVEL_SCALAR)
        EXPECT_ERROR(ik_packed_matmul(context_for(IK_LEVEL_SCALAR, 1), y, x, matrix, NULL),
                     IK_INVALID_ARGUMENT, "the context runs scalar");
    EXPECT_ERROR(ik_pack_matrix(NULL, &untouched, image), IK_INVALID_SHAPE, "must be a matrix");
    EXPECT_ERROR(ik_pack_filters(NULL, &untouched, IK_DENSE(a, IK_F32, 2, 1, 3), 3, 0),
                 IK_INVALID_VALUE, "groups is 3");
    const ik_tensor huge = {a, IK_F32, 2, (int64_t[]){1 << 30, 1 << 30}, (int64_t[]){0, 0}};
    EXPECT_ERROR(ik_pack_matrix(NULL, &untouched, &huge), IK_OUT_OF_MEMORY, "cannot allocate");
    const ik_tensor huge_filters = {a, IK_F32, 3, (int64_t[]){1 << 20, 1 << 20, 1 << 10},
                                    (int64_t[]){0, 0, 0}},
                    huge_blocks = {a, IK_U8, 2, (int64_t[]){1 << 30, 18 << 20}, (int64_t[]){0, 0}},
                    huge_codes = {a, IK_U32, 2, (int64_t[]){1 << 30, 8 << 20}, (int64_t[]){0, 0}},
                    huge_scales = {a, IK_F32, 2, (int64_t[]){1 << 30, 1 << 20}, (int64_t[]){0, 0}};
    EXPECT_ERROR(ik_pack_filters(NULL, &untouched, &huge_filters, 1, 0), IK_OUT_OF_MEMORY,
                 "cannot allocate");
    EXPECT_ERROR(ik_pack_ggml(NULL, &untouched, &huge_blocks, IK_GGML_Q4_0), IK_OUT_OF_MEMORY,
                 "cannot allocate");
    EXPECT_ERROR(ik_pack_quantized(NULL, &untouched, &huge_codes, &huge_scales, &huge_scales, NULL,
                                   IK_QUANTIZE_TRANSPOSED),
                 IK_OUT_OF_MEMORY, "cannot allocate");
    ck_assert_ptr_null(untouched);

    const size_t size = sizeof(ik_layer_options);
    EXPECT_ERROR(ik_packed_matmul(NULL, y, x, matrix,
                                  &(ik_layer_options){size, .bias = IK_DENSE(a, IK_F32, 3)}),
                 IK_INVALID_SHAPE, "bias");
    EXPECT_ERROR(ik_packed_matmul(NULL, y, x, matrix,
                                  &(ik_layer_options){size, .bias = IK_DENSE(a, IK_I32, 2)}),
                 IK_INVALID_DTYPE, "a float of at most 32 bits");
    EXPECT_ERROR(ik_packed_matmul(NULL, y, x, matrix, &(ik_layer_options){size, .residual = x}),
                 IK_INVALID_SHAPE, "residual");
    EXPECT_ERROR(ik_packed_matmul(NULL, y, x, matrix,
                                  &(ik_layer_options){size, .activation = (ik_unary_op)IK_ADD}),
                 IK_INVALID_ARGUMENT, "no unary op");
    EXPECT_BYTES(out, ((float[4]){0}), sizeof out);
    ik_packed_destroy(matrix);
    ik_packed_destroy(filters);
}
END_TEST

/* Returns the scratch that the call took, having seen a query without data foretell it. */
static int64_t scratch_of(ik_level level, ik_case *c) {
    costs spent = {0};
    size_t foretold = 1;
    ik_context *ctx = counting_context(&spent, level, IK_ENGINE_AUTO, 2);
    ik_fixture_place(&fixture, c, IK_SCATTERED, c->spec.seed);
    ik_tensor hollow[IK_CASE_OPERANDS];
    for (int32_t k = 0; k < c->count; k++) {
        const bool is_packed = k > 1 && strstr(c->spec.op.info->name, "packed");
        hollow[k] = fixture.tensors[k];
        hollow[k].data = is_packed ? hollow[k].data : NULL;
    }
    c->query = &foretold;
    EXPECT_OK(c->spec.op.generator->call(ctx, c, hollow));
    ck_assert_uint_eq(spent.bytes, 0);
    c->query = NULL;
    EXPECT_OK(c->spec.op.generator->call(ctx, c, fixture.tensors));
    ck_assert_uint_eq(foretold, spent.bytes);
    ik_context_destroy(ctx);
    return spent.bytes;
}

START_TEST(a_query_foretells_the_scratch) {
    int64_t most = 0;
    uint64_t seed = 0;
    FOR_EACH_OP(op) {
        if (!strstr(op.info->name, "fused") && !strstr(op.info->name, "packed") &&
            strcmp(op.info->name, "ggml_matmul") != 0)
            continue;
        for (int32_t i = 0; i < 3; i++) {
            ik_case c;
            ik_case_make(
                &c, &(ik_case_spec){.op = op, .irregular = i > 0, .size = 30000, .seed = seed++});
            FOR_EACH_LEVEL(level)
                most = ik_max(most, scratch_of(level, &c));
            ik_case_free(&c);
        }
    }
    ck_assert(most > 0 || settings.isa == IK_ISA_SCALAR || settings.ops);
}
END_TEST

START_TEST(a_query_tells_what_is_served) {
    size_t bytes = 7;
    const ik_layer_options query = {sizeof query, .query = &bytes};
    const ik_tensor *y = IK_DENSE(NULL, IK_F32, 1, 4096), *b = IK_DENSE(NULL, IK_BF16, 4096, 4096);
    EXPECT_ERROR(ik_fused_matmul(NULL, y, IK_DENSE(NULL, IK_F16, 1, 4096), b, &query),
                 IK_UNSUPPORTED, "a is f16, b is bf16");
    ck_assert_uint_eq(bytes, 7);
    EXPECT_OK(ik_fused_matmul(NULL, y, y, b, &query));
    ck_assert_uint_eq(bytes, 0);
}
END_TEST

void ADD_TESTS(TCase *tests) {
    tcase_add_test(tests, they_outlive_their_source_and_context);
    tcase_add_loop_test(tests, a_matrix_unpacks_to_its_source, 0, 5);
    tcase_add_test(tests, they_stay_narrow);
    tcase_add_test(tests, misuse_is_named);
    tcase_add_test(tests, a_query_foretells_the_scratch);
    tcase_add_test(tests, a_query_tells_what_is_served);
}
