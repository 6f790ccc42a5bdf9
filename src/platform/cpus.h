/* The CPUs that the process may use. */
#ifndef IK_PLATFORM_CPUS_H
#define IK_PLATFORM_CPUS_H

#include <pthread.h>
#include <stdint.h>

/* How many the affinity mask and the cgroups' quotas allow, from 1 to IK_MAX_THREADS. `root` is as
 * for ik_visit_cgroups. */
int32_t ik_cpu_count(const char *root);

/* Frees a thread from any pinning that it inherited from its creator. */
void ik_allow_all_cpus(pthread_t thread);

#endif
