/* isokern-tests [PATTERN]... runs the suites whose names match a shell pattern; by default, all
 * but the slow ones. It exits with 1 if a test fails, 2 if it is misused, and 77 if no test
 * applies. */
#include "support/harness.h"

#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define SUITE(name, add_tests) void add_tests(TCase *tests);
#include "suites.inc"
#undef SUITE

static const struct {
    const char *name;
    void (*add_tests)(TCase *tests);
} suites[] = {
#define SUITE(name, add_tests) {name, add_tests},
#include "suites.inc"
#undef SUITE
};

enum { EXIT_SKIPPED = 77, MOST_THREADS = 8 };

ik_fixture fixture;

void expect_error(ik_status actual, ik_status expected, const char *text, const char *file,
                  int line) {
    EXPECT(actual == expected && strstr(ik_last_error(), text),
           "%s:%d: expected %s with \"%s\", got %s with \"%s\"", file, line,
           ik_status_name(expected), text, ik_status_name(actual), actual ? ik_last_error() : "");
}

void expect_same_outputs(const ik_case *c, const ik_outputs *expected, ik_outputs *actual,
                         const char *setting) {
    ik_report report = {""}, why;
    if (!ik_outputs_match(c, expected, actual, why.text, sizeof why.text)) {
        ik_describe_case(&report, c, NULL);
        ck_abort_msg("%s  %s: %s", report.text, setting, why.text);
    }
    ik_outputs_free(actual);
}

void expect_run_matches(const ik_case *c, const ik_outputs *expected, ik_run_config config) {
    ik_report report;
    EXPECT(ik_run_matches(&fixture, c, expected, config, NULL, &report), "%s", report.text);
}

void expect_on_every_level(const ik_case *c, const ik_outputs *expected, uint64_t seed) {
    static const int32_t threads[] = {1, 1, 1, 2, 1, 1, 1, 3, 1, 1, 7};
    FOR_EACH_LEVEL(level) {
        const ik_run_config config = {.level = level,
                                      .threads = threads[seed % IK_COUNT(threads)],
                                      .placement =
                                          (ik_placement)((seed + level) % IK_PLACEMENT_COUNT),
                                      .seed = seed};
        expect_run_matches(c, expected, config);
    }
}

bool next_level(ik_level *level) {
    while ((*level = ik_next_level(*level)))
        if (settings.isa == IK_ISA_AUTO || settings.isa == ik_levels[*level].isa)
            return true;
    return false;
}

bool next_op(ik_typed_op *op) {
    while (ik_next_op(op))
        if (!settings.ops || ik_op_matches(op, settings.ops))
            return true;
    return false;
}

const ik_context *context_for(ik_level level, int32_t threads) {
    static ik_context *made[IK_LEVEL_SLOTS][MOST_THREADS + 1];
    if (!made[level][threads])
        made[level][threads] = ik_eager_context(
            level, (ik_context_options){.threads = threads, .engine = IK_ENGINE_REPRODUCIBLE},
            NULL);
    return made[level][threads];
}

int64_t repeats(int64_t usual) { return ik_ceil_div(usual * settings.percent, 100); }

static bool names_a_suite(const char *pattern) {
    for (int32_t i = 0; i < IK_COUNT(suites); i++)
        if (fnmatch(pattern, suites[i].name, 0) == 0)
            return true;
    return false;
}

static bool is_wanted(const char *suite, int argc, char **argv) {
    for (int i = 1; i < argc; i++)
        if (fnmatch(argv[i], suite, 0) == 0)
            return true;
    return argc == 1 && !strstr(suite, "_slow");
}

static void print_levels(void) {
    printf("Levels:");
    FOR_EACH_LEVEL(level) {
        printf(" %s", ik_level_name(level));
    }
    putchar('\n');
    for (ik_level level = IK_LEVEL_SCALAR; level < IK_LEVEL_SLOTS; level++)
        if (!ik_level_runs(level))
            printf("Skipping %s, which cannot run here.\n", ik_level_name(level));
}

int main(int argc, char **argv) {
    read_settings();
    for (int i = 1; i < argc; i++)
        if (!names_a_suite(argv[i]))
            refuse("no suite matches \"%s\"; each is named after its file, as in core/contexts",
                   argv[i]);
    print_levels();

    SRunner *runner = srunner_create(NULL);
    for (int32_t i = 0; i < IK_COUNT(suites); i++) {
        if (!is_wanted(suites[i].name, argc, argv))
            continue;
        Suite *suite = suite_create(suites[i].name);
        TCase *tests = tcase_create("all");
        suites[i].add_tests(tests);
        suite_add_tcase(suite, tests);
        srunner_add_suite(runner, suite);
    }
    /* The tests share their contexts and their operands' memory. */
    srunner_set_fork_status(runner, CK_NOFORK);
    check_set_max_msg_size(2 * sizeof(ik_report));
    srunner_run_all(runner, CK_ENV);
    const int ran = srunner_ntests_run(runner), failed = srunner_ntests_failed(runner);
    srunner_free(runner);
    return failed ? EXIT_FAILURE : ran ? EXIT_SUCCESS : EXIT_SKIPPED;
}
