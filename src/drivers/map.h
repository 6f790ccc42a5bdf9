/* The elementwise driver. It turns operands of any layout into the dense runs that kernels take. */
#ifndef IK_DRIVERS_MAP_H
#define IK_DRIVERS_MAP_H

#include "core/kernels/run.h"
#include "core/view.h"

/* Up to this many dense elements go to the kernel in one run. */
enum { IK_SMALL_MAP = 1024 };

typedef struct ik_map {
    ik_run_kernel *kernel;
    const void *params;
    float cost; /* roughly, nanoseconds per element beyond moving it */

    /* Where not 0, the dtype in which the kernel sees an operand: one cast kernel from its own. */
    ik_dtype seen_as[1 + IK_RUN_INPUTS];
    bool streams; /* the kernel heeds ik_run.stream, and so needs no tile for it */
} ik_map;

/* views[0] is the output. The inputs after it are broadcast to its shape, and isolated from it. */
ik_status ik_map_views(ik_call *call, const ik_map *map, ik_view *views, int32_t count);

#endif
