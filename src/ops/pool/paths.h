/* The ways to pool and to resize. They take [N, C, H, W] views that are valid, not empty, and
 * isolated from each other. */
#ifndef IK_OPS_POOL_PATHS_H
#define IK_OPS_POOL_PATHS_H

#include "core/kernels/pool.h"
#include "core/view.h"

enum { BATCH, CHANNEL, HEIGHT, WIDTH };

/* Where the windows lie along one axis. */
typedef struct ik_window_axis {
    int64_t kernel, stride, padding, dilation; /* of pooling; the kernel is 0 otherwise */
    int64_t divisor; /* of an average along this axis; 0 means the count */
    bool excludes_padding;
    double ratio; /* of bilinear resizing: input pixels per output pixel */
    bool align_corners;
    const ik_reach *reaches; /* of a gradient: one for each pixel that is written */
} ik_window_axis;

/* The views are out, x, and for IK_OP_MAX_POOL_WITH_INDICES the indices. */
enum { INDICES = IK_X + 1 };

ik_status ik_run_windows(ik_call *call, int32_t op, const ik_view *views,
                         const ik_window_axis axes[2]);

/* That of output j. Its inputs lie a dilation apart. */
ik_reach ik_pooling_reach(const ik_window_axis *axis, int64_t j, int64_t in);

ik_reach ik_bilinear_reach(const ik_window_axis *axis, int64_t j, int64_t in, int64_t out);

ik_status ik_run_bilinear(ik_call *call, const ik_view views[2], const ik_window_axis axes[2]);

void ik_run_nearest(const ik_context *ctx, const ik_view views[2]);

/* The gradient of an average or a blend. The views are x_grad and out_grad, and the axes those of
 * the forward op. */
ik_status ik_run_window_gradient(ik_call *call, int32_t op, const ik_view views[2],
                                 const ik_window_axis axes[2]);

/* The views are x_grad, out_grad and the indices, whose values are yet to be checked. x_grad
 * may be empty, since no index is then valid. */
ik_status ik_run_unpooling(ik_call *call, const ik_view views[3]);

#endif
