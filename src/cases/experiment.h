/* An experiment is a case and one way to run it: all that the fuzzers draw, shrink and replay. */
#ifndef IK_CASES_EXPERIMENT_H
#define IK_CASES_EXPERIMENT_H

#include "cases/trial.h"

typedef struct ik_experiment {
    ik_recipe recipe;
    ik_setup setup;
} ik_experiment;

/* The cells of the ops or families that match a shell pattern. The caller frees `cells`. */
typedef struct ik_cell_list {
    ik_cell *cells;
    int32_t count;
} ik_cell_list;

ik_cell_list ik_list_cells(const char *pattern);

/* Most are small, and lengths next to a power of two are favoured. */
ik_recipe ik_draw_recipe(ik_rng *rng, ik_cell cell);

/* A matmul or convolution with enough work for oneDNN to be offered it, on an engine that may. */
ik_recipe ik_draw_large_product(ik_rng *rng, ik_cell cell);

ik_setup ik_draw_setup(ik_rng *rng, ik_level level);

bool ik_experiment_passes(ik_rig *rig, const ik_experiment *experiment, ik_report *report);

/* Replaces a failing experiment by the smallest and plainest one found that fails too. */
void ik_experiment_shrink(ik_rig *rig, ik_experiment *experiment,
                          void (*before_each)(const ik_experiment *));

/* One word that stands for the experiment, in this version of the library. */
typedef struct ik_ticket {
    char text[160];
} ik_ticket;

ik_ticket ik_experiment_ticket(const ik_experiment *experiment);
bool ik_experiment_from_ticket(ik_experiment *experiment, const char *ticket);

#endif
