#include "core/memory/figures.h"

#include "core/error.h"
#include "core/options.h"
#include "platform/cgroups.h"

enum { TIGHT_PERCENT = 85 };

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
    if (!ik_read_memory_figures(IK_REAL_ROOT, &figures))
        return IK_FAIL(__func__, IK_UNSUPPORTED,
                       "neither /proc/meminfo nor a cgroup gives figures");
    return ik_write_options(__func__, out, &figures, sizeof figures,
                            IK_SIZE_THROUGH(ik_memory_figures, available_bytes));
}

ik_fit ik_memory_would_fit(uint64_t size) { return ik_would_fit_under(IK_REAL_ROOT, size); }
