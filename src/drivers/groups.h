/* Moves parts of an operand to and from the dense tiles that kernels take, converting on the way.
 */
#ifndef IK_DRIVERS_GROUPS_H
#define IK_DRIVERS_GROUPS_H

#include "core/call.h"
#include "core/kernels/layout.h"
#include "drivers/cast_route.h"
#include "drivers/loop.h"

typedef struct ik_stage {
    int64_t size, tile_size; /* of an element in the operand, and in a tile */
    bool converts;
    ik_block_kernel *copy;
    ik_cast_route route;
} ik_stage;

/* A rectangle of an operand, with steps in bytes. Its tile is row-major. */
typedef struct ik_patch {
    char *data;
    int64_t rows, row_step, columns, column_step;
} ik_patch;

void ik_stage_for_input(ik_stage *stage, const ik_context *ctx, ik_dtype operand, ik_dtype tile);
void ik_stage_for_output(ik_stage *stage, const ik_context *ctx, ik_dtype operand, ik_dtype tile);

/* If the stage converts, `spare` must hold the patch in the operand's dtype. */
void ik_stage_in(const ik_stage *stage, char *tile, ik_patch patch, char *spare);
void ik_stage_out(const ik_stage *stage, const char *tile, ik_patch patch, char *spare);

/* Each task's buffers. They lie on its stack if they fit, so that a small call allocates nothing.
 */
enum { IK_LOCAL_BYTES = 32768 };

typedef struct ik_workspace {
    int64_t bytes;
    char *scratch;
} ik_workspace;

/* Adds a buffer, and returns its offset. */
int64_t ik_workspace_add(ik_workspace *space, int64_t bytes);
ik_status ik_workspace_allocate(ik_call *call, ik_workspace *space, int32_t tasks);

static inline char *ik_workspace_of(const ik_workspace *space, int32_t task,
                                    char local[IK_LOCAL_BYTES]) {
    return space->scratch ? space->scratch + task * space->bytes : local;
}

/* A loop over rows of some length, one of whose axes is cut into groups for a kernel. */
typedef struct ik_groups {
    ik_loop loop;
    int32_t position;  /* of the axis in the loop */
    ik_loop_axis axis; /* as it was before the cut */
    int64_t width;
} ik_groups;

/* Orders the loop by operand 0 and picks the axis: the innermost, unless that holds too little. */
void ik_groups_choose(ik_groups *groups, int64_t row_length);

/* Into even groups of at most `most` rows, and enough of them for `tasks`, if that leaves each
 * with at least `least`. */
void ik_groups_cut(ik_groups *groups, int64_t least, int64_t most, int32_t tasks);

static inline int64_t ik_group_width(const ik_groups *groups, const ik_cursor *at) {
    return ik_min(groups->width, groups->axis.extent - at->index[groups->position] * groups->width);
}

#endif
