/* Runs a case one way, and compares its outputs with the expected bytes. */
#ifndef IK_CASES_COMPARE_H
#define IK_CASES_COMPARE_H

#include "cases/fixture.h"
#include "dispatch/levels.h"

/* One way to run a case. Nothing in it may change the outputs. */
typedef struct ik_run_config {
    ik_level level; /* IK_NO_LEVEL stands for the default context, which has its own threads */
    int32_t threads;
    ik_placement placement;
    uint64_t seed;  /* of the placement; an odd one also has small outputs bypass the cache */
    bool backwards; /* in place of the pool, a parallel-for that runs the tasks last to first */
} ik_run_config;

typedef struct ik_report {
    char text[4096];
} ik_report;

/* A context that splits even the smallest work between its threads, and collects IK_RAN_ bits in
 * *trace unless that is NULL. IK_NO_LEVEL leaves the level to the library. Bad options abort. */
ik_context *ik_eager_context(ik_level level, ik_context_options options, uint32_t *trace);

/* From the scalar kernels, on one thread and dense operands. */
ik_outputs ik_reference_outputs(ik_fixture *fixture, const ik_case *c);

/* True if `actual` succeeded cleanly with the bytes of `expected`. Otherwise says what is wrong. */
bool ik_outputs_match(const ik_case *c, const ik_outputs *expected, const ik_outputs *actual,
                      char *why, size_t why_size);

/* False, with a report, if the bytes differ or a vector level ran a scalar kernel that the
 * catalogue does not own up to. *trace, unless NULL, gains the IK_RAN_ bits. */
bool ik_run_matches(ik_fixture *fixture, const ik_case *c, const ik_outputs *expected,
                    ik_run_config config, uint32_t *trace, ik_report *report);

/* The same for a case that is yet to be made, against its reference outputs. */
bool ik_matches_reference(ik_fixture *fixture, const ik_case_spec *spec, ik_run_config config,
                          ik_report *report);

/* The op, dtypes, shapes and parameters; and strides, if `fixture` is not NULL. */
void ik_describe_case(ik_report *report, const ik_case *c, const ik_fixture *fixture);

#endif
