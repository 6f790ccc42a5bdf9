/* Whether views share memory. */
#ifndef IK_CORE_OVERLAP_H
#define IK_CORE_OVERLAP_H

#include "core/view.h"

typedef enum ik_self_overlap { IK_DISJOINT, IK_OVERLAPPING, IK_UNDECIDED } ik_self_overlap;

/* Exact. Any slice or permutation of a dense tensor is decided in one step per axis; strides that
 * interleave need a search, which gives up after a few milliseconds. */
ik_self_overlap ik_find_self_overlap(const ik_view *view);

/* Whether the address ranges meet. Views that interleave count as overlapping. */
bool ik_views_may_overlap(const ik_view *a, const ik_view *b);

/* Whether both have the same shape, and each element of one is that element of the other. */
bool ik_views_coincide(const ik_view *a, const ik_view *b);

/* For two outputs of one call. They may interleave, so only a certain overlap is refused. */
static inline ik_status ik_check_apart(const char *function, const ik_view *a, const ik_view *b) {
    if (ik_views_may_overlap(a, b) && (a->data == b->data || (a->dense && b->dense)))
        return IK_FAIL(function, IK_INVALID_ARGUMENT, "%s and %s overlap", a->name, b->name);
    return IK_OK;
}

#endif
