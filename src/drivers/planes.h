/* Planes are a few small tensors of one shape that a call keeps beside x, such as the statistics of
 * its rows. Each is row-major, and has x's rank and an extent of 1 where it does not vary. */
#ifndef IK_DRIVERS_PLANES_H
#define IK_DRIVERS_PLANES_H

#include "core/view.h"

typedef struct ik_planes {
    ik_view first;
    int64_t step;      /* from one plane to the next */
    double local[128]; /* spares a small call the allocator */
} ik_planes;

/* They start as zeros. */
ik_status ik_make_planes(ik_call *call, ik_planes *planes, int32_t count, ik_dtype dtype,
                         const ik_view *x, ik_axis_set varying);

/* Of planes of f64. */
static inline double *ik_plane_values(const ik_planes *planes, int32_t plane) {
    return (double *)(planes->first.data + plane * planes->step);
}

/* Both convert as ik_transfer_view does. A plane that is written out must be of f64, and its NaNs
 * become canonical. */
void ik_read_plane(const ik_context *ctx, const ik_planes *to, int32_t plane, const ik_view *from);
void ik_write_plane(const ik_context *ctx, const ik_view *to, const ik_planes *from, int32_t plane);

/* From planes that broadcast to the others. */
void ik_copy_plane(const ik_context *ctx, const ik_planes *to, int32_t to_plane,
                   const ik_planes *from, int32_t from_plane);

void ik_fill_plane(const ik_planes *to, int32_t plane, double value); /* of f32 or f64 */

#endif
