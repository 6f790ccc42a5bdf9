/* Large products of u8, i8 and i16 take several steps of k in each 32-bit lane. Some instructions
 * for that saturate, or take one operand as unsigned, which only the ends of the ranges show. */
#include "support/harness.h"

typedef struct extents {
    int64_t m, n, k;
} extents;

typedef enum pattern { ANY_VALUE, EITHER_END, LEAST, GREATEST } pattern;

static const struct input {
    ik_dtype dtype;
    int32_t least, greatest;
    pattern largest;    /* in magnitude */
    int64_t wrapping_k; /* enough products of that to pass 2^32, or 2^31 if it is signed */
} inputs[] = {
    {IK_U8, 0, UINT8_MAX, GREATEST, 66053},
    {IK_I8, INT8_MIN, INT8_MAX, LEAST, 131075},
    {IK_I16, INT16_MIN, INT16_MAX, LEAST, 27},
};

static ik_rng rng = {1};

static void add_matrix(ik_case *c, const struct input *in, int64_t rows, int64_t columns,
                       pattern p) {
    ik_operand *x = ik_case_add(c, IK_INPUT, in->dtype, &(ik_shape){2, {rows, columns}});
    x->values = ik_must_allocate(ik_operand_bytes(x));
    for (int64_t i = 0; i < rows * columns; i++) {
        const bool least = p == EITHER_END ? ik_rng_one_in(&rng, 2) : p == LEAST;
        const int64_t value = p == ANY_VALUE ? ik_rng_between(&rng, in->least, in->greatest)
                              : least        ? in->least
                                             : in->greatest;
        ik_set_real(x->values, in->dtype, i, (double)value);
    }
}

static int64_t element(const ik_operand *x, int64_t i) {
    return x->dtype == IK_U8   ? ((const uint8_t *)x->values)[i]
           : x->dtype == IK_I8 ? ((const int8_t *)x->values)[i]
                               : ((const int16_t *)x->values)[i];
}

/* The low bytes of each exact sum. */
static ik_outputs naive_product(const ik_case *c, extents e) {
    const int64_t size = ik_size_of(c->operands[0].dtype);
    char *out = ik_must_allocate(e.m * e.n * size);
    for (int64_t i = 0; i < e.m; i++) {
        for (int64_t j = 0; j < e.n; j++) {
            int64_t sum = 0;
            for (int64_t t = 0; t < e.k; t++)
                sum +=
                    element(&c->operands[1], i * e.k + t) * element(&c->operands[2], t * e.n + j);
            memcpy(out + (i * e.n + j) * size, &sum, size);
        }
    }
    return (ik_outputs){.values = {out}};
}

static void check_product(const struct input *in, ik_dtype out, extents e, pattern a, pattern b) {
    ik_case c = {.spec = {.op = ik_op_named("matmul", in->dtype)}};
    ik_case_add(&c, IK_OUTPUT, out, &(ik_shape){2, {e.m, e.n}});
    add_matrix(&c, in, e.m, e.k, a);
    add_matrix(&c, in, e.k, e.n, b);
    ik_outputs expected = naive_product(&c, e);
    ik_run_config config = {.threads = (int32_t)ik_rng_between(&rng, 1, 3), .backwards = true};
    config.placement = ik_rng_one_in(&rng, 2) ? IK_SCATTERED : IK_BEFORE_GUARD;
    config.seed = ik_rng_next(&rng);
    FOR_EACH_LEVEL(level) {
        config.level = level;
        expect_run_matches(&c, &expected, config);
    }
    ik_outputs_free(&expected);
    ik_case_free(&c);
}

/* From the least that the dot kernel takes: each k modulo 4, in one block of k and in several. */
static const extents shapes[] = {{24, 24, 24}, {24, 25, 25},  {25, 33, 26},   {31, 24, 27},
                                 {49, 70, 64}, {26, 35, 513}, {24, 27, 1030}, {29, 24, 2051}};

START_TEST(values_of_the_whole_range) {
    const struct input *in = &inputs[_i];
    const ik_dtype outs[] = {IK_I32, IK_U32, IK_I16, IK_I64, in->dtype};
    for (int32_t s = 0; s < IK_COUNT(shapes); s++)
        for (int32_t o = 0; o < IK_COUNT(outs); o++)
            check_product(in, outs[o], shapes[s], ANY_VALUE, ANY_VALUE);
}
END_TEST

/* Two products of -32768 and -32768 already overflow a lane. */
START_TEST(the_ends_of_the_range) {
    for (int32_t s = 0; s < IK_COUNT(shapes); s++)
        for (pattern a = EITHER_END; a <= GREATEST; a++)
            for (pattern b = EITHER_END; b <= GREATEST; b++)
                check_product(&inputs[_i], IK_I32, shapes[s], a, b);
}
END_TEST

START_TEST(long_sums_wrap) {
    const struct input *in = &inputs[_i];
    check_product(in, IK_I32, (extents){24, 24, in->wrapping_k}, in->largest, in->largest);
}
END_TEST

void ADD_TESTS(TCase *tests) {
    tcase_add_loop_test(tests, values_of_the_whole_range, 0, IK_COUNT(inputs));
    tcase_add_loop_test(tests, the_ends_of_the_range, 0, IK_COUNT(inputs));
    tcase_add_loop_test(tests, long_sums_wrap, 0, IK_COUNT(inputs));
}
