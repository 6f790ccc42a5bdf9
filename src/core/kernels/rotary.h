#ifndef IK_CORE_KERNELS_ROTARY_H
#define IK_CORE_KERNELS_ROTARY_H

#include "core/kernels/install.h"
#include "core/strided.h"

enum { IK_OP_ROTARY };

/* Matrices whose rows are dense: 2 * pairs elements of out and x, and `pairs` of each table. The
 * tables have x's dtype, or f32 if that is narrower. `out` may be exactly x. */
typedef struct ik_rotation {
    ik_strided out, x, cos, sin;
    int64_t rows, pairs;
    bool interleaved;
} ik_rotation;

typedef void ik_rotate_kernel(const ik_rotation *rotation);

typedef struct ik_rotary_kernels {
    ik_rotate_kernel *rotate[IK_DTYPE_SLOTS];
} ik_rotary_kernels;

#endif
