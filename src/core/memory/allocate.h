#ifndef IK_CORE_MEMORY_ALLOCATE_H
#define IK_CORE_MEMORY_ALLOCATE_H

#include "platform/memory.h"

/* The checks and the ending that every public request for memory shares. */
ik_status ik_check_request(const char *function, void **out, uint32_t flags);
ik_status ik_answer_request(const char *function, void **out, void *memory, size_t size);

#endif
