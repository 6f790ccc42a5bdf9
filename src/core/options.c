#include "core/options.h"

#include "core/error.h"
#include <string.h>

enum { LARGEST_PLAUSIBLE_SIZE = 4096 };

static ik_status check_size(const char *function, size_t size, size_t first_size) {
    if (size < first_size || size > LARGEST_PLAUSIBLE_SIZE)
        return IK_FAIL(function, IK_INVALID_ARGUMENT,
                       "the struct's size field is %zu; set it to sizeof the struct", size);
    return IK_OK;
}

ik_status ik_read_options(const char *function, void *ours, size_t our_size, size_t first_size,
                          const void *theirs) {
    memset(ours, 0, our_size);
    if (!theirs)
        return IK_OK;
    const size_t size = *(const size_t *)theirs;
    IK_TRY(check_size(function, size, first_size));
    for (size_t i = our_size; i < size; i++)
        if (((const char *)theirs)[i])
            return IK_FAIL(function, IK_UNSUPPORTED,
                           "an option at byte %zu is set, which this version does not know", i);
    memcpy(ours, theirs, size < our_size ? size : our_size);
    return IK_OK;
}

ik_status ik_write_options(const char *function, void *theirs, const void *ours, size_t our_size,
                           size_t first_size) {
    if (!theirs)
        return IK_FAIL(function, IK_INVALID_ARGUMENT, "out is NULL");
    const size_t size = *(size_t *)theirs;
    IK_TRY(check_size(function, size, first_size));
    memset(theirs, 0, size);
    memcpy(theirs, ours, size < our_size ? size : our_size);
    *(size_t *)theirs = size;
    return IK_OK;
}

ik_status ik_check_reserved(const char *function, uint32_t reserved) {
    return reserved ? IK_FAIL(function, IK_INVALID_ARGUMENT, "options.reserved must be 0") : IK_OK;
}
