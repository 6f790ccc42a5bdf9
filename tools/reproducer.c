#include "reproducer.h"

#include "cases/fuzz.h"
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

/* Shapes and values follow from the size and the seed, so one seed may miss a failing size. */
enum { SEEDS_PER_SIZE = 8 };

reproducer_text format_reproducer(const reproducer *r) {
    const ik_case_spec *spec = &r->spec;
    const ik_run_config *config = &r->config;
    reproducer_text word;
    snprintf(word.text, sizeof word.text,
             "%s:%s:%s:%d:%" PRId64 ":%d:%" PRIu64 ":%d:%d:%" PRIu64 ":%d", spec->op.info->name,
             ik_dtype_name(spec->op.dtype), ik_level_name(config->level), spec->irregular,
             spec->size, (int)spec->distribution, spec->seed, config->threads,
             (int)config->placement, config->seed, config->backwards);
    return word;
}

static ik_typed_op find_op(const char *name, const char *dtype_name) {
    for (ik_dtype dtype = IK_BOOL; ik_dtype_known(dtype); dtype++)
        if (strcmp(dtype_name, ik_dtype_name(dtype)) == 0)
            return ik_op_named(name, dtype);
    return (ik_typed_op){0};
}

/* IK_LEVEL_SLOTS if there is none. */
static ik_level find_level(const char *name) {
    ik_level level = IK_NO_LEVEL;
    while (level < IK_LEVEL_SLOTS && strcmp(name, ik_level_name(level)) != 0)
        level++;
    return level;
}

bool parse_reproducer(reproducer *r, const char *text) {
    char op[64], dtype[16], level[32], extra;
    uint32_t irregular, size, distribution, threads, placement, backwards;
    uint64_t case_seed, run_seed;
    if (sscanf(text, " %63[^:]:%15[^:]:%31[^:]:%u:%u:%u:%" SCNu64 ":%u:%u:%" SCNu64 ":%u %c", op,
               dtype, level, &irregular, &size, &distribution, &case_seed, &threads, &placement,
               &run_seed, &backwards, &extra) != 11)
        return false;
    r->spec = (ik_case_spec){.op = find_op(op, dtype),
                             .irregular = irregular,
                             .size = size,
                             .distribution = (ik_distribution)distribution,
                             .seed = case_seed};
    r->config = (ik_run_config){.level = find_level(level),
                                .threads = (int32_t)threads,
                                .placement = (ik_placement)placement,
                                .seed = run_seed,
                                .backwards = backwards};
    return r->spec.op.info && r->config.level < IK_LEVEL_SLOTS && size >= 1 &&
           size <= 2U * IK_FUZZ_LARGEST_SIZE && distribution < IK_DISTRIBUTION_COUNT &&
           threads >= 1 && threads <= IK_FUZZ_MOST_THREADS && placement < IK_PLACEMENT_COUNT;
}

static void use_one_thread(reproducer *r) { r->config.threads = 1; }
static void use_dense_operands(reproducer *r) { r->config.placement = IK_AFTER_GUARD; }
static void use_everyday_shapes(reproducer *r) { r->spec.irregular = false; }
static void use_typical_values(reproducer *r) { r->spec.distribution = IK_VALUES_TYPICAL; }

static bool adopt_size(reproducer *r, int64_t size, bool (*fails)(const reproducer *)) {
    reproducer candidate = *r;
    candidate.spec.size = size;
    for (int32_t i = 0; i < SEEDS_PER_SIZE; i++, candidate.spec.seed++) {
        if (fails(&candidate)) {
            *r = candidate;
            return true;
        }
    }
    return false;
}

/* Up in growing steps to the first size that fails, and then a bisection of the last step. */
static void shrink_size(reproducer *r, bool (*fails)(const reproducer *)) {
    int64_t passing = 0;
    while (passing + 1 < r->spec.size) {
        const int64_t size = passing + ik_min(1 + passing / 16, (r->spec.size - passing) / 2);
        if (!adopt_size(r, size, fails))
            passing = size;
    }
}

void shrink_reproducer(reproducer *r, bool (*fails)(const reproducer *candidate)) {
    static void (*const simplifications[])(reproducer *) = {
        use_one_thread, use_dense_operands, use_everyday_shapes, use_typical_values};
    for (int32_t i = 0; i < IK_COUNT(simplifications); i++) {
        reproducer candidate = *r;
        simplifications[i](&candidate);
        if (fails(&candidate))
            *r = candidate;
    }
    shrink_size(r, fails);
}
