#ifndef IK_CORE_MEMORY_FIGURES_H
#define IK_CORE_MEMORY_FIGURES_H

#include "platform/memory.h"

/* ik_memory_would_fit, from the files below `root`. */
ik_fit ik_would_fit_under(const char *root, uint64_t size);

#endif
