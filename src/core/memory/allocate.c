#include "core/memory/allocate.h"

#include "core/view.h"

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
