/* The process's most recently used plans. Making one takes from 0.1 to 50 ms of code generation. */
#ifndef IK_ONEDNN_CACHE_H
#define IK_ONEDNN_CACHE_H

#include "onednn/plan.h"

enum { IK_ONEDNN_CACHED_PLANS = 256 };

/* Finds or makes the plan, which lasts until it is given back. NULL if memory runs out. */
ik_onednn_plan *ik_onednn_borrow_plan(const ik_onednn_problem *problem);
void ik_onednn_return_plan(ik_onednn_plan *plan);

#endif
