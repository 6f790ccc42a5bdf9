/* Sorting and top-k against qsort on the values, with ties broken by position. */
#include "support/harness.h"
#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct entry {
    double value;
    uint64_t exact; /* orders the 64-bit integers that round to the same double */
    int64_t position;
} entry;

static int compare_values(const entry *a, const entry *b) {
    if (!isnan(a->value) != !isnan(b->value))
        return isnan(a->value) ? 1 : -1;
    if (a->value < b->value || a->value > b->value)
        return a->value < b->value ? -1 : 1;
    return a->exact < b->exact ? -1 : a->exact > b->exact;
}

static int or_by_position(int order, const entry *a, const entry *b) {
    return order ? order : (a->position > b->position) - (a->position < b->position);
}

static int ascending(const void *a, const void *b) {
    return or_by_position(compare_values(a, b), a, b);
}
static int descending(const void *a, const void *b) {
    return or_by_position(compare_values(b, a), a, b);
}

static bool is_top_k(const ik_case *c) { return strcmp(c->spec.op.info->name, "top_k") == 0; }

static bool holds_positions(const ik_case *c, int32_t output) {
    return is_top_k(c) ? output == 1 || !c->integers[1]
                       : strstr(c->spec.op.info->name, "arg") != NULL;
}

/* x is the last operand. */
static ik_outputs oracle(const ik_case *c) {
    const ik_operand *x = &c->operands[c->count - 1];
    const int64_t axis = (c->integers[0] + x->shape.ndim) % x->shape.ndim;
    const int64_t n = x->shape.extents[axis], k = c->operands[0].shape.extents[axis];
    const int64_t count = ik_shape_count(&x->shape), size = ik_size_of(x->dtype);
    const bool descends =
        is_top_k(c) ? !c->flags : strstr(c->spec.op.info->name, "descending") != NULL;
    int64_t stride = 1;
    for (int64_t later = axis + 1; later < x->shape.ndim; later++)
        stride *= x->shape.extents[later];

    ik_outputs results = {0};
    for (int32_t o = 0; o < c->count - 1; o++)
        results.values[o] = ik_must_allocate(ik_operand_bytes(&c->operands[o]));
    entry *row = ik_must_allocate(n * (int64_t)sizeof(entry));
    for (int64_t r = 0; r * n < count; r++) {
        const int64_t first = r / stride * stride * n + r % stride;
        for (int64_t i = 0; i < n; i++) {
            row[i] = (entry){ik_get_real(x->values, x->dtype, first + i * stride), 0, i};
            if (x->dtype == IK_I64 || x->dtype == IK_U64)
                row[i].exact = ((const uint64_t *)x->values)[first + i * stride];
        }
        qsort(row, n, sizeof(entry), descends ? descending : ascending);
        for (int32_t o = 0; o < c->count - 1; o++) {
            for (int64_t i = 0; i < k; i++) {
                const int64_t place = (r / stride * k + i) * stride + r % stride;
                if (holds_positions(c, o))
                    ik_set_real(results.values[o], c->operands[o].dtype, place,
                                (double)row[i].position);
                else
                    memcpy((char *)results.values[o] + place * size,
                           (const char *)x->values + (first + row[i].position * stride) * size,
                           size);
            }
        }
    }
    free(row);
    return results;
}

/* Also frees the case. */
static void expect_oracle(ik_case *c, int32_t threads, uint64_t seed) {
    ik_outputs expected = oracle(c);
    FOR_EACH_LEVEL(level) {
        const ik_run_config config = {.level = level,
                                      .threads = threads,
                                      .placement =
                                          (ik_placement)((seed + level) % IK_PLACEMENT_COUNT),
                                      .seed = seed};
        expect_run_matches(c, &expected, config);
    }
    ik_outputs_free(&expected);
    ik_case_free(c);
}

static void for_each_sort(void (*check)(ik_typed_op op, ik_rng *rng)) {
    ik_rng rng = {1};
    FOR_EACH_OP(op) {
        if (op.family == &ik_sort_family)
            check(op, &rng);
    }
}

static void check_random_shapes(ik_typed_op op, ik_rng *rng) {
    for (int64_t i = 0; i < repeats(24); i++) {
        const int64_t size = ik_rng_between(rng, 1, i % 4 ? 300 : 6000);
        ik_case c;
        ik_case_make(&c, &(ik_case_spec){.op = op,
                                         .irregular = true,
                                         .size = size,
                                         .distribution = (ik_distribution)(i % 3),
                                         .seed = ik_rng_next(rng)});
        expect_oracle(&c, i % 8 ? 1 : 3, ik_rng_next(rng));
    }
}

START_TEST(random_shapes_and_layouts) { for_each_sort(check_random_shapes); }
END_TEST

/* Rows on either side of each limit between the network and the radix sort. */
static void check_many_rows(ik_typed_op op, ik_rng *rng) {
    static const int64_t lengths[] = {3, 64, 100, 128, 256, 512};
    for (int32_t i = 0; i < ik_min(repeats(IK_COUNT(lengths)), IK_COUNT(lengths)); i++) {
        const int64_t n = lengths[i] + ik_rng_between(rng, 0, 1), rows = i ? 19 : 1500;
        ik_case c;
        ik_case_make(&c, &(ik_case_spec){.op = op,
                                         .size = rows * n,
                                         .distribution = IK_VALUES_WILD,
                                         .seed = ik_rng_next(rng)});
        const int64_t k = is_top_k(&c) ? ik_rng_between(rng, 1, ik_min(n, 9)) : n;
        for (int32_t o = 0; o < c.count; o++)
            c.operands[o].shape = (ik_shape){2, {rows, o < c.count - 1 ? k : n}};
        c.integers[0] = 1;
        expect_oracle(&c, 1, ik_rng_next(rng));
    }
}

START_TEST(many_rows) { for_each_sort(check_many_rows); }
END_TEST

enum {
    ASCENDING,
    DESCENDING,
    EQUAL,
    ONE_DESCENT,
    OUTLIER,
    POWERS_OF_TWO,
    TWO_RUNS,
    FALLING_TIES,
    ORGAN_PIPE,
    ROTATED,
    THREE_TEETH,
    FOUR_ZIGZAGS,
    ONE_BYTE,
    TWO_BYTES,
    PATTERNS
};

static uint64_t pattern_bits(int32_t pattern, int64_t i, int64_t n, ik_rng *rng) {
    switch (pattern) {
    case ASCENDING: return i * 100 / n;
    case DESCENDING: return n - i;
    case EQUAL: return 7;
    case ONE_DESCENT: return i != n / 2; /* on the boundary between two tasks */
    case OUTLIER: return i == 5 ? INT64_MAX : ik_rng_next(rng) % 5000;
    case POWERS_OF_TWO: return (uint64_t)1 << ik_rng_next(rng) % 64; /* the deepest recursion */
    case FALLING_TIES: return (n - i) * 100 / n;
    case ORGAN_PIPE: return ik_min(i, n - i) / 3;
    case ROTATED: return (i + n / 3) % n;
    case THREE_TEETH: return i * 3 % n * 100 / n;
    case FOUR_ZIGZAGS: return ik_abs(i % (n / 2) - n / 4) / 5;
    case ONE_BYTE: return 1000 + ik_rng_next(rng) % 256;
    case TWO_BYTES: return 1000 + ik_rng_next(rng) % 65536;
    default: return i % 2 * 0x4040404040404040 + i;
    }
}

static void check_patterns(ik_typed_op op, ik_rng *rng) {
    const int64_t n = 2000, size = ik_size_of(op.dtype);
    for (int32_t pattern = 0; pattern < PATTERNS; pattern++) {
        ik_case c;
        ik_case_make(
            &c, &(ik_case_spec){.op = op, .size = n, .distribution = IK_VALUES_TYPICAL, .seed = 0});
        for (int64_t i = 0; i < n; i++)
            memcpy((char *)c.operands[c.count - 1].values + i * size,
                   &(uint64_t){pattern_bits(pattern, i, n, rng)}, size);
        if (is_top_k(&c) && ik_rng_one_in(rng, 2))
            c.flags = IK_TOP_K_SMALLEST;
        const bool team = pattern == ONE_DESCENT || ik_rng_one_in(rng, 4);
        expect_oracle(&c, team ? 2 : 1, ik_rng_next(rng));
    }
}

START_TEST(ordered_and_skewed_rows) { for_each_sort(check_patterns); }
END_TEST

START_TEST(one_long_row) {
    for (int32_t i = 0; i < 4; i++) {
        const ik_typed_op op = ik_op_named(i % 2 ? "sort" : "argsort", i / 2 ? IK_F32 : IK_F64);
        ik_case c;
        ik_case_make(&c, &(ik_case_spec){.op = op,
                                         .size = repeats(150000),
                                         .distribution = IK_VALUES_RARE_SPECIALS,
                                         .seed = i});
        expect_oracle(&c, 1 + i * 2, i);
    }
}
END_TEST

/* Each length of chunk, the change to a partial sort, and the whole row. */
START_TEST(top_k_of_every_size) {
    static const ik_dtype dtypes[] = {IK_F32, IK_BF16, IK_F64, IK_U8, IK_F16};
    const int64_t n = 20000 + repeats(130001);
    uint64_t seed = 0;
    for (int64_t k = n; k > 0; k /= 3, seed++) {
        ik_case c;
        ik_case_make(&c, &(ik_case_spec){.op = ik_op_named("top_k", dtypes[seed % 5]),
                                         .size = n,
                                         .distribution = IK_VALUES_RARE_SPECIALS,
                                         .seed = seed});
        c.operands[0].shape = c.operands[1].shape = (ik_shape){1, {k}};
        c.flags = seed % 2 ? IK_TOP_K_SMALLEST : 0;
        expect_oracle(&c, 1 + (int32_t)(seed % 3), seed);
    }
}
END_TEST

/* Chunks that hold only NaNs, or NaNs and infinities, must be told apart. */
START_TEST(top_k_among_nans) {
    ik_rng rng = {3};
    for (uint64_t seed = 0; seed < 12; seed++) {
        const ik_dtype dtype = (ik_dtype[]){IK_F32, IK_F64, IK_BF16}[seed % 3];
        const int64_t n = 3000 + (int64_t)seed;
        ik_case c;
        ik_case_make(&c,
                     &(ik_case_spec){.op = ik_op_named("top_k", dtype), .size = n, .seed = seed});
        for (int64_t i = 0; i < n; i++) {
            const bool is_nan = ik_rng_one_in(&rng, 200) == seed / 6;
            ik_set_real(c.operands[2].values, dtype, i,
                        (is_nan ? NAN : INFINITY) * (i % 7 ? 1 : -1));
        }
        c.flags = seed % 2 ? IK_TOP_K_SMALLEST : 0;
        expect_oracle(&c, 1, seed);
    }
}
END_TEST

START_TEST(alternating_keys_keep_their_order) {
    enum { MOST = 1002 };
    float x[MOST];
    int64_t order[MOST];
    for (int32_t i = 0; i < MOST; i++)
        x[i] = (float)(i % 2);
    FOR_EACH_LEVEL(level) {
        for (int64_t n = 2; n <= MOST; n += 50) {
            EXPECT_OK(ik_argsort(context_for(level, 1), IK_DENSE(order, IK_I64, n),
                                 IK_DENSE(x, IK_F32, n), 0));
            for (int64_t i = 0; i < n; i++)
                EXPECT(order[i] == 2 * i % n + (2 * i >= n), "place %ld of %ld", (long)i, (long)n);
        }
    }
}
END_TEST

START_TEST(zeros_and_nans_keep_their_bits_and_order) {
    const uint32_t x[] = {0xffc00001, 0, 0x7f800000, 0x80000000, 0x7f800001, 0xff800000, 0};
    const uint32_t sorted[] = {0xff800000, 0, 0x80000000, 0, 0x7f800000, 0xffc00001, 0x7f800001};
    const uint32_t falling[] = {0xffc00001, 0x7f800001, 0x7f800000, 0, 0x80000000, 0, 0xff800000};
    FOR_EACH_LEVEL(level) {
        uint32_t out[7];
        EXPECT_OK(ik_top_k(context_for(level, 1), IK_DENSE(out, IK_F32, 5), NULL,
                           IK_DENSE(x, IK_F32, 7), 0, 0));
        EXPECT_BYTES(out, falling, 5 * sizeof *out);
        EXPECT_OK(ik_sort_descending(context_for(level, 1), IK_DENSE(out, IK_F32, 7),
                                     IK_DENSE(x, IK_F32, 7), 0));
        EXPECT_BYTES(out, falling, sizeof out);
        EXPECT_OK(
            ik_sort(context_for(level, 1), IK_DENSE(out, IK_F32, 7), IK_DENSE(x, IK_F32, 7), -1));
        EXPECT_BYTES(out, sorted, sizeof out);
    }
}
END_TEST

START_TEST(negative_and_zero_strides) {
    enum { N = 99 };
    int32_t x[N], out[2][N];
    for (int32_t i = 0; i < N; i++)
        x[i] = i * 7 % N;
    const ik_tensor backwards_twice = {x + N - 1, IK_I32, 2, (int64_t[]){2, N}, (int64_t[]){0, -1}};
    FOR_EACH_LEVEL(level) {
        EXPECT_OK(ik_sort(context_for(level, 1), IK_DENSE(out, IK_I32, 2, N), &backwards_twice, 1));
        for (int32_t i = 0; i < N; i++)
            EXPECT(out[0][i] == i && out[1][i] == i, "place %d", i);
        EXPECT_OK(
            ik_argsort(context_for(level, 1), IK_DENSE(out, IK_I32, 2, N), &backwards_twice, 0));
        for (int32_t i = 0; i < N; i++)
            EXPECT(out[0][i] == 0 && out[1][i] == 1, "column %d", i);
    }
}
END_TEST

START_TEST(errors) {
    double a[6] = {0}, b[6] = {0};
    const ik_tensor *x = IK_DENSE(a, IK_F32, 2, 3), *out = IK_DENSE(b, IK_F32, 2, 3);
    EXPECT_ERROR(ik_sort(NULL, out, x, 2), IK_INVALID_AXIS, "axis 2 is out of range for rank 2");
    EXPECT_ERROR(ik_sort(NULL, IK_SCALAR(b, IK_F32), IK_SCALAR(a, IK_F32), 0), IK_INVALID_AXIS,
                 "rank 0");
    EXPECT_ERROR(ik_sort(NULL, IK_DENSE(b, IK_F32, 3, 2), x, 0), IK_INVALID_SHAPE,
                 "out is [3, 2] but must be [2, 3]");
    EXPECT_ERROR(ik_sort(NULL, IK_DENSE(b, IK_I32, 2, 3), x, 0), IK_INVALID_DTYPE, "dtypes differ");
    EXPECT_ERROR(ik_argsort(NULL, out, x, 0), IK_INVALID_DTYPE, "must be u32, i32 or i64");
    EXPECT_ERROR(ik_sort(NULL, IK_DENSE(b, IK_C64, 3), IK_DENSE(a, IK_C64, 3), 0), IK_UNSUPPORTED,
                 "c64");
    EXPECT_ERROR(ik_argsort(NULL, IK_DENSE(b, IK_I32, 1L << 32), IK_DENSE(a, IK_F64, 1L << 32), 0),
                 IK_UNSUPPORTED, "axis 0 has 4294967296 elements");
}
END_TEST

START_TEST(top_k_errors) {
    double a[6] = {0}, b[8] = {0}, c[6] = {0};
    const ik_tensor *x = IK_DENSE(a, IK_F32, 2, 3), *values = IK_DENSE(b, IK_F32, 2, 2);
    EXPECT_ERROR(ik_top_k(NULL, NULL, NULL, x, 1, 0), IK_INVALID_ARGUMENT, "both NULL");
    EXPECT_ERROR(ik_top_k(NULL, values, NULL, x, 1, 2), IK_INVALID_ARGUMENT, "unknown flags");
    EXPECT_ERROR(ik_top_k(NULL, IK_DENSE(b, IK_F32, 2, 4), NULL, x, 1, 0), IK_INVALID_SHAPE,
                 "k is 4, but axis 1 of x has 3 elements");
    EXPECT_ERROR(ik_top_k(NULL, IK_DENSE(b, IK_F32, 2), NULL, x, 1, 0), IK_INVALID_SHAPE,
                 "ranks differ");
    EXPECT_ERROR(ik_top_k(NULL, values, NULL, x, 0, 0), IK_INVALID_SHAPE,
                 "values is [2, 2] but must be [2, 3]");
    EXPECT_ERROR(ik_top_k(NULL, values, IK_DENSE(c, IK_I64, 2, 1), x, 1, 0), IK_INVALID_SHAPE,
                 "indices is [2, 1] but must be [2, 2]");
    EXPECT_ERROR(ik_top_k(NULL, values, IK_DENSE(c, IK_F32, 2, 2), x, 1, 0), IK_INVALID_DTYPE,
                 "indices is f32 but must be");
    EXPECT_ERROR(ik_top_k(NULL, values, IK_DENSE(b, IK_I64, 2, 2), x, 1, 0), IK_INVALID_ARGUMENT,
                 "values and indices overlap");
    EXPECT_ERROR(ik_top_k(NULL, IK_DENSE(b, IK_F32, 1), NULL, IK_DENSE(a, IK_F32, 1L << 32), 0, 0),
                 IK_UNSUPPORTED, "axis 0 has 4294967296 elements");
}
END_TEST

void ADD_TESTS(TCase *tests) {
    tcase_add_test(tests, random_shapes_and_layouts);
    tcase_add_test(tests, many_rows);
    tcase_add_test(tests, ordered_and_skewed_rows);
    tcase_add_test(tests, one_long_row);
    tcase_add_test(tests, top_k_of_every_size);
    tcase_add_test(tests, top_k_among_nans);
    tcase_add_test(tests, alternating_keys_keep_their_order);
    tcase_add_test(tests, zeros_and_nans_keep_their_bits_and_order);
    tcase_add_test(tests, negative_and_zero_strides);
    tcase_add_test(tests, errors);
    tcase_add_test(tests, top_k_errors);
}
