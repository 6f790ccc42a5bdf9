/* What awkward convolutions cost, counted in scratch memory and in rounds of tasks. */
#include "support/costs.h"
#include "cases/generators/conv.h"
#include "support/harness.h"
#include <stdlib.h>

/* Runs a layer of zeros. */
static costs costs_of(const char *op, ik_dtype dtype, const ik_layer *layer, ik_engine engine,
                      int32_t threads) {
    costs spent = {0};
    ik_context *ctx = counting_context(&spent, IK_NO_LEVEL, engine, threads);
    ik_case c = {.spec = {.op = ik_op_named(op, dtype)}};
    ik_case_add_layer(&c, layer, dtype);
    ik_tensor tensors[IK_CASE_OPERANDS];
    for (int32_t k = 0; k < c.count; k++) {
        ik_operand *operand = &c.operands[k];
        operand->values = calloc(ik_operand_bytes(operand), 1);
        tensors[k] =
            (ik_tensor){operand->values, dtype, operand->shape.ndim, operand->shape.extents};
    }
    EXPECT_OK(c.spec.op.generator->call(ctx, &c, tensors));
    ik_case_free(&c);
    ik_context_destroy(ctx);
    return spent;
}

enum { DOCUMENTED_BYTES = 4 << 20 };

static const ik_layer large_windows[] = {
    {1, 1, 1, 1, {1, 5000003}, {1, 5000000}},
    {1, 1, 1, 1, {1000002, 1}, {1000000, 1}},
    {1, 1, 2, 2, {703, 704}, {700, 700}},
    {1, 1, 3, 64, {102, 102}, {99, 99}},
    {1, 1, 3, 64, {330, 330}, {31, 33}, {5, 7}, .dilation = {9, 10}},
    {1, 1, 3, 1, {1400, 1400}, {31, 33}, {11, 13}, .dilation = {43, 41}},
};

START_TEST(a_large_window_keeps_to_the_bound) {
    for (int32_t i = 0; i < IK_COUNT(large_windows); i++) {
        const costs spent =
            costs_of("conv2d", i % 2 ? IK_F64 : IK_F32, &large_windows[i], IK_ENGINE_AUTO, 1);
        EXPECT(spent.bytes < DOCUMENTED_BYTES, "layer %d takes %ld bytes", i, spent.bytes);
    }
}
END_TEST

/* oneDNN would pad the channel to a whole vector, in a copy of each image. */
START_TEST(one_channel_is_not_copied) {
    const ik_layer layer = {1, 1, 1, 1, {1024, 1024}, {3, 3}, .padding = {1, 1}};
    const ik_engine engine = _i ? IK_ENGINE_FASTEST : IK_ENGINE_AUTO;
    ck_assert_int_lt(costs_of("conv2d", IK_F32, &layer, engine, 1).bytes, DOCUMENTED_BYTES);
}
END_TEST

START_TEST(a_transposed_stride_adds_no_rounds) {
    const ik_layer layer = {1, 1, 1, 1, {4, 4}, {3, 3}, {256, 256}};
    const int64_t one_for_each_tap_and_one_for_the_rest = 10;
    ck_assert_int_le(costs_of("conv_transpose2d", IK_F32, &layer, IK_ENGINE_AUTO, 2).rounds,
                     one_for_each_tap_and_one_for_the_rest);
}
END_TEST

void ADD_TESTS(TCase *tests) {
    tcase_add_test(tests, a_large_window_keeps_to_the_bound);
    tcase_add_loop_test(tests, one_channel_is_not_copied, 0, 2);
    tcase_add_test(tests, a_transposed_stride_adds_no_rounds);
}
