/* The driver of every random op: it makes each key's words, and turns them into elements. */
#ifndef IK_OPS_RANDOM_STREAM_H
#define IK_OPS_RANDOM_STREAM_H

#include "core/kernels/random.h"
#include "core/view.h"

/* The kernels that the words pass through, in order. With none, they are the output's bytes. */
typedef struct ik_distribution {
    int32_t count;
    struct ik_random_pass {
        ik_run_kernel *kernel;
        const ik_random_scaling *scaling;
    } passes[4];
    int64_t stream_bytes; /* that one element takes: 1, 2, 4 or 8 */
    float cost;           /* roughly, nanoseconds per element beyond making its words */
} ik_distribution;

/* `keys` is u32 [..., 2], and out's shape starts with its leading axes. */
ik_status ik_draw(ik_call *call, const ik_distribution *distribution, const ik_view *out,
                  ik_view *keys);

#endif
