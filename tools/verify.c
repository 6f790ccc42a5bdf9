/* Differential fuzzing: random cases on each ISA level and on the default context, against scalar
 * kernels on dense operands. */
#include "commands.h"

#include "cases/fuzz.h"
#include "reproducer.h"
#include <inttypes.h>
#include <math.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#define REPLAY "isokern verify --replay "

/* One f32 or bf16 product in this many is large, and takes as long as some hundred cases. */
enum { LARGE_PRODUCT_ODDS = 32, DEFAULT_SECONDS = 10 };

typedef struct settings {
    uint64_t seed, cases;
    double seconds;
    const char *pattern, *replay;
    ik_isa isa;
    bool json;
    bool default_is_reproducible;
} settings;

typedef struct tally {
    uint64_t cases, runs[IK_LEVEL_SLOTS];
    double seconds;
    bool failed;
    reproducer failure;
    ik_report report;
} tally;

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

static settings parse_arguments(int argc, char **argv) {
    static const struct option options[] = {{"help", no_argument, NULL, 'h'},
                                            {"seed", required_argument, NULL, 's'},
                                            {"seconds", required_argument, NULL, 't'},
                                            {"cases", required_argument, NULL, 'n'},
                                            {"op", required_argument, NULL, 'o'},
                                            {"isa", required_argument, NULL, 'i'},
                                            {"replay", required_argument, NULL, 'r'},
                                            {"json", no_argument, NULL, 'j'},
                                            {0}};
    settings s = {.seed = (uint64_t)time(NULL),
                  .pattern = "*",
                  .default_is_reproducible = default_options().engine == IK_ENGINE_REPRODUCIBLE};
    for (int letter; (letter = next_option(argc, argv, options));) {
        switch (letter) {
        case 's': s.seed = parse_count("--seed", trim(optarg), 0); break;
        case 'n': s.cases = parse_count("--cases", trim(optarg), 1); break;
        case 't': s.seconds = parse_seconds(trim(optarg)); break;
        case 'o': s.pattern = trim(optarg); break;
        case 'i': s.isa = parse_isa(optarg); break;
        case 'r': s.replay = optarg; break;
        default: s.json = true;
        }
    }
    if (s.seconds == 0)
        s.seconds = s.cases ? INFINITY : DEFAULT_SECONDS;
    if (s.cases == 0)
        s.cases = UINT64_MAX;
    return s;
}

static ik_fixture fixture;

/* A stray access hits a guard page, so the way to replay each run is ready before it starts. */
static reproducer_text running;

static bool passes(const reproducer *r, ik_report *report) {
    running = format_reproducer(r);
    return ik_matches_reference(&fixture, &r->spec, r->config, report);
}

static bool fails(const reproducer *r) { return !passes(r, &(ik_report){""}); }

static void report_crash(int signal_number) {
    const char *const parts[] = {"\nisokern: a case crashed. To run it again:\n  " REPLAY,
                                 running.text, "\n"};
    for (int32_t i = 0; i < IK_COUNT(parts) && write(2, parts[i], strlen(parts[i])) >= 0;)
        i++;
    signal(signal_number, SIG_DFL);
    raise(signal_number);
}

static bool is_chosen(const settings *s, ik_level level) {
    if (s->isa != IK_ISA_AUTO)
        return ik_levels[level].isa == s->isa && ik_level_runs(level);
    return level == IK_NO_LEVEL ? s->default_is_reproducible : ik_level_runs(level);
}

static const char *row_name(ik_level level) {
    return level == IK_NO_LEVEL ? "default" : ik_level_name(level);
}

static void run_case(const settings *s, tally *t, ik_case_spec spec, ik_rng *rng) {
    reproducer r = {.spec = spec, .config = {.level = IK_LEVEL_SCALAR, .threads = 1}};
    running = format_reproducer(&r);
    ik_case c;
    ik_case_make(&c, &spec);
    ik_outputs reference = ik_reference_outputs(&fixture, &c);
    for (ik_level level = IK_NO_LEVEL; level < IK_LEVEL_SLOTS && !t->failed; level++) {
        /* Drawn for every level, so that a seed means the same cases on any CPU. */
        r.config = ik_draw_config(rng, level);
        if (!is_chosen(s, level))
            continue;
        running = format_reproducer(&r);
        t->runs[level]++;
        t->failed = !ik_run_matches(&fixture, &c, &reference, r.config, NULL, &t->report);
        t->failure = r;
    }
    ik_outputs_free(&reference);
    ik_case_free(&c);
    t->cases++;
}

/* A family first, so that those with few ops, which are the intricate ones, get their share. */
static ik_typed_op draw_op(ik_rng *rng, const ik_op_list *list) {
    const ik_typed_op op = list->ops[ik_rng_between(rng, 0, list->count - 1)];
    if (ik_rng_one_in(rng, 2))
        return op;
    int32_t starts[64] = {0}, families = 1;
    for (int32_t i = 1; i < list->count; i++)
        if (list->ops[i].family != list->ops[i - 1].family)
            starts[families++] = i;
    starts[families] = list->count;
    const int64_t family = ik_rng_between(rng, 0, families - 1);
    return list->ops[ik_rng_between(rng, starts[family], starts[family + 1] - 1)];
}

static void fuzz(const settings *s, tally *t) {
    const ik_op_list list = ik_list_ops(s->pattern);
    if (list.count == 0)
        refuse("no op or family matches \"%s\"; `isokern info --kernels` lists them", s->pattern);
    const bool on_terminal = isatty(STDERR_FILENO);
    const double start = now(), interval = on_terminal ? 0.25 : 5;
    double next_progress = interval;
    ik_rng rng = {s->seed};
    while (!t->failed && t->cases < s->cases && t->seconds < s->seconds) {
        const ik_typed_op op = draw_op(&rng, &list);
        const bool large = ik_is_plain_product(&op) &&
                           (op.dtype == IK_F32 || op.dtype == IK_BF16) &&
                           ik_rng_one_in(&rng, LARGE_PRODUCT_ODDS);
        run_case(s, t, (large ? ik_draw_large_product : ik_draw_spec)(&rng, op), &rng);
        t->seconds = now() - start;
        if (t->seconds >= next_progress) {
            fprintf(stderr, "%.0f s, %" PRIu64 " cases%s", t->seconds, t->cases,
                    on_terminal ? "\r" : "\n");
            next_progress = t->seconds + interval;
        }
    }
    if (on_terminal)
        fputs("\033[K", stderr);
    free(list.ops);
    if (t->failed) {
        /* A race may not recur, and then the first report stands. */
        ik_report smaller;
        shrink_reproducer(&t->failure, fails);
        if (!passes(&t->failure, &smaller))
            t->report = smaller;
    }
}

static void replay(const settings *s, tally *t) {
    if (!parse_reproducer(&t->failure, s->replay))
        refuse("\"%s\" is not a case that this version printed", s->replay);
    if (t->failure.config.level && !ik_level_runs(t->failure.config.level))
        refuse("%s cannot run here", ik_level_name(t->failure.config.level));
    t->failed = !passes(&t->failure, &t->report);
    t->cases = t->runs[t->failure.config.level] = 1;
}

static const char *verdict(const tally *t, ik_level level) {
    if (t->failed && t->failure.config.level == level)
        return "mismatch";
    return t->runs[level] ? "ok" : !level || ik_level_runs(level) ? "not run" : "cannot run here";
}

static void print_text(const settings *s, const tally *t) {
    if (!s->replay)
        printf("seed %" PRIu64 ": %" PRIu64 " cases in %.1f s\n", s->seed, t->cases, t->seconds);
    for (ik_level level = IK_NO_LEVEL; level < IK_LEVEL_SLOTS; level++)
        printf("%-12s %10" PRIu64 "  %s\n", row_name(level), t->runs[level], verdict(t, level));
    if (t->failed)
        printf("\n%s\nTo run it again:\n  " REPLAY "%s\n", t->report.text,
               format_reproducer(&t->failure).text);
}

static void print_json(const settings *s, const tally *t) {
    printf("{\"ok\": %s, \"seed\": %" PRIu64 ", \"cases\": %" PRIu64
           ", \"seconds\": %.3f, \"isas\": {",
           t->failed ? "false" : "true", s->seed, t->cases, t->seconds);
    for (ik_level level = IK_NO_LEVEL; level < IK_LEVEL_SLOTS; level++)
        printf("%s\"%s\": {\"cases\": %" PRIu64 ", \"result\": \"%s\"}",
               level == IK_NO_LEVEL ? "" : ", ", row_name(level), t->runs[level],
               verdict(t, level));
    putchar('}');
    if (t->failed) {
        printf(", \"replay\": \"" REPLAY "%s\", \"mismatch\": \"",
               format_reproducer(&t->failure).text);
        for (const char *c = t->report.text; *c; c++)
            printf(*c < ' ' || *c == '"' || *c == '\\' ? "\\u%04x" : "%c", *c);
        putchar('"');
    }
    puts("}");
}

int verify_command(int argc, char **argv) {
    const settings s = parse_arguments(argc, argv);
    static const int crashes[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE};
    for (int32_t i = 0; i < IK_COUNT(crashes); i++)
        signal(crashes[i], report_crash);

    tally t = {0};
    (s.replay ? replay : fuzz)(&s, &t);
    ik_fixture_free(&fixture);
    (s.json ? print_json : print_text)(&s, &t);
    return t.failed ? EXIT_MISMATCH : EXIT_SUCCESS;
}
