#include "core/call.h"
#include "platform/base.h"

#include <inttypes.h>
#include <string.h>

/* Occupies the cache line in front of the memory that it describes. */
typedef struct ik_allocation {
    struct ik_allocation *next;
    size_t bytes;
} ik_allocation;

static int64_t with_header(int64_t bytes) {
    return IK_CACHE_LINE + ik_round_up(bytes, IK_CACHE_LINE);
}

ik_status ik_answer_query(const ik_call *call, int64_t bytes) {
    if (call->query)
        *call->query = bytes > 0 ? with_header(bytes) : 0;
    return IK_OK;
}

ik_status ik_scratch(ik_call *call, void *memory, int64_t count, int64_t size) {
    const ik_context_options *options = &call->ctx->options;
    ik_allocation *header = NULL;
    int64_t bytes;
    if (!__builtin_mul_overflow(count, size, &bytes) && bytes < INT64_MAX / 2) {
        bytes = with_header(bytes);
        header = options->allocate(options->allocator_data, bytes, IK_CACHE_LINE);
    }
    if (!header)
        return IK_FAIL(call->name, IK_OUT_OF_MEMORY,
                       "cannot allocate %" PRId64 " x %" PRId64 " bytes of scratch memory", count,
                       size);
    *header = (ik_allocation){call->scratch, bytes};
    call->scratch = header;
    const char *start = (char *)header + IK_CACHE_LINE;
    memcpy(memory, &start, sizeof start);
    return IK_OK;
}

void ik_scratch_release(ik_call *call) {
    const ik_context_options *options = &call->ctx->options;
    while (call->scratch) {
        ik_allocation *header = call->scratch;
        call->scratch = header->next;
        options->release(options->allocator_data, header, header->bytes);
    }
}
