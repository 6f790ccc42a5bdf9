/* Splitting work between threads. No result may depend on the split. */
#ifndef IK_DRIVERS_PARALLEL_H
#define IK_DRIVERS_PARALLEL_H

#include "core/context.h"

/* Handles items [begin, end). `task` is below the task count, to pick a slice of scratch. */
typedef void ik_range_fn(void *job, int32_t task, int64_t begin, int64_t end);

/* How many tasks are worthwhile for `items` that take about `total_ns` on one core; at least 1. */
int32_t ik_task_count(const ik_context *ctx, int64_t items, double total_ns);

/* Gives each task an even share of the items, and runs it in the standard floating-point mode. */
void ik_parallel(const ik_context *ctx, int32_t tasks, int64_t items, ik_range_fn *run, void *job);

#endif
