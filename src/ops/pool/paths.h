/* The ways to pool and to resize. They take [N, C, H, W] views that are valid, not empty, and
 * isolated from each other. */
#ifndef IK_OPS_POOL_PATHS_H
#define IK_OPS_POOL_PATHS_H

#include "core/kernels/pool.h"
#include "core/view.h"

enum { BATCH, CHANNEL, HEIGHT, WIDTH };

/* Where the windows lie along one axis. */
typedef struct ik_window_axis {
    int64_t kernel, stride, padding; /* of pooling */
    double ratio;                    /* of bilinear resizing: input pixels per output pixel */
    bool align_corners;
} ik_window_axis;

ik_status ik_run_windows(ik_call *call, int32_t op, const ik_view views[2],
                         const ik_window_axis axes[2]);

ik_reach ik_bilinear_reach(const ik_window_axis *axis, int64_t j, int64_t in, int64_t out);

ik_status ik_run_bilinear(ik_call *call, const ik_view views[2], const ik_window_axis axes[2]);

void ik_run_nearest(const ik_context *ctx, const ik_view views[2]);

#endif
