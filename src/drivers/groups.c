#include "drivers/groups.h"

#include "drivers/cut.h"
#include "drivers/parallel.h"

enum {
    LEAST_GROUP_ELEMENTS = 256, /* fewer do not repay staging a group */
    GROUP_ALIGNMENT = 16,       /* rows; so that only the last group ends in a partial vector */
};

void ik_groups_choose(ik_groups *groups, int64_t row_length) {
    ik_loop *loop = &groups->loop;
    ik_loop_follow(loop, IK_X);
    const bool too_little = loop->axes[0].extent * row_length < LEAST_GROUP_ELEMENTS;
    groups->position = too_little ? ik_loop_find_long_axis(loop, GROUP_ALIGNMENT) : 0;
    groups->axis = loop->axes[groups->position];
}

void ik_groups_cut(ik_groups *groups, int64_t least, int64_t most, int32_t tasks) {
    ik_loop *loop = &groups->loop;
    const int64_t extent = groups->axis.extent;
    groups->width = extent;
    if (extent > most || tasks > 1) {
        int64_t cuts = ik_ceil_div(extent, most);
        if (!ik_shares_evenly(loop->count / extent, tasks))
            cuts = ik_max(cuts, ik_min(ik_round_up(cuts, tasks), extent / least));
        const int64_t unit = extent > cuts * GROUP_ALIGNMENT ? GROUP_ALIGNMENT : 1;
        groups->width = ik_min(ik_cut_into(extent, unit, cuts).largest, most);
    }
    ik_loop_axis *axis = &loop->axes[groups->position];
    axis->extent = ik_ceil_div(extent, groups->width);
    for (int32_t k = 0; k < IK_LOOP_OPERANDS; k++)
        axis->steps[k] *= groups->width;
    loop->count = loop->count / extent * axis->extent;
}
