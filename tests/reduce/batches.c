/* A row alone gives the bits that it gives in a batch, whichever way the batch lies in memory. */
#include "support/harness.h"
#include <stdlib.h>
#include <string.h>

/* The op along the last axis. A reduction keeps that axis. */
static void run_along_rows(const ik_context *ctx, ik_cell cell, const ik_tensor *out,
                           const ik_tensor *x) {
    ik_case c = {.recipe = {cell}, .reals = {1e-5}};
    const bool reduces = strstr(cell.info->function, "reduce");
    c.flags = reduces ? IK_REDUCE_KEEP_DIMS : 0;
    ik_case_add_integer(&c, -1);
    EXPECT_OK(cell.form->call(ctx, &c, (ik_tensor[]){*out, *x}));
}

static void compare_rows(const ik_context *ctx, ik_cell cell, int64_t rows, int64_t n,
                         bool column_major) {
    const int32_t op = cell.op;
    const bool reduces = strstr(cell.info->function, "reduce");
    const ik_dtype dtype = !reduces                             ? cell.dtype
                           : op == IK_ANY || op == IK_ALL       ? IK_BOOL
                           : op == IK_ARGMAX || op == IK_ARGMIN ? IK_I32
                                                                : cell.dtype;
    const int64_t size = ik_size_of(cell.dtype), results = reduces ? 1 : n;
    const int64_t row_bytes = results * ik_size_of(dtype);
    ik_operand x = {IK_INPUT, cell.dtype, {2, {rows, n}}, -2.7, 2.7};
    x.values = ik_must_allocate(rows * n * size);
    ik_fill_operand(&x, &(ik_recipe){.mix = IK_MIX_RARE_SPECIALS}, 0, &(ik_rng){n});
    char *batch = ik_must_allocate(rows * row_bytes), *alone = ik_must_allocate(row_bytes);
    char *row = ik_must_allocate(n * size);
    const int64_t strides[] = {column_major ? 1 : n, column_major ? rows : 1};
    run_along_rows(ctx, cell, IK_DENSE(batch, dtype, rows, results),
                   &(ik_tensor){x.values, cell.dtype, 2, x.shape.extents, strides});
    for (int64_t r = 0; r < rows; r += rows / 2) {
        for (int64_t i = 0; i < n; i++)
            memcpy(row + i * size, (char *)x.values + (r * strides[0] + i * strides[1]) * size,
                   size);
        run_along_rows(ctx, cell, IK_DENSE(alone, dtype, results), IK_DENSE(row, cell.dtype, n));
        EXPECT(memcmp(alone, batch + r * row_bytes, row_bytes) == 0,
               "%s %s: row %d of %d x %d differs from the row alone", cell.info->name,
               ik_dtype_name(cell.dtype), (int)r, (int)rows, (int)n);
    }
    free(x.values), free(batch), free(alone), free(row);
}

START_TEST(a_row_alone_equals_the_row_in_a_batch) {
    static const int64_t shapes[][2] = {{1101, 3}, {71, 37}, {19, 300}, {5, 4200}};
    static const int32_t threads[] = {1, 2, 1, 3, 1, 7, 1};
    int32_t turn = 0;
    FOR_EACH_CELL(cell) {
        if (cell.family != &ik_reduce_family && cell.family != &ik_normalize_family)
            continue;
        FOR_EACH_LEVEL(level) {
            for (int32_t k = 0; k < ik_min(IK_COUNT(shapes), repeats(IK_COUNT(shapes)));
                 k++, turn++)
                compare_rows(context_for(level, threads[turn % IK_COUNT(threads)]), cell,
                             shapes[k][0], shapes[k][1], turn % 3 != 0);
        }
    }
}
END_TEST

void ADD_TESTS(TCase *tests) { tcase_add_test(tests, a_row_alone_equals_the_row_in_a_batch); }
