/* The control groups through which a container limits the process. */
#ifndef IK_PLATFORM_CGROUPS_H
#define IK_PLATFORM_CGROUPS_H

#include <stdbool.h>
#include <stdint.h>

typedef enum ik_cgroup_version { IK_CGROUP_V1, IK_CGROUP_V2 } ik_cgroup_version;

typedef void ik_cgroup_visitor(void *state, const char *folder, ik_cgroup_version version);

#define IK_REAL_ROOT ""

/* Visits the folder of the process's cgroup and of each one above it, since any of them may set a
 * limit. `controller` is "cpu" or "memory". All paths lie below `root`, which tests replace. */
void ik_visit_cgroups(const char *root, const char *controller, ik_cgroup_visitor *visit,
                      void *state);

/* Reads numbers from the first line of a file that starts with `key`. False if one is missing, or
 * is one of the ways to write "unlimited". */
bool ik_read_numbers(int64_t *numbers, int32_t count, const char *folder, const char *name,
                     const char *key);

#endif
