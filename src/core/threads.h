/* Splitting work between threads. No result may depend on the split. */
#ifndef IK_CORE_THREADS_H
#define IK_CORE_THREADS_H

#include "core/context.h"

/* Handles items [begin, end). `task` is below the task count, to pick a slice of scratch. */
typedef void ik_range_fn(void *job, int32_t task, int64_t begin, int64_t end);

/* How many tasks are worthwhile for `items` that take about `total_ns` on one core; at least 1. */
int32_t ik_task_count(const ik_context *ctx, int64_t items, double total_ns);

/* Gives each task an even share of the items, and runs it in the standard floating-point mode. */
void ik_parallel(const ik_context *ctx, int32_t tasks, int64_t items, ik_range_fn *run, void *job);

/* The default parallel-for: a team of OpenMP threads, or a plain loop where that is not usable. */
void ik_openmp_for(int32_t team, int32_t count, ik_task_fn *task, void *task_data);

/* False in a build without OpenMP, and in a forked child, where libgomp's pool would hang. */
bool ik_openmp_usable(void);

/* The CPUs that the process may use. */
int32_t ik_cpu_count(void);

#endif
