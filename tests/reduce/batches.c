/* A row alone gives the bits that it gives in a batch, whichever way the batch lies in memory. */
#include "core/kernels/normalize.h"
#include "support/harness.h"
#include <stdlib.h>
#include <string.h>

static bool is_reduction(ik_typed_op op) {
    return op.family == &ik_reduce_family && op.info->kind != IK_SCAN;
}

/* The op along the last axis. A reduction keeps that axis, and a gradient takes x twice. */
static void run_along_rows(const ik_context *ctx, ik_typed_op op, const ik_tensor *out,
                           const ik_tensor *x) {
    ik_case c = {.spec = {.op = op}, .reals = {op.family == &ik_reduce_family ? 2 : 1e-5}};
    const bool reduces = is_reduction(op);
    c.flags = reduces ? IK_REDUCE_KEEP_DIMS : 0;
    ik_case_add_integer(&c, -1);
    EXPECT_OK(op.generator->call(ctx, &c, (ik_tensor[]){*out, *x, *x}));
}

static void compare_rows(const ik_context *ctx, ik_typed_op op, int64_t rows, int64_t n,
                         bool column_major) {
    const int32_t id = op.id;
    const bool reduces = is_reduction(op);
    const ik_dtype dtype = !reduces                             ? op.dtype
                           : id == IK_ANY || id == IK_ALL       ? IK_BOOL
                           : id == IK_ARGMAX || id == IK_ARGMIN ? IK_I32
                                                                : op.dtype;
    const int64_t size = ik_size_of(op.dtype), results = reduces ? 1 : n;
    const int64_t row_bytes = results * ik_size_of(dtype);
    ik_operand x = {IK_INPUT, op.dtype, {2, {rows, n}}, -2.7, 2.7};
    ik_fill_operand(&x, &(ik_case_spec){.distribution = IK_VALUES_RARE_SPECIALS}, 0, &(ik_rng){n});
    char *batch = ik_must_allocate(rows * row_bytes), *alone = ik_must_allocate(row_bytes);
    char *row = ik_must_allocate(n * size);
    const int64_t strides[] = {column_major ? 1 : n, column_major ? rows : 1};
    run_along_rows(ctx, op, IK_DENSE(batch, dtype, rows, results),
                   &(ik_tensor){x.values, op.dtype, 2, x.shape.extents, strides});
    for (int64_t r = 0; r < rows; r += rows / 2) {
        for (int64_t i = 0; i < n; i++)
            memcpy(row + i * size, (char *)x.values + (r * strides[0] + i * strides[1]) * size,
                   size);
        run_along_rows(ctx, op, IK_DENSE(alone, dtype, results), IK_DENSE(row, op.dtype, n));
        EXPECT(memcmp(alone, batch + r * row_bytes, row_bytes) == 0,
               "%s %s: row %d of %d x %d differs from the row alone", op.info->name,
               ik_dtype_name(op.dtype), (int)r, (int)rows, (int)n);
    }
    free(x.values), free(batch), free(alone), free(row);
}

START_TEST(a_row_alone_equals_the_row_in_a_batch) {
    static const int64_t shapes[][2] = {{1101, 3}, {71, 37}, {19, 300}, {5, 4200}};
    static const int32_t threads[] = {1, 2, 1, 3, 1, 7, 1};
    int32_t turn = 0;
    FOR_EACH_OP(op) {
        const bool takes_axis = op.family == &ik_normalize_family && op.id < IK_NORMALIZE_OP;
        if (op.family != &ik_reduce_family && !takes_axis)
            continue;
        FOR_EACH_LEVEL(level) {
            for (int32_t k = 0; k < ik_min(IK_COUNT(shapes), repeats(IK_COUNT(shapes)));
                 k++, turn++)
                compare_rows(context_for(level, threads[turn % IK_COUNT(threads)]), op,
                             shapes[k][0], shapes[k][1], turn % 3 != 0);
        }
    }
}
END_TEST

void ADD_TESTS(TCase *tests) { tcase_add_test(tests, a_row_alone_equals_the_row_in_a_batch); }
