/* The CPUs that the process may use. */
#ifndef IK_PLATFORM_CPUS_H
#define IK_PLATFORM_CPUS_H

#include "platform/cgroups.h"
#include <pthread.h>
#include <stdint.h>

/* How many the affinity mask and the cgroups' quotas allow, from 1 to IK_MAX_THREADS. `root` is as
 * for ik_visit_cgroups. */
int32_t ik_cpu_count(const char *root);

/* Moves a new thread off its creator's CPU, where the scheduler may leave one that spins for many
 * milliseconds, and frees it from any pinning that it inherited. */
void ik_place_thread(pthread_t thread);

#endif
