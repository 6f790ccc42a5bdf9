/* A row's bits depend only on its query, and on the keys and values that it sees. Each test takes a
 * full causal prefill on the scalar ISA, and asks for the same rows in another way. */
#include "support/harness.h"
#include <math.h>
#include <stdlib.h>

typedef struct model {
    ik_dtype dtype, cache;
    int64_t kv_heads, heads, length, depth, width;
    ik_attention_options options;
    ik_operand q, k, v, out;
} model;

static ik_rng rng;

static ik_operand random_heads(ik_dtype dtype, int64_t heads, int64_t length, int64_t size) {
    ik_operand x = {.dtype = dtype, .shape = {3, {heads, length, size}}, .low = -2, .high = 2};
    ik_fill_operand(&x, &(ik_case_spec){0}, 0, &rng);
    return x;
}

/* Tokens [first, end) of each head. */
static ik_strided_view tokens(const ik_operand *x, int64_t first, int64_t end) {
    const int64_t *shape = x->shape.extents;
    return (ik_strided_view){(char *)x->values + first * shape[2] * ik_size_of(x->dtype),
                             x->dtype,
                             3,
                             {shape[0], end - first, shape[2]},
                             {shape[1] * shape[2], shape[2], 1}};
}

static ik_tensor tensor_of(const ik_strided_view *view) {
    return (ik_tensor){view->data, view->dtype, view->ndim, view->shape, view->strides};
}

static void attend(const ik_context *ctx, ik_strided_view out, ik_strided_view q, ik_strided_view k,
                   ik_strided_view v, const ik_attention_options *options) {
    const ik_tensor t[] = {tensor_of(&out), tensor_of(&q), tensor_of(&k), tensor_of(&v)};
    EXPECT_OK(ik_attention(ctx, &t[0], NULL, &t[1], &t[2], &t[3], options));
}

static model make_model(int32_t seed) {
    static const ik_dtype dtypes[][2] = {{IK_F32, IK_F32},  {IK_F32, IK_F16},    {IK_BF16, IK_BF16},
                                         {IK_F32, IK_BF16}, {IK_F16, IK_F8E4M3}, {IK_F64, IK_F32}};
    static const int64_t sizes[] = {16, 5, 32, 23, 8};
    rng = (ik_rng){seed};
    model m = {dtypes[seed % 6][0],      dtypes[seed % 6][1],
               .kv_heads = 1 + seed % 2, .length = ik_rng_between(&rng, 520, 700),
               .depth = sizes[seed % 5], .width = sizes[seed / 2 % 5]};
    m.heads = m.kv_heads * (seed % 2 ? 1 + seed % 3 : 5 - seed % 3);
    m.options = (ik_attention_options){sizeof m.options, .soft_cap = seed % 4 == 1 ? 3 : 0,
                                       .flags = IK_ATTENTION_CAUSAL | IK_ATTENTION_BOTTOM_RIGHT};
    m.q = random_heads(m.dtype, m.heads, m.length, m.depth);
    m.k = random_heads(m.cache, m.kv_heads, m.length, m.depth);
    m.v = random_heads(m.cache, m.kv_heads, m.length, m.width);
    m.out = random_heads(m.dtype, m.heads, m.length, m.width);
    return m;
}

static void prefill(const model *m) {
    const int64_t n = m->length;
    attend(context_for(IK_LEVEL_SCALAR, 1), tokens(&m->out, 0, n), tokens(&m->q, 0, n),
           tokens(&m->k, 0, n), tokens(&m->v, 0, n), &m->options);
}

static void release(model *m) {
    free(m->q.values), free(m->k.values), free(m->v.values), free(m->out.values);
}

static const ik_context *some_context(ik_level level) {
    return context_for(level, (int32_t)ik_rng_between(&rng, 1, 5));
}

START_TEST(chunks_and_single_tokens) {
    model m = make_model(_i);
    m.options.window = _i % 3 ? 0 : 300;
    prefill(&m);
    FOR_EACH_LEVEL(level) {
        for (int64_t most = level == IK_LEVEL_SCALAR ? 200 : 1; most <= 200; most *= 14) {
            const ik_operand out = random_heads(m.dtype, m.heads, m.length, m.width);
            for (int64_t first = 0, end; first < m.length; first = end) {
                end = ik_min(first + ik_rng_between(&rng, 1, most), m.length);
                attend(most > 1 || first % 16 == 0 ? some_context(level) : context_for(level, 1),
                       tokens(&out, first, end), tokens(&m.q, first, end), tokens(&m.k, 0, end),
                       tokens(&m.v, 0, end), &m.options);
            }
            EXPECT_BYTES(out.values, m.out.values, ik_operand_bytes(&out));
            free(out.values);
        }
    }
    release(&m);
}
END_TEST

/* A cache of NaNs, with each token in its slot. */
static ik_operand spread(const ik_operand *x, const int64_t *slots, int64_t capacity) {
    const int64_t *shape = x->shape.extents, bytes = shape[2] * ik_size_of(x->dtype);
    const ik_operand cache = random_heads(x->dtype, shape[0], capacity, shape[2]);
    memset(cache.values, 0xff, ik_operand_bytes(&cache));
    for (int64_t i = 0; i < shape[0] * shape[1]; i++)
        memcpy((char *)cache.values + (i / shape[1] * capacity + slots[i % shape[1]]) * bytes,
               (char *)x->values + i * bytes, bytes);
    return cache;
}

START_TEST(padding_and_holes_full_of_nan) {
    model m = make_model(_i);
    prefill(&m);
    int64_t slots[700], capacity = ik_rng_between(&rng, 0, 1) * ik_rng_between(&rng, 1, 300);
    for (int64_t i = 0; i < m.length; i++) {
        capacity += _i % 3 && ik_rng_one_in(&rng, 40)
                        ? ik_rng_between(&rng, 1, ik_rng_one_in(&rng, 4) ? 300 : 3)
                        : 0;
        slots[i] = capacity++;
    }
    capacity += ik_rng_between(&rng, 0, 300);
    const ik_operand k = spread(&m.k, slots, capacity), v = spread(&m.v, slots, capacity);
    const ik_dtype dtype = _i % 2 ? IK_BOOL : IK_F16;
    char *mask = ik_must_allocate(m.length * capacity * ik_size_of(dtype));
    for (int64_t i = 0; i < m.length * capacity; i++)
        ik_set_real(mask, dtype, i, dtype == IK_BOOL ? 0 : -INFINITY);
    for (int64_t i = 0; i < m.length; i++)
        for (int64_t j = 0; j <= i; j++)
            ik_set_real(mask, dtype, i * capacity + slots[j], dtype == IK_BOOL);
    m.options.flags = 0;
    FOR_EACH_LEVEL(level) {
        const ik_operand out = random_heads(m.dtype, m.heads, m.length, m.width);
        for (int64_t first = 0, end; first < m.length; first = end) {
            end = ik_min(first + (ik_rng_one_in(&rng, 4) ? ik_rng_between(&rng, 2, 150) : 1),
                         m.length);
            m.options.mask =
                IK_DENSE(mask + first * capacity * ik_size_of(dtype), dtype, end - first, capacity);
            attend(some_context(level), tokens(&out, first, end), tokens(&m.q, first, end),
                   tokens(&k, 0, capacity), tokens(&v, 0, capacity), &m.options);
        }
        EXPECT_BYTES(out.values, m.out.values, ik_operand_bytes(&out));
        free(out.values);
    }
    free(k.values), free(v.values), free(mask);
    release(&m);
}
END_TEST

/* The first key is hidden, and the first row sees nothing. Both hold NaNs. */
START_TEST(hidden_nans_reach_no_gradient) {
    const float q[] = {NAN, 1, 2}, k[] = {NAN, 0.5F, -1}, v[] = {NAN, 3, 4},
                out_grad[] = {NAN, 1, -2};
    const uint8_t mask[] = {0, 0, 0, 0, 1, 1, 0, 1, 1};
    FOR_EACH_LEVEL(level) {
        float padded[3][3], bare[3][3] = {0};
        for (int64_t skipped = 0; skipped < 2; skipped++) {
            const int64_t shape[] = {1, 3 - skipped, 1};
            const float *const data[] = {skipped ? bare[0] : padded[0],
                                         skipped ? bare[1] : padded[1],
                                         skipped ? bare[2] : padded[2],
                                         out_grad,
                                         q,
                                         k,
                                         v};
            ik_tensor t[IK_COUNT(data)];
            for (int32_t i = 0; i < IK_COUNT(data); i++)
                t[i] = (ik_tensor){(float *)data[i] + skipped, IK_F32, 3, shape};
            const ik_attention_options options = {sizeof options,
                                                  skipped ? NULL : IK_DENSE(mask, IK_BOOL, 3, 3)};
            EXPECT_OK(ik_attention_backward(context_for(level, 1), &t[0], &t[1], &t[2], &t[3],
                                            &t[4], &t[5], &t[6], &options));
        }
        ck_assert(bare[1][1] != 0);
        EXPECT_BYTES(padded, bare, sizeof bare);
    }
}
END_TEST

void ADD_TESTS(TCase *tests) {
    const int32_t seeds = (int32_t)ik_min(repeats(6), 60);
    tcase_add_loop_test(tests, chunks_and_single_tokens, 0, seeds);
    tcase_add_loop_test(tests, padding_and_holes_full_of_nan, 0, seeds);
    tcase_add_test(tests, hidden_nans_reach_no_gradient);
}
