/* The streams against their definition, one word at a time. */
#include "support/harness.h"
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static uint64_t threefry(const uint32_t key[2], uint32_t a, uint32_t b) {
    static const int32_t rotations[2][4] = {{13, 15, 26, 6}, {17, 29, 16, 24}};
    const uint32_t schedule[] = {key[0], key[1], key[0] ^ key[1] ^ 0x1bd11bda};
    for (uint32_t s = 0; s <= 5; s++) {
        a += schedule[s % 3];
        b += schedule[(s + 1) % 3] + s;
        for (int32_t r = 0; r < 4 && s < 5; r++) {
            a += b;
            b = a ^ (uint32_t)(((uint64_t)b << 32 | b) >> (32 - rotations[s % 2][r]));
        }
    }
    return (uint64_t)b << 32 | a;
}

static uint32_t word(const uint32_t key[2], uint32_t count, uint32_t i) {
    const uint32_t h = count / 2, c = count - h;
    if (i >= c)
        return (uint32_t)(threefry(key, i - c, i) >> 32);
    return (uint32_t)threefry(key, i, i < h ? c + i : 0);
}

static void expect_bits(const uint32_t *keys, int64_t key_count, ik_dtype dtype, int64_t n) {
    const int64_t bytes = n * ik_size_of(dtype), words = ik_ceil_div(bytes, 4);
    char *expected = ik_must_allocate(key_count * bytes + 4),
         *out = ik_must_allocate(key_count * bytes);
    for (int64_t k = 0; k < key_count; k++)
        for (int64_t i = 0; i < words; i++)
            memcpy(expected + k * bytes + 4 * i,
                   &(uint32_t){word(keys + 2 * k, (uint32_t)words, (uint32_t)i)}, 4);
    FOR_EACH_LEVEL(level) {
        memset(out, 0, key_count * bytes);
        EXPECT_OK(ik_random_bits(context_for(level, 1), IK_DENSE(out, dtype, key_count, n),
                                 IK_DENSE(keys, IK_U32, key_count, 2)));
        EXPECT(memcmp(out, expected, key_count * bytes) == 0,
               "%s: %" PRId64 " keys of %" PRId64 " %s", ik_level_name(level), key_count, n,
               ik_dtype_name(dtype));
    }
    free(expected);
    free(out);
}

/* Lengths around a vector, the longest stream that shares vectors, and one and two tiles. */
START_TEST(bits_of_every_width_and_batch) {
    enum { MOST_KEYS = 1100 };
    static const int64_t edges_in_words[] = {4, 16, 128, 2048, 4096};
    static uint32_t keys[2 * MOST_KEYS];
    ik_rng rng = {1};
    for (int32_t i = 0; i < IK_COUNT(keys); i++)
        keys[i] = (uint32_t)ik_rng_next(&rng);
    for (ik_dtype dtype = IK_U8; dtype <= IK_U64; dtype++)
        for (int32_t e = 0; e < IK_COUNT(edges_in_words); e++) {
            const int64_t edge = 4 * edges_in_words[e] / ik_size_of(dtype);
            for (int64_t n = e ? edge - 5 : 1; n <= edge + 5; n++) {
                expect_bits(keys, 1, dtype, n);
                expect_bits(keys, ik_max(MOST_KEYS >> 3 * e, 2), dtype, n);
            }
        }
}
END_TEST

START_TEST(f64_uniforms_take_the_top_53_bits) {
    enum { N = 2051 };
    static const uint32_t key[] = {3, 4};
    static double out[N];
    FOR_EACH_LEVEL(level) {
        EXPECT_OK(ik_random_uniform(context_for(level, 3), IK_DENSE(out, IK_F64, N),
                                    IK_DENSE(key, IK_U32, 2), -2, 5));
        for (uint32_t i = 0; i < N; i++) {
            const double u =
                ldexp(word(key, 2 * N, 2 * i + 1), -32) + ldexp(word(key, 2 * N, 2 * i) >> 11, -53);
            EXPECT(out[i] == 7 * u - 2, "%s: element %u is %a", ik_level_name(level), i, out[i]);
        }
    }
}
END_TEST

START_TEST(a_key_can_be_split_onto_itself) {
    uint32_t keys[400] = {5, 6}, expected[400];
    EXPECT_OK(ik_random_split(NULL, IK_DENSE(expected, IK_U32, 200, 2), IK_DENSE(keys, IK_U32, 2)));
    EXPECT_OK(ik_random_split(NULL, IK_DENSE(keys, IK_U32, 200, 2), IK_DENSE(keys, IK_U32, 2)));
    EXPECT_BYTES(keys, expected, sizeof keys);
}
END_TEST

void ADD_TESTS(TCase *tests) {
    tcase_add_test(tests, bits_of_every_width_and_batch);
    tcase_add_test(tests, f64_uniforms_take_the_top_53_bits);
    tcase_add_test(tests, a_key_can_be_split_onto_itself);
}
