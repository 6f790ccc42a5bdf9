/* Sorting a row that is a few stretches, each of which already rises or falls. */
#ifndef IK_OPS_SORT_RUNS_H
#define IK_OPS_SORT_RUNS_H

#include "ops/sort/radix.h"

/* Does what ik_radix_sort does, but may exchange `home` and `spare`. For any other row it soon
 * returns false, having moved nothing. */
bool ik_merge_runs(ik_radix *radix);

#endif
