/* Sharing work between threads, and giving each a workspace. No result may depend on the split. */
#ifndef IK_DRIVERS_PARALLEL_H
#define IK_DRIVERS_PARALLEL_H

#include "core/call.h"
#include "platform/base.h"

/* What one core takes to read or write a byte in cache, roughly. A copy does both. */
#define IK_NS_PER_BYTE 0.02
#define IK_COPY_NS_PER_BYTE (2 * IK_NS_PER_BYTE)

/* One task's part of the work: items [begin, end). */
typedef struct ik_share {
    int32_t task;
    int64_t begin, end;
    char *space; /* its workspace, if the work has one */
} ik_share;

typedef void ik_share_fn(void *job, ik_share share);

/* How many tasks are worthwhile for `items` that take about `total_ns` on one core; at least 1. */
int32_t ik_task_count(const ik_context *ctx, int64_t items, double total_ns);

/* Whether no task would get over a quarter more items than its due. That is good enough where the
 * alternative is a slower method. */
static inline bool ik_shares_evenly(int64_t items, int32_t tasks) {
    return items >= 4 * (int64_t)tasks || items % tasks == 0;
}

/* The same within a sixteenth, for a plan that can simply cut finer. */
static inline bool ik_is_balanced(int64_t items, int32_t tasks) {
    return items >= 16 * (int64_t)tasks || items % tasks == 0;
}

/* Gives each task an even share of the items, and runs it in the standard floating-point mode. */
void ik_parallel(const ik_context *ctx, int32_t tasks, int64_t items, ik_share_fn *run, void *job);

/* The same on as many tasks as are worthwhile. */
static inline void ik_share_work(const ik_context *ctx, double total_ns, int64_t items,
                                 ik_share_fn *run, void *job) {
    ik_parallel(ctx, ik_task_count(ctx, items, total_ns), items, run, job);
}

/* The buffers of each task. They lie on its stack if they fit, so a small call allocates nothing.
 * A call may take 256 KB, but aims for the 128 KB that Linux maps for a process at its start: under
 * a limit on address space, growing that can fail. */
enum { IK_STACK_WORKSPACE_BYTES = 48 << 10 };

typedef struct ik_workspace {
    int32_t tasks;
    int64_t bytes; /* of one task */
    char *heap;    /* ik_heap_bytes of scratch memory */
} ik_workspace;

/* Rounds up to an odd number of cache lines. Rows so far apart fall in different cache sets. */
static inline int64_t ik_odd_lines(int64_t bytes) {
    return (ik_ceil_div(bytes, IK_CACHE_LINE) | 1) * IK_CACHE_LINE;
}

/* Adds a buffer that starts a cache line, and returns its offset. */
static inline int64_t ik_reserve(ik_workspace *space, int64_t bytes) {
    const int64_t offset = space->bytes;
    space->bytes += ik_round_up(bytes, IK_CACHE_LINE);
    return offset;
}

/* From one task's buffers to the next's. Without a gap, a core's prefetcher runs on into its
 * neighbour's buffers, and takes away lines that are being written. */
static inline int64_t ik_workspace_step(const ik_workspace *space) {
    return space->bytes + (space->tasks > 1 ? 4 * IK_PAGE_BYTES : 0);
}

static inline int64_t ik_heap_bytes(const ik_workspace *space) {
    return space->bytes > IK_STACK_WORKSPACE_BYTES ? space->tasks * ik_workspace_step(space) : 0;
}

static inline ik_status ik_allocate_workspace(ik_call *call, ik_workspace *space) {
    return ik_heap_bytes(space)
               ? ik_scratch(call, &space->heap, space->tasks, ik_workspace_step(space))
               : IK_OK;
}

/* ik_parallel, with a workspace that has been allocated. */
void ik_parallel_in(const ik_context *ctx, const ik_workspace *space, int64_t items,
                    ik_share_fn *run, void *job);

#endif
