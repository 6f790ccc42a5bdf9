/* The elementwise driver. It turns operands of any layout into the dense runs that kernels take. */
#ifndef IK_DRIVERS_MAP_H
#define IK_DRIVERS_MAP_H

#include "core/kernels/run.h"
#include "core/view.h"

/* Up to this many dense elements, building views and tiles would be much of a call's time. */
enum { IK_SMALL_MAP = 1024 };

typedef struct ik_map {
    ik_run_kernel *kernel;
    const void *params;
    float cost;              /* roughly, nanoseconds per element beyond moving it */
    bool heeds_non_temporal; /* the kernel does, and so needs no tile for it */

    /* Where not 0, the dtype in which the kernel sees an operand. */
    ik_dtype seen_as[1 + IK_RUN_INPUTS];
} ik_map;

/* The size of a small row-major tensor with the shape of `like`, or else 0. */
IK_INLINE int64_t ik_small_count(const ik_tensor *t, const ik_tensor *like) {
    if (t->ndim != like->ndim || (uint32_t)t->ndim > IK_MAX_NDIM || (t->ndim > 0 && !t->shape) ||
        !t->data || (uintptr_t)t->data & (ik_dtypes[t->dtype].alignment - 1))
        return 0;
    int64_t count = 1;
    for (int32_t axis = t->ndim - 1; axis >= 0; axis--) {
        const int64_t extent = t->shape[axis];
        if (extent != like->shape[axis] || (uint64_t)extent > IK_SMALL_MAP ||
            (t->strides && extent > 1 && t->strides[axis] != count) ||
            (count *= extent) > IK_SMALL_MAP)
            return 0;
    }
    return count;
}

/* Whether n dense elements of x are those of out, or lie clear of them. */
IK_INLINE bool ik_is_apart(const ik_tensor *out, const ik_tensor *x, int64_t n) {
    const uintptr_t distance = (uintptr_t)x->data - (uintptr_t)out->data;
    const uintptr_t out_bytes = n * ik_size_of(out->dtype), x_bytes = n * ik_size_of(x->dtype);
    return distance == 0 ? out_bytes == x_bytes : distance >= out_bytes && -distance >= x_bytes;
}

ik_status ik_map_in_tiles(ik_call *call, const ik_map *map, ik_view *views,
                          const ik_tensor *const *tensors, int32_t count);

/* The caller has checked the dtypes, and `views` hold no more than ik_view_dtype sets. This checks
 * the rest, broadcasts the inputs to the output and isolates them from it. A small call whose
 * operands are plainly valid goes straight to the kernel. */
IK_INLINE ik_status ik_map_tensors(ik_call *call, const ik_map *map, ik_view *views,
                                   const ik_tensor *const *tensors, int32_t count) {
    const ik_tensor *out = tensors[IK_OUT];
    ik_run run = {.n = ik_small_count(out, out), .out = out->data, .params = map->params};
    bool plain = run.n > 0 && !map->seen_as[IK_OUT];
    IK_UNROLL
    for (int32_t k = 1; k < count; k++) {
        run.in[k - 1] = tensors[k]->data;
        plain = plain && !map->seen_as[k] && ik_small_count(tensors[k], out) &&
                ik_is_apart(out, tensors[k], run.n);
    }
    if (!plain)
        return ik_map_in_tiles(call, map, views, tensors, count);
    map->kernel(&run);
    return IK_OK;
}

#endif
