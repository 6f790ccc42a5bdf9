/* Offsets past 2^32, in a mapping of which only a few pages are ever touched. */
#include "support/harness.h"
#include <sys/mman.h>

START_TEST(rows_a_gigabyte_apart) {
    enum { ROWS = 6, COLUMNS = 70 };
    const int64_t pitch = 1L << 30, bytes = (ROWS - 1) * pitch + COLUMNS;
    uint8_t *memory = mmap(NULL, bytes, PROT_READ | PROT_WRITE,
                           MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    ck_assert_ptr_ne(memory, MAP_FAILED);
    const ik_tensor far = {memory, IK_U8, 2, (int64_t[]){ROWS, COLUMNS}, (int64_t[]){pitch, 1}};
    const int64_t rows[] = {5, 2}, last = bytes - 1;
    FOR_EACH_LEVEL(level) {
        const ik_context *ctx = context_for(level, 2);
        const uint8_t value = (uint8_t)level;
        uint8_t transposed[COLUMNS][ROWS], picked;
        EXPECT_OK(ik_fill(ctx, &far, IK_SCALAR(&value, IK_U8)));
        EXPECT_OK(
            ik_index_add(ctx, &far, IK_SCALAR(&value, IK_U8), IK_DENSE(rows, IK_I64, 2), 0, 0));
        EXPECT_OK(ik_transpose(ctx, IK_DENSE(transposed, IK_U8, COLUMNS, ROWS), &far, 2,
                               (int32_t[]){1, 0}));
        for (int32_t i = 0; i < ROWS * COLUMNS; i++)
            EXPECT(transposed[i / ROWS][i % ROWS] == value << (i % 3 == 2), "element %d", i);
        EXPECT_OK(ik_gather(ctx, IK_DENSE(&picked, IK_U8, 1), IK_DENSE(memory, IK_U8, bytes),
                            IK_DENSE(&last, IK_I64, 1), 0, 0));
        ck_assert_int_eq(picked, value << 1);
        ck_assert_int_eq(memory[last], picked);
    }
    munmap(memory, bytes);
}
END_TEST

void ADD_TESTS(TCase *tests) { tcase_add_test(tests, rows_a_gigabyte_apart); }
