/* /proc/meminfo describes the whole machine, even in a container. Any cgroup from the process's own
 * up to the top may set a lower limit, so each figure is the least that any of them allows. */
#include "core/memory/figures.h"

#include "core/base.h"
#include "core/error.h"
#include "core/options.h"
#include "platform/cgroups.h"

#define NO_LIMIT INT64_MAX

enum { TIGHT_PERCENT = 85 };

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

bool ik_read_memory_figures(const char *root, ik_memory_figures *figures) {
    bounds b = {read_meminfo(root, "MemTotal:"), read_meminfo(root, "MemAvailable:")};
    ik_visit_cgroups(root, "memory", apply_limit, &b);
    *figures = (ik_memory_figures){sizeof *figures, b.total, ik_min(b.available, b.total)};
    return b.total < NO_LIMIT && b.available < NO_LIMIT;
}

ik_fit ik_would_fit_under(const char *root, uint64_t size) {
    ik_memory_figures figures;
    if (!ik_read_memory_figures(root, &figures))
        return IK_FIT_UNKNOWN;
    if (size > figures.available_bytes)
        return IK_FIT_WONT_FIT;
    const uint64_t in_use = figures.total_bytes - figures.available_bytes + size;
    return 100 * in_use > TIGHT_PERCENT * figures.total_bytes ? IK_FIT_TIGHT : IK_FIT_COMFORTABLE;
}

ik_status ik_memory_get_figures(ik_memory_figures *out) {
    ik_memory_figures figures;
    if (!ik_read_memory_figures("", &figures))
        return IK_FAIL(__func__, IK_UNSUPPORTED,
                       "neither /proc/meminfo nor a cgroup gives figures");
    return ik_write_options(__func__, out, &figures, sizeof figures,
                            IK_SIZE_THROUGH(ik_memory_figures, available_bytes));
}

ik_fit ik_memory_would_fit(uint64_t size) { return ik_would_fit_under("", size); }
