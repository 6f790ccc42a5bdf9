/* No result depends on layout, overlap, threads or the caller's floating-point mode. */
#include "cases/experiment.h"
#include "core/context.h"
#include "platform/float_mode.h"
#include "support/harness.h"

static ik_recipe irregular_recipe(ik_cell cell, uint64_t seed) {
    ik_rng rng = {seed};
    const int64_t largest = seed % 8 == 7 ? 20000 : seed % 2 ? 2000 : 100;
    const int64_t size = ik_rng_between(&rng, 1, largest);
    return (ik_recipe){cell, true, size, (ik_mix)ik_rng_between(&rng, 0, IK_MIX_WILD), seed};
}

START_TEST(layouts_and_overlaps) {
    uint64_t seed = 0;
    FOR_EACH_CELL(cell) {
        for (int64_t i = 0; i < repeats(24); i++, seed++) {
            const ik_recipe recipe = irregular_recipe(cell, seed);
            ik_case c;
            ik_case_make(&c, &recipe);
            ik_outcome reference = ik_reference_outcome(&rig, &c);
            ik_report report;
            FOR_EACH_LEVEL(level) {
                const ik_placement placement = (ik_placement)((seed + level) % IK_PLACEMENT_COUNT);
                const ik_setup setup = {level, 1, placement, seed / 2 + level};
                EXPECT(ik_trial(&rig, &c, &reference, setup, NULL, &report), "%s", report.text);
            }
            ik_outcome_free(&reference);
            ik_case_free(&c);
        }
    }
}
END_TEST

/* Mostly through a host's parallel-for, since real threads are slow to wake on a busy machine. */
START_TEST(threads) {
    static const int32_t counts[] = {2, 3, 7};
    uint64_t seed = 0;
    FOR_EACH_CELL(cell) {
        for (int64_t i = 0; i < repeats(3); i++, seed++) {
            const ik_recipe recipe = {cell, i % 3 != 0, 20000, IK_MIX_TYPICAL, seed};
            ik_case c;
            ik_case_make(&c, &recipe);
            ik_outcome reference = ik_reference_outcome(&rig, &c);
            ik_report report;
            FOR_EACH_LEVEL(level) {
                const int32_t count = counts[(seed / 3 + i) % 3];
                const ik_setup setup = {level, count, seed % 2 ? IK_SCATTERED : IK_BEFORE_GUARD,
                                        seed / 2, .backwards = seed % 11 != 0};
                EXPECT(ik_trial(&rig, &c, &reference, setup, NULL, &report), "%s", report.text);
            }
            ik_outcome_free(&reference);
            ik_case_free(&c);
        }
    }
}
END_TEST

START_TEST(the_default_context) {
    ik_rng rng = {1};
    FOR_EACH_CELL(cell) {
        const bool onednn_could =
            ik_is_product(&cell) && (cell.dtype == IK_F32 || cell.dtype == IK_BF16);
        for (int64_t i = 0; i < repeats(onednn_could ? 4 : 1); i++) {
            const ik_experiment experiment = {
                (onednn_could ? ik_draw_large_product : ik_draw_recipe)(&rng, cell),
                {IK_NO_LEVEL, 1, i % 2 ? IK_SCATTERED : IK_BEFORE_GUARD, ik_rng_next(&rng)}};
            ik_report report;
            EXPECT(ik_experiment_passes(&rig, &experiment, &report), "%s", report.text);
        }
    }
}
END_TEST

/* Round towards zero, and flush subnormal inputs and results to zero. */
#ifdef __x86_64__
enum { HOSTILE_MODE = IK_STANDARD_FLOAT_MODE | 0xe040 };
#else
enum { HOSTILE_MODE = 0x1c00000 };
#endif

static bool in_hostile_mode(void) {
    return (ik_float_mode_get() & ~(ik_float_mode)IK_FLOAT_STATUS_BITS) == HOSTILE_MODE;
}

/* Stands for a pool whose workers have their own mode, which they must get back. */
static void hostile_workers(void *mode_was_lost, int32_t count, ik_task_fn *task, void *task_data) {
    const ik_float_mode callers = ik_float_mode_get();
    for (int32_t i = 0; i < count; i++) {
        ik_float_mode_set(HOSTILE_MODE);
        task(task_data, i);
        *(bool *)mode_was_lost |= !in_hostile_mode();
    }
    ik_float_mode_set(callers);
}

START_TEST(rounding_and_flush_to_zero) {
    uint64_t seed = 0;
    FOR_EACH_CELL(cell) {
        const ik_recipe recipe = {cell, false, 2500, (ik_mix)(seed++ % 2 * IK_MIX_WILD), 0};
        ik_case c;
        ik_case_make(&c, &recipe);
        ik_outcome reference = ik_reference_outcome(&rig, &c);
        FOR_EACH_LEVEL(level) {
            bool mode_was_lost = false;
            ik_context *ctx =
                ik_eager_context(level,
                                 (ik_context_options){.threads = 2,
                                                      .parallel_for = hostile_workers,
                                                      .parallel_for_data = &mode_was_lost},
                                 NULL);
            ik_float_mode_set(HOSTILE_MODE);
            ik_outcome outcome = ik_rig_run(&rig, ctx, &c, IK_SCATTERED, seed);
            mode_was_lost |= !in_hostile_mode();
            ik_float_mode_set(IK_STANDARD_FLOAT_MODE);
            EXPECT(!mode_was_lost, "%s changed the floating-point mode", cell.info->name);
            expect_same_outcome(&c, &reference, &outcome, ik_level_name(level));
            ik_context_destroy(ctx);
        }
        ik_outcome_free(&reference);
        ik_case_free(&c);
    }
}
END_TEST

void ADD_TESTS(TCase *tests) {
    tcase_add_test(tests, layouts_and_overlaps);
    tcase_add_test(tests, threads);
    tcase_add_test(tests, the_default_context);
    tcase_add_test(tests, rounding_and_flush_to_zero);
}
