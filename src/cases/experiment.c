#include "cases/experiment.h"

#include "onednn/engine.h"
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    LARGEST_SIZE_BITS = 16,
    LARGEST_PRODUCT_SIZE = 1 << 21,
    MOST_THREADS = 8,
    SEEDS_PER_SIZE = 8
};

ik_cell_list ik_list_cells(const char *pattern) {
    int64_t all = 0;
    for (ik_cell cell = {0}; ik_next_cell(&cell);)
        all++;
    ik_cell_list list = {ik_must_allocate(all * (int64_t)sizeof(ik_cell)), 0};
    for (ik_cell cell = {0}; ik_next_cell(&cell);)
        if (ik_cell_matches(&cell, pattern))
            list.cells[list.count++] = cell;
    return list;
}

ik_recipe ik_draw_recipe(ik_rng *rng, ik_cell cell) {
    ik_recipe recipe = {.cell = cell};
    recipe.irregular = !ik_rng_one_in(rng, 4);
    const int64_t most_bits = ik_rng_one_in(rng, 16) ? LARGEST_SIZE_BITS : 11;
    const int64_t power = (int64_t)1 << ik_rng_between(rng, 1, most_bits);
    recipe.size = ik_rng_one_in(rng, 4) ? ik_rng_between(rng, power - 1, power + 1)
                                        : ik_rng_between(rng, power / 2, power);
    recipe.mix = (ik_mix)ik_rng_between(rng, 0, IK_MIX_COUNT - 1);
    recipe.seed = ik_rng_next(rng) >> 32;
    return recipe;
}

ik_recipe ik_draw_large_product(ik_rng *rng, ik_cell cell) {
    for (;;) {
        ik_recipe recipe = ik_draw_recipe(rng, cell);
        recipe.size = ik_rng_between(rng, 1, LARGEST_PRODUCT_SIZE) >> ik_rng_between(rng, 0, 5) | 1;
        const double flops = ik_recipe_flops(&recipe);
        /* The reference would take seconds over more. */
        if (flops >= IK_ONEDNN_LEAST_FLOPS && flops <= 10 * IK_ONEDNN_LEAST_FLOPS)
            return recipe;
    }
}

ik_setup ik_draw_setup(ik_rng *rng, ik_level level) {
    ik_setup setup = {.level = level};
    setup.threads = ik_rng_one_in(rng, 2) ? 1 : (int32_t)ik_rng_between(rng, 2, MOST_THREADS);
    setup.placement = (ik_placement)ik_rng_between(rng, 0, IK_PLACEMENT_COUNT - 1);
    setup.seed = ik_rng_next(rng) >> 32;
    /* Waking real threads takes far longer than a small case. */
    setup.backwards = !ik_rng_one_in(rng, 64);
    return setup;
}

bool ik_experiment_passes(ik_rig *rig, const ik_experiment *experiment, ik_report *report) {
    ik_case c;
    ik_case_make(&c, &experiment->recipe);
    ik_outcome reference = ik_reference_outcome(rig, &c);
    const bool passed = ik_trial(rig, &c, &reference, experiment->setup, NULL, report);
    ik_outcome_free(&reference);
    ik_case_free(&c);
    return passed;
}

typedef struct shrinker {
    ik_rig *rig;
    ik_experiment *best;
    void (*before_each)(const ik_experiment *);
} shrinker;

static bool adopt_if_failing(const shrinker *s, ik_experiment candidate) {
    ik_report report;
    s->before_each(&candidate);
    if (ik_experiment_passes(s->rig, &candidate, &report))
        return false;
    *s->best = candidate;
    return true;
}

/* Shapes and values follow from the size and the seed, so each size gets several seeds. */
static void shrink_size(const shrinker *s) {
    for (int64_t size = 1; size < s->best->recipe.size; size += 1 + size / 16) {
        ik_experiment candidate = *s->best;
        candidate.recipe.size = size;
        for (int32_t i = 0; i < SEEDS_PER_SIZE; i++, candidate.recipe.seed++)
            if (adopt_if_failing(s, candidate))
                return;
    }
}

void ik_experiment_shrink(ik_rig *rig, ik_experiment *experiment,
                          void (*before_each)(const ik_experiment *)) {
    const shrinker s = {rig, experiment, before_each};
    ik_experiment plainer = *experiment;
    plainer.setup.threads = 1;
    adopt_if_failing(&s, plainer);
    plainer = *experiment;
    plainer.setup.placement = IK_AFTER_GUARD;
    adopt_if_failing(&s, plainer);
    plainer = *experiment;
    plainer.recipe.irregular = false;
    adopt_if_failing(&s, plainer);
    plainer = *experiment;
    plainer.recipe.mix = IK_MIX_TYPICAL;
    adopt_if_failing(&s, plainer);
    shrink_size(&s);
}

ik_ticket ik_experiment_ticket(const ik_experiment *experiment) {
    const ik_recipe *r = &experiment->recipe;
    const ik_setup *s = &experiment->setup;
    ik_ticket ticket;
    snprintf(ticket.text, sizeof ticket.text,
             "%s:%s:%s:%d:%" PRId64 ":%d:%" PRIu64 ":%d:%d:%" PRIu64 ":%d", r->cell.info->name,
             ik_dtype_name(r->cell.dtype), ik_level_name(s->level), r->irregular, r->size,
             (int)r->mix, r->seed, s->threads, (int)s->placement, s->seed, s->backwards);
    return ticket;
}

bool ik_experiment_from_ticket(ik_experiment *experiment, const char *ticket) {
    char op[64], dtype[16], level[32], extra;
    uint32_t irregular, size, mix, threads, placement, backwards;
    ik_recipe *r = &experiment->recipe;
    ik_setup *s = &experiment->setup;
    if (sscanf(ticket, " %63[^:]:%15[^:]:%31[^:]:%u:%u:%u:%" SCNu64 ":%u:%u:%" SCNu64 ":%u %c", op,
               dtype, level, &irregular, &size, &mix, &r->seed, &threads, &placement, &s->seed,
               &backwards, &extra) != 11)
        return false;
    ik_dtype named = IK_BOOL;
    while (named < IK_C128 && strcmp(dtype, ik_dtype_name(named)) != 0)
        named++;
    s->level = IK_LEVEL_SLOTS - 1;
    while (s->level && strcmp(level, ik_level_name(s->level)) != 0)
        s->level--;
    r->cell = ik_find_cell(op, named);
    r->irregular = irregular;
    r->size = size;
    r->mix = (ik_mix)mix;
    s->threads = (int32_t)threads;
    s->placement = (ik_placement)placement;
    s->backwards = backwards;
    return r->cell.info && strcmp(dtype, ik_dtype_name(named)) == 0 &&
           strcmp(level, ik_level_name(s->level)) == 0 && size >= 1 &&
           size <= 2U * LARGEST_PRODUCT_SIZE && mix < IK_MIX_COUNT && threads >= 1 &&
           threads <= MOST_THREADS && placement < IK_PLACEMENT_COUNT;
}
