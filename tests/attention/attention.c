/* Known values, errors, and what a call costs. */
#include "core/context.h"
#include "support/costs.h"
#include "support/harness.h"
#include <math.h>
#include <sys/mman.h>

START_TEST(known_values) {
    const float q[] = {0, 0, 0}, k[] = {1, 2}, v[] = {1, 10, 3, 30};
    const ik_attention_options options = {sizeof options,
                                          .flags = IK_ATTENTION_CAUSAL | IK_ATTENTION_BOTTOM_RIGHT};
    FOR_EACH_LEVEL(level) {
        float out[6], logsumexp[3];
        EXPECT_OK(ik_attention(context_for(level, 1), IK_DENSE(out, IK_F32, 1, 3, 2),
                               IK_DENSE(logsumexp, IK_F32, 1, 3), IK_DENSE(q, IK_F32, 1, 3, 1),
                               IK_DENSE(k, IK_F32, 1, 2, 1), IK_DENSE(v, IK_F32, 1, 2, 2),
                               &options));
        EXPECT_BYTES(out, ((float[]){0, 0, 1, 10, 2, 20}), sizeof out);
        EXPECT_BYTES(logsumexp, ((float[]){-INFINITY, 0, 0.6931472F}), sizeof logsumexp);
    }
}
END_TEST

static float data[64];

static ik_status attend(const ik_tensor *k, ik_attention_options options) {
    float out[24];
    options.size = sizeof options;
    return ik_attention(NULL, IK_DENSE(out, IK_F32, 4, 2, 3), NULL, IK_DENSE(data, IK_F32, 4, 2, 3),
                        k, k, &options);
}

START_TEST(errors_name_their_cause) {
    const ik_tensor *k = IK_DENSE(data, IK_F32, 2, 5, 3);
    const ik_attention_options none = {0};
    EXPECT_OK(attend(k, none));
    EXPECT_ERROR(attend(IK_DENSE(data, IK_F32, 3, 5, 3), none), IK_INVALID_SHAPE,
                 "the heads of k do not divide those of q");
    EXPECT_ERROR(attend(IK_DENSE(data, IK_F32, 2, 5, 4), none), IK_INVALID_SHAPE, "head sizes");
    EXPECT_ERROR(attend(IK_DENSE(data, IK_F32, 5, 3), none), IK_INVALID_SHAPE,
                 "[..., heads, length, size]");
    EXPECT_ERROR(attend(IK_DENSE(data, IK_I8, 2, 5, 3), none), IK_UNSUPPORTED, "k is i8");
    EXPECT_ERROR(
        attend(&(ik_tensor){data, IK_F32, 3, (int64_t[]){2, 1LL << 31, 3}, (int64_t[]){0, 0, 1}},
               none),
        IK_UNSUPPORTED, "2^31 - 1 keys");
    EXPECT_ERROR(attend(k, (ik_attention_options){.mask = IK_DENSE(data, IK_BOOL, 5, 2)}),
                 IK_INVALID_SHAPE, "mask");
    EXPECT_ERROR(attend(k, (ik_attention_options){.mask = IK_DENSE(data, IK_I32, 2, 5)}),
                 IK_INVALID_DTYPE, "mask is i32 but must be bool, or a float");
    EXPECT_ERROR(attend(k, (ik_attention_options){.window = -1}), IK_INVALID_VALUE, "window is -1");
    EXPECT_ERROR(attend(k, (ik_attention_options){.soft_cap = -1}), IK_INVALID_VALUE,
                 "soft_cap is -1");
    EXPECT_ERROR(attend(k, (ik_attention_options){.soft_cap = 1e300}), IK_INVALID_VALUE,
                 "finite in f32");
    EXPECT_ERROR(attend(k, (ik_attention_options){.scale = &(double){1e39}}), IK_INVALID_VALUE,
                 "finite in f32");
    EXPECT_ERROR(attend(k, (ik_attention_options){.scale = &(double){NAN}}), IK_INVALID_VALUE,
                 "scale is");
}
END_TEST

/* The hidden keys and values lie in pages that cannot be read. */
START_TEST(hidden_blocks_are_not_read) {
    enum { SIZE = 16, PART = 1024, KEYS = 5 * PART, PART_BYTES = PART * SIZE * sizeof(float) };
    static float q[70 * SIZE], out[70 * SIZE];
    static uint8_t mask[KEYS];
    memset(mask, 0, sizeof mask);
    const bool by_mask = _i % 2;
    const int64_t queries = _i / 2 ? 70 : 1;
    char *cache = mmap(NULL, 5 * PART_BYTES, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    for (int32_t part = by_mask ? 1 : 4; part < 5; part += 2) {
        ck_assert_int_eq(mprotect(cache + part * PART_BYTES, PART_BYTES, PROT_READ), 0);
        memset(mask + part * PART, 1, PART);
    }
    const ik_attention_options options = {sizeof options,
                                          by_mask ? IK_DENSE(mask, IK_BOOL, KEYS) : NULL,
                                          .window = by_mask ? 0 : PART - queries + 1,
                                          .flags = IK_ATTENTION_CAUSAL | IK_ATTENTION_BOTTOM_RIGHT};
    const ik_tensor *kv = IK_DENSE(cache, IK_F32, 1, KEYS, SIZE);
    FOR_EACH_LEVEL(level)
        EXPECT_OK(ik_attention(context_for(level, 1), IK_DENSE(out, IK_F32, 1, queries, SIZE), NULL,
                               IK_DENSE(q, IK_F32, 1, queries, SIZE), kv, kv, &options));
    munmap(cache, 5 * PART_BYTES);
}
END_TEST

/* One head of zeros. A mask hides all keys, which spares the time but not the plan. */
static costs costs_of(int64_t queries, int64_t keys, int32_t threads) {
    enum { SIZE = 128 };
    static const float zeros[SIZE];
    static const uint8_t hidden = 0;
    costs spent = {0};
    ik_context *ctx = counting_context(&spent, IK_NO_LEVEL, IK_ENGINE_AUTO, threads);
    ctx->least_task_ns = 1e4; /* as in any other context */
    float *out = ik_must_allocate(queries * SIZE * (int64_t)sizeof *out);
    const int64_t strides[] = {0, 0, 1};
    const ik_tensor q = {(void *)zeros, IK_F32, 3, (int64_t[]){1, queries, SIZE}, strides},
                    kv = {(void *)zeros, IK_F32, 3, (int64_t[]){1, keys, SIZE}, strides};
    const ik_attention_options options = {sizeof options, IK_SCALAR(&hidden, IK_BOOL)};
    EXPECT_OK(
        ik_attention(ctx, IK_DENSE(out, IK_F32, 1, queries, SIZE), NULL, &q, &kv, &kv, &options));
    free(out);
    ik_context_destroy(ctx);
    return spent;
}

START_TEST(scratch_grows_with_the_keys_alone) {
    for (int64_t keys = 2048; keys <= 20480; keys *= 10) {
        const int64_t bytes = costs_of(256, keys, 1).bytes;
        ck_assert_int_le(bytes, 321 * keys + (256 << 10));
        ck_assert_int_eq(bytes, costs_of(1024, keys, 1).bytes);
    }
}
END_TEST

START_TEST(a_single_row_takes_two_threads) { ck_assert_int_eq(costs_of(1, 20480, 2).tasks, 2); }
END_TEST

void ADD_TESTS(TCase *tests) {
    tcase_add_test(tests, known_values);
    tcase_add_test(tests, errors_name_their_cause);
    tcase_add_loop_test(tests, hidden_blocks_are_not_read, 0, 4);
    tcase_add_test(tests, scratch_grows_with_the_keys_alone);
    tcase_add_test(tests, a_single_row_takes_two_threads);
}
