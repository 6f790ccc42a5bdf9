/* No result depends on layout, overlap, threads or the caller's floating-point mode. */
#include "cases/fuzz.h"
#include "core/context.h"
#include "platform/float_mode.h"
#include "support/harness.h"

static ik_case_spec irregular_spec(ik_typed_op op, uint64_t seed) {
    ik_rng rng = {seed};
    const int64_t largest = seed % 8 == 7 ? 20000 : seed % 2 ? 2000 : 100;
    const int64_t size = ik_rng_between(&rng, 1, largest);
    return (ik_case_spec){.op = op,
                          .irregular = true,
                          .size = size,
                          .distribution = (ik_distribution)ik_rng_between(&rng, 0, IK_VALUES_WILD),
                          .seed = seed};
}

START_TEST(layouts_and_overlaps) {
    uint64_t seed = 0;
    FOR_EACH_OP(op) {
        for (int64_t i = 0; i < repeats(24); i++, seed++) {
            const ik_case_spec spec = irregular_spec(op, seed);
            ik_case c;
            ik_case_make(&c, &spec);
            ik_outputs reference = ik_reference_outputs(&fixture, &c);
            FOR_EACH_LEVEL(level) {
                const ik_placement placement = (ik_placement)((seed + level) % IK_PLACEMENT_COUNT);
                const ik_run_config config = {
                    .level = level, .threads = 1, .placement = placement, .seed = seed / 2 + level};
                expect_run_matches(&c, &reference, config);
            }
            ik_outputs_free(&reference);
            ik_case_free(&c);
        }
    }
}
END_TEST

/* Mostly through a host's parallel-for, since real threads are slow to wake on a busy machine. */
START_TEST(threads) {
    static const int32_t counts[] = {2, 3, 7};
    uint64_t seed = 0;
    FOR_EACH_OP(op) {
        for (int64_t i = 0; i < repeats(3); i++, seed++) {
            const ik_case_spec spec = {.op = op,
                                       .irregular = i % 3 != 0,
                                       .size = 20000,
                                       .distribution = IK_VALUES_TYPICAL,
                                       .seed = seed};
            ik_case c;
            ik_case_make(&c, &spec);
            ik_outputs reference = ik_reference_outputs(&fixture, &c);
            FOR_EACH_LEVEL(level) {
                const int32_t count = counts[(seed / 3 + i) % 3];
                const ik_run_config config = {.level = level,
                                              .threads = count,
                                              .placement =
                                                  seed % 2 ? IK_SCATTERED : IK_BEFORE_GUARD,
                                              .seed = seed / 2,
                                              .backwards = seed % 11 != 0};
                expect_run_matches(&c, &reference, config);
            }
            ik_outputs_free(&reference);
            ik_case_free(&c);
        }
    }
}
END_TEST

START_TEST(the_default_context) {
    ik_rng rng = {1};
    FOR_EACH_OP(op) {
        const bool onednn_could =
            ik_is_plain_product(&op) && (op.dtype == IK_F32 || op.dtype == IK_BF16);
        for (int64_t i = 0; i < repeats(onednn_could ? 4 : 1); i++) {
            const ik_case_spec spec =
                (onednn_could ? ik_draw_large_product : ik_draw_spec)(&rng, op);
            const ik_run_config config = {.level = IK_NO_LEVEL,
                                          .placement = i % 2 ? IK_SCATTERED : IK_BEFORE_GUARD,
                                          .seed = ik_rng_next(&rng)};
            ik_report report;
            EXPECT(ik_matches_reference(&fixture, &spec, config, &report), "%s", report.text);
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
    FOR_EACH_OP(op) {
        const ik_case_spec spec = {.op = op,
                                   .size = 2500,
                                   .distribution = (ik_distribution)(seed++ % 2 * IK_VALUES_WILD),
                                   .seed = 0};
        ik_case c;
        ik_case_make(&c, &spec);
        ik_outputs reference = ik_reference_outputs(&fixture, &c);
        FOR_EACH_LEVEL(level) {
            bool mode_was_lost = false;
            ik_context *ctx =
                ik_eager_context(level,
                                 (ik_context_options){.threads = 2,
                                                      .parallel_for = hostile_workers,
                                                      .parallel_for_data = &mode_was_lost},
                                 NULL);
            ik_float_mode_set(HOSTILE_MODE);
            ik_outputs outputs = ik_fixture_run(&fixture, ctx, &c, IK_SCATTERED, seed);
            mode_was_lost |= !in_hostile_mode();
            ik_float_mode_set(IK_STANDARD_FLOAT_MODE);
            EXPECT(!mode_was_lost, "%s changed the floating-point mode", op.info->name);
            expect_same_outputs(&c, &reference, &outputs, ik_level_name(level));
            ik_context_destroy(ctx);
        }
        ik_outputs_free(&reference);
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
