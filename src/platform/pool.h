/* The default parallel-for: one pool of threads for the whole process. */
#ifndef IK_PLATFORM_POOL_H
#define IK_PLATFORM_POOL_H

#include <isokern/context.h>

/* Keeps the contract of ik_parallel_for_fn, on the calling thread and on as many workers as are
 * free or can start. It cannot fail. `count` is from 1 to IK_MAX_THREADS. */
void ik_pool_for(int32_t count, ik_task_fn *task, void *task_data);

#endif
