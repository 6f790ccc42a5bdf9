/* Offsets and indices past 2^31. Untouched pages read as zeros and take no memory. */
#include "support/harness.h"
#include <sys/mman.h>

START_TEST(past_two_billion_elements) {
    enum { ROWS = 32769, COLUMNS = 65536, FIRST = 100, SLICE = 200 };
    const int64_t count = (int64_t)ROWS * COLUMNS, last_row = count - COLUMNS;
    uint8_t *x = mmap(NULL, count, PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    ck_assert(x != MAP_FAILED);
    x[FIRST] = 3;
    x[last_row + FIRST + 150] = 77;
    const ik_tensor slice = {x + FIRST, IK_U8, 2, (int64_t[]){ROWS, SLICE},
                             (int64_t[]){COLUMNS, 1}};
    static uint8_t maxima[ROWS];
    FOR_EACH_LEVEL(level) {
        const ik_context *ctx = context_for(level, 2);
        EXPECT_OK(
            ik_reduce(ctx, IK_MAX, IK_DENSE(maxima, IK_U8, ROWS), &slice, 1, (int32_t[]){1}, 0));
        for (int32_t row = 0; row < ROWS; row++)
            EXPECT(maxima[row] == (row == 0 ? 3 : row == ROWS - 1 ? 77 : 0), "row %d", row);
        uint32_t index;
        EXPECT_OK(ik_arg_reduce(ctx, IK_ARGMAX, IK_SCALAR(&index, IK_U32),
                                IK_DENSE(x, IK_U8, count), 0, 0));
        ck_assert_int_eq(index, last_row + FIRST + 150);
    }
    munmap(x, count);
}
END_TEST

void ADD_TESTS(TCase *tests) { tcase_add_test(tests, past_two_billion_elements); }
