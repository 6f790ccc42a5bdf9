/* The state of one public call. dispatch/entry.h opens and closes it. */
#ifndef IK_CORE_CALL_H
#define IK_CORE_CALL_H

#include "core/context.h"
#include "core/error.h"
#include "platform/float_mode.h"

typedef struct ik_call {
    const char *name; /* of the public function, for messages */
    const ik_context *ctx;
    struct ik_allocation *scratch;
    ik_float_mode callers_mode;
    size_t *query; /* if not NULL, the call has no data, and only tells how much scratch it takes */
} ik_call;

/* Points *memory (a pointer of any type) at count * size bytes that start on a cache line and last
 * until the call ends. Take all scratch on the calling thread, before the first write to an
 * output, so that running out of memory leaves the output untouched. */
ik_status ik_scratch(ik_call *call, void *memory, int64_t count, int64_t size);

/* Answers a query, if the call is one: it would take this much in one piece. Always IK_OK. */
ik_status ik_answer_query(const ik_call *call, int64_t bytes);

void ik_scratch_release(ik_call *call);

#endif
