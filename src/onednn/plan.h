/* A plan is the oneDNN primitives that solve one problem: reorders into the layouts that oneDNN
 * chose, the op, and a reorder back. It holds no buffers, so many threads may run it at once. */
#ifndef IK_ONEDNN_PLAN_H
#define IK_ONEDNN_PLAN_H

#include "onednn/api.h"

/* Buffers are numbered: the caller's by role, then a staged copy of each, then the scratchpad. */
enum {
    IK_ONEDNN_STAGED = IK_ONEDNN_ROLES,
    IK_ONEDNN_SCRATCHPAD = 2 * IK_ONEDNN_ROLES,
    IK_ONEDNN_BUFFERS
};

enum { IK_ONEDNN_MAX_ARGUMENTS = 5 };

typedef struct ik_onednn_argument {
    int name; /* a DNNL_ARG_ */
    int32_t buffer;
    const ik_dnnl_layout *layout; /* owned by the step's primitive */
} ik_onednn_argument;

typedef struct ik_onednn_step {
    dnnl_primitive_t primitive;
    int32_t count;
    ik_onednn_argument arguments[IK_ONEDNN_MAX_ARGUMENTS];
} ik_onednn_step;

typedef struct ik_onednn_plan {
    ik_onednn_problem problem;
    ik_onednn_answer answer; /* a plan may be to decline */
    dnnl_engine_t engine;
    int32_t count;
    ik_onednn_step steps[IK_ONEDNN_ROLES + 1];
    int64_t scratch_bytes[IK_ONEDNN_BUFFERS]; /* 0 for the caller's buffers */
    int32_t owners;                           /* the cache, and each call that is running it */
} ik_onednn_plan;

/* NULL if memory runs out. One thread at a time, with OpenMP set to one thread. */
ik_onednn_plan *ik_onednn_plan_create(const ik_onednn_problem *problem);
void ik_onednn_plan_destroy(ik_onednn_plan *plan);

#endif
