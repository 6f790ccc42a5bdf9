/* Aligned memory, and how much of it the system has. */
#ifndef IK_PLATFORM_MEMORY_H
#define IK_PLATFORM_MEMORY_H

#include <isokern/memory.h>

/* No object can be larger, and sizes up to this can be padded and rounded without overflow. */
#define IK_LARGEST_ALLOCATION ((size_t)PTRDIFF_MAX / 2)

/* Aligned memory for ik_memory_free, or NULL. */
void *ik_try_allocate(size_t size, bool zeroed);

/* The default allocator of a context. */
ik_allocate_fn ik_allocate_scratch;
ik_release_fn ik_release_scratch;

/* `root` is as for ik_visit_cgroups. False if the system gives no figures. */
bool ik_read_memory_figures(const char *root, ik_memory_figures *figures);

#endif
