/* A fixture lays a case's operands out in memory between guard pages, runs it, and reads the result
 * back in row-major order. It has its own indexing, and shares none with the library. */
#ifndef IK_CASES_FIXTURE_H
#define IK_CASES_FIXTURE_H

#include "cases/case.h"

typedef enum ik_placement {
    IK_AFTER_GUARD,  /* row-major, starting at a guard page */
    IK_BEFORE_GUARD, /* row-major, ending at a guard page */
    IK_SCATTERED,    /* axes permuted, reversed, padded and, where values repeat, broadcast */
    IK_IN_PLACE,     /* the output is exactly an input, if one has its shape and element size */
    IK_OVERLAPPED,   /* scattered, and an input shares the output's memory in another layout */
    IK_PLACEMENT_COUNT
} ik_placement;

typedef struct ik_arena {
    char *start;
    int64_t bytes;
} ik_arena;

/* Start with a zeroed fixture. It keeps its memory from case to case. */
typedef struct ik_fixture {
    ik_tensor tensors[IK_CASE_OPERANDS];
    int64_t strides[IK_CASE_OPERANDS][IK_MAX_NDIM];
    ik_arena arenas[IK_CASE_OPERANDS];
    ik_arena windows[IK_CASE_OPERANDS]; /* each operand's span, and a margin around it */
    int32_t sharer, host;               /* an input, or -1, and the output in whose arena it lies */
} ik_fixture;

/* Sets fixture->tensors. Outputs and gaps start as a pattern that is NaN in every float type. */
void ik_fixture_place(ik_fixture *fixture, const ik_case *c, ik_placement placement, uint64_t seed);
void ik_fixture_free(ik_fixture *fixture);

/* A copy of operand k in row-major order. The caller frees it. */
void *ik_fixture_read(const ik_fixture *fixture, const ik_case *c, int32_t k);

/* What a call left behind. */
typedef struct ik_outputs {
    ik_status status;
    void *values[IK_CASE_OPERANDS]; /* row-major; NULL for an input */
    bool strayed; /* an input or a gap changed, or an output did although the call failed */
} ik_outputs;

/* After a call on fixture->tensors. The operands must be placed again before another call. */
ik_outputs ik_fixture_collect(ik_fixture *fixture, const ik_case *c, ik_status status);

/* Places, calls and collects. */
ik_outputs ik_fixture_run(ik_fixture *fixture, const ik_context *ctx, const ik_case *c,
                          ik_placement placement, uint64_t seed);

void ik_outputs_free(ik_outputs *outputs);

#endif
