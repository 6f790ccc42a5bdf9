/* The one strided copy, on a loop. drivers/copy.h offers it on views. */
#ifndef IK_DRIVERS_STRIDED_COPY_H
#define IK_DRIVERS_STRIDED_COPY_H

#include "drivers/loop.h"

/* What moving a byte costs on one core, roughly, for deciding on threads. */
#define IK_COPY_NS_PER_BYTE 0.04

/* Moves elements of `size` bytes to operand 0 of a loop, which must not be empty, from operand 1.
 * The two must not overlap. It reorders the loop. */
void ik_strided_copy(const ik_context *ctx, ik_loop *loop, int64_t size, char *to,
                     const char *from);

#endif
