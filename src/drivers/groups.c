#include "drivers/groups.h"

#include "core/kernels/table.h"

enum {
    LEAST_DIRECT_ROW = 32, /* shorter rows are cheaper to pack than to convert one by one */
    LEAST_GROUP_ELEMENTS = 256,
    GROUP_ALIGNMENT = 16, /* so that only the last group ends in a partial vector */
};

static void describe(ik_stage *stage, const ik_context *ctx, ik_dtype operand, ik_dtype tile) {
    stage->size = ik_size_of(operand);
    stage->tile_size = ik_size_of(tile);
    const bool same_bits = stage->size == stage->tile_size && ik_dtype_in(operand, IK_INTEGERS) &&
                           ik_dtype_in(tile, IK_INTEGERS);
    stage->converts = operand != tile && !same_bits;
    stage->copy = IK_KERNEL(ctx, layout.copy_block[ik_size_slot(stage->size)]);
}

void ik_stage_for_input(ik_stage *stage, const ik_context *ctx, ik_dtype operand, ik_dtype tile) {
    describe(stage, ctx, operand, tile);
    if (stage->converts)
        ik_plan_cast(&stage->route, ctx, operand, tile, 0);
}

void ik_stage_for_output(ik_stage *stage, const ik_context *ctx, ik_dtype operand, ik_dtype tile) {
    describe(stage, ctx, operand, tile);
    if (stage->converts)
        ik_plan_cast(&stage->route, ctx, tile, operand, 0);
}

/* The patch as one row, if it is one. */
static ik_patch simplified(ik_patch p) {
    if (p.columns == 1)
        return (ik_patch){p.data, 1, 0, p.rows, p.row_step};
    if (p.row_step == p.columns * p.column_step)
        return (ik_patch){p.data, 1, 0, p.rows * p.columns, p.column_step};
    return p;
}

static bool converts_in_place(const ik_stage *stage, ik_patch p) {
    return stage->converts && p.column_step == stage->size &&
           (p.rows == 1 || p.columns >= LEAST_DIRECT_ROW);
}

void ik_stage_in(const ik_stage *stage, char *tile, ik_patch patch, char *spare) {
    const ik_patch p = simplified(patch);
    if (converts_in_place(stage, p)) {
        for (int64_t i = 0; i < p.rows; i++)
            ik_cast_run(&stage->route, p.columns, tile + i * p.columns * stage->tile_size,
                        p.data + i * p.row_step);
        return;
    }
    stage->copy(&(ik_block){p.rows, p.columns, stage->converts ? spare : tile,
                            p.columns * stage->size, stage->size, p.data, p.row_step,
                            p.column_step});
    if (stage->converts)
        ik_cast_run(&stage->route, p.rows * p.columns, tile, spare);
}

void ik_stage_out(const ik_stage *stage, const char *tile, ik_patch patch, char *spare) {
    const ik_patch p = simplified(patch);
    if (converts_in_place(stage, p)) {
        for (int64_t i = 0; i < p.rows; i++)
            ik_cast_run(&stage->route, p.columns, p.data + i * p.row_step,
                        tile + i * p.columns * stage->tile_size);
        return;
    }
    if (stage->converts)
        ik_cast_run(&stage->route, p.rows * p.columns, spare, tile);
    stage->copy(&(ik_block){p.rows, p.columns, p.data, p.row_step, p.column_step,
                            stage->converts ? spare : tile, p.columns * stage->size, stage->size});
}

int64_t ik_workspace_add(ik_workspace *space, int64_t bytes) {
    const int64_t offset = space->bytes;
    space->bytes += ik_round_up(bytes, IK_CACHE_LINE);
    return offset;
}

ik_status ik_workspace_allocate(ik_call *call, ik_workspace *space, int32_t tasks) {
    if (space->bytes <= IK_LOCAL_BYTES)
        return IK_OK;
    return ik_scratch(call, &space->scratch, tasks, space->bytes);
}

void ik_groups_choose(ik_groups *groups, int64_t row_length) {
    ik_loop *loop = &groups->loop;
    ik_loop_follow(loop, 0);
    groups->position = 0;
    if (loop->axes[0].extent * row_length < LEAST_GROUP_ELEMENTS)
        for (int32_t i = 1; i < loop->ndim; i++)
            if (loop->axes[groups->position].extent < GROUP_ALIGNMENT &&
                loop->axes[i].extent > loop->axes[groups->position].extent)
                groups->position = i;
    groups->axis = loop->axes[groups->position];
}

void ik_groups_cut(ik_groups *groups, int64_t least, int64_t most, int32_t tasks) {
    ik_loop *loop = &groups->loop;
    const int64_t extent = groups->axis.extent;
    groups->width = extent;
    if (extent > most || tasks > 1) {
        const int64_t others = loop->count / extent;
        int64_t cuts = ik_ceil_div(extent, most);
        if (others < 4 * (int64_t)tasks)
            cuts = ik_max(cuts, ik_min(ik_round_up(cuts, tasks), extent / least));
        const int64_t even = ik_ceil_div(extent, cuts);
        const int64_t aligned = even > GROUP_ALIGNMENT ? ik_round_up(even, GROUP_ALIGNMENT) : even;
        groups->width = ik_min(aligned, ik_min(most, extent));
    }
    ik_loop_axis *axis = &loop->axes[groups->position];
    axis->extent = ik_ceil_div(extent, groups->width);
    for (int32_t k = 0; k < IK_LOOP_OPERANDS; k++)
        axis->steps[k] *= groups->width;
    loop->count = loop->count / extent * axis->extent;
}
