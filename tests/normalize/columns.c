/* Softmax and its kin take short rows, and rows that lie side by side, one to a lane. */
#include "support/harness.h"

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

void ADD_TESTS(TCase *tests) {
    tcase_add_loop_test(tests, every_length_matches_the_reference, 0, IK_COUNT(ops));
}
