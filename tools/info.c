#include "commands.h"

#include "cases/case.h"
#include "dispatch/levels.h"
#include "onednn/version.h"
#include "platform/features.h"
#include <sleef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void print_engines(const ik_context_options *options) {
#if IK_WITH_ONEDNN
    printf("oneDNN:         %s\n", ik_onednn_version().text);
#else
    puts("oneDNN:         not in this build");
#endif
    if (options->engine == IK_ENGINE_REPRODUCIBLE)
        puts("matmul, conv:   fixed-order kernels; the same bits everywhere");
    else
        puts("matmul, conv:   oneDNN for large f32 and bf16 work; its bits vary with the CPU and\n"
             "                threads, as ISOKERN_REPRODUCIBLE=0 allows");
    puts(ik_cpu_runs_fused_sleef
             ? "other ops:      the same bits everywhere"
             : "other ops:      the same bits everywhere, except that transcendentals differ\n"
               "                here, because this CPU lacks AVX2 and FMA");
}

/* A list as words after spaces, or as the elements of a JSON array. */
typedef struct list {
    bool json;
    int32_t count;
} list;

static void print_item(list *l, const char *name) {
    if (l->json)
        printf("%s\"%s\"", l->count ? ", " : "", name);
    else
        printf(" %s", name);
    l->count++;
}

static void print_features(list l) {
    const ik_features features = ik_detect_features();
    for (ik_feature feature = 0; feature < IK_FEATURE_COUNT; feature++)
        if (features >> feature & 1)
            print_item(&l, ik_feature_name(feature));
}

static void print_isas(list l) {
    IK_FOR_EACH_LEVEL(level)
        if (ik_levels[level].isa != ik_levels[ik_levels[level].parent].isa)
            print_item(&l, ik_level_name(level));
}

static void print_levels(list l) {
    IK_FOR_EACH_LEVEL(level)
        print_item(&l, ik_level_name(level));
}

static void print_machine_json(void) {
    const ik_context_options options = default_options();
    const list array = {.json = true};
    printf("{\"version\": \"%s\", \"numerics_version\": %d, \"features\": [", ik_version(),
           ik_numerics_version());
    print_features(array);
    printf("], \"isas\": [");
    print_isas(array);
    printf("], \"levels\": [");
    print_levels(array);
    printf("], \"isa\": \"%s\", \"level\": \"%s\", \"threads\": %d, \"sleef\": \"%d.%d.%d\", ",
           ik_isa_name(options.isa), ik_level_name(ik_best_level(options.isa)), options.threads,
           SLEEF_VERSION_MAJOR, SLEEF_VERSION_MINOR, SLEEF_VERSION_PATCHLEVEL);
#if IK_WITH_ONEDNN
    printf("\"onednn\": \"%s\", ", ik_onednn_version().text);
#else
    printf("\"onednn\": null, ");
#endif
    printf("\"reproducible_products\": %s, \"reproducible_transcendentals\": %s}\n",
           options.engine == IK_ENGINE_REPRODUCIBLE ? "true" : "false",
           ik_cpu_runs_fused_sleef ? "true" : "false");
}

static void print_machine(void) {
    const ik_context_options options = default_options();
    const list words = {.json = false};
    printf("isokern:        %s, numerics version %d\n", ik_version(), ik_numerics_version());
    printf("CPU features:  ");
    print_features(words);
    printf("%s\nsupported ISAs:", ik_detect_features() ? "" : " none that isokern uses");
    print_isas(words);
    printf("\nISA levels:    ");
    print_levels(words);
    printf("\nchosen ISA:     %s\n", ik_isa_name(options.isa));
    printf("chosen level:   %s\n", ik_level_name(ik_best_level(options.isa)));
    printf("threads:        %d\n", options.threads);
    printf("SLEEF:          %d.%d.%d, at build time\n", SLEEF_VERSION_MAJOR, SLEEF_VERSION_MINOR,
           SLEEF_VERSION_PATCHLEVEL);
    print_engines(&options);
}

static char what_runs(const ik_op_info *info, ik_dtype dtype) {
    if (!ik_dtype_in(dtype, info->dtypes))
        return ' ';
    if (ik_dtype_in(dtype, info->scalar_only))
        return 'S';
    if (ik_dtype_in(dtype, info->serial))
        return 'E';
    return ik_dtype_in(dtype, info->via_f32) ? 'W' : 'V';
}

static void print_family(const ik_family *family) {
    printf("\n## %s\n\n| %-20s |", family->name, "op");
    for (ik_dtype dtype = IK_BOOL; ik_dtype_known(dtype); dtype++)
        printf(" %s |", ik_dtype_name(dtype));
    printf("\n| -------------------- |");
    for (ik_dtype dtype = IK_BOOL; ik_dtype_known(dtype); dtype++)
        printf(" %.*s |", (int)strlen(ik_dtype_name(dtype)), "------");
    putchar('\n');

    const ik_op_info *end = family->ops + family->slots;
    for (const ik_op_info *info = family->ops; info < end; info++) {
        if (!info->name)
            continue;
        printf("| %-20s |", info->name);
        for (ik_dtype dtype = IK_BOOL; ik_dtype_known(dtype); dtype++)
            printf(" %-*c |", (int)strlen(ik_dtype_name(dtype)), what_runs(info, dtype));
        putchar('\n');
    }
    const char *gap = "\n";
    for (const ik_op_info *info = family->ops; info < end; info++) {
        if (info->scalar_only & info->dtypes) {
            printf("%s- S in %s: %s\n", gap, info->name, info->scalar_reason);
            gap = "";
        }
        if (info->serial & info->dtypes) {
            printf("%s- E in %s: %s\n", gap, info->name, info->serial_when);
            gap = "";
        }
    }
}

static void print_kernels(void) {
    puts("# Support table\n\n"
         "The output of `isokern info --kernels`: what runs for each op, dtype and ISA.\n\n"
         "| mark | scalar | avx2, avx512 and neon |\n"
         "| --- | --- | --- |\n"
         "| V | the reference | that ISA's vector kernels |\n"
         "| W | the reference | that ISA's f32 vector kernels, on tiles widened to f32 |\n"
         "| E | the reference | that ISA's kernels, an element at a time where a note says so |\n"
         "| S | the reference | the reference, for the reason under the table |\n"
         "| blank | `IK_UNSUPPORTED` | `IK_UNSUPPORTED` |\n\n"
         "In any op, an operand with gaps along every axis is moved an element at a time.");
    const ik_family *printed = NULL;
    for (ik_typed_op op = {0}; ik_next_op(&op); printed = op.family)
        if (op.family != printed)
            print_family(op.family);
}

/* {family: {op: {dtype: mark}}}, with the table's marks. */
static void print_kernels_json(void) {
    ik_typed_op last = {0};
    for (ik_typed_op op = {0}; ik_next_op(&op); last = op) {
        if (op.family != last.family)
            printf("%s\"%s\": {\"%s\": {", last.family ? "}}, " : "{", op.family->name,
                   op.info->name);
        else if (op.info != last.info)
            printf("}, \"%s\": {", op.info->name);
        else
            printf(", ");
        printf("\"%s\": \"%c\"", ik_dtype_name(op.dtype), what_runs(op.info, op.dtype));
    }
    puts("}}}");
}

int info_command(int argc, char **argv) {
    static const struct option options[] = {{"help", no_argument, NULL, 'h'},
                                            {"kernels", no_argument, NULL, 'k'},
                                            {"json", no_argument, NULL, 'j'},
                                            {0}};
    bool kernels = false, json = false;
    for (int letter; (letter = next_option(argc, argv, options));) {
        kernels |= letter == 'k';
        json |= letter == 'j';
    }
    if (kernels)
        (json ? print_kernels_json : print_kernels)();
    else
        (json ? print_machine_json : print_machine)();
    return EXIT_SUCCESS;
}
