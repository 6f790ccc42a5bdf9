/* Every op, dtype and ISA against the scalar reference, byte for byte. */
#include "core/context.h"
#include "support/harness.h"

/* Returns the IK_RAN_ bits of the vector ISAs. */
static uint32_t compare_isas(ik_recipe recipe, ik_placement placement) {
    ik_case c;
    ik_case_make(&c, &recipe);
    ik_outcome reference = ik_reference_outcome(&rig, &c);
    ik_report report;
    uint32_t ran = 0;
    FOR_EACH_LEVEL(level) {
        const ik_setup setup = {level, 1, placement, recipe.seed};
        if (level != IK_LEVEL_SCALAR || placement == IK_IN_PLACE)
            EXPECT(ik_trial(&rig, &c, &reference, setup, level == IK_LEVEL_SCALAR ? NULL : &ran,
                            &report),
                   "%s", report.text);
    }
    ik_outcome_free(&reference);
    ik_case_free(&c);
    return ran;
}

START_TEST(lengths_around_each_edge) {
    /* Vectors of every ISA and element size, unrolled loops, tiles and summation blocks. */
    static const int64_t edges[] = {2, 4, 8, 16, 32, 64, 128, 256, 512, 1024, 2048, 4096, 8192};
    static const ik_placement placements[] = {IK_BEFORE_GUARD, IK_AFTER_GUARD, IK_IN_PLACE};
    uint64_t seed = 0;
    FOR_EACH_CELL(cell) {
        for (int32_t i = 0; i < ik_min(IK_COUNT(edges), 7 + repeats(6)); i++, seed++)
            for (int64_t size = edges[i] - 1; size <= edges[i] + 1; size++, seed++)
                compare_isas((ik_recipe){cell, false, size, (ik_mix)(seed % 3), seed},
                             placements[seed / 4 % 3]);
    }
}
END_TEST

START_TEST(special_values_in_every_position) {
    FOR_EACH_CELL(cell) {
        const int64_t every_pair = IK_SPECIAL_VALUES * IK_SPECIAL_VALUES;
        compare_isas((ik_recipe){cell, false, every_pair, IK_MIX_SPECIALS, 0}, IK_AFTER_GUARD);
        /* A whole vector and the longest tail, for the widest vector of the narrowest type. */
        for (int64_t turn = 0; turn < ik_min(repeats(IK_SPECIAL_VALUES), IK_SPECIAL_VALUES); turn++)
            compare_isas((ik_recipe){cell, false, 127, IK_MIX_SPECIALS, turn}, IK_BEFORE_GUARD);
    }
}
END_TEST

START_TEST(vector_kernels_really_run) {
    FOR_EACH_CELL(cell) {
        const uint32_t ran =
            compare_isas((ik_recipe){cell, false, 1000, IK_MIX_TYPICAL, 0}, IK_AFTER_GUARD);
        const bool scalar_only = ik_dtype_in(cell.dtype, cell.info->scalar_only);
        EXPECT(ran & (scalar_only ? IK_RAN_SCALAR : IK_RAN_VECTOR),
               "%s %s: the catalogue promises a %s kernel, but none ran", cell.info->name,
               ik_dtype_name(cell.dtype), scalar_only ? "scalar" : "vector");
        EXPECT(!scalar_only || cell.info->scalar_reason, "%s gives no reason", cell.info->name);
    }
}
END_TEST

void ADD_TESTS(TCase *tests) {
    tcase_add_test(tests, lengths_around_each_edge);
    tcase_add_test(tests, special_values_in_every_position);
    if (ik_level_runs(IK_LEVEL_AVX2) || ik_level_runs(IK_LEVEL_NEON))
        tcase_add_test(tests, vector_kernels_really_run);
}
