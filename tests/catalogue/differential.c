/* Every op, dtype and ISA level against the scalar reference, byte for byte. */
#include "core/context.h"
#include "support/harness.h"

/* Returns the IK_RAN_ bits of the vector levels. */
static uint32_t compare_levels(ik_case_spec spec, ik_placement placement) {
    ik_case c;
    ik_case_make(&c, &spec);
    ik_outputs reference = ik_reference_outputs(&fixture, &c);
    ik_report report;
    uint32_t ran = 0;
    FOR_EACH_LEVEL(level) {
        const ik_run_config config = {
            .level = level, .threads = 1, .placement = placement, .seed = spec.seed};
        if (level != IK_LEVEL_SCALAR || placement == IK_IN_PLACE)
            EXPECT(ik_run_matches(&fixture, &c, &reference, config,
                                  level == IK_LEVEL_SCALAR ? NULL : &ran, &report),
                   "%s", report.text);
    }
    ik_outputs_free(&reference);
    ik_case_free(&c);
    return ran;
}

START_TEST(lengths_around_each_edge) {
    /* Vectors of every ISA and element size, unrolled loops, tiles and summation blocks. */
    static const int64_t edges[] = {2, 4, 8, 16, 32, 64, 128, 256, 512, 1024, 2048, 4096, 8192};
    static const ik_placement placements[] = {IK_BEFORE_GUARD, IK_AFTER_GUARD, IK_IN_PLACE};
    uint64_t seed = 0;
    FOR_EACH_OP(op) {
        for (int32_t i = 0; i < ik_min(IK_COUNT(edges), 7 + repeats(6)); i++, seed++)
            for (int64_t size = edges[i] - 1; size <= edges[i] + 1; size++, seed++)
                compare_levels((ik_case_spec){.op = op,
                                              .size = size,
                                              .distribution = (ik_distribution)(seed % 3),
                                              .seed = seed},
                               placements[seed / 4 % 3]);
    }
}
END_TEST

START_TEST(special_values_in_every_position) {
    FOR_EACH_OP(op) {
        const int64_t every_pair = IK_SPECIAL_VALUES * IK_SPECIAL_VALUES;
        compare_levels(
            (ik_case_spec){
                .op = op, .size = every_pair, .distribution = IK_VALUES_SPECIALS, .seed = 0},
            IK_AFTER_GUARD);
        /* A whole vector and the longest tail, for the widest vector of the narrowest type. */
        for (int64_t turn = 0; turn < ik_min(repeats(IK_SPECIAL_VALUES), IK_SPECIAL_VALUES); turn++)
            compare_levels(
                (ik_case_spec){
                    .op = op, .size = 127, .distribution = IK_VALUES_SPECIALS, .seed = turn},
                IK_BEFORE_GUARD);
    }
}
END_TEST

START_TEST(vector_kernels_really_run) {
    FOR_EACH_OP(op) {
        const uint32_t ran = compare_levels(
            (ik_case_spec){.op = op, .size = 1000, .distribution = IK_VALUES_TYPICAL, .seed = 0},
            IK_AFTER_GUARD);
        const bool scalar_only = ik_dtype_in(op.dtype, op.info->scalar_only);
        EXPECT(ran & (scalar_only ? IK_RAN_SCALAR : IK_RAN_VECTOR),
               "%s %s: the catalogue promises a %s kernel, but none ran", op.info->name,
               ik_dtype_name(op.dtype), scalar_only ? "scalar" : "vector");
        EXPECT(!scalar_only || op.info->scalar_reason, "%s gives no reason", op.info->name);
        EXPECT(!op.info->serial == !op.info->serial_when, "%s: serial and serial_when go together",
               op.info->name);
    }
}
END_TEST

void ADD_TESTS(TCase *tests) {
    tcase_add_test(tests, lengths_around_each_edge);
    tcase_add_test(tests, special_values_in_every_position);
    if (ik_best_level(settings.isa) != IK_LEVEL_SCALAR)
        tcase_add_test(tests, vector_kernels_really_run);
}
