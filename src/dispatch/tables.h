/* One kernel table for each ISA that this machine can run. */
#ifndef IK_DISPATCH_TABLES_H
#define IK_DISPATCH_TABLES_H

#include "core/kernels.h"

enum { IK_ISA_SLOTS = IK_ISA_NEON + 1 };

/* NULL if the CPU or the build lacks the ISA. */
const ik_kernels *ik_kernels_for(ik_isa isa);

ik_isa ik_best_isa(void);

/* Fails if the ISA is unknown or cannot run here. */
ik_status ik_check_isa(const char *function, ik_isa isa);

#endif
