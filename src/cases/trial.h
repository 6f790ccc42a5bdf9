/* A trial runs a case one way and compares the bytes with the reference: scalar kernels, one
 * thread, dense operands. */
#ifndef IK_CASES_TRIAL_H
#define IK_CASES_TRIAL_H

#include "cases/rig.h"
#include "dispatch/levels.h"

typedef struct ik_setup {
    ik_level level; /* IK_NO_LEVEL stands for the default context, which has its own threads */
    int32_t threads;
    ik_placement placement;
    uint64_t seed;  /* of the placement; an odd one also streams outputs of any size */
    bool backwards; /* in place of the pool, a parallel-for that runs the tasks last to first */
} ik_setup;

typedef struct ik_report {
    char text[4096];
} ik_report;

/* A context that splits even the smallest work between its threads, and collects IK_RAN_ bits in
 * *trace unless that is NULL. With IK_NO_LEVEL it chooses as usual. It aborts if the options are
 * bad. */
ik_context *ik_eager_context(ik_level level, ik_context_options options, uint32_t *trace);

ik_outcome ik_reference_outcome(ik_rig *rig, const ik_case *c);

/* False, with a report, if the bytes differ or a vector ISA ran a scalar kernel that the catalogue
 * does not own up to. *trace, unless NULL, gains the IK_RAN_ bits. */
bool ik_trial(ik_rig *rig, const ik_case *c, const ik_outcome *reference, ik_setup setup,
              uint32_t *trace, ik_report *report);

/* The op, dtypes, shapes and parameters; and strides, if `rig` is not NULL. */
void ik_describe_case(ik_report *report, const ik_case *c, const ik_rig *rig);

#endif
