#include "gemm/packed.h"

#include "platform/memory.h"
#include <inttypes.h>
#include <string.h>

int64_t ik_width_within_bound(int64_t width, int64_t columns) {
    return width > 0 && columns > 0 && ik_round_up(columns, width) - columns <= columns / 7 ? width
                                                                                            : 0;
}

ik_status ik_new_packed(const ik_call *call, ik_packed **out, const ik_packed *plan, int64_t count,
                        int64_t size) {
    const int64_t header = ik_round_up(sizeof(ik_packed), IK_CACHE_LINE);
    ik_packed *made = NULL;
    int64_t bytes;
    if (!__builtin_mul_overflow(count, size, &bytes) && bytes < INT64_MAX / 2) {
        bytes = header + ik_round_up(bytes, IK_CACHE_LINE) + IK_CACHE_LINE;
        made = ik_allocate_scratch(NULL, bytes, IK_CACHE_LINE);
    }
    if (!made)
        return IK_FAIL(call->name, IK_OUT_OF_MEMORY,
                       "cannot allocate %" PRId64 " x %" PRId64 " bytes", count, size);
    *made = *plan;
    made->kernels = call->ctx->kernels;
    made->level_name = call->ctx->level_name;
    made->bytes = bytes;
    made->data = (char *)made + header;
    made->tensor.shape = made->shape;
    /* Idle lanes read the padding, and must not meet stray subnormals there. */
    memset(made->data, 0, bytes - header);
    *out = made;
    return IK_OK;
}

ik_status ik_check_packed(const ik_call *call, const ik_packed *weights, bool filters) {
    IK_TRY(ik_check_pointer(call->name, weights, "weights"));
    if (filters != !weights->multiply)
        return IK_FAIL(call->name, IK_INVALID_ARGUMENT, "the weights were packed for %s",
                       filters ? "ik_packed_matmul, not for a convolution"
                               : "ik_packed_conv, not for a matmul");
    if (weights->kernels != call->ctx->kernels)
        return IK_FAIL(call->name, IK_INVALID_ARGUMENT,
                       "the weights were packed for %s, but the context runs %s; pack them with it",
                       weights->level_name, call->ctx->level_name);
    return IK_OK;
}

ik_status ik_check_packed_sums(const ik_call *call, const ik_packed *weights, ik_dtype out) {
    if (ik_accumulator_dtype(out) != ik_accumulator_dtype(weights->tensor.dtype))
        return IK_FAIL(call->name, IK_UNSUPPORTED,
                       "out is %s, but packed %s accumulates in 32 bits", ik_dtype_name(out),
                       ik_dtype_name(weights->tensor.dtype));
    return IK_OK;
}

void ik_packed_destroy(ik_packed *weights) { ik_release_scratch(NULL, weights, 0); }

const ik_tensor *ik_packed_tensor(const ik_packed *weights) {
    return weights ? &weights->tensor : NULL;
}

size_t ik_packed_bytes(const ik_packed *weights) { return weights ? weights->bytes : 0; }
