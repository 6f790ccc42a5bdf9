#ifndef IK_CORE_MEMORY_FIGURES_H
#define IK_CORE_MEMORY_FIGURES_H

#include <isokern/memory.h>

/* Reads /proc and the cgroup files below `root`, which is "" outside tests. False without figures.
 */
bool ik_read_memory_figures(const char *root, ik_memory_figures *figures);

ik_fit ik_would_fit_under(const char *root, uint64_t size);

#endif
