/* The strided copy, and the copies that make overlapping operands safe. */
#ifndef IK_DRIVERS_COPY_H
#define IK_DRIVERS_COPY_H

#include "core/overlap.h"

/* The whole output, for a copy that writes only a part of it. */
typedef struct ik_whole {
    int64_t bytes;
    bool is_shared; /* between threads already */
} ik_whole;

/* Moves the bits of a view that is not empty to memory with other steps. They must not overlap. */
void ik_copy_part(const ik_context *ctx, char *to, const int64_t *to_steps, const ik_view *from,
                  ik_whole whole);

/* The same between views of one shape and element size, which may be empty. */
void ik_copy_view(const ik_context *ctx, const ik_view *to, const ik_view *from);

/* The same where they may overlap. */
ik_status ik_assign(ik_call *call, const ik_view *to, ik_view *from);

/* Repeats one element, or zero for NULL. */
void ik_fill_view(const ik_context *ctx, const ik_view *to, const void *element);

/* Points `input` at a copy in scratch memory if writing `out` could change it. */
ik_status ik_isolate(ik_call *call, ik_view *input, const ik_view *out);

/* The same for an op that reads each element before it writes that element of `out`, and so can
 * run exactly in place. */
ik_status ik_isolate_unless_in_place(ik_call *call, ik_view *input, const ik_view *out);

#endif
