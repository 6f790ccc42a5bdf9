#include "platform/memory.h"

#include "platform/base.h"
#include "platform/cgroups.h"
#include <stdlib.h>
#include <sys/mman.h>

/* This aligns by hand, because only calloc knows that fresh pages need no clearing. The byte before
 * the memory holds its distance from the start of the allocation. */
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

/* Large scratch is often fresh from the kernel, and its page faults can cost as much as the op. */
void *ik_allocate_scratch(void *user_data, size_t size, size_t alignment) {
    enum { HUGE_PAGE = 2 << 20 };
    (void)user_data;
    char *memory = aligned_alloc(alignment, size);
    if (memory && size >= 2L * HUGE_PAGE) {
        const size_t skipped = -(uintptr_t)memory % HUGE_PAGE;
        madvise(memory + skipped, (size - skipped) / HUGE_PAGE * HUGE_PAGE, MADV_HUGEPAGE);
    }
    return memory;
}

void ik_release_scratch(void *user_data, void *memory, size_t size) {
    (void)user_data, (void)size;
    free(memory);
}

#define NO_LIMIT INT64_MAX

typedef struct bounds {
    int64_t total, available;
} bounds;

static int64_t read_number(const char *folder, const char *name, const char *key,
                           int64_t otherwise) {
    int64_t number;
    return ik_read_numbers(&number, 1, folder, name, key) ? number : otherwise;
}

static int64_t read_meminfo(const char *root, const char *key) {
    int64_t kilobytes;
    return ik_read_numbers(&kilobytes, 1, root, "proc/meminfo", key) ? kilobytes * 1024 : NO_LIMIT;
}

static void apply_limit(void *state, const char *folder, ik_cgroup_version version) {
    const bool v1 = version == IK_CGROUP_V1;
    /* Version 1 also tells of a limit above the mount. Past memory.high, a group is throttled. */
    const int64_t limit =
        v1 ? ik_min(read_number(folder, "memory.limit_in_bytes", "", NO_LIMIT),
                    read_number(folder, "memory.stat", "hierarchical_memory_limit ", NO_LIMIT))
           : ik_min(read_number(folder, "memory.max", "", NO_LIMIT),
                    read_number(folder, "memory.high", "", NO_LIMIT));
    if (limit == NO_LIMIT)
        return;
    const int64_t usage =
        read_number(folder, v1 ? "memory.usage_in_bytes" : "memory.current", "", 0);
    const int64_t cache =
        read_number(folder, "memory.stat", v1 ? "total_inactive_file " : "inactive_file ", 0);
    bounds *b = state;
    b->total = ik_min(b->total, limit);
    b->available = ik_min(b->available, ik_max(limit - ik_max(usage - cache, 0), 0));
}

/* /proc/meminfo describes the whole machine, even in a container. Any cgroup from the process's own
 * up to the top may set a lower limit, so each figure is the least that any of them allows. */
bool ik_read_memory_figures(const char *root, ik_memory_figures *figures) {
    bounds b = {read_meminfo(root, "MemTotal:"), read_meminfo(root, "MemAvailable:")};
    ik_visit_cgroups(root, "memory", apply_limit, &b);
    *figures = (ik_memory_figures){sizeof *figures, b.total, ik_min(b.available, b.total)};
    return b.total < NO_LIMIT && b.available < NO_LIMIT;
}
