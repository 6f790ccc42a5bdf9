/* Each op's digest against the one that this release recorded, and a hash of each family's. */
#include "commands.h"

#include "cases/digest.h"
#include "dispatch/levels.h"
#include "platform/features.h"
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const ik_digest history[] = {
#include "digest_history.inc"
};

static bool is_recorded(const ik_digest *d) {
    for (int32_t i = IK_COUNT(history); i-- > 0;)
        if (strcmp(history[i].name, d->name) == 0)
            return history[i].hash == d->hash;
    return false;
}

typedef struct outcome {
    const ik_family *family;
    ik_digest digest;
    bool passed;
} outcome;

typedef struct outcomes {
    outcome *all;
    int32_t count, failures;
} outcomes;

static outcomes check_digests(const ik_context *ctx) {
    outcomes o = {0};
    for (ik_typed_op op = {0}; ik_next_op(&op);) {
        if (!ik_starts_digest(op))
            continue;
        outcome *grown = realloc(o.all, (o.count + 1) * sizeof *grown);
        if (!grown)
            refuse("out of memory");
        o.all = grown;
        outcome *next = &o.all[o.count++];
        if (ik_compute_digest(ctx, &next->digest, op) != IK_OK)
            refuse("%s", ik_last_error());
        next->family = op.family;
        next->passed = is_recorded(&next->digest);
        o.failures += !next->passed;
    }
    return o;
}

/* The outcomes from `first` on that are of its family. */
static outcomes family_at(const outcomes *o, int32_t first) {
    outcomes f = {.all = o->all + first};
    for (; first + f.count < o->count && f.all[f.count].family == f.all->family; f.count++)
        f.failures += !f.all[f.count].passed;
    return f;
}

static uint64_t combined_hash(const outcomes *o) {
    uint64_t hash = IK_HASH_START;
    for (int32_t i = 0; i < o->count; i++)
        hash = ik_hash(hash, &o->all[i].digest.hash, sizeof hash);
    return hash;
}

static void print_failures(const outcomes *o, const char *quote) {
    for (int32_t i = 0, printed = 0; i < o->count; i++)
        if (!o->all[i].passed)
            printf("%s%s%s%s", printed++ ? ", " : "", quote, o->all[i].digest.name, quote);
}

/* Nothing here names the machine, so that two machines' outputs can be compared. */
static void print_text(const outcomes *o) {
    printf("numerics version %d\n", ik_numerics_version());
    for (int32_t first = 0; first < o->count;) {
        const outcomes f = family_at(o, first);
        printf("%016" PRIx64 " %-12s %s", combined_hash(&f), f.all->family->name,
               f.failures ? "fail: " : "pass");
        print_failures(&f, "");
        putchar('\n');
        first += f.count;
    }
    printf("%s: %d of %d digests are as isokern %s recorded them\n", o->failures ? "fail" : "pass",
           o->count - o->failures, o->count, ik_version());
}

static void print_json(const outcomes *o, const ik_context_options *options) {
    printf("{\"ok\": %s, \"version\": \"%s\", \"numerics_version\": %d, \"isa\": \"%s\", "
           "\"level\": \"%s\", \"threads\": %d, \"families\": {",
           o->failures ? "false" : "true", ik_version(), ik_numerics_version(),
           ik_isa_name(options->isa), ik_level_name(ik_best_level(options->isa)), options->threads);
    for (int32_t first = 0; first < o->count;) {
        const outcomes f = family_at(o, first);
        printf("%s\"%s\": {\"hash\": \"%016" PRIx64 "\", \"ok\": %s, \"failed\": [",
               first ? ", " : "", f.all->family->name, combined_hash(&f),
               f.failures ? "false" : "true");
        print_failures(&f, "\"");
        printf("]}");
        first += f.count;
    }
    puts("}}");
}

int digest_command(int argc, char **argv) {
    static const struct option flags[] = {{"help", no_argument, NULL, 'h'},
                                          {"isa", required_argument, NULL, 'i'},
                                          {"json", no_argument, NULL, 'j'},
                                          {0}};
    ik_context_options options = {.size = sizeof options, .engine = IK_ENGINE_REPRODUCIBLE};
    bool json = false;
    for (int letter; (letter = next_option(argc, argv, flags));) {
        if (letter == 'i')
            options.isa = parse_isa(optarg);
        else
            json = true;
    }
    ik_context *ctx;
    if (ik_context_create(&ctx, &options) != IK_OK ||
        ik_context_get_options(ctx, &options) != IK_OK)
        refuse_for_library();
    if (!ik_cpu_runs_fused_sleef)
        fputs("This CPU lacks AVX2 and FMA: ops with transcendentals will fail.\n", stderr);

    const outcomes o = check_digests(ctx);
    if (json)
        print_json(&o, &options);
    else
        print_text(&o);
    free(o.all);
    ik_context_destroy(ctx);
    return o.failures ? EXIT_MISMATCH : EXIT_SUCCESS;
}
