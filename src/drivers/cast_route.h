/* Converts dense runs between any two dtypes, with the results of ik_cast. */
#ifndef IK_DRIVERS_CAST_ROUTE_H
#define IK_DRIVERS_CAST_ROUTE_H

#include "core/context.h"
#include "core/kernels/run.h"
#include <isokern/cast.h>

enum { IK_CAST_HOPS = 4 }; /* as from i32 through f64 and f32 to f16, which then saturates */

typedef struct ik_cast_route {
    ik_dtype from, to;
    int32_t count;
    struct ik_cast_hop {
        ik_run_kernel *kernel;
        int32_t parts; /* the numbers that the kernel sees in each element */
    } hops[IK_CAST_HOPS];
} ik_cast_route;

/* Of ik_cast's flags, the two that saturate apply. Threads may share a route. */
void ik_plan_cast(ik_cast_route *route, const ik_context *ctx, ik_dtype from, ik_dtype to,
                  uint32_t flags);

/* Converts any number of elements, with 8 KB of stack. `out` may be exactly `in` if the elements
 * have the same size; otherwise the two must not overlap. */
void ik_cast_run(const ik_cast_route *route, int64_t n, void *out, const void *in);

/* Converts one element. */
void ik_cast_one(const ik_context *ctx, ik_dtype to, void *out, ik_dtype from, const void *in);

#endif
