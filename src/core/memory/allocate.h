#ifndef IK_CORE_MEMORY_ALLOCATE_H
#define IK_CORE_MEMORY_ALLOCATE_H

#include <isokern/memory.h>

/* No object can be larger, and sizes up to this can be padded and rounded without overflow. */
#define IK_LARGEST_ALLOCATION ((size_t)PTRDIFF_MAX / 2)

/* Aligned memory for ik_memory_free, or NULL. */
void *ik_try_allocate(size_t size, bool zeroed);

/* The checks and the ending that every public request for memory shares. */
ik_status ik_check_request(const char *function, void **out, uint32_t flags);
ik_status ik_answer_request(const char *function, void **out, void *memory, size_t size);

#endif
