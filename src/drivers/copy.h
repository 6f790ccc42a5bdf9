/* The strided copy, and the copies that make overlapping operands safe. */
#ifndef IK_DRIVERS_COPY_H
#define IK_DRIVERS_COPY_H

#include "core/view.h"

/* Moves bits between views of one shape and element size that do not overlap. */
void ik_copy_view(const ik_context *ctx, const ik_view *to, const ik_view *from);

void ik_zero_view(const ik_context *ctx, const ik_view *to);

/* Points `input` at a row-major copy in scratch memory. Broadcast axes stay broadcast. */
ik_status ik_snapshot(ik_call *call, ik_view *input);

/* Takes a snapshot if writing `out` could change `input`. */
ik_status ik_isolate(ik_call *call, ik_view *input, const ik_view *out);

/* The same for an op that reads each element before it writes that element of `out`, and so can
 * run exactly in place. */
ik_status ik_isolate_unless_in_place(ik_call *call, ik_view *input, const ik_view *out);

#endif
