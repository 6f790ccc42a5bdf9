/* Softmax and its kin take short rows, and rows that lie side by side, one to a lane. */
#include "support/harness.h"
#include <stdlib.h>
#include <string.h>

static const char *const ops[] = {"softmax", "log_softmax", "softmax_backward",
                                  "log_softmax_backward"};

/* Lengths around each level of the sum's tree, and widths around a vector and a strip. */
START_TEST(every_length_matches_the_reference) {
    static const int64_t lengths[] = {1, 2, 3, 5, 16, 17, 31, 32, 33, 70, 1024};
    static const ik_dtype dtypes[] = {IK_F32, IK_F64, IK_BF16};
    ik_rng rng = {_i};
    for (int32_t i = 0; i < 3 * IK_COUNT(lengths); i++) {
        const int64_t n = lengths[i / 3], width = ik_rng_between(&rng, 8, n > 100 ? 20 : 150);
        ik_case c;
        ik_case_make(&c, &(ik_case_spec){.op = ik_op_named(ops[_i], dtypes[i % 3]),
                                         .size = 2 * n * width <= 8192
                                                     ? 2 * n * width
                                                     : ik_round_up(2 * n * width, 1024),
                                         .distribution = (ik_distribution)(i % 2),
                                         .seed = i});
        for (int32_t k = 0; k < c.count; k++)
            c.operands[k].shape = (ik_shape){3, {2, n, width}};
        c.integers[0] = 1;
        ik_outputs reference = ik_reference_outputs(&fixture, &c);
        FOR_EACH_LEVEL(level) {
            for (int32_t threads = 1; threads <= 3; threads++)
                expect_run_matches(
                    &c, &reference,
                    (ik_run_config){.level = level,
                                    .threads = threads,
                                    .placement = threads < 3 ? IK_BEFORE_GUARD : IK_SCATTERED,
                                    .seed = ik_rng_next(&rng)});
        }
        ik_outputs_free(&reference);
        ik_case_free(&c);
    }
}
END_TEST

/* They are transposed once, in groups of 16, 8 or 4, or else block by block in every pass. */
START_TEST(long_columns_have_the_bits_of_rows) {
    static const int64_t lengths[] = {9000, 40000, 70000, 140000};
    const int64_t n = lengths[_i], width = 19, bytes = n * width * (int64_t)sizeof(double);
    double *x = ik_must_allocate(bytes), *expected = ik_must_allocate(bytes),
           *actual = ik_must_allocate(bytes);
    ik_rng rng = {_i};
    for (int64_t i = 0; i < n * width; i++)
        x[i] = ik_rng_real(&rng, -9, 9);
    const ik_tensor *rows = IK_DENSE(actual, IK_F64, width, n);
    const ik_tensor columns = {x, IK_F64, 2, rows->shape, (int64_t[]){1, width}};
    ik_tensor transposed = columns;
    transposed.data = expected;
    EXPECT_OK(ik_copy(NULL, rows, &columns));
    EXPECT_OK(ik_softmax(NULL, rows, rows, 1));
    EXPECT_OK(ik_copy(NULL, &transposed, rows));
    for (int32_t threads = 1; threads <= 3; threads++) {
        memset(actual, 0, bytes);
        EXPECT_OK(ik_softmax(context_for(IK_NO_LEVEL, threads), IK_DENSE(actual, IK_F64, n, width),
                             IK_DENSE(x, IK_F64, n, width), 0));
        EXPECT(memcmp(actual, expected, bytes) == 0, "the bits differ on %d threads", threads);
    }
    free(x);
    free(expected);
    free(actual);
}
END_TEST

void ADD_TESTS(TCase *tests) {
    tcase_add_loop_test(tests, long_columns_have_the_bits_of_rows, 0, 4);
    tcase_add_loop_test(tests, every_length_matches_the_reference, 0, IK_COUNT(ops));
}
