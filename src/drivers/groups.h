/* For ops along an axis: a loop over the other axes, one of which is cut into groups. A kernel
 * takes the rows of one group together. */
#ifndef IK_DRIVERS_GROUPS_H
#define IK_DRIVERS_GROUPS_H

#include "drivers/loop.h"

typedef struct ik_groups {
    ik_loop loop;      /* over out and x */
    int32_t position;  /* of the axis in the loop */
    ik_loop_axis axis; /* as it was before the cut */
    int64_t width;     /* the rows of a full group */
} ik_groups;

/* Orders the loop by x's memory and picks the axis: the innermost, unless that holds too little. */
void ik_groups_choose(ik_groups *groups, int64_t row_length);

/* Into even groups of at most `most` rows, and enough of them for `tasks`, if that leaves each
 * with at least `least`. */
void ik_groups_cut(ik_groups *groups, int64_t least, int64_t most, int32_t tasks);

static inline int64_t ik_group_width(const ik_groups *groups, const ik_cursor *at) {
    return ik_min(groups->width, groups->axis.extent - at->index[groups->position] * groups->width);
}

#endif
