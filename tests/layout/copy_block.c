/* The block kernel of every element size, on each kind of layout and around each of its edges. */
#include "core/error.h"
#include "core/kernels/table.h"
#include "support/harness.h"
#include <stdlib.h>
#include <string.h>

typedef struct side {
    int64_t row_step, column_step, origin, bytes;
} side;

static side draw_side(ik_rng *rng, int64_t rows, int64_t columns, int64_t size, bool source) {
    const bool by_columns = ik_rng_one_in(rng, 2);
    const int64_t inner = ik_rng_one_in(rng, 8) ? 2 : 1;
    const int64_t padding = ik_rng_one_in(rng, 3) ? 3 : 0;
    const int64_t outer = inner * (by_columns ? rows : columns) + padding;
    int64_t steps[] = {size * (by_columns ? inner : outer), size * (by_columns ? outer : inner)};
    side s = {.bytes = size};
    for (int32_t axis = 0; axis < 2; axis++) {
        steps[axis] *= !(source && ik_rng_one_in(rng, 6));
        const int64_t reach = steps[axis] * ((axis ? columns : rows) - 1);
        s.bytes += reach;
        if (ik_rng_one_in(rng, 6)) {
            s.origin += reach;
            steps[axis] = -steps[axis];
        }
    }
    s.row_step = steps[0];
    s.column_step = steps[1];
    return s;
}

static int64_t draw_extent(ik_rng *rng) {
    static const int64_t most[] = {5, 18, 70, 140};
    return ik_rng_between(rng, 1, most[ik_rng_between(rng, 0, IK_COUNT(most) - 1)]);
}

static void check_block(ik_level level, int64_t size, uint64_t seed) {
    ik_rng rng = {seed};
    const int64_t rows = draw_extent(&rng);
    const int64_t columns = rows < 4 && seed % 4 == 0 ? 700 + rows : draw_extent(&rng);
    const side to = draw_side(&rng, rows, columns, size, false);
    const side from = draw_side(&rng, rows, columns, size, true);

    /* Two arrays of bytes, which the fixture puts against guard pages. */
    ik_case c = {
        .count = 2,
        .operands = {{IK_OUTPUT, IK_U8, {1, {to.bytes}}}, {IK_OUTPUT, IK_U8, {1, {from.bytes}}}}};
    ik_fixture_place(&fixture, &c, ik_rng_one_in(&rng, 4) ? IK_AFTER_GUARD : IK_BEFORE_GUARD, 0);
    char *target = fixture.tensors[0].data, *source = fixture.tensors[1].data;
    char *expected = ik_fixture_read(&fixture, &c, 0);
    for (int64_t i = 0; i < from.bytes; i++)
        source[i] = (char)((uint64_t)i * 0x9e3779b1 >> 17);
    for (int64_t row = 0; row < rows; row++)
        for (int64_t column = 0; column < columns; column++)
            memcpy(expected + to.origin + row * to.row_step + column * to.column_step,
                   source + from.origin + row * from.row_step + column * from.column_step, size);

    const ik_strided to_matrix = ik_matrix(target + to.origin, 0, to.row_step, to.column_step);
    const ik_strided from_matrix =
        ik_matrix(source + from.origin, 0, from.row_step, from.column_step);
    context_for(level, 1)->kernels->layout.copy[ik_size_slot(size)](rows, columns, &to_matrix,
                                                                    &from_matrix);
    EXPECT(memcmp(target, expected, to.bytes) == 0, "on %s, size, extents and steps %s",
           ik_level_name(level),
           ik_list_text(7, (int64_t[]){size, rows, columns, to.row_step, to.column_step,
                                       from.row_step, from.column_step})
               .text);
    free(expected);
}

START_TEST(blocks_of_every_layout) {
    FOR_EACH_LEVEL(level) {
        for (int64_t size = 1; size <= 16; size *= 2)
            for (int64_t seed = 0; seed < repeats(level == IK_LEVEL_SCALAR ? 100 : 8000 / size);
                 seed++)
                check_block(level, size, seed);
    }
}
END_TEST

void ADD_TESTS(TCase *tests) { tcase_add_test(tests, blocks_of_every_layout); }
