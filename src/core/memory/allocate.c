/* This aligns by hand, because only calloc knows that fresh pages need no clearing. The byte before
 * the memory holds its distance from the start of the allocation. */
#include "core/memory/allocate.h"

#include "core/view.h"
#include <stdlib.h>

void *ik_try_allocate(size_t size, bool zeroed) {
    if (size > IK_LARGEST_ALLOCATION)
        return NULL;
    const size_t padded = size + IK_MEMORY_ALIGNMENT;
    uint8_t *start = zeroed ? calloc(padded, 1) : malloc(padded);
    if (!start)
        return NULL;
    const uint8_t distance =
        (uint8_t)(IK_MEMORY_ALIGNMENT - (uintptr_t)start % IK_MEMORY_ALIGNMENT);
    start[distance - 1] = distance;
    return start + distance;
}

void ik_memory_free(void *memory) {
    uint8_t *bytes = memory;
    if (bytes)
        free(bytes - bytes[-1]);
}

ik_status ik_check_request(const char *function, void **out, uint32_t flags) {
    IK_TRY(ik_check_pointer(function, out, "out"));
    return ik_check_flags(function, flags, IK_MEMORY_ZEROED);
}

ik_status ik_answer_request(const char *function, void **out, void *memory, size_t size) {
    if (!memory)
        return IK_FAIL(function, IK_OUT_OF_MEMORY, "cannot allocate %zu bytes", size);
    *out = memory;
    return IK_OK;
}

ik_status ik_memory_allocate(void **out, size_t size, uint32_t flags) {
    IK_TRY(ik_check_request(__func__, out, flags));
    return ik_answer_request(__func__, out, ik_try_allocate(size, flags & IK_MEMORY_ZEROED), size);
}
