#include "drivers/loop.h"

static const ik_loop_axis unit_axis = {.extent = 1};

static void remove_axes(ik_loop *loop) {
    loop->ndim = 0;
    loop->count = 1;
    loop->axes[0] = loop->axes[1] = unit_axis;
}

void ik_loop_init(ik_loop *loop) {
    remove_axes(loop);
    for (int32_t k = 0; k < IK_LOOP_OPERANDS; k++)
        loop->origin[k] = 0;
}

static bool continues(const ik_loop_axis *inner, const ik_loop_axis *outer) {
    for (int32_t k = 0; k < IK_LOOP_OPERANDS; k++)
        if (outer->steps[k] != inner->steps[k] * inner->extent)
            return false;
    return true;
}

void ik_loop_push(ik_loop *loop, const ik_loop_axis *axis) {
    if (axis->extent == 1)
        return;
    loop->count *= axis->extent;
    if (loop->ndim > 0 && continues(&loop->axes[loop->ndim - 1], axis))
        loop->axes[loop->ndim - 1].extent *= axis->extent;
    else
        loop->axes[loop->ndim++] = *axis;
}

void ik_loop_over_each(ik_loop *loop, const ik_view *shape, const ik_view *const *views,
                       int32_t view_count, ik_axis_set axes) {
    ik_loop_init(loop);
    for (int32_t i = shape->ndim - 1; i >= 0; i--) {
        if (!(axes & ik_axis_bit(i)))
            continue;
        ik_loop_axis axis = {.extent = shape->shape[i]};
        for (int32_t k = 0; k < view_count; k++)
            axis.steps[k] = views[k] ? views[k]->steps[i] : 0;
        ik_loop_push(loop, &axis);
    }
}

void ik_loop_over(ik_loop *loop, const ik_view *views, int32_t view_count, ik_axis_set axes) {
    const ik_view *each[IK_LOOP_OPERANDS];
    for (int32_t k = 0; k < view_count; k++)
        each[k] = &views[k];
    ik_loop_over_each(loop, views, each, view_count, axes);
}

static void reverse_axis(ik_loop *loop, ik_loop_axis *axis) {
    for (int32_t k = 0; k < IK_LOOP_OPERANDS; k++) {
        loop->origin[k] += axis->steps[k] * (axis->extent - 1);
        axis->steps[k] = -axis->steps[k];
    }
}

void ik_loop_follow(ik_loop *loop, int32_t leader) {
    ik_loop_axis axes[IK_MAX_NDIM];
    uint64_t depths[IK_MAX_NDIM];
    int32_t order[IK_MAX_NDIM];
    const int32_t ndim = loop->ndim;
    for (int32_t i = 0; i < ndim; i++) {
        axes[i] = loop->axes[i];
        if (axes[i].steps[leader] < 0)
            reverse_axis(loop, &axes[i]);
        depths[i] = ik_axis_depth(&axes[i], leader);
    }
    ik_sort_axes(order, depths, ndim);
    remove_axes(loop);
    for (int32_t i = 0; i < ndim; i++)
        ik_loop_push(loop, &axes[order[i]]);
}

void ik_loop_over_box(ik_loop *loop, const int64_t extents[4], const ik_strided *operands,
                      int32_t count) {
    ik_loop_init(loop);
    for (int32_t i = 3; i >= 0; i--) {
        ik_loop_axis axis = {.extent = extents[i]};
        for (int32_t k = 0; k < count; k++)
            axis.steps[k] = operands[k].steps[i];
        ik_loop_push(loop, &axis);
    }
    ik_loop_follow(loop, 0);
}

int32_t ik_loop_find_long_axis(const ik_loop *loop, int64_t least) {
    int32_t best = 0;
    for (int32_t i = 1; i < loop->ndim && loop->axes[best].extent < least; i++)
        if (loop->axes[i].extent > loop->axes[best].extent)
            best = i;
    return best;
}

ik_loop_axis ik_loop_take(ik_loop *loop, int32_t axis) {
    if (axis >= loop->ndim)
        return unit_axis;
    const ik_loop_axis taken = loop->axes[axis];
    loop->ndim--;
    loop->count = 1;
    for (int32_t i = 0; i < loop->ndim; i++) {
        loop->axes[i] = loop->axes[i + (i >= axis)];
        loop->count *= loop->axes[i].extent;
    }
    loop->axes[loop->ndim] = unit_axis;
    return taken;
}

void ik_cursor_seek(ik_cursor *cursor, const ik_loop *loop, int64_t position) {
    for (int32_t k = 0; k < IK_LOOP_OPERANDS; k++)
        cursor->offsets[k] = loop->origin[k];
    cursor->index[0] = cursor->index[1] = 0;
    for (int32_t i = 0; i < loop->ndim; i++) {
        const ik_loop_axis *axis = &loop->axes[i];
        cursor->index[i] = position % axis->extent;
        position /= axis->extent;
        for (int32_t k = 0; k < IK_LOOP_OPERANDS; k++)
            cursor->offsets[k] += axis->steps[k] * cursor->index[i];
    }
}
