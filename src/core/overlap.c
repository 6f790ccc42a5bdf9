#include "core/overlap.h"

enum { SEARCH_STEPS = 1 << 20 }; /* a few milliseconds */

/* Axes by rising step. Two indices collide when their differences d, not all zero, give
 * sum(d[i] * step[i]) = 0 with |d[i]| <= last[i]. */
typedef struct collision_search {
    int64_t step[IK_MAX_NDIM], last[IK_MAX_NDIM];
    int64_t reach_below[IK_MAX_NDIM + 1]; /* the distance that the smaller axes can make up */
    int64_t budget;
} collision_search;

static bool can_cancel(collision_search *search, int32_t axis, int64_t distance, bool moved) {
    if (axis < 0)
        return moved;
    const int64_t step = search->step[axis], reach = search->reach_below[axis];
    const int64_t least = ik_max(ik_ceil_div(distance - reach, step), -search->last[axis]);
    const int64_t most = ik_min((distance + reach) / step, search->last[axis]);
    for (int64_t d = least; d <= most && search->budget-- > 0; d++)
        if (can_cancel(search, axis - 1, ik_abs(distance - d * step), moved || d != 0))
            return true;
    return false;
}

ik_self_overlap ik_find_self_overlap(const ik_view *view) {
    collision_search search;
    uint64_t distances[IK_MAX_NDIM];
    int32_t order[IK_MAX_NDIM], axes = 0;
    for (int32_t axis = 0; axis < view->ndim; axis++)
        distances[axis] = ik_abs(view->steps[axis]);
    ik_sort_axes(order, distances, view->ndim);
    for (const int32_t *axis = order; axis < order + view->ndim; axis++) {
        if (view->shape[*axis] == 1)
            continue;
        if (distances[*axis] == 0)
            return IK_OVERLAPPING;
        search.step[axes] = (int64_t)distances[*axis];
        search.last[axes++] = view->shape[*axis] - 1;
    }
    search.reach_below[0] = 0;
    for (int32_t i = 0; i < axes; i++)
        search.reach_below[i + 1] = search.reach_below[i] + search.step[i] * search.last[i];
    search.budget = SEARCH_STEPS;
    if (can_cancel(&search, axes - 1, 0, false))
        return IK_OVERLAPPING;
    return search.budget < 0 ? IK_UNDECIDED : IK_DISJOINT;
}

typedef struct address_range {
    uintptr_t begin, end;
} address_range;

static address_range range_of(const ik_view *view) {
    address_range range = {(uintptr_t)view->data, (uintptr_t)view->data + ik_size_of(view->dtype)};
    for (int32_t axis = 0; axis < view->ndim; axis++) {
        const int64_t reach = view->steps[axis] * (view->shape[axis] - 1);
        range.begin += ik_min(reach, 0);
        range.end += ik_max(reach, 0);
    }
    return range;
}

bool ik_views_may_overlap(const ik_view *a, const ik_view *b) {
    if (a->count == 0 || b->count == 0)
        return false;
    const address_range first = range_of(a), second = range_of(b);
    return first.begin < second.end && second.begin < first.end;
}

bool ik_views_coincide(const ik_view *a, const ik_view *b) {
    bool same =
        a->data == b->data && a->ndim == b->ndim && ik_size_of(a->dtype) == ik_size_of(b->dtype);
    for (int32_t axis = 0; same && axis < a->ndim; axis++)
        same = a->shape[axis] == b->shape[axis] && a->steps[axis] == b->steps[axis];
    return same;
}
