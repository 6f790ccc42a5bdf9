/* A rig lays a case's operands out in memory between guard pages, runs it, and reads the result
 * back in row-major order. It has its own indexing, and shares none with the library. */
#ifndef IK_CASES_RIG_H
#define IK_CASES_RIG_H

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

/* Start with a zeroed rig. It keeps its memory from case to case. */
typedef struct ik_rig {
    ik_tensor tensors[IK_CASE_OPERANDS];
    int64_t strides[IK_CASE_OPERANDS][IK_MAX_NDIM];
    ik_arena arenas[IK_CASE_OPERANDS];
    ik_arena windows[IK_CASE_OPERANDS]; /* each operand's span, and a margin around it */
    int32_t sharer;                     /* the input that lies in operand 0's arena, or 0 */
} ik_rig;

/* Sets rig->tensors. Outputs, and all gaps, start as a pattern that is a NaN in every float type.
 */
void ik_rig_place(ik_rig *rig, const ik_case *c, ik_placement placement, uint64_t seed);
void ik_rig_free(ik_rig *rig);

/* A copy of operand k in row-major order. The caller frees it. */
void *ik_rig_read(const ik_rig *rig, const ik_case *c, int32_t k);

typedef struct ik_outcome {
    ik_status status;
    void *outputs[IK_CASE_OPERANDS]; /* row-major; NULL for an input */
    bool strayed; /* an input or a gap changed, or an output did although the call failed */
} ik_outcome;

/* What a call on rig->tensors left. The operands must be placed again before another call. */
ik_outcome ik_rig_collect(ik_rig *rig, const ik_case *c, ik_status status);

/* Places, calls and collects. */
ik_outcome ik_rig_run(ik_rig *rig, const ik_context *ctx, const ik_case *c, ik_placement placement,
                      uint64_t seed);

void ik_outcome_free(ik_outcome *outcome);

/* True if `actual` succeeded cleanly with the bytes of `expected`. Otherwise says what is wrong. */
bool ik_outcome_matches(const ik_case *c, const ik_outcome *expected, const ik_outcome *actual,
                        char *why, size_t why_size);

#endif
