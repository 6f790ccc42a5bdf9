/* The handle behind every kind of packed weights. A family fills it, and alone knows its data. */
#ifndef IK_GEMM_PACKED_H
#define IK_GEMM_PACKED_H

#include "gemm/layer.h"

/* ik_packed_matmul, once the handle has been checked. */
typedef ik_status ik_packed_product(ik_call *call, const ik_tensor *out, const ik_tensor *a,
                                    const ik_packed *weights, const ik_layer_options *layer);

struct ik_packed {
    ik_packed_product *multiply; /* NULL for filters */
    const struct ik_kernels *kernels;
    const char *level_name;
    size_t bytes;
    char *data;
    ik_tensor tensor;
    int64_t shape[4];

    int64_t width; /* of a panel, or 0 if there are none */
    bool transposed;
    int32_t k_per_lane;          /* of a matrix */
    ik_quantize_options packing; /* of quantized weights */
    int32_t format;              /* of GGML blocks, or 0 */
    int64_t groups;              /* of filters */
};

/* `width`, if whole panels of it take at most 1.15 times the memory of so many columns. Else 0. */
int64_t ik_width_within_bound(int64_t width, int64_t columns);

/* Makes a handle like the plan, which has the family's fields, the shape, and the tensor's dtype
 * and rank. It has room for count * size bytes of zeros, and a kernel may read one vector past
 * them. */
ik_status ik_new_packed(const ik_call *call, ik_packed **out, const ik_packed *plan, int64_t count,
                        int64_t size);

/* Checks that the handle is of the right kind for the call, and of its context's level. */
ik_status ik_check_packed(const ik_call *call, const ik_packed *weights, bool filters);

/* Checks that an out of this dtype accumulates in the lanes that the panels were cut for. */
ik_status ik_check_packed_sums(const ik_call *call, const ik_packed *weights, ik_dtype out);

#endif
